"""Every id beside gymnax at length: whole episodes, other params, and edited states."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from envs.beside_gymnax import make_gymnax
from envs.minatar.family import IDS
from envs.minatar.scenarios import Pair, draw_params, play_from_edits

NUM_ENVS, CHUNK = 32, 100


def follow_ball(key, state):
    target = state.ball_x + jnp.where((state.ball_dir == 1) | (state.ball_dir == 2), 1, -1)
    target -= jax.random.bernoulli(key, 0.3) * (target - state.ball_x)
    return jnp.select([target < state.pos, target > state.pos], [1, 2], 0)


def mostly_cross(key, _):
    return jax.random.choice(key, 3, p=jnp.array([0.1, 0.8, 0.1]))


def make_careful(env_id):
    """Return a policy that tries each action, and takes a random one of those that do best."""
    env, params = make_gymnax(env_id)

    def policy(key, state):
        try_each = jax.vmap(env.step_env, (None, None, 0, None))
        _, _, reward, terminated, _ = try_each(key, state, jnp.arange(env.num_actions), params)
        return jnp.argmax(reward - 20 * terminated + jax.random.uniform(key, reward.shape))

    return policy


POLICIES = {"Breakout-MinAtar": follow_ball, "Freeway-MinAtar": mostly_cross}


@pytest.mark.parametrize("env_id", IDS)
def test_whole_episodes_of_good_play(env_id):
    pair = Pair(env_id, NUM_ENVS, policy=POLICIES.get(env_id) or make_careful(env_id))
    pair.reset()
    episodes = points = 0
    for _ in range(pair.their_defaults.max_steps_in_episode // CHUNK + 2):
        _, reward, terminated, truncated, _ = pair.play(CHUNK)
        pair.check_fields()
        episodes += (terminated | truncated).sum(0)
        points += reward.sum(0)
    assert episodes.all()
    assert points.all()


@pytest.mark.parametrize("env_id", IDS)
def test_other_params_and_edited_states_with_all_actions_and_five_values(env_id):
    pair = Pair(env_id, 4 * NUM_ENVS, six_values=False, use_minimal_action_set=False)
    random = np.random.default_rng(1)
    pair.reset()
    play_from_edits(pair, random, rounds=30, steps=5)
    for seed in range(3):
        pair.reset(seed, **draw_params(pair, random, limit=200))
        assert np.any([pair.play(5)[2] for _ in range(40)], (0, 1)).all()
        pair.check_fields()

        # params may also change within an episode
        pair.set_params(**draw_params(pair, random, limit=200))
        play_from_edits(pair, random, rounds=10, steps=5)
