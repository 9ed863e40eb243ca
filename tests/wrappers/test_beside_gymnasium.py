"""Each wrapper, and random stacks of them, beside Gymnasium's wrappers of one env."""

import functools

import ale_py
import gymnasium
import numpy as np
import pytest

import shoal
from shoal import wrappers as w
from support import MODES, ROOT, long_but
from wrappers.beside import LIMIT, compare, play_beside, random_stack, theirs, wrap_one

gymnasium.register_envs(ale_py)

GRID = "MiniGrid-Empty-5x5-v0"
NO_MISSION = w.FilterObservation(["image", "direction"])
CASES = [
    ("CartPole-v1", [w.RecordEpisodeStatistics()]),
    ("Blackjack-v1", [w.FlattenObservation()]),
    ("FrozenLake-v1", [w.FlattenObservation()]),
    (GRID, [NO_MISSION, w.FlattenObservation()]),
    ("WalkerWalk-v1", [w.FlattenObservation()]),
    ("Blackjack-v1", [w.FilterObservation([2, -3])]),
    ("WalkerWalk-v1", [w.FilterObservation(["velocity", "height"])]),
    ("Hopper-v5", [w.DtypeObservation(np.float32)]),
    ("Pendulum-v1", [w.DtypeObservation("int8")]),
    ("FrozenLake-v1", [w.DtypeObservation(np.float32)]),
    ("FrozenLake-v1", [w.FrameStackObservation(2), w.DtypeObservation(np.int8)]),
    ("Taxi-v4", [w.FrameStackObservation(2), w.DtypeObservation("int16"), w.FlattenObservation()]),
    ("CartPole-v1", [w.FrameStackObservation(3)]),
    ("Blackjack-v1", [w.FrameStackObservation(2, padding_type=(4, 5, 1))]),
    ("FrozenLake-v1", [w.FrameStackObservation(2), w.FrameStackObservation(3)]),
    ("FrozenLake-v1", [w.FrameStackObservation(2), w.FlattenObservation()]),
    (GRID, [NO_MISSION, w.FrameStackObservation(2, padding_type="zero")]),
    ("Pendulum-v1", [w.FrameStackObservation(4, padding_type=np.float32([0.1, 1, -3]))]),
    ("Pendulum-v1", [w.ClipObservation(0.25, 2), w.FrameStackObservation(2, padding_type="zero")]),
    ("CartPole-v1", [w.TimeAwareObservation()]),
    ("CartPole-v1", [w.TimeAwareObservation(False, True)]),
    ("Blackjack-v1", [w.TimeAwareObservation(False)]),
    ("WalkerWalk-v1", [w.TimeAwareObservation(normalize_time=True, dict_time_key="j")]),
    ("Hopper-v5", [w.NormalizeObservation(1e-3, per_env=True)]),
    ("FrozenLake-v1", [w.NormalizeObservation(per_env=True)]),
    ("CartPole-v1", [w.NormalizeReward(0.9, 1e-2, per_env=True)]),
    ("Pendulum-v1", [w.ClipReward(-3, -0.5)]),
    ("CartPole-v1", [w.ClipReward(max_reward=0.5), w.RecordEpisodeStatistics()]),
    ("Hopper-v5", [w.ClipAction()]),
    ("CheetahRun-v1", [w.ClipAction()]),
    ("Pendulum-v1", [w.RescaleAction(0, 0.7)]),
    ("CheetahRun-v1", [w.RescaleAction(-0.1, 3)]),
    ("Hopper-v5", [w.RescaleAction(np.array([-1, 0, 0.3]), np.array([2.0, 3, 4])), w.ClipAction()]),
    ("CartPole-v1", [w.RepeatAction(4)]),
    ("Hopper-v5", [w.RecordEpisodeStatistics(), w.RescaleAction(0, 1), w.RepeatAction(3)]),
    ("CartPole-v1", [w.RepeatAction(2), w.FrameStackObservation(3), w.RepeatAction(3)]),
    ("FrozenLake-v1", [w.StickyAction(0.5)]),
    ("Pendulum-v1", [w.StickyAction(0.3, (2, 4)), w.RepeatAction(2)]),
]


