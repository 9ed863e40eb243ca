"""Pgx's games, for the shared tests, the docs and the benchmarks."""

import functools

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

import shoal
from envs.declaration import Bench, Case, ContractCase, Docs, Family, Reference, vectorize
from envs.keyed import KeyedEnv

IDS = shoal.list_envs("pgx")
# Pgx takes seconds to compile most games, so the family's own tests compare the others.
CONTRACT_IDS = ["pgx/connect_four"]
WITH_CHANCE_MOVES = "pgx/2048", "pgx/backgammon"


@functools.cache
def compile_game(env_id):
    """Return Pgx's env, and a KeyedEnv's two functions."""
    import jax
    import pgx

    env = pgx.make(env_id.removeprefix("pgx/"))

    def info_of(state):
        return {name: getattr(state, name) for name in ("current_player", "legal_action_mask")}

    def reset_env(key):
        state = env.init(key)
        return state.observation, state, info_of(state)

    def step_env(key, state, action):
        state = env.step(state, action, key)
        return state.observation, state, state.rewards, state.terminated, info_of(state)

    return env, jax.jit(reset_env), jax.jit(step_env)


def make_vector_env(env_id, num_envs, mode, /, max_episode_steps=None):
    env, *functions = compile_game(env_id)
    spaces = (
        gymnasium.spaces.Box(0, 1, env.observation_shape, np.bool_),
        gymnasium.spaces.Discrete(env.num_actions),
    )
    make_env = functools.partial(KeyedEnv, *functions, *spaces, env_id in WITH_CHANCE_MOVES)
    return vectorize(make_env, num_envs, mode, max_episode_steps, env.num_players)


FAMILY = Family(
    reference=Reference(make_vector_env, EnvSpec),
    contract=[ContractCase(env_id) for env_id in CONTRACT_IDS],
    interface_only=[ContractCase(env_id) for env_id in IDS if env_id not in CONTRACT_IDS],
    stored=[Case(env_id) for env_id in IDS],
    docs=Docs("Pgx's games"),
    bench=Bench(IDS, report="games", jax_peer="Pgx"),
)
