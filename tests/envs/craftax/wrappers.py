"""Wrappers that use an env as those of purejaxql and Craftax_Baselines do, for either library."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp


class Logged(NamedTuple):
    env_state: Any
    episode_return: jax.Array


class Log:
    """Adds each episode's return to the info, and passes on other attributes, as LogWrapper."""

    def __init__(self, env):
        self._env = env

    def __getattr__(self, name):
        return getattr(self._env, name)

    def reset(self, key, params=None):
        obs, state = self._env.reset(key, params)
        return obs, Logged(state, jnp.float32(0))

    def step(self, key, state, action, params=None):
        obs, env_state, reward, done, info = self._env.step(key, state.env_state, action, params)
        info["returned_episode_returns"] = total = state.episode_return + reward
        return obs, Logged(env_state, total * (1 - done)), reward, done, info


def roll_out(env, params, key, num_envs, num_resets, steps):
    """Scan over random actions. With `num_resets`, each step makes that many worlds, and the envs
    that have ended take theirs from those, as in OptimisticResetVecEnvWrapper."""
    reset = jax.vmap(env.reset, (0, None))
    step = jax.vmap(env.step, (0, 0, 0, None))

    def advance(state, key):
        keys = jax.random.split(key, (3, num_envs))
        actions = jax.vmap(env.action_space(params).sample)(keys[0])
        obs, state, reward, done, info = step(keys[1], state, actions, params)
        if num_resets:
            places = jnp.cumsum(done) % num_resets
            fresh = jax.tree.map(lambda leaf: leaf[places], reset(keys[2, :num_resets], params))
            select = jax.vmap(jax.lax.select)
            obs, state = jax.tree.map(lambda *both: select(done, *both), fresh, (obs, state))
        return state, (obs, reward, done, info)

    _, state = reset(jax.random.split(key, num_envs), params)
    return jax.lax.scan(advance, state, jax.random.split(jax.random.fold_in(key, 1), steps))
