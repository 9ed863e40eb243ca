"""`params.max_steps_in_episode`, for envs that count their own time or have no limit."""

import gymnasium
import jax
import minigrid  # noqa: F401  # registers its ids
import pytest

from shoal.compat import gymnax

KEY = jax.random.key(0)


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        ("MiniGrid-Empty-5x5-v0", {}),
        ("MiniGrid-DoorKey-5x5-v0", {"max_steps": 9}),
        ("MiniGrid-Empty-5x5-v0", {"max_episode_steps": 9}),
        ("ALE/Pong-v5", {"max_num_frames_per_episode": 50}),
        ("ALE/Pong-v5", {"max_num_frames_per_episode": 50, "frameskip": 5}),
    ],
    ids=str,
)
def test_the_time_limit_is_the_step_at_which_the_reference_truncates(env_id, options):
    twin = gymnasium.make(env_id, **options)
    twin.reset(seed=0)
    steps = next(t for t in range(1, 999) if twin.step(0)[3])
    assert gymnax.make(env_id, **options)[1].max_steps_in_episode == steps


@pytest.mark.parametrize(
    ("env_id", "options", "limit"),
    [
        ("ALE/Pong-v5", {}, 27000),
        ("ALE/Pong-v5", {"frameskip": (2, 5)}, 54000),
        ("ALE/Pong-v5", {"preset": "gymnasium", "frame_skip": 3}, 36000),
        ("ALE/Pong-v5", {"preset": "ale"}, 27000),
        ("ALE/Pong-v5", {"max_num_frames_per_episode": None}, 2**31 - 1),
        ("Catch-v0", {"height": 7}, 7),
        ("Blackjack-v1", {}, 21),
        ("CliffWalking-v1", {}, 2**31 - 1),
    ],
    ids=str,
)
def test_the_time_limit_bounds_episodes_that_have_a_bound(env_id, options, limit):
    assert gymnax.make(env_id, **options)[1].max_steps_in_episode == limit


def test_a_time_limit_beyond_the_envs_own_warns():
    env, params = gymnax.make("MiniGrid-Empty-5x5-v0")
    with pytest.warns(UserWarning, match="within 100 steps, .* give max_steps to make"):
        env.step(KEY, env.reset(KEY)[1], 0, params.replace(max_steps_in_episode=101))
