"""Envs that are stepped on the host, in programs on a GPU, beside pools stepped from NumPy."""

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
import pytest

import shoal
from python_envs.toys import Walk
from support import PROBE, as_pure, as_under_jax, assert_same, draw_actions, rows, stack, started

CASES = [("CartPole-v1", 20001, 4), ("CartPole-v1", 3, 40), ("Pong-v5", 10, 8), (PROBE, 5, 20)]


@pytest.mark.parametrize(("env_id", "num_envs", "steps"), CASES)
def test_a_handle(env_id, num_envs, steps, x64):
    ours, twin = (started(env_id, num_envs, autoreset="same_step") for _ in range(2))
    actions = draw_actions(twin, steps + 1)
    expected = [twin.step(row) for row in actions]
    handle, _, _, step = ours.xla()
    _, timesteps = jax.jit(lambda handle: jax.lax.scan(step, handle, actions[:-1]))(handle)
    assert_same(ours.step(actions[-1]), expected[-1])  # this step waits for the rollout
    assert_same(timesteps, as_under_jax(stack(expected[:-1]), x64))


@pytest.mark.usefixtures("forget_loaded_envs")
def test_a_python_env_in_workers_that_start_after_cuda():
    assert jnp.zeros(1).devices().pop().platform == "gpu"
    theirs = gymnasium.vector.SyncVectorEnv([Walk] * 4)
    with shoal.Pool(shoal.register_env(Walk), 4, num_workers=2) as ours:
        assert_same(ours.reset(seed=0)[0], theirs.reset(seed=0)[0])
        actions = draw_actions(ours, 20)
        handle, _, _, step = ours.xla()
        _, (obs, _, terminated, _, info) = jax.jit(lambda h: jax.lax.scan(step, h, actions))(handle)
        expected = [theirs.step(row) for row in actions]
        assert_same((obs, terminated), stack([(each[0], each[2]) for each in expected]))
        assert_same(info["place"], np.float32([each[4]["place"] for each in expected]))


def test_send_and_recv():
    ours, twin = shoal.Pool("CartPole-v1", 8, 8), started("CartPole-v1", 8)
    ours.async_reset(seed=0)
    handle, recv, send, _ = ours.xla()
    actions = draw_actions(twin, 30)

    def turn(handle, row):
        handle, timestep = recv(handle)
        return send(handle, row[timestep[4]["env_id"]], timestep[4]["env_id"]), timestep

    timesteps = jax.jit(lambda handle: jax.lax.scan(turn, handle, actions))(handle)[1]
    expected = as_under_jax(stack([twin.step(row) for row in actions[:-1]]))
    assert_same(rows(timesteps, slice(1, None)), expected)


def test_a_bad_action_raises_and_changes_nothing():
    ours, twin = started(), started()
    handle, _, _, step = ours.xla()
    with pytest.raises(Exception, match="the action for env 2 is 7"):
        jax.block_until_ready(jax.jit(step)(handle, np.int32([0, 0, 7, 0])))
    actions = np.ones(4, np.int32)
    assert_same(jax.jit(step)(handle, actions)[1], as_under_jax(twin.step(actions)))


@pytest.mark.parametrize(("env_id", "num_envs", "steps"), CASES)
def test_the_pure_form(env_id, num_envs, steps):
    pool = started(env_id, num_envs, autoreset="same_step", max_episode_steps=6)
    env = shoal.jax.make(env_id, resident=False, max_episode_steps=6)
    actions = draw_actions(pool, steps)
    state, timesteps = jax.jit(
        lambda seeds: jax.lax.scan(env.step, env.reset(seed=seeds)[0], actions)
    )(np.arange(num_envs))
    assert_same(tuple(timesteps), as_pure(stack([pool.step(row) for row in actions])))
    assert env.snapshot(state).to_bytes() == pool.snapshot().to_bytes()


def test_a_large_state_may_be_branched_and_shuffled():
    pool, env = started("Pong-v5", 3, autoreset="same_step"), shoal.jax.make("Pong-v5")
    step, random = jax.jit(env.step), np.random.default_rng(0)
    history = [(env.reset(seed=np.arange(3))[0], pool.snapshot())]
    for actions in draw_actions(pool, 12):
        state, saved = history[random.integers(len(history))]
        order = random.permutation(3)
        pool.restore(saved, np.argsort(order))
        state, timestep = step(
            jax.tree.map(lambda x, order=order: jnp.take(x, order, 0), state), actions
        )
        assert_same(tuple(timestep), as_pure(pool.step(actions)))
        history.append((state, pool.snapshot()))
        assert env.snapshot(state).to_bytes() == history[-1][1].to_bytes()
