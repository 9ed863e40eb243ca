"""The references of toy text as Gymnasium envs: Gymnasium's own, and two of EnvPool's."""

import functools
import importlib

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from envs.declaration import make_in_gymnasium, vectorize

ENVPOOL_IDS = ("Catch-v0", "NChain-v0")


class FloatProb(gymnasium.Wrapper):
    """Gives a reset's info["prob"] as a float, or SyncVectorEnv would round the others down."""

    def reset(self, **arguments):
        obs, info = self.env.reset(**arguments)
        return obs, info | ({"prob": float(info["prob"])} if "prob" in info else {})


class EnvPoolEnv(gymnasium.Env):
    """An EnvPool of one env. Its seed is fixed when it is made, so a new seed makes a new pool."""

    def __init__(self, env_id):
        envpool = importlib.import_module("envpool")
        self.make_pool = functools.partial(envpool.make_gymnasium, env_id, num_threads=1)
        own = envpool.make_spec(env_id)
        self.observation_space, self.action_space = own.observation_space, own.action_space
        limit = own.config.max_episode_steps
        self.spec = EnvSpec(
            env_id,
            reward_threshold=own.reward_threshold,
            max_episode_steps=None if limit == np.iinfo(np.int32).max else limit,
        )

    def reset(self, *, seed=None, options=None):
        if seed is not None:
            self.pool = self.make_pool(seed=seed)
        return self.observe(self.pool.reset()[0]), {}

    def step(self, action):
        obs, reward, terminated, truncated, _ = self.pool.step(np.array([action]))
        return self.observe(obs), reward[0], terminated[0], truncated[0], {}

    def observe(self, obs):
        """Return the one row in its space's dtype, which for NChain is not EnvPool's int32."""
        return obs[0].astype(self.observation_space.dtype)


def make_vector_env(env_id, num_envs, mode, /, **options):
    if env_id in ENVPOOL_IDS:
        return vectorize(functools.partial(EnvPoolEnv, env_id), num_envs, mode, **options)
    return make_in_gymnasium(env_id, num_envs, mode, wrappers=[FloatProb], **options)


def spec(env_id):
    return EnvPoolEnv(env_id).spec if env_id in ENVPOOL_IDS else gymnasium.spec(env_id)
