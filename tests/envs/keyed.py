"""A JAX reference as a Gymnasium env, with keys by the rule in docs/jax.md.

It has a pool's seeds, and leaves resets and time limits to its caller.
"""

import gymnasium
import numpy as np


def key_of(seed):
    import jax

    low, high, *more = (seed >> shift & 0xFFFFFFFF for shift in range(0, 128, 32))
    key = jax.random.wrap_key_data(np.uint32([high, low]))
    for word in more if any(more) else ():
        key = jax.random.fold_in(key, np.uint32(word))
    return key


class KeyedEnv(gymnasium.Env):
    """Plays two compiled functions.

    `reset_env(key)` gives (obs, state, info), and `step_env(key, state, action)` gives (obs, state,
    reward, terminated, info).
    """

    def __init__(self, reset_env, step_env, observation_space, action_space, steps_take_keys=True):
        self.reset_env, self.step_env = reset_env, step_env
        self.steps_take_keys = steps_take_keys
        self.observation_space, self.action_space = observation_space, action_space

    def reset(self, *, seed=None, options=None):
        import jax

        if seed is not None:
            self.stream_key = self.reset_key = key_of(seed)
        obs, self.state, info = self.reset_env(self.reset_key)
        self.reset_key = jax.random.fold_in(self.reset_key, np.uint32(2**32 - 1))
        return jax.tree.map(to_numpy, (obs, info))

    def step(self, action):
        import jax

        move_key = None
        if self.steps_take_keys:
            self.stream_key, step_key = jax.random.split(self.stream_key)
            move_key, self.reset_key = jax.random.split(step_key)
        obs, self.state, reward, terminated, info = self.step_env(move_key, self.state, action)
        obs, info = jax.tree.map(to_numpy, (obs, info))
        return obs, np.float64(reward), bool(terminated), False, info


def to_numpy(array):
    return np.asarray(array)[()]
