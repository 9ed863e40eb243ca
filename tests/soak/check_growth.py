"""Scaling: ten times the size may cost about ten times the time and memory, and not a hundred."""

import pickle
import time

import jax
import numpy as np
import pytest

import shoal
import shoal.jax
from shoal.compat import envpool
from soak import gauges
from support import ROOT, draw_actions

# Halfway between linear and quadratic, because a larger batch also misses the processor's caches.
MOST_TIME_RATIO = 32
MOST_MEMORY_RATIO = 12
MEMORY_NOISE = 0.5 * gauges.MB  # this much may fit in pages that are already resident

USUAL_SIZES = {
    "CartPole-v1": 16384,
    "Taxi-v4": 16384,
    "MiniGrid-DoorKey-8x8-v0": 4096,
    "Pong-v5": 16,
    "Hopper-v5": 256,
    "ReacherEasy-v1": 256,
    "Starter-v0": 16384,
}
ONE_THREAD = {"num_threads": 1}  # workers that spin would count as work
COMPILED = {}


def as_vector_env(env_id, size):
    envs = shoal.make(env_id, size, autoreset="same_step", max_episode_steps=3, **ONE_THREAD)
    envs.reset(seed=list(range(size)))
    for actions in draw_actions(envs, 3):
        envs.step(actions)


def in_small_batches(env_id, size):
    pool = shoal.Pool(env_id, size, 8, **ONE_THREAD)
    pool.async_reset(seed=0)
    actions = draw_actions(pool, 1)[0, :8]
    for _ in range(size // 4):
        pool.send(actions, pool.recv()[4]["env_id"])


def shuffled_and_saved(env_id, size):
    pool, ids = shoal.Pool(env_id, size, **ONE_THREAD), np.random.default_rng(0).permutation(size)
    pool.reset(seed=0, env_id=ids)
    pool.step(draw_actions(pool, 1)[0], ids)
    pool.restore(pool.snapshot(ids), ids[::-1])
    pickle.loads(pickle.dumps(pool))


def as_envpool(env_id, size):
    envs = envpool.make_gymnasium(env_id, num_envs=size, **ONE_THREAD)
    envs.reset()
    for _ in range(4):
        envs.step(np.zeros(size, int), envs.all_env_ids)


def by_handle(env_id, size):
    with shoal.Pool(env_id, size, **ONE_THREAD) as pool:
        pool.reset(seed=0)
        handle, _, _, step = pool.xla()
        step = COMPILED.setdefault((env_id, size), jax.jit(step))
        for actions in draw_actions(pool, 4):
            handle, _ = step(handle, actions)


def in_pure_form(env_id, size):
    env = shoal.jax.make(env_id, **ONE_THREAD)
    state, _ = env.reset(seed=np.arange(size))
    state, _ = env.step(state, np.zeros(size, np.int32))
    jax.block_until_ready(env.restore(env.snapshot(state)))


def many_steps(env_id, size):
    pool, actions = shoal.Pool(env_id, 8, **ONE_THREAD), np.zeros(8, int)
    pool.reset(seed=0)
    for _ in range(size):
        pool.send(actions)
        pool.recv()


def many_pools(env_id, size):
    pools = [shoal.Pool(env_id, 8, **ONE_THREAD) for _ in range(size)]
    for pool in pools:
        pool.xla()
    for pool in pools:
        pool.close()


def a_large_map(env_id, size):
    pool = shoal.Pool(env_id, 8, desc=["SFFFFFFFFF"] * size + ["FFFFHFFFFG"], **ONE_THREAD)
    pool.reset(seed=0)
    pool.step(np.ones(8, int))


CASES = [
    *(
        (work, env_id, size)
        for work in (as_vector_env, in_small_batches, shuffled_and_saved)
        for env_id, size in USUAL_SIZES.items()
    ),
    *(
        (work, env_id, USUAL_SIZES[env_id])
        for work in (as_envpool, by_handle, in_pure_form)
        for env_id in ("CartPole-v1", "Pong-v5")
    ),
    (many_steps, "CartPole-v1", 5000),
    (many_pools, "CartPole-v1", 200),
    (a_large_map, "FrozenLake-v1", 1000),
]


def measure(work, env_id, size):
    """Return the CPU time and the peak memory of a run, after one that compiles and caches."""
    seconds = []

    def run():
        start = time.process_time()
        work(env_id, size)
        seconds.append(time.process_time() - start)

    work(env_id, size)
    _ballast = gauges.take_spare_blocks()
    memory = gauges.peak_growth(run)
    run()
    return min(seconds), memory


@pytest.mark.parametrize(("work", "env_id", "size"), CASES)
@pytest.mark.usefixtures("forget_loaded_envs")
def test_ten_times_the_size(work, env_id, size):
    shoal.load_env(ROOT / "examples/starter.c")
    seconds, memory = measure(work, env_id, size)
    more_seconds, more_memory = measure(work, env_id, 10 * size)
    print(
        f"\n{work.__name__}, {env_id}, {size} to {10 * size}: {more_seconds / seconds:.1f} times "
        f"the CPU time; {memory / gauges.MB:.1f} to {more_memory / gauges.MB:.1f} MB",
        end=" ",
    )
    assert more_seconds < MOST_TIME_RATIO * seconds
    assert more_memory < MOST_MEMORY_RATIO * (memory + MEMORY_NOISE)
