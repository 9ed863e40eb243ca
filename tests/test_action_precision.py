"""Float64 actions for a float32 action space, where the reference computes in their dtype."""

import jax
import numpy as np
import pytest

import shoal
from envs.classic_control.policies import rock_continuously
from envs.classic_control.test_params import NUM_ENVS, draw_params, tuned_reference
from support import as_pure, as_under_jax, assert_same, reference, rows, stack, started

CAR = "MountainCarContinuous-v0"
CLASSIC_IDS = ["Pendulum-v1", CAR]


def draw_doubles(envs, steps):
    space = envs.single_action_space
    shape = (steps, envs.num_envs, *space.shape)
    return np.random.default_rng(0).uniform(1.25 * space.low, 1.25 * space.high, shape)


@pytest.mark.parametrize("env_id", shoal.list_envs("mujoco"))
def test_mujoco_plays_gymnasiums_episodes_as_the_dtype_changes(env_id):
    ours, theirs = shoal.make(env_id, 2), reference(env_id, 2)
    assert ours.single_action_space.dtype == np.float32
    ours.reset(seed=0), theirs.reset(seed=0)
    dtypes = [np.float64, np.float64, np.float32, np.int64] * 3
    for actions, dtype in zip(draw_doubles(ours, 12), dtypes, strict=True):
        *got, info = ours.step(actions.astype(dtype))
        *expected, their_info = theirs.step(actions.astype(dtype))
        assert_same(got, expected)
        assert_same(info, {key: value.astype(info[key].dtype) for key, value in their_info.items()})


@pytest.mark.parametrize("env_id", CLASSIC_IDS)
@pytest.mark.parametrize("has_params", [False, True])
def test_classic_control_plays_gymnasiums_episodes(env_id, has_params):
    params = draw_params(env_id) if has_params else {}
    if env_id == CAR and has_params:
        params["max_speed"] *= 0.5  # so that the cars reach it
    ours = shoal.make(env_id, NUM_ENVS, max_episode_steps=150, **params)
    theirs = tuned_reference(env_id, params)
    ours.reset(seed=0)
    obs, _ = theirs.reset(seed=0)
    for t, noise in enumerate(draw_doubles(ours, 320)):
        actions = 0.9 * np.sign(rock_continuously(obs)) + 0.2 * noise if env_id == CAR else noise
        actions = actions.astype(np.float32) if t % 7 == 3 else actions
        got, expected = ours.step(actions), theirs.step(actions)
        assert_same(got[0], obs := expected[0])
        # the squares in a reward come from Gymnasium's pow; see docs/envs/classic_control.md
        assert_same(got[1:], expected[1:], 5e-10 if actions.dtype == np.float32 else 1e-11)


@pytest.mark.parametrize("env_id", [*CLASSIC_IDS, "Hopper-v5"])
def test_each_send_keeps_its_own_dtype(env_id):
    pool, twin = (started(env_id, 6, num_threads=2) for _ in range(2))
    for actions in draw_doubles(pool, 5):
        parts = [(actions[env : env + 1].astype("fdd"[env % 3]), [env]) for env in range(6)]
        for part in parts:
            pool.send(*part)
        got = pool.recv()
        for row, env in enumerate(got[4]["env_id"]):
            assert_same(rows(got, [row]), twin.step(*parts[env]))
    assert pool.snapshot() == twin.snapshot()


@pytest.mark.parametrize("env_id", [*CLASSIC_IDS, "Hopper-v5"])
def test_jax_passes_on_the_dtype_that_it_has(env_id, x64):
    pool, twin = (started(env_id, 3, autoreset="same_step") for _ in range(2))
    actions = draw_doubles(pool, 10)
    expected = stack([twin.step(row) for row in actions.astype(float if x64 else np.float32)])
    handle, _, _, step = pool.xla()
    assert_same(jax.lax.scan(step, handle, actions)[1], as_under_jax(expected, x64))
    env = shoal.jax.make(env_id)
    _, timesteps = jax.lax.scan(env.step, env.reset(seed=np.arange(3))[0], actions)
    assert_same(tuple(timesteps), as_pure(expected, x64))
    assert pool.snapshot() == twin.snapshot()


def test_half_precision_counts_as_float32():
    pool, twin = started("Pendulum-v1"), started("Pendulum-v1")
    actions = draw_doubles(pool, 1)[0].astype(np.float16)
    pool.step(actions), twin.step(actions.astype(np.float32))
    assert pool.snapshot() == twin.snapshot()
