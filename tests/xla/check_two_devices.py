"""Tests on two CPU devices. test_devices.py runs them in a new process."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import AxisType, Mesh, NamedSharding, PartitionSpec

import shoal
from support import as_pure, as_under_jax, assert_same, draw_actions, rows, stack, started

CART = "CartPole-v1"
MESH, SPLIT = Mesh(np.array(jax.devices()).reshape(2), ["d"]), PartitionSpec("d")


def by_shard_map(function):
    """Map a function over the leading axis with shard_map, as pmap would."""

    def on_block(*blocks):
        results = function(*jax.tree.map(lambda x: x[0], blocks))
        return jax.tree.map(lambda x: x[None], results)

    return jax.jit(jax.shard_map(on_block, mesh=MESH, in_specs=SPLIT, out_specs=SPLIT))


either_map = pytest.mark.parametrize(
    "spread", [by_shard_map, lambda function: jax.pmap(function, "d")], ids=["shard_map", "pmap"]
)


def by_device(tree):
    """Turn [step, env] into [device, step, env]."""
    return jax.tree.map(lambda x: np.stack(np.split(x, 2, axis=1)), tree)


@either_map
@pytest.mark.parametrize("env_id", [CART, "Pong-v5"])
def test_pure_state_stays_on_its_device(spread, env_id):
    pool, env = started(env_id, 6, autoreset="same_step"), shoal.jax.make(env_id)
    actions = draw_actions(pool, 30)
    expected = as_pure(stack([pool.step(row) for row in actions]))

    def rollout(seeds, actions):
        def step(carry, action):
            carry = jax.vmap(env.step)(carry[0], action)
            return carry, carry[1]

        return jax.lax.scan(step, env.reset(seed=seeds), actions)[1]

    arguments = np.arange(6).reshape(2, 3), by_device(actions)
    assert_same(tuple(spread(rollout)(*arguments)), by_device(expected))
    assert "all-gather" not in spread(rollout).lower(*arguments).compile().as_text()


@pytest.mark.parametrize("axis_type", [AxisType.Auto, AxisType.Explicit], ids=str)
@pytest.mark.parametrize("wrap", [lambda f: f, jax.vmap], ids=["direct", "vmap"])
def test_plain_jit_over_sharded_state_is_right(axis_type, wrap):
    env = shoal.jax.make(CART)

    def rollout(seeds):
        def step(carry, _):
            return wrap(env.step)(carry[0], seeds % 2), None

        return jax.lax.scan(step, wrap(lambda s: env.reset(seed=s))(seeds), length=20)[0]

    expected = jax.device_get(rollout(np.arange(6)))
    mesh = jax.make_mesh((2,), ("d",), axis_types=(axis_type,))
    with jax.set_mesh(mesh) if hasattr(jax, "set_mesh") else jax.sharding.use_mesh(mesh):
        got = jax.jit(rollout)(jax.device_put(np.arange(6), NamedSharding(mesh, SPLIT)))
    assert_same(jax.device_get(got), expected)


@either_map
def test_a_bad_action_on_one_device_does_not_stop_a_collective(spread):
    env = shoal.jax.make(CART)

    def step(seed, action):
        return jax.lax.psum(env.step(env.reset(seed=seed)[0], action)[1].info["error"], "d")[None]

    assert spread(step)(np.arange(2), np.array([1, 9])).tolist() == [[1], [1]]


def make_pools(batch_size=None, **options):
    pools = [shoal.Pool(CART, 3, batch_size, **options) for _ in range(2)]
    for index, pool in enumerate(pools):
        (pool.async_reset if batch_size else pool.reset)(seed=3 * index)
    return pools, np.stack([pool.xla()[0] for pool in pools])


def rollout_of(step):
    def rollout(handle, actions):
        _, timesteps = jax.lax.scan(step, handle, actions)
        return timesteps, jax.lax.psum(timesteps[4]["error"].sum(), "d")[None]

    return rollout


@either_map
@pytest.mark.parametrize("split", [False, True], ids=["step", "send-recv"])
def test_a_pool_per_device_and_its_error_at_the_next_python_call(spread, split):
    (pools, handles), (twins, _) = make_pools(), make_pools()
    _, recv, send, step = pools[0].xla()
    actions = by_device(draw_actions(started(CART, 6), 30))
    actions[1, 4, 2] = 7
    rollout = rollout_of((lambda h, row: recv(send(h, row))) if split else step)
    got, errors = jax.device_get(spread(rollout)(handles, actions))

    assert errors.tolist() == [[1], [1]]
    for (device, t, env), action in np.ndenumerate(actions):
        if action == 7:
            assert np.isnan(got[1][device, t, env])
            assert_same(got[0][device, t, env], got[0][device, t - 1, env])
        else:
            expected = as_under_jax(twins[device].step([action], [env]))
            assert_same(rows(got, (device, t, [env])), expected)

    assert pools[0].snapshot() == twins[0].snapshot()
    with pytest.raises(ValueError, match="several devices: the action for env 2 is 7"):
        pools[1].step([0, 0, 0])
    assert pools[1].snapshot() == twins[1].snapshot()


@either_map
def test_a_finished_env_stands_still_and_close_reports_it(spread):
    pools, handles = make_pools(autoreset="disabled", max_episode_steps=2)
    got, _ = spread(rollout_of(pools[0].xla()[3]))(handles, np.ones((2, 3, 3), np.int32))
    assert np.asarray(got[4]["error"])[..., 0].tolist() == [[0, 0, 2]] * 2
    with pytest.raises(RuntimeError, match="env 0 has finished"):
        pools[0].close()
    with pytest.raises(RuntimeError, match="closed"):
        pools[0].reset()


@either_map
def test_calls_that_are_refused_whole(spread):
    pools, handles = make_pools(batch_size=2)
    recv = pools[0].xla()[1]
    rollout = spread(rollout_of(lambda handle, _: recv(handle)))
    got, _ = rollout(handles * np.uint32([[1], [0]]), np.zeros((2, 2)))
    assert np.asarray(got[4]["error"]).tolist() == [[[0, 0], [4, 4]], [[4, 4], [4, 4]]]
    assert_same(np.isnan(got[1]), np.asarray(got[4]["error"]) > 0)
    with pytest.raises(RuntimeError, match="recv needs 2 envs in flight but would find 1"):
        pools[0].recv(1)
    assert pools[0].recv(1)[4]["env_id"] == 2


def test_a_program_on_one_of_the_devices_reports_a_bad_action_once():
    pool = started(CART, 2)
    handle, _, _, step = pool.xla()

    def play():
        jax.block_until_ready(jax.jit(step)(handle, jnp.array([0, 5])))
        if jax.__version_info__ < (0, 8):  # which cannot tell that it is not in a pmap
            pool.step([0, 0])

    with pytest.raises(Exception, match="the action for env 1 is 5"):
        play()
    pool.step([0, 0])
