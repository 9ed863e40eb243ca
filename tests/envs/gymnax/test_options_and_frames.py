"""The options that the bsuite and misc envs refuse or convert, and what they draw."""

import pickle

import jax
import numpy as np
import pytest

import shoal
from envs.gymnax.family import IDS
from shoal.compat import gymnax
from support import assert_same, draw_actions, started

BLUE, GREEN, RED = (0x40, 0x88, 0xE8), (0x40, 0xB8, 0x58), (0xE0, 0x48, 0x38)


@pytest.mark.parametrize(
    ("env_id", "options", "cause"),
    [
        ("DeepSea-bsuite", {"action_mapping_key": 3}, "must be a JAX key or its two words"),
        ("DeepSea-bsuite", {"desc": ["SG"]}, "unknown option 'desc'"),
        ("FourRooms-misc", {"goal_fixed": 3}, "goal_fixed must be a row and a column"),
        ("FrozenLake-misc", {"desc": []}, "at least one cell"),
        ("FrozenLake-misc", {"desc": ["SF", "G"]}, "rows of one length"),
        ("FrozenLake-misc", {"desc": ["SxG"]}, "the letter 'x'"),
        ("FrozenLake-misc", {"desc": ["SSG"]}, "one S, not 2"),
        ("FrozenLake-misc", {"desc": ["SG" + "F" * 2303]}, "2304 cells at most"),
        ("FrozenLake-misc", {"desc": 3}, "a list of rows"),
        ("FrozenLake-misc", {"_desc_shape": (99, 99)}, "at most 2304 cells"),
        ("FrozenLake-misc", {"reward_schedule": (1, 0)}, "three finite numbers"),
        ("MetaMaze-misc", {"rf_size": 4}, "rf_size must be odd"),
        ("Reacher-misc", {"num_joints": 3}, "num_joints must be from 2 to 2"),
        ("Snake-misc", {"height": 256, "width": 256}, "at most 65534"),
    ],
)
def test_bad_options_are_named(env_id, options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        shoal.Pool(env_id, **options)


def test_more_delays_than_the_env_has_are_refused():
    env, params = gymnax.make("DiscountingChain-bsuite", n_actions=6)
    with pytest.raises(ValueError, match="reward_timestep has 6 elements, but takes 5"):
        env.reset(jax.random.key(0), params.replace(reward_timestep=np.arange(6)))


@pytest.mark.parametrize("make_key", [jax.random.key, jax.random.PRNGKey])
def test_a_pickle_keeps_the_key_of_the_action_mapping(make_key):
    envs = pickle.loads(pickle.dumps(shoal.make("DeepSea-bsuite", action_mapping_key=make_key(5))))
    envs.reset(seed=0)
    expected = jax.random.bernoulli(make_key(5), 0.5, (8, 8))
    assert_same(envs.pool.get("action_mapping")[0], np.int32(expected))


@pytest.mark.parametrize("env_id", IDS)
def test_observations_stay_in_their_space_and_frames_change(env_id):
    envs = shoal.make(env_id, 3, render_mode="rgb_array")
    assert envs.reset(seed=0)[0] in envs.observation_space
    frames = set()
    for t, actions in enumerate(draw_actions(envs, 120)):
        assert envs.step(actions)[0] in envs.observation_space
        if t % 29 == 0:
            frames |= {frame.tobytes() for frame in envs.render()}
    assert len(frames) > 1


def centre_of(frame, colour):
    """Return the mean row and column of a colour, as shares of the frame's side."""
    return (np.argwhere((frame == colour).all(-1)).mean(0) + 0.5) / len(frame)


def test_a_grids_frame_shows_each_thing_in_its_cell():
    envs = shoal.make("Snake-misc", render_mode="rgb_array")
    envs.reset(seed=0)
    envs.pool.set({"head": [1, 7], "apple": [9, 2]})
    (frame,) = envs.render()
    np.testing.assert_allclose(centre_of(frame, BLUE), [0.15, 0.75])
    np.testing.assert_allclose(centre_of(frame, RED), [0.95, 0.25])


def test_a_planes_frame_has_y_upwards():
    envs = shoal.make("Swimmer-misc", render_mode="rgb_array", num_urchins=0)
    envs.reset(seed=0)
    envs.pool.set({"xy": [1, 1], "goal_xy": [-1, 0]})
    (frame,) = envs.render()
    np.testing.assert_allclose(centre_of(frame, BLUE), [0.25, 0.75])
    np.testing.assert_allclose(centre_of(frame, GREEN), [0.5, 0.25])


def test_a_cell_off_the_board_is_refused():
    with pytest.raises(ValueError, match="element 1 of head must be from 0 to 2"):
        started("Snake-misc", height=5, width=3).set({"head": [4, 3]})
