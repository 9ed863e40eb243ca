"""A pure step gives an error code for each param that `make` refuses, and forgets its params."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import shoal
from shoal._env_base import describe
from support import CLASSIC_IDS, assert_same, rows

BAD_PARAM = 3
SOURCE = """
#include "shoal/plain.h"
typedef struct state { float obs[2]; } state;
static const float speeds[4] = {1, 2, 3, 4};
static void reset(state* self, shoal_env_call* call) {
  *self = (state){{(float)shoal_env_option(call, 0), 0}};
}
static void step(state* self, const float* action, shoal_env_call* call) {
  self->obs[0] += speeds[(int)shoal_env_option(call, 0)];
  self->obs[1] = shoal_env_option(call, 1) <= 0.1 ? *action : -1;
}
SHOAL_PLAIN_ENV(state, .name = "Geared-v0", .layout.action = {"action", SHOAL_FLOAT32, {1}},
    .layout.outputs = {{"obs", SHOAL_FLOAT32, {2}, SHOAL_MEMBER(state, obs)}},
    .options = {{"gear", 1, 0, 3, .whole = true, .is_param = true},
                {"slip", 0, 0, 0.1, .is_param = true}});
"""


@pytest.fixture
def geared(tmp_path, forget_loaded_envs):
    (tmp_path / "geared.c").write_text(SOURCE)
    return shoal.load_env(tmp_path / "geared.c")


def is_refused(env_id, **options):
    try:
        shoal.Pool(env_id, **options)
    except (ValueError, TypeError):
        return True
    return False


def check_beside_make(env_id, name, values, given):
    env = shoal.jax.make(env_id)
    state, _ = env.reset(seed=np.arange(len(values)))
    actions = np.zeros((len(values), *env.action_space.shape), env.action_space.dtype)
    after, timestep = env.step(state, actions, {name: given})
    refused = np.array([is_refused(env_id, **{name: value}) for value in values])
    assert timestep.info["error"].tolist() == (refused * BAD_PARAM).tolist(), name
    assert_same(rows(after, refused), rows(state, refused))


@pytest.mark.parametrize("env_id", CLASSIC_IDS)
def test_built_in_params(env_id):
    values = np.array([-np.inf, -2, -1e-9, 0, 0.5, 2, np.inf])
    for name in describe(shoal.Pool(env_id)).params:
        check_beside_make(env_id, name, values, values)


@pytest.mark.parametrize("convert", [np.asarray, jnp.asarray])
def test_a_declared_range(geared, convert):
    values = [0, 3, 4, -1, 1.5, 1e9, np.nan, np.inf, 2]
    check_beside_make(geared, "gear", values, convert(values))


def test_float32_may_say_the_end_of_a_range(geared):
    env = shoal.jax.make(geared)
    params = {"slip": jnp.array([0.1, np.nextafter(np.float32(0.1), 1)], np.float32)}
    timestep = env.step(env.reset(seed=[0, 1])[0], np.full((2, 1), 0.25), params)[1]
    assert timestep.info["error"].tolist() == [0, BAD_PARAM]
    assert timestep.obs[0, 1] == 0.25


def test_two_params_that_bound_each_other():
    env = shoal.jax.make("MountainCar-v0")
    params = {"min_position": [-1, 1, 1], "max_position": [0, 0.7, 2]}
    timestep = env.step(env.reset(seed=[0, 1, 2])[0], [0, 0, 0], params)[1]
    assert timestep.info["error"].tolist() == [0, BAD_PARAM, 0]


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([1, 0, -1, -2, 9], np.int32),
        ([1, 2**32 - 1], np.uint32),
        ([1, 2**32 + 1], np.int64),
        ([1, 1.5, 1 + 1e-9, np.nan, 1e12], float),
    ],
)
def test_time_limits(values, dtype, x64):
    check_beside_make("CartPole-v1", "max_episode_steps", values, np.array(values, dtype))
    if x64 or np.dtype(dtype).itemsize == 4:
        check_beside_make("CartPole-v1", "max_episode_steps", values, jnp.array(values, dtype))


@pytest.mark.parametrize("action", [2**32 + 1, np.int64(2**32 + 1)])
def test_a_lone_integer_never_wraps_into_range(action):
    env = shoal.jax.make("CartPole-v1")
    with pytest.raises(ValueError, match="action 4294967297 does not fit in int32"):
        env.step(env.reset(seed=0)[0], action)


def test_a_reset_never_sees_the_params_of_an_earlier_step(geared):
    env = shoal.jax.make(geared)
    state, first = jax.block_until_ready(env.reset(seed=0))
    assert env.step(state, [0], {"gear": 3})[1].obs[0] == 1 + 4
    assert env.reset(seed=0)[1].obs[0] == first.obs[0] == 1


def test_a_users_env_gets_float64_actions_as_floats(geared):
    pool = shoal.Pool(geared)
    pool.reset()
    assert pool.step(np.full((1, 1), 0.3))[0][0, 1] == np.float32(0.3)
