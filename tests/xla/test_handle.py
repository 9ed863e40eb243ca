"""A pool driven through its handle."""

import gc
import types
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import shoal
from shoal._xla import ffi
from support import (
    ONE_ID_PER_FAMILY,
    PROBE,
    as_under_jax,
    assert_same,
    draw_actions,
    in_child,
    interrupt,
    long_but,
    run_python,
    started,
)

ONES = np.ones(4, np.int32)


def after(steps, actions=ONES, **options):
    """Return the timestep that a fresh pool gives after so many steps."""
    pool = started(num_envs=len(actions), **options)
    return [pool.step(actions) for _ in range(steps)][-1]


def fails(match):
    return pytest.raises((RuntimeError, ValueError), match=match)


def run(function, *arguments):
    return jax.block_until_ready(jax.jit(function)(*arguments))


def repeat(step, count, actions=ONES):
    return jax.jit(lambda h: jax.lax.fori_loop(0, count, lambda _, h: step(h, actions)[0], h))


LOOPS = {
    "eager": lambda body, h: body(body(body(h))),
    "jit": lambda body, h: jax.jit(lambda h: body(jax.jit(body)(body(h))))(h),
    "scan": lambda body, h: jax.lax.scan(lambda h, _: (body(h), None), h, length=3)[0],
    "unrolled": lambda body, h: jax.lax.fori_loop(0, 3, lambda _, h: body(h), h, unroll=True),
    "fori_loop": lambda body, h: jax.lax.fori_loop(0, jnp.int32(3), lambda _, h: body(h), h),
    "while_loop": lambda body, h: jax.lax.while_loop(
        lambda c: c[0] < 3, lambda c: (c[0] + 1, body(c[1])), (0, h)
    )[1],
    "cond": lambda body, h: jax.lax.fori_loop(
        0, 6, lambda i, h: jax.lax.cond(i % 2 == 0, body, lambda h: h, h), h
    ),
}


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize("split", [False, True], ids=["step", "send-recv"])
def test_every_call_runs_once_even_with_its_results_unused(loop, split, x64):
    handle, recv, send, step = started().xla()

    def body(h):
        return recv(send(h, ONES))[0] if split else step(h, ONES)[0]

    handle = LOOPS[loop](body, handle)
    assert_same(step(handle, ONES)[1], as_under_jax(after(4), x64))


@pytest.mark.parametrize(
    "env_id",
    long_but(
        ["CartPole-v1", "ALE/Breakout-v5", "Hopper-v5", PROBE], ONE_ID_PER_FAMILY, in_ci=False
    ),
)
@pytest.mark.parametrize("mode", ["next_step", "same_step"])
@pytest.mark.parametrize("split", [False, True], ids=["step", "send-recv"])
def test_an_async_loop_gives_each_env_its_own_episodes(env_id, mode, split, x64):
    options = {"autoreset": mode, "max_episode_steps": 5}
    pool, twin = shoal.Pool(env_id, 7, 3, **options), started(env_id, 7, **options)
    actions = draw_actions(pool, 1)[0]
    pool.async_reset(seed=0)
    handle, recv, send, step = pool.xla()

    def body(carry, _):
        h, ids = carry
        chosen = jnp.asarray(actions)[ids]
        h, timestep = recv(send(h, chosen, ids)) if split else step(h, chosen, ids)
        return (h, timestep[4]["env_id"]), timestep

    handle, first = recv(handle)
    _, timesteps = run(lambda *c: jax.lax.scan(body, c, length=30), handle, first[4]["env_id"])
    timesteps = jax.device_get(timesteps)
    seen = set(first[4]["env_id"].tolist())
    for (t, row), env in np.ndenumerate(timesteps[4]["env_id"]):
        if env in seen:
            got = jax.tree.map(lambda x, t=t, row=row: x[t, row : row + 1], timesteps)
            assert_same(got, as_under_jax(twin.step(actions[[env]], [env]), x64))
        seen.add(env)


def test_a_subset_comes_back_in_the_order_given(x64):
    handle, _, _, step = started().xla()
    _, timestep = run(step, handle, np.array([1, 0]), np.array([3, 1]))
    assert_same(timestep, as_under_jax(started().step([1, 0], [3, 1]), x64))


@pytest.mark.parametrize("dtype", [bool, "int8", "uint32", "int64", "float16", jnp.bfloat16, float])
def test_actions_of_any_dtype_are_cast(dtype, x64):
    handle, _, _, step = started().xla()
    assert_same(run(step, handle, ONES.astype(dtype))[1], as_under_jax(after(1), x64))


