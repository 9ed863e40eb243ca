"""Programs under shard_map, across all the available devices."""

import jax
import numpy as np
import pytest
from jax.sharding import Mesh, PartitionSpec

import shoal
from support import (
    as_pure,
    as_under_jax,
    assert_same,
    draw_actions,
    import_example,
    rows,
    stack,
    started,
)

COUNT = jax.device_count()


def on_each_device(function):
    def on_block(*blocks):
        results = function(*jax.tree.map(lambda x: x[0], blocks))
        return jax.tree.map(lambda x: x[None], results)

    specs = {"in_specs": PartitionSpec("d"), "out_specs": PartitionSpec("d")}
    return jax.jit(jax.shard_map(on_block, mesh=Mesh(np.array(jax.devices()), ["d"]), **specs))


def test_a_pool_for_each_device_with_a_collective_in_the_loop():
    pools, twins = ([started("Pong-v5", 2) for _ in range(COUNT)] for _ in range(2))
    actions = np.stack([draw_actions(pools[0], 6, seed) for seed in range(COUNT)])
    step = pools[0].xla()[3]

    def turn(handle, row):
        handle, timestep = step(handle, row)
        return handle, (timestep, jax.lax.psum(timestep[4]["elapsed_step"], "d") + 0 * row)

    handles = np.stack([pool.xla()[0] for pool in pools])
    timesteps, totals = on_each_device(lambda *given: jax.lax.scan(turn, *given)[1])(
        handles, actions
    )
    assert (np.asarray(totals)[:, -1] == 6 * COUNT).all()
    for index, twin in enumerate(twins):
        expected = as_under_jax(stack([twin.step(row) for row in actions[index]]))
        assert_same(rows(jax.device_get(timesteps), index), expected)


@pytest.mark.parametrize("env_id", ["CartPole-v1", "Pong-v5"])
def test_pure_envs(env_id):
    pool, env = started(env_id, 2 * COUNT, autoreset="same_step"), shoal.jax.make(env_id)
    actions = draw_actions(pool, 6)

    def by_device(tree):
        return jax.tree.map(lambda x: np.stack(np.split(x, COUNT, axis=1)), tree)

    def rollout(seeds, actions):
        return tuple(jax.lax.scan(env.step, env.reset(seed=seeds)[0], actions)[1])

    timesteps = on_each_device(rollout)(np.arange(2 * COUNT).reshape(-1, 2), by_device(actions))
    assert_same(timesteps, by_device(as_pure(stack([pool.step(row) for row in actions]))))


def test_the_gradient_of_an_input_that_the_devices_share():
    example = import_example("advantages")
    rewards, values = np.ones((COUNT, 3, 2), np.float32).cumsum(0), np.ones((4, 2), np.float32)

    def gradient(function):
        def loss(values):
            estimate = on_each_device(lambda own: function(own, values, own / 9))
            return (estimate(rewards) ** 2).sum()

        return jax.grad(loss)(values)

    assert_same(gradient(example.advantages), gradient(example.plain_advantages), atol=1e-3)
