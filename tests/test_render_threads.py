"""`render()` on any thread, from several at once, after a fork and at exit."""

import gc
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import jax
import pytest

import shoal
from shoal.compat import envpool
from support import assert_same, in_child, run_python

SMALL = {"width": 48, "height": 32}
CASES = {
    "CheetahRun-v1": SMALL,
    "Pendulum-v1": {},
    "Taxi-v4": {},
    "MiniGrid-DoorKey-5x5-v0": {"tile_size": 8},
}


def started(env_id, num_envs=2):
    envs = shoal.make(env_id, num_envs, render_mode="rgb_array", **CASES.get(env_id, {}))
    envs.reset(seed=0)
    return envs


@pytest.fixture
def eager_switching():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.parametrize("env_id", CASES)
def test_threads_at_once_get_the_frames_that_one_gets(env_id, eager_switching):
    envs = started(env_id)
    with ThreadPoolExecutor(3) as threads:
        drawn = list(threads.map(lambda _: envs.render(), range(3)))
    expected = envs.render()
    for frames in drawn:
        assert_same(frames, expected)


def test_a_jax_callback_renders():
    envs = started("CheetahRun-v1", 1)
    (expected,) = envs.render()
    draw = jax.jit(lambda: jax.pure_callback(lambda: envs.render()[0], expected))
    assert (draw() == expected).all()


@pytest.mark.long
def test_the_users_own_context_outlives_our_frames_and_their_collection():
    theirs = gymnasium.make("Hopper-v5", render_mode="rgb_array", **SMALL)
    theirs.reset(seed=0)
    expected = theirs.render()
    dropped, kept = [started("CheetahRun-v1", 1) for _ in range(2)], started("CheetahRun-v1", 1)
    frames = [envs.render() for envs in (kept, *dropped)]
    with ThreadPoolExecutor(1) as threads:
        threads.submit(lambda: dropped.pop().close()).result()
    dropped.clear()
    gc.collect()
    assert_same(kept.render(), frames[0])
    assert_same(theirs.render(), expected)


def test_closing_one_pygame_env_leaves_the_others_drawing():
    envs, other = (
        started("Blackjack-v1", 1),
        envpool.make_gymnasium("CartPole-v1", render_mode="rgb_array"),
    )
    expected = envs.render()
    other.reset()
    other.render()
    with ThreadPoolExecutor(1) as threads:
        threads.submit(other.close).result()
    assert_same(envs.render(), expected)


def test_a_forked_child_is_told_that_opengl_is_gone():
    envs = started("CheetahRun-v1", 1)
    expected = envs.render()
    for refusal in in_child(envs.render), in_child(lambda: started("CheetahRun-v1").render()):
        assert isinstance(refusal, RuntimeError)
        assert "forked after" in str(refusal)
    assert_same(envs.render(), expected)


@pytest.mark.long
def test_a_thread_renders_after_the_main_thread_has_ended():
    printed = run_python("""
        import threading, shoal
        envs = shoal.make("Hopper-v5", render_mode="rgb_array", width=48, height=32)
        envs.reset(seed=0)
        first = envs.render()[0]
        def draw():
            threading.main_thread().join()
            print((envs.render()[0] == first).all())
        threading.Thread(target=draw).start()
    """)
    assert printed == "True\n"
