"""How far Shoal's frames are from those of MuJoCo's OpenGL renderer, for docs/pixels.md."""

import os
import sys
from collections import defaultdict

import numpy as np
from PIL import Image
from tqdm import tqdm

import shoal
from figures import ROOT, machine
from pages import DOCS, fill, table
from shoal import _registry

os.environ.setdefault("MUJOCO_GL", "egl")
sys.path += [str(ROOT / "examples"), str(ROOT / "tests")]
import ppo_mujoco as example
from pixels import beside

SIZES, STATES, UPDATES = (64, 84), 8, 64
PICTURED = ["WalkerWalk-v1", "CheetahRun-v1", "BallInCupCatch-v1", "ReacherEasy-v1"]
PICTURED += ["HumanoidWalk-v1", "Ant-v5"]


def trained_states(env_id: str) -> list[shoal.Snapshot]:
    """Train PPO briefly, and return a state from each of its policy's episodes."""
    try:
        envs = example.make_envs(env_id, "fast")
    except ValueError:
        envs = example.make_envs(env_id, "mujoco")
    *_, (policy, _, _) = example.train(envs, UPDATES, seed=0)
    plain, snapshots = shoal.Pool(env_id, example.NUM_ENVS), []
    obs, _ = envs.reset(seed=10_000)
    for env in range(STATES):
        for _ in range(20):
            obs, *_ = envs.step(np.asarray(policy(obs)))
        plain.reset(seed=10_000)
        plain.set({"qpos": envs.pool.get("qpos")})
        snapshots.append(plain.snapshot([env]))
    return snapshots


def domain_of(env_id: str) -> str:
    return _registry.find(env_id).implied.get("_task", env_id).split()[0]


def measure(env_id: str) -> list[list[beside.Frames]]:
    """Return the frames of each policy, at each size."""
    kinds = beside.random_states(env_id, STATES), trained_states(env_id)
    return [[beside.draw_both(env_id, states, size, size) for size in SIZES] for states in kinds]


def save_picture(frames: list[beside.Frames]) -> None:
    columns = [(own.theirs[0], own.ours[0], np.minimum(8 * own.errors[0], 255)) for own in frames]
    sheet = np.hstack([np.vstack(column) for column in columns]).astype(np.uint8)
    Image.fromarray(sheet.repeat(2, 0).repeat(2, 1)).save(DOCS / "pixels.png", optimize=True)


def main() -> None:
    frames = {env_id: measure(env_id) for env_id in tqdm(beside.COVERED, "tasks")}
    save_picture([frames[env_id][-1][-1] for env_id in PICTURED])

    errors = defaultdict(list)
    for env_id, own in frames.items():
        for by_size in own:
            errors[domain_of(env_id)] += [
                [each.error for each in by_size] + [each.body_error for each in by_size]
            ]
    rows = []
    for domain, own in errors.items():
        worst = np.max(own, 0)
        rows.append([domain, *(f"{x:.2f}" for x in worst[:2]), *(f"{x:.1f}" for x in worst[2:])])
    heads = [f"{part}, {size}" for part in ("whole frame", "bodies") for size in SIZES]
    text = table(["Mean error", *heads], rows)
    fill(DOCS / "pixels.md", errors_machine=machine("mujoco"), errors=text)
    print(text)
