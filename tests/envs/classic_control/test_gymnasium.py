"""Classic control compared with Gymnasium where random play falls short: goals, walls, options."""

import gymnasium
import numpy as np
import pytest

import shoal
from envs.classic_control.policies import balance, pump, rock, rock_continuously
from support import assert_same, draw_actions, reference

IDS = shoal.list_envs("classic_control")


def play_both(env_id, policy, steps, atol=0, reset_options=None, **options):
    ours, theirs = shoal.make(env_id, 12, **options), reference(env_id, 12, **options)
    obs, _ = theirs.reset(seed=3, options=reset_options)
    assert_same(ours.reset(seed=3, options=reset_options)[0], obs, atol)
    history = []
    for random_actions in draw_actions(ours, steps):
        actions = policy(obs) if policy else random_actions
        history.append(theirs.step(actions)[:4])
        assert_same(ours.step(actions)[:4], history[-1], atol)
        obs = history[-1][0]
    return map(np.array, zip(*history, strict=True))


def test_a_balanced_pole_follows_the_reference_to_the_time_limit():
    # An upright pole multiplies an error by 1e15 in these 500 steps.
    _, _, terminated, truncated = play_both("CartPole-v1", balance, 501)
    assert truncated[499].all()
    assert not terminated.any()


@pytest.mark.parametrize("goal_velocity", [0, 0.02, 0.07, 0.071, -1])
@pytest.mark.parametrize(
    ("env_id", "policy"),
    [("MountainCar-v0", rock), ("MountainCarContinuous-v0", rock_continuously)],
)
def test_cars_meet_the_wall_and_the_goal(env_id, policy, goal_velocity):
    obs, _, terminated, _ = play_both(env_id, policy, 400, goal_velocity=goal_velocity)
    assert (obs[..., 0] == np.float32(-1.2)).any()
    assert terminated.any() == (goal_velocity <= 0.07)


@pytest.mark.parametrize("env_id", ["MountainCar-v0", "MountainCarContinuous-v0"])
def test_cars_reach_the_speed_limit(env_id):
    def floor_it(obs):
        return np.zeros(12, int) if env_id == "MountainCar-v0" else np.full((12, 1), -1, np.float32)

    start = {"low": 0.5, "high": 0.7}
    obs, *_ = play_both(env_id, floor_it, 120, reset_options=start, goal_velocity=1)
    assert (obs[..., 1] == np.float32(-0.07)).any()


def test_the_acrobot_swings_up():
    _, reward, terminated, _ = play_both("Acrobot-v1", pump, 250, atol=2e-6)
    assert terminated.any(axis=0).all()
    assert (reward[terminated] == 0).all()


def test_sutton_barto_reward():
    _, reward, _, _ = play_both("CartPole-v1", None, 80, sutton_barto_reward=True)
    assert set(reward.flat) == {0, -1}


def test_gravity():
    play_both("Pendulum-v1", None, 220, atol=5e-7, g=1.62)


@pytest.mark.parametrize(
    ("env_id", "options", "atol"),
    [
        ("CartPole-v1", {"low": -0.2, "high": 0.1}, 0),
        ("CartPole-v1", {"low": 0.03, "high": 0.03}, 0),
        ("CartPole-v1", {"high": 50}, 0),
        ("MountainCar-v0", {"low": -2}, 0),
        ("MountainCarContinuous-v0", {"low": -2, "high": 1}, 0),
        ("Acrobot-v1", {"low": -1, "high": 1}, 2e-6),
        ("Pendulum-v1", {"x_init": 0.1, "y_init": 0}, 5e-7),
        ("Pendulum-v1", {"x_init": 1e200}, 5e-7),
    ],
)
def test_reset_options_apply_to_that_reset_alone(env_id, options, atol):
    play_both(env_id, None, 25, atol, reset_options=options, max_episode_steps=10)


@pytest.mark.parametrize("env_id", IDS)
def test_one_step_from_the_same_state_agrees_to_1e_12(env_id):
    envs, theirs = shoal.make(env_id, 50, autoreset="disabled"), gymnasium.make(env_id).unwrapped
    width = len(theirs.reset(seed=0) and theirs.state)
    envs.reset(seed=0, options={"low": -3, "high": 3} if env_id == "Acrobot-v1" else None)

    def state():
        return np.stack(
            [envs.pool._core.column(f.name, None) for f in envs.pool._spec.state[:width]], axis=1
        )

    for t, actions in enumerate(draw_actions(envs, 40)):
        before = state()
        _, rewards, terminated, _, _ = envs.step(actions)
        for start, action, end, reward in zip(before, actions, state(), rewards, strict=True):
            theirs.reset()
            is_float32 = env_id == "MountainCarContinuous-v0" and t > 0
            theirs.state = start.astype(np.float32) if is_float32 else start
            expected = theirs.step(action)[1]
            np.testing.assert_allclose(end, theirs.state, rtol=0, atol=1e-12)
            assert abs(reward - expected) <= 1e-12 + squaring_error(env_id, action)
        if terminated.any():
            envs.reset(options={"reset_mask": terminated})


def squaring_error(env_id, action):
    """Return the reward error from Gymnasium's powf, which can misround a torque's square."""
    if env_id != "Pendulum-v1":
        return 0
    torque = np.clip(action, -2, 2)[0]
    return abs(float(0.001 * torque**2) - float(0.001 * (torque * torque)))


@pytest.mark.parametrize("env_id", IDS)
def test_the_wildest_start_neither_hangs_nor_spreads(env_id):
    wild = {"y_init": 1e300} if env_id == "Pendulum-v1" else {"low": -1e300, "high": 1e300}
    pools = [shoal.Pool(env_id, 8) for _ in range(2)]
    for pool in pools:
        pool.reset(seed=0)
    pools[0].reset(options=wild, env_id=[0, 3])
    for actions in draw_actions(pools[0], 20):
        assert_same(*(pool.step(actions)[0][[1, 2, 4, 5, 6, 7]] for pool in pools))
