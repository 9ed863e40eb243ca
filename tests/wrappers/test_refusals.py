"""A stack that cannot work is refused when the env is made, with its cause."""

import gymnasium
import jax
import numpy as np
import pytest

import shoal
from shoal import wrappers as w
from support import ROOT, assert_same

GRID = "MiniGrid-Empty-5x5-v0"
RECORD = w.RecordEpisodeStatistics


@pytest.mark.parametrize(
    ("env_id", "stack", "message"),
    [
        ("CartPole-v1", w.ClipAction(), "must be a list"),
        ("CartPole-v1", [w.ClipAction], "is a class; call it"),
        ("CartPole-v1", [gymnasium.wrappers.ClipAction], "not one of Shoal's wrappers"),
        ("CartPole-v1", [w.ClipAction()], "ClipAction: the action space must be a Box"),
        ("Pendulum-v1", [w.RescaleAction(1, 1)], "must be below max_action"),
        ("Pendulum-v1", [w.RescaleAction(None, 1)], "min_action cannot be None"),
        ("Pendulum-v1", [w.RescaleAction([0, 0], 1)], r"shape \(1,\), not \(2,\)"),
        ("Pendulum-v1", [w.ClipAction(), w.RescaleAction(0, 1)], "cannot be rescaled"),
        ("Pendulum-v1", [w.RescaleAction(0, 1e-60)], "no inverse"),
        ("CartPole-v1", [w.StickyAction(1)], "must be below 1"),
        ("CartPole-v1", [w.StickyAction(0.5, (3, 2))], "from low to high"),
        ("CartPole-v1", [w.StickyAction(0.5, (1, 2, 3))], "a number or a pair"),
        ("CartPole-v1", [w.RepeatAction(0)], "num_repeats must be from 1"),
        ("CartPole-v1", [w.RepeatAction(2000)] * 2, "times at most"),
        ("CartPole-v1", [w.NormalizeReward(), w.RepeatAction(2)], "per_env=True"),
        ("CartPole-v1", [w.NormalizeReward(1.5)], "gamma must be from 0 to 1"),
        ("CartPole-v1", [w.NormalizeObservation(0)], "epsilon must be positive"),
        ("CartPole-v1", [w.NormalizeObservation()] * 2, "only one"),
        ("Blackjack-v1", [w.NormalizeObservation()], "FlattenObservation before it"),
        ("CartPole-v1", [w.ClipReward()], "needs a min_reward"),
        ("CartPole-v1", [w.ClipReward(2, 1)], "is above max_reward"),
        ("CartPole-v1", [RECORD(), RECORD()], "has 'episode' already"),
        ("Pong-v5", [RECORD(stats_key="lives")], "has 'lives' already"),
        ("CartPole-v1", [RECORD(stats_key="a/b")], "no slash"),
        ("CartPole-v1", [RECORD(-1)], "must not be negative"),
        ("CartPole-v1", [RECORD(stats_key=key) for key in "abcde"], "4 at most"),
        (GRID, [w.FlattenObservation()], "'mission' is text"),
        (GRID, [w.FilterObservation(["imgae"])], "the nearest: 'image'"),
        (GRID, [w.FilterObservation("image")], "must be a list"),
        (GRID, [w.FilterObservation([])], "is empty"),
        (GRID, [w.FilterObservation([0])], "must be strings"),
        ("Blackjack-v1", [w.FilterObservation([0, -3])], "0 twice"),
        ("Blackjack-v1", [w.FilterObservation([3])], "unknown key '3'"),
        ("CartPole-v1", [w.FilterObservation([0])], "a Dict or a Tuple"),
        ("CartPole-v1", [w.DtypeObservation(np.uint8)], "uint8 cannot hold"),
        ("CartPole-v1", [w.DtypeObservation(np.float16)], "unknown dtype 'float16'"),
        ("CartPole-v1", [w.ClipObservation(1, 0)], "lies between"),
        ("FrozenLake-v1", [w.ClipObservation(0, 1)], "no Box"),
        ("CartPole-v1", [w.FrameStackObservation(1.5)], "a whole number"),
        ("CartPole-v1", [w.FrameStackObservation(2, padding_type="zeros")], "nearest: 'zero'"),
        ("FrozenLake-v1", [w.FrameStackObservation(2, padding_type=16)], "not in the space"),
        ("Blackjack-v1", [w.FrameStackObservation(2, padding_type=(1, 1))], "padding_type/2"),
        ("Pong-v5", [w.FrameStackObservation(2**20)], "elements in one array"),
        ("FrozenLake-v1", [w.FrameStackObservation(1)] * 9, "too many axes"),
        ("CartPole-v1", [w.TimeAwareObservation()] * 30, "more than 29 state columns"),
        ("Blackjack-v1", [w.TimeAwareObservation()], "no time limit"),
        (GRID, [w.TimeAwareObservation(False, dict_time_key="image")], "a new key|no time limit"),
    ],
)
def test_a_bad_stack(env_id, stack, message):
    with pytest.raises((ValueError, TypeError), match=message):
        shoal.Pool(env_id, wrappers=stack)


def test_gymnasiums_habits_are_not_ignored():
    envs = shoal.make("CartPole-v1", wrappers=[w.NormalizeObservation()])
    with pytest.raises(TypeError, match="takes no env"):
        w.NormalizeReward(envs)
    with pytest.raises(AttributeError, match="set the pool's fields"):
        envs.update_running_mean = False


def test_one_env_points_to_gymnasiums_wrappers():
    with pytest.raises(ValueError, match="Gymnasium's own wrappers"):
        shoal.Env("CartPole-v1", wrappers=[RECORD()])


def test_an_env_with_a_bad_action_keeps_its_wrappers_state():
    stack = [w.StickyAction(0.5), w.FrameStackObservation(2), w.RepeatAction(2), RECORD()]
    stack += [w.NormalizeReward(per_env=True), w.ClipReward(0, 1), w.NormalizeObservation()]
    env = shoal.jax.make("CartPole-v1", wrappers=stack)
    before, _ = env.reset(seed=np.arange(3))
    after, timestep = env.step(before, np.array([0, 7, 1]))
    assert timestep.info["error"].tolist() == [0, 1, 0]
    assert np.isnan(timestep.reward).tolist() == [False, True, False]
    assert env.get(after, "obs_rms/count").round().tolist() == [5] * 3
    own = [
        {k: v[1] for k, v in state.items() if "NormalizeObservation" not in k}
        for state in (before, after)
    ]
    assert_same(*jax.device_get(own))


@pytest.mark.long
@pytest.mark.usefixtures("forget_loaded_envs")
def test_a_users_env_keeps_an_option_of_that_name(tmp_path):
    code = (ROOT / "tests/user_envs/drift.c").read_text()
    (tmp_path / "env.c").write_text(
        code.replace(".options = {", '.options = {{"wrappers", 1}, ', 1)
    )
    pool = shoal.Pool(shoal.load_env(tmp_path / "env.c", id="HasWrappers-v0"), wrappers=3)
    assert pool._spec.options["wrappers"].number == 3
