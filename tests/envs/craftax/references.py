"""craftax itself, as the reference of both games. Each program takes many seconds to compile."""

import functools

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from envs.declaration import vectorize
from envs.keyed import KeyedEnv

NO_LIMIT = 2**31 - 1


@functools.cache
def make_theirs(env_id, auto_reset=False):
    from craftax.craftax_env import make_craftax_env_from_name

    return make_craftax_env_from_name(env_id, auto_reset)


@functools.cache
def compile_once(env_id):
    """Return `reset_env` and `step_env` with Shoal's info, for any params."""
    import jax

    env = make_theirs(env_id)

    def reset_env(params, key):
        obs, state = env.reset_env(key, params)
        return obs, strengthen(state), {"achievements": state.achievements}

    def step_env(params, key, state, action):
        obs, state, reward, done, _ = env.step_env(key, state, action, params)
        return obs, strengthen(state), reward, done, {"achievements": state.achievements}

    return jax.jit(reset_env), jax.jit(step_env)


def strengthen(tree):
    """Drop weak types, which differ between a reset's state and a step's, and so compile twice."""
    import jax

    return jax.tree.map(lambda leaf: jax.numpy.asarray(leaf, jax.numpy.result_type(leaf)), tree)


def make_vector_env(env_id, num_envs, mode, /, max_episode_steps=None, **options):
    env = make_theirs(env_id)
    params = env.default_params.replace(max_timesteps=NO_LIMIT, **options)
    reset_env, step_env = (functools.partial(each, params) for each in compile_once(env_id))
    space = env.observation_space(params)
    high = space.high if "Classic" in env_id else np.inf  # the full game exceeds its own bound

    def make_env():
        return KeyedEnv(
            reset_env,
            lambda key, state, action: step_env(key, state, np.int32(action)),
            gymnasium.spaces.Box(space.low, high, space.shape, np.float32),
            gymnasium.spaces.Discrete(env.num_actions),
        )

    limit = max_episode_steps or env.default_params.max_timesteps
    return vectorize(make_env, num_envs, mode, limit)


def spec(env_id):
    return EnvSpec(env_id, max_episode_steps=make_theirs(env_id).default_params.max_timesteps)
