"""A task of dm_control's suite, as itself and as a Gymnasium env."""

import math

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec

from shoal import _registry


def load_dm_control(env_id, seed):
    from dm_control import suite

    env = suite.load(*_registry.find(env_id).implied["_task"].split(), task_kwargs={"random": seed})
    type(env.physics).contexts = None  # or one task's reset would start a renderer
    return env


def as_suite_seed(seed):
    """dm_control refuses an integer of over 32 bits, and Shoal takes it as a list of words."""
    words = [seed >> shift & 0xFFFFFFFF for shift in range(0, seed.bit_length(), 32)]
    return words if len(words) > 1 else seed


class SuiteEnv(gymnasium.Env):
    """A last step is a termination if its discount is 0, and otherwise a truncation."""

    def __init__(self, env_id):
        self.suite_env = env = load_dm_control(env_id, 0)
        limit = None if math.isinf(env._step_limit) else math.ceil(env._step_limit)
        self.spec = EnvSpec(env_id, max_episode_steps=limit)
        action = env.action_spec()
        self.action_space = spaces.Box(action.minimum, action.maximum, dtype=action.dtype)
        self.observation_space = spaces.Dict(
            [
                (key, spaces.Box(-np.inf, np.inf, array.shape, array.dtype))
                for key, array in env.observation_spec().items()
            ]
        )

    def reset(self, *, seed=None, options=None):
        if seed is not None:
            self.suite_env = load_dm_control(self.spec.id, as_suite_seed(seed))
        return self.suite_env.reset().observation, {}

    def step(self, action):
        result = self.suite_env.step(action)
        terminated = result.discount == 0
        truncated = result.last() and not terminated
        info = {"discount": result.discount}
        return result.observation, result.reward, terminated, truncated, info
