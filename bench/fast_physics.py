"""The speed of physics="fast", beside libmujoco and EnvPool, for docs/fast-physics.md."""

import statistics
import warnings

import envpool
import numpy as np
from tqdm import tqdm

import background
import headline
import shoal
from figures import Rates, machine, ratio
from pages import DOCS, fill, table
from players import Player, sync, time_turn
from shoal._cli import bench

GYMNASIUM_IDS = ["HalfCheetah-v5", "Hopper-v5", "Walker2d-v5", "Ant-v5", "Humanoid-v5"]
DM_CONTROL_IDS = ["CheetahRun-v1", "WalkerWalk-v1", "HumanoidWalk-v1"]
PHYSICS = ["mujoco", "fast", "fast32"]
MANY_ENVS, FEW_ENVS, THREADS = 1024, 16, 2
WARM_UP, TURNS = 40, 7
UNTIMED = 2  # more steps, at the start of each turn


def envpool_players(env_id: str, num_envs: int) -> dict[str, Player]:
    """Return EnvPool's sync loop, and its async one with half of the envs in a batch."""
    half = num_envs // 2
    with warnings.catch_warnings(action="ignore"):
        whole, other = (
            envpool.make_gymnasium(env_id, num_envs=num_envs, batch_size=size, num_threads=THREADS)
            for size in (num_envs, half)
        )
    whole.reset()
    other.async_reset()
    background.drain(other, num_envs, half)
    return {"sync": sync(whole), "async": lambda actions: background.play(other, half, actions)}


def measure(env_id: str, num_envs: int) -> Rates:
    """Return each contender's steps per second, over all of its turns."""
    players = {}
    for physics in PHYSICS:
        envs = shoal.make(env_id, num_envs, num_threads=THREADS, physics=physics)
        envs.reset(seed=0)
        players[physics] = sync(envs)
    if env_id in GYMNASIUM_IDS:
        players |= envpool_players(env_id, num_envs)

    # dm_control's episodes end only at their time limit, so it takes a whole one to count a reset
    steps = 105 if env_id in GYMNASIUM_IDS and num_envs == MANY_ENVS else 1001
    actions = bench.draw_actions(env_id, num_envs, WARM_UP + steps + TURNS * UNTIMED)
    for play in players.values():
        play(actions[:WARM_UP])
    seconds = dict.fromkeys(players, 0.0)
    for turn in np.split(actions[WARM_UP:], TURNS):
        for name, play in players.items():
            seconds[name] += time_turn(play, turn[:UNTIMED], turn[UNTIMED:])

    rates = {name: steps * num_envs / taken for name, taken in seconds.items()}
    if "sync" in rates:
        rates["EnvPool"] = max(rates.pop("sync"), rates.pop("async"))
    return rates


def row(title: str, rates: Rates) -> list[str]:
    leads = (ratio(rates, peer, own) for peer in ("mujoco", "EnvPool") for own in PHYSICS[1:])
    return [title, f"{rates['fast'] / 1e3:.0f}", *leads]


def measure_all(num_envs: int) -> tuple[str, dict[str, Rates]]:
    """Return the table for one size, and each task's rates."""
    ids = tqdm(GYMNASIUM_IDS + DM_CONTROL_IDS, f"{num_envs} envs")
    rates = {env_id: measure(env_id, num_envs) for env_id in ids}
    means = {
        name: statistics.geometric_mean(rates[env_id][name] for env_id in GYMNASIUM_IDS)
        for name in (*PHYSICS, "EnvPool")
    }
    rows = [row(env_id, own) for env_id, own in rates.items()]
    rows.insert(len(GYMNASIUM_IDS), row("geometric mean of those", means))
    leads = [f"{own} vs {peer}" for peer in ("mujoco", "EnvPool") for own in PHYSICS[1:]]
    return table([f"{num_envs} envs", "fast, k steps/s", *leads], rows), rates


def main() -> None:
    many, rates = measure_all(MANY_ENVS)
    few, _ = measure_all(FEW_ENVS)
    cases = [{"Shoal": rates[i]["fast"], "EnvPool": rates[i]["EnvPool"]} for i in GYMNASIUM_IDS]
    headline.record("mujoco", f"{MANY_ENVS} envs, NumPy loop", cases, variant="fast physics")
    sections = {"machine": machine("mujoco", "dm_control", "envpool"), "many": many, "few": few}
    fill(DOCS / "fast-physics.md", **sections)
    print(*sections.values(), sep="\n\n")