def name_of(value):
    return "+".join(type(each).__name__ for each in value) if isinstance(value, list) else None


@pytest.mark.parametrize("mode", long_but(["same_step"], MODES))
@pytest.mark.parametrize(("env_id", "stack"), CASES, ids=name_of)
def test_a_wrapper(env_id, stack, mode):
    compare(env_id, stack, mode)


IDS = ["CartPole-v1", "Pendulum-v1", "Blackjack-v1", "Hopper-v5", "ReacherEasy-v1"]


@pytest.mark.parametrize("seed", long_but(range(10), range(60)))
def test_a_random_stack(seed):
    env_id = IDS[seed % len(IDS)]
    compare(env_id, random_stack(env_id, seed, may_share=False), MODES[seed % len(MODES)])


def test_the_fast_physics_repeats_in_groups():
    stack = [w.FrameStackObservation(2), w.RepeatAction(3), w.RecordEpisodeStatistics()]
    compare("Hopper-v5", stack, "same_step", physics="fast")


@pytest.mark.long
@pytest.mark.parametrize("mode", ["next_step", "same_step"])
@pytest.mark.usefixtures("forget_loaded_envs")
def test_every_kind_of_space(mode):
    env_id = shoal.load_env(ROOT / "tests/user_envs/every_space.c", id="Wrapped-v0")
    keys = [key for key in shoal.Pool(env_id).single_observation_space if key != "word"]
    for last in [w.FlattenObservation()], [w.FrameStackObservation(2), w.FlattenObservation()]:
        compare(env_id, [w.FilterObservation(keys), w.StickyAction(0.5), *last], mode)


@pytest.mark.parametrize(
    ("env_id", "tolerance"),
    # Gymnasium rounds the statistics of a float32 observation to float32 at each step
    long_but(
        [("CartPole-v1", 1e-4)], [("CartPole-v1", 1e-4), ("Taxi-v4", 1e-6), ("ALE/Pong-v5", 1e-4)]
    ),
)
def test_the_references_env_in_its_unchanged_wrappers(env_id, tolerance):
    options = {"max_episode_steps": LIMIT}
    options |= {"obs_type": "ram", "frameskip": (2, 5)} if "ALE" in env_id else {}
    stack = [w.StickyAction(0.4, 2), w.RecordEpisodeStatistics()]
    stack += [w.NormalizeObservation(per_env=True), w.NormalizeReward(per_env=True)]

    def make():
        wrap = functools.partial(wrap_one, in_float64=False)
        return functools.reduce(wrap, stack, gymnasium.make(env_id, **options))

    ours = shoal.make(env_id, 2, wrappers=stack, **options)
    play_beside(ours, theirs(make, 2, "next_step"), stack, tolerance=tolerance)


def test_clipping_takes_arrays_integers_and_trees():
    bare = shoal.Pool("Pendulum-v1", 8).reset(seed=0)[0]
    pool = shoal.Pool("Pendulum-v1", 8, wrappers=[w.ClipObservation([-0.1, 0, -9], None)])
    assert np.array_equal(pool.reset(seed=0)[0], np.maximum(bare, np.float32([-0.1, 0, -9])))
    assert pool.single_observation_space.low.tolist() == [np.float32(-0.1), 0, -8]

    bare = shoal.Pool(GRID).reset(seed=0)[0]
    obs = shoal.Pool(GRID, wrappers=[w.ClipObservation(0.5, 2.5)]).reset(seed=0)[0]
    assert obs["image"].dtype == np.uint8
    assert np.array_equal(obs["image"], bare["image"].clip(1, 2))
    assert all(np.array_equal(obs[key], bare[key]) for key in ("direction", "mission"))