def test_a_handle_may_be_used_again():
    pool = started()
    handle, _, _, step = pool.xla()
    run(lambda h: (step(h, ONES), step(h, ONES), None)[-1], handle)
    assert_same(pool.step(ONES), after(3))


def test_grad_goes_around_the_env():
    pool = started("Pendulum-v1")
    handle, _, _, step = pool.xla()

    def loss(gain, handle):
        def body(h, _):
            h, (_, reward, *_) = step(h, gain * jnp.ones((4, 1)))
            return h, reward

        rewards = jax.lax.scan(body, handle, length=3)[1]
        return gain * rewards.sum(), rewards

    gradient, rewards = run(jax.grad(loss, has_aux=True), 0.5, handle)
    np.testing.assert_allclose(gradient, rewards.sum(), rtol=1e-6)
    assert (pool.step(np.zeros((4, 1)))[4]["elapsed_step"] == 4).all()


def test_denormals_survive_xlas_threads():
    pools = [shoal.Pool("CartPole-v1", 4) for _ in range(2)]
    for pool in pools:
        pool.reset(seed=0, options={"low": 1e-42, "high": 2e-42})
    handle, _, _, step = pools[0].xla()
    obs = np.asarray(run(step, handle, ONES)[1][0])
    assert obs[:, 0].view(np.int32).all()
    assert obs.tobytes() == pools[1].step(ONES)[0].tobytes()


def test_two_pools_share_one_compilation():
    pools = [started(), started()]
    pools[1].step(ONES)
    (first, _, _, step), (second, *_) = (pool.xla() for pool in pools)
    traces = []

    @jax.jit
    def advance(handle):
        traces.append(handle)
        return step(handle, ONES)[1]

    assert_same(advance(first), as_under_jax(after(1)))
    assert_same(advance(second), as_under_jax(after(2)))
    assert len(traces) == 1


def test_a_second_process_hits_the_persistent_cache(tmp_path):
    code = """
        import sys, jax, numpy as np, shoal
        events = []
        jax.monitoring.register_event_listener(lambda name, **_: events.append(name))
        others = [shoal.Pool("CartPole-v1").xla() for _ in range(int(sys.argv[1]))]
        pool = shoal.Pool("CartPole-v1", 4)
        pool.reset(seed=0)
        handle, _, _, step = pool.xla()
        events.clear()
        _, timesteps = jax.jit(lambda h, a: jax.lax.scan(step, h, a))(handle, np.ones((5, 4)))
        print(sum("cache_hits" in name for name in events), np.asarray(timesteps[0])[-1].tolist())
    """
    settings = {
        "JAX_COMPILATION_CACHE_DIR": str(tmp_path),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
        "JAX_PERSISTENT_CACHE_MIN_ENTRY_SIZE_BYTES": "-1",
    }
    assert run_python(code, "0", **settings) == f"0 {after(5)[0].tolist()}\n"
    assert run_python(code, "3", **settings) == f"1 {after(5)[0].tolist()}\n"


def dispatch(pool, seconds):
    """Start five steps of a probe pool in the background, and return (handle, program)."""
    handle, _, _, step = pool.xla()

    @jax.jit
    def rollout(handle, ballast):
        # JAX runs a program on the calling thread unless it looks costly
        actions = jnp.tile(jnp.array([0.1, seconds]), (4, 1)) + (ballast @ ballast).sum()
        return jax.lax.fori_loop(0, 5, lambda _, h: step(h, actions)[0], handle)

    return rollout(handle, np.zeros((200, 200), np.float32)), rollout


def count_steps(pool):
    return pool.step(np.zeros((4, 2)))[4]["elapsed_step"].tolist()


def test_a_python_call_waits_for_a_dispatched_rollout():
    pool = started(PROBE)
    _kept = dispatch(pool, 0.01)
    assert count_steps(pool) == [6] * 4


def test_a_fork_waits_for_a_dispatched_rollout():
    pool = started(PROBE)
    _kept = dispatch(pool, 0.01)
    assert in_child(lambda: count_steps(pool)) == [6] * 4


def test_ctrl_c_during_the_wait_for_a_rollout_cancels_only_the_python_call(gate):
    pool = started(PROBE)
    _kept = dispatch(pool, -1)
    interrupt(lambda: count_steps(pool), then=lambda: gate.probe_close_gate(False))
    assert count_steps(pool) == [6] * 4


