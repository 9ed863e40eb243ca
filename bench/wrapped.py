"""The engine's wrappers beside Gymnasium's, and what same-step mode costs, for docs/wrappers.md."""

from typing import Any

import numpy as np
from gymnasium.wrappers import vector

import shoal
from figures import machine, ratio
from pages import DOCS, fill, table
from shoal import wrappers as w
from shoal._cli import bench

STACK = [w.RecordEpisodeStatistics(), w.NormalizeObservation(), w.NormalizeReward()]
CASES = [("CartPole-v1", 4096, {}), ("HalfCheetah-v5", 1024, {"physics": "fast"})]
ROUNDS = 41


def race(env_id: str, contenders: dict[str, Any]) -> dict[str, float]:
    loops = []
    for name, envs in contenders.items():
        envs.reset(seed=0)
        loops.append(bench.loop(name, envs, bench.draw_actions(env_id, envs.num_envs)))
    return bench.race(loops, ROUNDS)


def rate(steps: float) -> str:
    return f"{steps / 1e6:.3g} M"


def wrapped_row(env_id: str, num_envs: int, options: dict[str, Any]) -> list[str]:
    theirs = vector.RecordEpisodeStatistics(shoal.make(env_id, num_envs, **options))
    contenders = {
        "bare": shoal.make(env_id, num_envs, **options),
        "Shoal": shoal.make(env_id, num_envs, wrappers=STACK, **options),
        "Gymnasium": vector.NormalizeReward(vector.NormalizeObservation(theirs)),
    }
    rates = race(env_id, contenders)
    label = ", ".join([env_id, f"{num_envs} envs", *(f'`{k}="{v}"`' for k, v in options.items())])
    share = f"{rates['Shoal'] / rates['bare']:.0%}"
    return [label, rate(rates["Shoal"]), share, ratio(rates, "Gymnasium")]


class WithObjectArray:
    """Next-step mode, plus no more than it takes to hold Gymnasium's info["final_obs"]."""

    def __init__(self, envs: shoal.VectorEnv) -> None:
        self.envs, self.reset, self.num_envs = envs, envs.reset, envs.num_envs

    def step(self, actions: np.ndarray) -> Any:
        obs, _, terminated, *_ = self.envs.step(actions)
        return np.empty(self.num_envs, object), list(obs[: np.count_nonzero(terminated)])


def same_step_rows(env_id: str, num_envs: int) -> list[list[str]]:
    contenders = {
        "`make`, next-step": shoal.make(env_id, num_envs),
        "`make`, same-step": shoal.make(env_id, num_envs, autoreset="same_step"),
        "`make`, next-step, and making as many objects": WithObjectArray(
            shoal.make(env_id, num_envs)
        ),
        "`Pool`, same-step": shoal.Pool(env_id, num_envs, autoreset="same_step"),
    }
    rates = race(env_id, contenders)
    first = next(iter(rates.values()))
    return [[name, rate(own), f"{own / first:.0%}"] for name, own in rates.items()]


def main() -> None:
    heads = ["", "Wrapped, steps/s", "of the bare speed", "vs Gymnasium's wrappers"]
    speeds = table(heads, [wrapped_row(*case) for case in CASES])
    modes = table(
        ["CartPole-v1, 4096 envs", "steps/s", "of next-step"], same_step_rows("CartPole-v1", 4096)
    )
    fill(DOCS / "wrappers.md", machine=machine("gymnasium"), speed=speeds, modes=modes)
    print(speeds, modes, sep="\n\n")
