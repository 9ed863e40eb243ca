"""Sizes past the stated limits, or past memory, are refused before they cost anything."""

import contextlib
import resource
import time

import numpy as np
import pytest

import shoal
import shoal.jax
from shoal.compat import envpool
from soak import gauges
from support import assert_same, draw_actions, started

ROOM = 500 * gauges.MB  # the address space that memory_cap() leaves free
MOST_BYTES = 20 * gauges.MB
MOST_SECONDS = 0.5  # of CPU time; a loop over 2**28 envs would take longer

IDS = ["CartPole-v1", "Taxi-v4", "MiniGrid-Empty-5x5-v0", "Pong-v5", "Hopper-v5", "ReacherEasy-v1"]
MAKERS = {
    "make": shoal.make,
    "Pool": shoal.Pool,
    "envpool": lambda env_id, **options: envpool.make_gymnasium(env_id, **options),
}


@contextlib.contextmanager
def memory_cap():
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (gauges.status("VmSize") + ROOM, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


@pytest.fixture(scope="module")
def costs():
    costs = []
    yield costs
    seconds, memory = np.max(costs, 0)
    print(
        f"\n{len(costs)} refusals: at most {1e3 * seconds:.1f} ms and {memory / gauges.MB:.1f} MB"
    )


@pytest.fixture
def refused(costs):
    def check(env_id, error, words, call):
        pool = started(env_id)  # which also loads the family's packages
        actions = draw_actions(pool, 1)[0]
        seconds = []

        def attempt():
            start = time.thread_time()
            with pytest.raises(error, match=words):
                call(pool)
            seconds.append(time.thread_time() - start)

        with memory_cap():
            memory = gauges.peak_growth(attempt)
            assert_same(pool.step(actions), started(env_id).step(actions))
        costs.append((seconds[0], memory))
        assert seconds[0] < MOST_SECONDS
        assert memory < MOST_BYTES

    return check


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("maker", MAKERS)
@pytest.mark.parametrize(
    ("sizes", "error", "words"),
    [
        ({"num_envs": 2**28 + 1}, ValueError, "num_envs must be from 1 to 268435456"),
        ({"num_envs": 2**70}, ValueError, "num_envs is far too large"),
        ({"max_episode_steps": 2**31}, ValueError, "max_episode_steps must be from 1"),
        ({"num_envs": 2**28}, MemoryError, "num_envs=268435456 needs"),
        ({"num_envs": 2**24}, MemoryError, "num_envs=16777216 needs"),  # the cap, if not the RAM
    ],
)
def test_sizes_of_pools(refused, env_id, maker, sizes, error, words):
    refused(env_id, error, words, lambda _: MAKERS[maker](env_id, **sizes))


@pytest.mark.parametrize("maker", MAKERS)
def test_too_many_threads_are_capped(maker):
    with pytest.warns(UserWarning, match="512 threads at most, not 513"):
        MAKERS[maker]("CartPole-v1", num_threads=513).close()


@pytest.mark.parametrize("make", [shoal.make, shoal.jax.make], ids=["make", "pure"])
@pytest.mark.parametrize("excess", [1, 10**9])
@pytest.mark.parametrize(
    ("env_id", "option", "limit"),
    [
        ("Pong-v5", "frame_skip", 1000),
        ("Pong-v5", "noop_max", 10_000),
        ("Pong-v5", "stack_num", 256),
        ("Pong-v5", "img_height", 1024),
        ("Pong-v5", "img_width", 1024),
        ("MiniGrid-Empty-5x5-v0", "size", 64),
        ("MiniGrid-Empty-5x5-v0", "agent_view_size", 31),
    ],
)
def test_options(refused, make, env_id, option, limit, excess):
    words = f"{option} must be .*{limit}"
    refused(env_id, ValueError, words, lambda _: make(env_id, **{option: limit + excess}))


def test_the_largest_images(refused):
    options = {"stack_num": 256, "img_height": 1024, "img_width": 1024}
    refused("Pong-v5", MemoryError, "needs", lambda _: shoal.make("Pong-v5", 8, **options))


@pytest.mark.parametrize("env_id", ["Hopper-v5", "ReacherEasy-v1"])
def test_more_simulations_than_fit(costs, env_id):
    """Each thread's simulation is allocated in turn, so this refusal comes only after some are."""
    started(env_id)
    before = gauges.heap_bytes()
    with memory_cap(), pytest.raises(MemoryError, match="work space"):
        shoal.Pool(env_id, 512, num_threads=512)
    assert gauges.heap_bytes() - before < gauges.MB


# Huge sequences that take no memory unless they are copied.
COUNTLESS, REPEATED = range(2**28 + 1), np.broadcast_to(0, 2**28 + 1)


@pytest.mark.parametrize(
    ("words", "call"),
    [
        pytest.param(r"2\*\*128", lambda pool: pool.reset(seed=2**128), id="seed"),
        pytest.param("any pool", lambda pool: pool.reset(seed=COUNTLESS), id="seeds"),
        pytest.param("count must be", lambda pool: pool.recv(2**28), id="count"),
        pytest.param("any pool", lambda pool: pool.step(REPEATED), id="actions"),
        pytest.param("any pool", lambda pool: pool.reset(env_id=COUNTLESS), id="ids"),
        pytest.param("any pool", lambda pool: shoal.Pool(pool.id, tau=REPEATED), id="params"),
    ],
)
def test_arguments(refused, words, call):
    refused("CartPole-v1", ValueError, words, call)


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("shape", [2**28, (2**20, 2**20)], ids=str)
def test_one_env_restored_as_too_many(refused, env_id, shape):
    env = shoal.jax.make(env_id)
    refused(env_id, MemoryError, "allocate", lambda pool: env.restore(pool.snapshot([0]), shape))
