"""Tests of a pool's results that the shared contract test does not cover."""

import gc
import sys
import tracemalloc

import numpy as np
import pytest

import shoal
from support import (
    PROBE,
    ROOT,
    assert_same,
    draw_actions,
    map_arrays,
    rows,
    run_python,
    stack,
    started,
)


def test_a_timestep_is_dense():
    pool = started("Pendulum-v1", 3, autoreset="same_step", max_episode_steps=2)
    obs, reward, terminated, truncated, info = pool.step(np.zeros((3, 1)))
    assert [x.dtype for x in (obs, reward, terminated, truncated)] == ["f", "f", "?", "?"]
    ids = np.arange(3, dtype=np.int32)
    count = {"elapsed_step": np.ones_like(ids)}
    assert_same(info, {"env_id": ids, **count, "final_obs": obs, "final_info": count})

    obs, _, _, truncated, info = pool.step(np.zeros((3, 1)))
    assert truncated.all()
    assert (info["elapsed_step"] == 0).all()
    assert (info["final_obs"] != obs).all()
    assert (info["final_info"]["elapsed_step"] == 2).all()


def test_results_are_writable_and_outlive_the_pool():
    pool = started(PROBE, autoreset="same_step")
    timestep = pool.step(np.zeros((4, 2)))
    copy = map_arrays(np.copy, timestep)
    for _ in range(10):
        map_arrays(lambda array: array.fill(1), pool.step(np.ones((4, 2)) * [1, 0]))
    pool.close()
    del pool
    gc.collect()
    assert_same(timestep, copy)


def test_send_copies_its_arguments():
    pool, twin = started(PROBE, num_threads=1), started(PROBE)
    actions, ids = np.full((4, 2), 0.005), np.array([3, 1, 0, 2])
    expected = twin.step(actions, ids)
    pool.send(actions, ids)
    actions[:], ids[:] = np.nan, 99
    assert_same(pool.recv(), expected)


def test_a_large_send_of_cheap_envs_comes_back_in_order():
    pool, twin = started(num_envs=50_000), started(num_envs=50_000)
    ids = np.random.default_rng(0).permutation(50_000)
    for _ in range(3):
        pool.send(ids % 2, ids)
        assert_same(pool.recv(), twin.step(ids % 2, ids))


def test_unseeded_envs_all_differ():
    obs = np.concatenate([shoal.Pool("CartPole-v1", 50).reset()[0] for _ in range(2)])
    assert len(np.unique(obs, axis=0)) == 100


def test_no_time_limit():
    pool = started("Pendulum-v1", 1, max_episode_steps=-1)
    assert not any(pool.step([[0]])[3][0] for _ in range(300))


def test_no_envs_is_an_empty_timestep():
    assert started().step([], [])[0].shape == (0, 4)


def test_with_closes():
    with started() as pool:
        pool.step([0] * 4)
    with pytest.raises(RuntimeError, match="closed"):
        pool.step([0] * 4)


def test_calls_leak_nothing():
    pool, actions, ids = started(PROBE, autoreset="same_step"), np.zeros((4, 2)), np.arange(4)

    def work():
        for _ in range(300):
            pool.reset(seed=[1, None, 2**70, 3], options={"start": 0.5, "reset_mask": ids > 0})
            pool.step(actions.astype(np.float16), ids)
            pool.send(actions, list(ids))
            pool.recv()
            pool._core.describe()
            with pytest.raises(ValueError, match="env_id"):
                pool.step(actions, ids + 1)
        gc.collect()
        return tracemalloc.get_traced_memory()[0], sys.getrefcount(actions), sys.getrefcount(ids)

    tracemalloc.start()
    before, after = work(), work()
    tracemalloc.stop()
    assert after[0] - before[0] < 300 * 16
    assert after[1:] == before[1:]


def test_a_million_envs_take_under_150_bytes_each():
    printed = run_python(
        """
        import sys
        sys.path.append(sys.argv[1])
        import startup
        print(startup.measure_here("Shoal", "CartPole-v1", 10**6, 0)["bytes"])
        """,
        ROOT / "bench",
    )
    assert float(printed) < 150


def test_importing_shoal_needs_no_extra():
    printed = run_python("""
        import sys
        sys.modules.update(jax=None, pygame=None)
        import shoal
        envs = shoal.make("CartPole-v1")
        envs.reset(), envs.step([0])
        for call in (envs.xla, lambda: shoal.make("CartPole-v1", render_mode="rgb_array")):
            try:
                call()
            except ImportError as error:
                print(error)
    """)
    assert "pip install 'shoal[jax]'" in printed
    assert "pip install 'shoal[render]'" in printed


@pytest.mark.parametrize("env_id", ["CartPole-v1", "Blackjack-v1", PROBE])
def test_stepping_into_the_callers_arrays(env_id):
    pool, twin = (started(env_id, autoreset="same_step", max_episode_steps=3) for _ in range(2))
    actions = draw_actions(pool, 6)
    expected = stack([twin.step(row) for row in actions])
    rollout = map_arrays(np.zeros_like, expected[:4])
    for t, row in enumerate(actions):
        out = rows(rollout, t)
        timestep = pool.step(row, out=out) if t % 2 else pool.send(row) or pool.recv(out=out)
        assert timestep[1] is out[1]
        assert_same(timestep, rows(expected, t))
    assert_same(rollout, expected[:4])


def test_arrays_that_cannot_be_stepped_into():
    pool, flags, obs = started(), np.zeros(4, bool), np.zeros((4, 4), np.float32)
    before = pool.snapshot()
    for out, error, match in [
        (
            (obs.astype(float), None, None, None),
            ValueError,
            "obs, float32 with 4 rows of size 4, must have",
        ),
        ((None, obs[0, :3], None, None), ValueError, "reward, .* the dtype and the shape"),
        ((obs.T, None, None, None), ValueError, "writable, contiguous"),
        ((obs.astype(">f4"), None, None, None), ValueError, "writable, contiguous"),
        ((None, np.frombuffer(bytes(16), np.float32), None, None), ValueError, "writable"),
        ((None, None, flags, flags), ValueError, "truncated, .* overlaps another"),
        ((None, [0.0] * 4, None, None), TypeError, "NumPy arrays and torch tensors, not list"),
        (obs, TypeError, "a tuple of four"),
    ]:
        with pytest.raises(error, match=match):
            pool.step([0] * 4, out=out)
    assert pool.snapshot() == before


def test_a_large_result_is_used_again_only_when_nothing_refers_to_it():
    pool = started("Seaquest-MinAtar", 1100)  # 4.4 MB of observations
    actions = np.full(1100, 4)
    row = pool.step(actions)[0][-1]
    kept, address = row.copy(), row.base.ctypes.data
    later = [pool.step(actions)[0].ctypes.data for _ in range(6)]
    assert address not in later
    assert len(set(later)) == 1
    held = [pool.step(actions)[0] for _ in range(6)]
    assert len({obs.ctypes.data for obs in held}) == 6
    pool.close()
    assert_same(row, kept)
    assert not np.array_equal(row, held[-1][-1])
