"""The timed loops and scans for classic control."""

import functools
from typing import Any, NamedTuple

import jax
import numpy as np

import shoal
from figures import build_library
from shoal._cli import bench
from shoal.compat import envpool

ROUNDS = 15
ADAPTER_SIZES = ((1, 0), (64, 0), (4096, 0), (256, 64))  # num_envs, and batch_size if async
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
    handler = build_library("empty_handler.c").empty_handler
    jax.devices("cpu")
    jax.ffi.register_ffi_target("empty", jax.ffi.pycapsule(handler), platform="cpu")
    return "empty"


def empty_scan(env_id: str, case: Case) -> bench.Contender:
    """Scan a custom call that has the results of Shoal's, and computes nothing."""
    actions = bench.draw_actions(env_id, case.num_envs)
    handle, _, _, real_step = shoal.Pool(env_id, case.num_envs).xla()
    results = jax.tree.leaves(jax.eval_shape(real_step, handle, actions[0]))[:6]
    call = jax.ffi.ffi_call(
        register_empty_call(), results, has_side_effect=True, input_output_aliases={0: 0}
    )

    def step(handle: jax.Array, action: jax.Array) -> Any:
        handle, *timestep = call(handle, action)
        return handle, timestep

    return bench.scan("empty call", step, handle, actions, case.scans)


def against_peers(env_id: str, case: Case) -> dict[str, float]:
    if not case.scans:
        return bench.race(bench.loop_contenders(env_id, case.num_envs), ROUNDS)
    contenders = bench.scan_contenders(env_id, case.num_envs, scans=case.scans)
    return bench.race([*contenders, empty_scan(env_id, case)], ROUNDS)


def async_loop(name: str, envs: Any, actions: np.ndarray) -> bench.Contender:
    rows = list(actions)

    def run() -> None:
        for row in rows:
            envs.send(row, envs.recv()[4]["env_id"])

    return bench.Contender(name, run, actions.shape[0] * actions.shape[1])


def through_adapter(env_id: str, num_envs: int, batch_size: int) -> dict[str, float]:
    """Run the same EnvPool code on `compat.envpool` and on the real one."""
    ours = envpool.make_gymnasium(env_id, num_envs=num_envs, batch_size=batch_size)
    (ours.async_reset if batch_size else ours.reset)()
    theirs = bench.envpools(env_id, num_envs, batch_size)
    pools = [("Shoal", ours), *(("EnvPool", envs) for envs in theirs)]
    actions = bench.draw_actions(env_id, batch_size or num_envs)
    loop = async_loop if batch_size else bench.loop
    return bench.race([loop(name, envs, actions) for name, envs in pools], ROUNDS)


def thread_gain(env_id: str, num_envs: int) -> float:
    """Return the speed with the default threads over the speed with one."""
    actions = bench.draw_actions(env_id, num_envs)
    contenders = [
        bench.loop(name, bench.shoal_envs(env_id, num_envs, threads), actions)
        for name, threads in (("default", None), ("one", 1))
    ]
    rates = bench.race(contenders, 2 * ROUNDS)
    return rates["default"] / rates["one"]
