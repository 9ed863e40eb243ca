"""What `make bench` measures."""

import ctypes
import functools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

import shoal
from shoal import _bench

ROOT = Path(__file__).parents[1]
ROUNDS = 15
THREAD_SIZES = (1, 64, 1024, 4096, 16384, 65536)


class Case(NamedTuple):
    title: str
    num_envs: int
    scans: int  # in each jitted call; 0 for a NumPy loop


CASES = [
    Case("4096 envs, scan", 4096, 1),
    Case("4096 envs, 8 scans per call", 4096, 8),
    Case("64 envs, scan", 64, 1),
    Case("64 envs, 8 scans per call", 64, 8),
    Case("4096 envs, NumPy loop", 4096, 0),
    Case("64 envs, NumPy loop", 64, 0),
    Case("1 env, NumPy loop", 1, 0),
]


@functools.cache
def register_empty_call() -> str:
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "empty.so")
        flags = ["-O2", "-shared", "-fPIC", "-Iinclude", "-Isrc", "-o", library]
        sources = ["bench/empty_handler.c", "src/xla/frame.c"]
        subprocess.run([os.environ.get("CC", "cc"), *flags, *sources], cwd=ROOT, check=True)
        handler = ctypes.CDLL(library).empty_handler
    jax.devices("cpu")
    jax.ffi.register_ffi_target("empty", jax.ffi.pycapsule(handler), platform="cpu")
    return "empty"


def empty_scan(env_id: str, case: Case) -> _bench.Contender:
    """Scan a custom call that has the results of Shoal's, and computes nothing."""
    actions = _bench.draw_actions(env_id, case.num_envs)
    handle, _, _, real_step = shoal.Pool(env_id, case.num_envs).xla()
    results = jax.tree.leaves(jax.eval_shape(real_step, handle, actions[0]))[:6]
    call = jax.ffi.ffi_call(
        register_empty_call(), results, has_side_effect=True, input_output_aliases={0: 0}
    )

    def step(handle: jax.Array, action: jax.Array) -> Any:
        handle, *timestep = call(handle, action)
        return handle, timestep

    return _bench.scan("empty call", step, handle, actions, case.scans)


def against_peers(env_id: str, case: Case) -> dict[str, float]:
    if not case.scans:
        return _bench.race(_bench.loop_contenders(env_id, case.num_envs), ROUNDS)
    contenders = _bench.scan_contenders(env_id, case.num_envs, scans=case.scans)
    if case.scans > 1:  # EnvPool is too slow for the cost of a call to show
        contenders = [contender for contender in contenders if contender.name != "EnvPool"]
    return _bench.race([*contenders, empty_scan(env_id, case)], ROUNDS)


def thread_gain(env_id: str, num_envs: int) -> float:
    """Return the speed with the default threads over the speed with one."""
    actions = _bench.draw_actions(env_id, num_envs)
    contenders = [
        _bench.loop(name, _bench.shoal_envs(env_id, num_envs, threads), actions)
        for name, threads in (("default", None), ("one", 1))
    ]
    rates = _bench.race(contenders, 2 * ROUNDS)
    return rates["default"] / rates["one"]


def a_million(env_id: str) -> dict[str, float]:
    """Return the bytes per env and the seconds to make and seed, from a new process."""
    script = Path(__file__).with_name("million.py")
    runs = [json.loads(subprocess.check_output([sys.executable, script, env_id])) for _ in range(3)]
    return {key: float(np.median([run[key] for run in runs])) for key in runs[0]}