def test_a_recv_on_the_handle_from_before_its_send_never_hangs():
    pool = started()
    handle, recv, send, _ = pool.xla()
    try:
        timestep = run(lambda h: (send(h, ONES), recv(h)[1])[1], handle)
    except (RuntimeError, ValueError) as error:
        timestep = str(error)
    if isinstance(timestep, str):
        assert "pass recv the handle that send returned" in timestep
    else:
        assert_same(timestep, as_under_jax(after(1)))


def test_threads_and_rollouts_are_served_one_at_a_time():
    pool = started()
    handle, _, _, step = pool.xla()
    rollout = repeat(step, 100)

    def work(_):
        rollout(handle)
        pool.step(ONES)

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(work, range(30)))
    assert_same(pool.step(ONES), after(30 * 101 + 1))


@pytest.mark.parametrize("ending", ["close", "drop"])
def test_a_pool_outlasts_its_dispatched_rollout(ending):
    pool = started(PROBE)
    handle = pool.xla()[0]
    result, rollout = dispatch(pool, 0.05)
    if ending == "close":
        pool.close()
    del pool, rollout
    gc.collect()
    assert_same(result, handle)


def test_a_failed_rollout_keeps_its_earlier_steps_and_fails_no_later_call():
    pool = started()
    handle, _, _, step = pool.xla()
    actions = np.ones((5, 4), np.int32)
    actions[2, 3] = 9
    with fails("env 3 is 9, but must be a whole number from 0 to 1"):
        run(lambda h, a: jax.lax.scan(step, h, a), handle, actions)
    assert_same(pool.step(ONES), after(3))
    assert_same(run(step, pool.xla()[0], ONES)[1], as_under_jax(after(4)))


def test_bad_values_name_their_cause():
    fresh = shoal.Pool("CartPole-v1", 4)
    handle, recv, send, step = started().xla()
    for match, call in {
        "env 0 is nan": lambda: run(step, handle, np.full(4, np.nan)),
        "env 0 is 0.5": lambda: run(send, handle, np.full(4, 0.5)),
        "env_id 4 is out of range": lambda: run(step, handle, ONES, np.arange(1, 5)),
        "env_id 1 is repeated": lambda: run(step, handle, ONES, ONES),
        "the handle that send returned": lambda: run(recv, handle),
        "never been reset": lambda: run(step, fresh.xla()[0], ONES),
        "cannot be vmapped": lambda: run(jax.vmap(step, (None, 0)), handle, np.ones((2, 4))),
    }.items():
        with fails(match):
            call()
    assert_same(run(step, handle, ONES)[1], as_under_jax(after(1)))


def test_bad_shapes_fail_while_tracing():
    handle, _, _, step = started().xla()
    for error, match, arguments in [
        (ValueError, r"shape \(4,\), a row per env, but has \(3,\)", (handle, ONES[:3])),
        (ValueError, "env_id must be a list of integers", (handle, ONES, ONES > 0)),
        (ValueError, "4294967297 does not fit", (handle, ONES.astype(np.int64) + 2**32)),
        (TypeError, "real numbers", (handle, ONES * 1j)),
        (TypeError, "must be the handle", (ONES, ONES)),
    ]:
        with pytest.raises(error, match=match):
            step(*arguments)


def test_stale_and_invented_handles():
    closed = started()
    stale, _, _, step = closed.xla()
    closed.close()
    heir = started()
    live = heir.xla()[0]
    invented = [np.zeros(2, np.uint32), np.full(2, 2**32 - 1, np.uint32), live + 1, live[::-1]]
    for handle in (stale, *invented):
        with fails("names no pool"):
            run(step, handle, ONES)
    assert_same(heir.step(ONES), after(1))


@pytest.mark.parametrize(
    "options",
    [{"env_id": "Acrobot-v1"}, {"num_envs": 5}, {"batch_size": 2}, {"autoreset": "same_step"}],
    ids=str,
)
def test_another_kind_of_pools_handle(options):
    other = started(**options)
    with fails("does not fit"):
        run(started().xla()[3], other.xla()[0], ONES)


@pytest.mark.parametrize(("platform", "version"), [("tpu", "libtpu"), ("gpu", "rocm 6040")])
def test_a_backend_that_is_not_served(platform, version):
    client = types.SimpleNamespace(platform_version=f"PJRT C API\n{version}")
    device = types.SimpleNamespace(platform=platform, device_kind="a card", client=client)
    device.compute_capability = "gfx942"
    with pytest.raises(RuntimeError, match=f"CPU and CUDA backends, but JAX is using '{platform}'"):
        ffi.check_backend(device)
