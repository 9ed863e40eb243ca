"""Whole steps from pixels beside EnvPool's, for docs/pixels.md."""

import os
import statistics
from typing import Any

import shoal
from figures import Rates, machine, multiple, ratio
from pages import DOCS, fill, table
from processes import has_newer_envpool, run_apart
from shoal import _extras
from shoal._cli import bench

IDS = ["CheetahRun-v1", "WalkerWalk-v1", "CartpoleSwingup-v1", "HumanoidWalk-v1", "Ant-v5"]
NUM_ENVS, THREADS, ROUNDS, STEPS = 64, 2, 5, 100


def race(env_id: str, num_threads: int) -> Rates:
    """Race each physics and EnvPool, all at 84x84 from camera 0. 0 threads are one a core."""
    actions = bench.draw_actions(env_id, NUM_ENVS, STEPS)
    options: dict[str, Any] = {"num_threads": num_threads, "from_pixels": True}
    contenders = []
    for physics in "mujoco", "fast":
        envs = shoal.make(env_id, NUM_ENVS, physics=physics, camera_id=0, **options)
        envs.reset(seed=0)
        contenders.append(bench.loop(physics, envs, actions))
    envpool = _extras.import_if_present("envpool")
    if envpool and env_id in envpool.list_all_envs():
        theirs = envpool.make_gymnasium(env_id, num_envs=NUM_ENVS, render_camera_id=0, **options)
        theirs.reset()
        contenders.append(bench.loop("EnvPool", theirs, actions[:1]))
    return bench.race(contenders, ROUNDS, 0.5)


def row(env_id: str, rates: Rates) -> list[str]:
    ours = [
        (f"{rates[name] / 1000:.3g} k", ratio(rates, "EnvPool", name))
        for name in ("mujoco", "fast")
    ]
    return [env_id, f"{rates['EnvPool']:.0f}", *ours[0], *ours[1]]


def measure() -> None:
    # EnvPool already draws on every core, and gains nothing from threads of Mesa's own.
    os.environ.update(MUJOCO_GL="egl", LIBGL_ALWAYS_SOFTWARE="1")
    os.environ.setdefault("LP_NUM_THREADS", "0")
    rates = {env_id: race(env_id, THREADS) for env_id in IDS}
    means = [
        multiple(statistics.geometric_mean(own[name] / own["EnvPool"] for own in rates.values()))
        for name in ("mujoco", "fast")
    ]
    rows = [*map(row, rates, rates.values()), ["geometric mean", "", "", means[0], "", means[1]]]
    speeds = table(["steps/s", "EnvPool", "Shoal", "lead", 'with `physics="fast"`', "lead"], rows)
    fill(DOCS / "pixels.md", machine=machine("mujoco", "envpool"), speed=speeds)
    print(speeds)


def main() -> None:
    run_apart("pixel_speed:measure", newer_envpool=has_newer_envpool(*IDS))
