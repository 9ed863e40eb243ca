"""The timed loops for MuJoCo: Shoal, EnvPool, and `mj_step` alone in each one's build of it."""

import contextlib
import ctypes
import importlib.util
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

import envpool
import mujoco
import numpy as np

import shoal
from figures import build_library
from players import time_turn
from shoal import _registry
from shoal._cli import bench
from shoal._engine.description import PHASE
from shoal._env_base import describe
from shoal._libmujoco import models

NUM_ENVS, THREADS, SEED = 256, 2, 42
WARM_UP, TURNS = 40, 120
# The mjtState mask of everything up to the controls, which both builds number alike.
PARTS = 2 * int(mujoco.mjtState.mjSTATE_CTRL) - 1


class Replay(ctypes.Structure):
    _fields_ = (
        *((name, c_void_p) for name in ("step", "set_state", "model", "states")),
        *((name, c_size_t) for name in ("rows", "width")),
        *((name, c_int) for name in ("parts", "frame_skip")),
        ("next", c_size_t),
    )


def installed_build() -> ctypes.CDLL:
    return ctypes.CDLL(mujoco._functions.__file__)


def envpools_build() -> ctypes.CDLL:
    return ctypes.CDLL(Path(envpool.__file__).parent / "mujoco/mujoco_gym_envpool.so")


def version(build: ctypes.CDLL) -> str:
    build.mj_versionString.restype = c_char_p
    return build.mj_versionString().decode()


def model_file(env_id: str) -> Path:
    implied = _registry.find(env_id).implied
    if "xml_file" in implied:
        return models.ASSETS / implied["xml_file"]
    task = implied["_task"]
    return (
        Path(importlib.util.find_spec("dm_control").origin).parent / f"suite/{task.split()[0]}.xml"
    )


def bare_loop(build: ctypes.CDLL, pool: shoal.Pool) -> Callable[[np.ndarray], None]:
    """Return a function that calls `mj_step` from rows of state and controls, on all threads."""
    build.mj_loadXML.restype = build.mj_makeData.restype = c_void_p
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):  # for its log file
        model = c_void_p(build.mj_loadXML(bytes(model_file(pool.id)), None, None, 0))
    datas = [c_void_p(build.mj_makeData(model)) for _ in range(THREADS)]
    addresses = [ctypes.cast(build[name], c_void_p) for name in ("mj_step", "mj_setState")]
    clock = c_void_p.in_dll(build, "mjcb_time")
    replay_steps, helpers = build_library("bare_steps.c").replay_steps, ThreadPoolExecutor(THREADS)
    frame_skip = int(describe(pool).options["frame_skip"].number)

    def play(rows: np.ndarray) -> None:
        assert rows.shape[1] == build.mj_stateSize(model, PARTS)
        job = Replay(*addresses, model, rows.ctypes.data, *rows.shape, PARTS, frame_skip)
        users_clock, clock.value = clock.value, None  # no timers during the bare loop
        others = [helpers.submit(replay_steps, ctypes.byref(job), data) for data in datas[1:]]
        replay_steps(ctypes.byref(job), datas[0])
        for other in others:
            other.result()
        clock.value = users_clock

    return play


def advance(twin: shoal.Pool, row: np.ndarray) -> np.ndarray:
    """Take a step, and return the states and controls that its physics started from."""
    is_running = twin._core.column(PHASE, None) == 0  # an env that resets takes no physics step
    starts = np.hstack([twin._core.column("physics", None), row])[is_running]
    twin.step(row)
    return starts


def measure(env_id: str) -> dict[str, np.ndarray]:
    """Return each contender's steps per second in each turn: an untimed step, then a timed one."""
    ours, twin = (shoal.Pool(env_id, NUM_ENVS, num_threads=THREADS) for _ in range(2))
    with warnings.catch_warnings(action="ignore"):
        theirs = envpool.make_gymnasium(env_id, num_envs=NUM_ENVS, num_threads=THREADS, seed=SEED)
    ours.reset(seed=SEED)
    twin.reset(seed=SEED)
    theirs.reset()
    actions = bench.draw_actions(env_id, NUM_ENVS, WARM_UP + 2 * TURNS)
    for row in actions[:WARM_UP]:
        for envs in ours, twin, theirs:
            envs.step(row)

    bare = {"bare": installed_build(), "bare, EnvPool's build": envpools_build()}
    bare = {name: bare_loop(build, ours) for name, build in bare.items()}
    times: dict[str, list[float]] = {name: [] for name in ("Shoal", "EnvPool", *bare)}
    order = np.random.default_rng(0)
    for rows in np.split(actions[WARM_UP:], TURNS):
        starts = [advance(twin, row) for row in rows]
        turns = {"Shoal": (ours.step, *rows), "EnvPool": (theirs.step, *rows)}
        turns |= {name: (play, *starts) for name, play in bare.items()}
        for name in order.permutation(list(turns)):
            times[name].append(time_turn(*turns[name]))
    return {name: NUM_ENVS / np.array(steps) for name, steps in times.items()}
