"""Box2D's report: LunarLander and BipedalWalker against EnvPool, with two kinds of actions.

Gymnasium's heuristics land and walk, so they spend more time in contact than random actions do.
Each contender's actions follow its own observations, and only its steps are timed.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium
from tqdm import tqdm

import headline
from declarations import FAMILIES
from envs.box2d.beside import heuristic_policy, random_policy
from figures import Rates, machine, ratio
from pages import family_page, fill, table
from shoal._cli import bench

NUM_ENVS, REFERENCE_ENVS, ROUNDS, STEPS = 256, 8, 9, 60
POLICIES = {"random": random_policy, "heuristic": heuristic_policy}


def rounds(envs: Any, policy: Callable[[Any], Any]) -> Iterator[float]:
    """Yield the steps per second of each round."""
    obs, _ = envs.reset()
    while True:
        bench.wait_until_idle()
        seconds = 0
        for _ in range(STEPS):
            actions = policy(obs).astype(envs.action_space.dtype)
            start = time.perf_counter()
            obs, *_ = envs.step(actions)
            seconds += time.perf_counter() - start
        yield STEPS * len(obs) / seconds


def race(env_id: str, kind: str) -> Rates:
    def vectorized(count: int) -> gymnasium.vector.VectorEnv:
        return gymnasium.make_vec(env_id, count, "sync", disable_env_checker=True)

    pools = {"Shoal": bench.shoal_envs(env_id, NUM_ENVS, None)}
    *_, pools["EnvPool"] = bench.envpools(env_id, NUM_ENVS)
    players = {
        name: rounds(envs, POLICIES[kind](vectorized(NUM_ENVS))) for name, envs in pools.items()
    }
    reference = vectorized(REFERENCE_ENVS)
    players["Gymnasium"] = rounds(reference, POLICIES[kind](reference))

    samples = [{name: next(player) for name, player in players.items()} for _ in range(ROUNDS)]
    return {name: statistics.harmonic_mean([each[name] for each in samples]) for name in players}


def speed_row(env_id: str, kind: str, rates: Rates) -> list[str]:
    leads = ratio(rates, "EnvPool"), ratio(rates, "Gymnasium")
    return [env_id, kind, f"{rates['Shoal'] / 1e3:.0f}", *leads]


def main() -> None:
    cases = [(env_id, kind) for env_id in FAMILIES["box2d"].bench.ids for kind in POLICIES]
    header = [f"{NUM_ENVS} envs", "actions", "Shoal, k steps/s", "vs EnvPool", "vs Gymnasium"]
    speeds = {case: race(*case) for case in tqdm(cases, "box2d")}
    headline.record("box2d", f"{NUM_ENVS} envs, NumPy loop", speeds.values())
    rows = [speed_row(*case, rates) for case, rates in speeds.items()]
    setting = machine("gymnasium", "box2d", "envpool")
    section = f"`make bench PART=box2d`, on {setting}\n\n{table(header, rows)}"
    fill(family_page("box2d"), speed=section)
    print(section)
