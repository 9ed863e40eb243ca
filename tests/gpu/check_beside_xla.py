"""Shoal's calls beside what else XLA does: other threads' graphs, and offloading to the host."""

import concurrent.futures
import contextlib
import ctypes
import functools
import inspect

import jax
import numpy as np
import pytest
from jax.experimental.compute_on import compute_on

import shoal
from op.sources import AXPY, write
from support import PROBE, ROOT, as_under_jax, assert_same, draw_actions, stack, started, wait_until

NON_BLOCKING, THREAD_LOCAL = 1, 1


@contextlib.contextmanager
def another_threads_capture():
    """Hold a stream capture open, in XLA's capture mode, and then check that it is still valid."""
    driver = ctypes.CDLL("libcuda.so.1")
    context, stream, graph = (ctypes.c_void_p() for _ in range(3))
    with concurrent.futures.ThreadPoolExecutor(1) as thread:

        def call(name, *arguments):
            assert thread.submit(driver[name], *arguments).result() == 0, name

        call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        call("cuCtxPushCurrent_v2", context)
        call("cuStreamCreate", ctypes.byref(stream), NON_BLOCKING)
        call("cuStreamBeginCapture_v2", stream, THREAD_LOCAL)
        try:
            yield
        finally:
            call("cuStreamEndCapture", stream, ctypes.byref(graph))
        call("cuGraphDestroy", graph)
        call("cuStreamDestroy_v2", stream)


def test_a_larger_call_and_closing_an_op_leave_another_threads_capture_valid():
    small, large, twin = started(), started(num_envs=200_003), started(num_envs=200_003)
    handle, _, _, step = small.xla()
    jax.block_until_ready(step(handle, np.ones(4, np.int32)))
    sampler = shoal.op.load(ROOT / "examples/ops/sampler.c", constants={"weights": [2, 0, 3]})
    sampler(np.float32([0.5]))

    handle, _, _, step = large.xla()
    actions = jax.device_put(np.ones(large.num_envs, np.int32))
    compiled = jax.jit(step).lower(handle, actions).compile()
    with another_threads_capture():
        timestep = jax.device_get(compiled(handle, actions)[1])
        sampler.close()
    assert_same(timestep, as_under_jax(twin.step(np.asarray(actions))))


def test_a_rollout_on_the_host_holds_its_caller_but_no_other_thread(gate):
    pool = started(PROBE, 1)
    handle, _, _, step = pool.xla()
    rollout = jax.jit(functools.partial(jax.lax.scan, step))
    with concurrent.futures.ThreadPoolExecutor(1) as actor:
        try:
            dispatched = actor.submit(rollout, handle, np.full_like(draw_actions(pool, 2), -1))
            wait_until(gate.probe_count_held)
            assert jax.jit(lambda x: x + 1)(1) == 2
            assert not dispatched.done()
        finally:
            gate.probe_close_gate(False)
        assert_same(dispatched.result()[1][4]["elapsed_step"], np.int32([[1], [2]]))


# Offloading

can_offload = pytest.mark.skipif(
    jax.__version_info__ < (0, 8, 1), reason="this JAX's plugin takes no handlers for the host"
)


def on_the_host(function):
    if "out_memory_spaces" not in inspect.signature(compute_on).parameters:
        return jax.jit(compute_on("device_host")(jax.jit(function)))
    space = jax.memory.Space.Device
    return jax.jit(compute_on(function, compute_type="device_host", out_memory_spaces=space))


@pytest.mark.parametrize("resident", [False, True])
@can_offload
def test_a_pure_env_offloaded_to_the_host(resident):
    pool, env = started(autoreset="same_step"), shoal.jax.make("CartPole-v1", resident=resident)
    actions = draw_actions(pool, 5).astype(np.int32)
    play = on_the_host(lambda a: jax.lax.scan(env.step, env.reset(seed=np.arange(4))[0], a)[1].obs)
    assert_same(play(actions), stack([pool.step(row) for row in actions])[0])


@can_offload
def test_a_handle_offloaded_to_the_host():
    ours, twin = started(), started()
    handle, _, _, step = ours.xla()
    play = on_the_host(lambda *given: step(*given)[1][0])
    for row in draw_actions(twin, 3).astype(np.int32):
        assert_same(play(handle, row), twin.step(row)[0])


@can_offload
def test_an_op_and_a_handler_offloaded_to_the_host(tmp_path):
    twice, x = shoal.op.load(write(tmp_path)), np.arange(5, dtype=np.float32)
    scale = shoal.op.load_handler(ROOT / "tests/op/scale.cc", cpu="Scale")
    assert_same(on_the_host(lambda x: scale(twice(x), out=x, factor=np.float32(3)))(x), 6 * x)


@can_offload
def test_a_kernel_offloaded_to_the_host_is_an_error():
    axpy, x = shoal.op.kernel(AXPY), np.ones(4, np.float32)
    with pytest.raises(Exception, match="runs only on CUDA"):
        np.asarray(on_the_host(lambda x: axpy(2, x, x, 4, in_place=[2], grid=1, block=4))(x))
