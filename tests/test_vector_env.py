"""shoal.make compared with SyncVectorEnv, with and without Gymnasium's wrappers."""

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector

import shoal
from families import reference_of
from support import (
    CONTRACT_CASES,
    MODES,
    PROBE,
    assert_same,
    comparable,
    draw_actions,
    reference,
)

CART, CAR = "CartPole-v1", "MountainCarContinuous-v0"


def only_image(envs):
    space = gymnasium.spaces.Box(0, 255, (16, 48, 3), np.uint8)
    return vector.VectorizeTransformObservation(
        envs,
        wrappers.TransformObservation,
        func=lambda obs: obs["image"].reshape(space.shape),
        observation_space=space,
    )


WRAPPERS = {
    "ClipAction": (CAR, vector.ClipAction),
    "ClipReward": (CAR, lambda envs: vector.ClipReward(envs, -0.05, 1)),
    "DictInfoToList": (PROBE, vector.DictInfoToList),
    "DtypeObservation": (CART, lambda envs: vector.DtypeObservation(envs, np.float64)),
    "FilterObservation": (PROBE, lambda envs: vector.FilterObservation(envs, ["total"])),
    "FlattenObservation": (PROBE, vector.FlattenObservation),
    "GrayscaleObservation": (PROBE, lambda envs: vector.GrayscaleObservation(only_image(envs))),
    "NormalizeObservation": (CART, vector.NormalizeObservation),
    "NormalizeReward": (CAR, vector.NormalizeReward),
    "RecordEpisodeStatistics": (CART, vector.RecordEpisodeStatistics),
    "RescaleAction": (CAR, lambda envs: vector.RescaleAction(envs, -2.0, 2.0)),
    "RescaleObservation": (CAR, lambda envs: vector.RescaleObservation(envs, 0.0, 1.0)),
    "ReshapeObservation": (CART, lambda envs: vector.ReshapeObservation(envs, (2, 2))),
    "ResizeObservation": (PROBE, lambda envs: vector.ResizeObservation(only_image(envs), (8, 8))),
    "TransformAction": (CART, lambda envs: vector.TransformAction(envs, lambda a: 1 - a)),
    "TransformObservation": (CART, lambda envs: vector.TransformObservation(envs, np.abs)),
    "TransformReward": (CART, lambda envs: vector.TransformReward(envs, np.negative)),
}


def without_wall_time(timestep):
    if isinstance(timestep[4], dict):
        timestep[4].get("episode", {}).pop("t", None)
    return timestep


@pytest.mark.parametrize("name", WRAPPERS)
@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_wrappers_give_the_same_output(name, mode):
    env_id, wrap = WRAPPERS[name]
    ours = shoal.make(env_id, 5, autoreset=mode, max_episode_steps=20)
    actions = draw_actions(ours, 70)
    try:
        theirs = wrap(reference(env_id, 5, mode, max_episode_steps=20))
    except (ValueError, AssertionError) as refusal:
        assert mode == "same_step"
        with pytest.raises(type(refusal)):
            wrap(ours)
        return

    ours = wrap(ours)
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    assert_same(ours.reset(seed=1), theirs.reset(seed=1))
    for row in actions:
        assert_same(without_wall_time(ours.step(row)), without_wall_time(theirs.step(row)))


def test_a_masked_reset_keeps_the_statistics_of_the_other_envs():
    # SyncVectorEnv takes the mask out of the caller's options, so that the wrapper clears them all.
    envs = vector.RecordEpisodeStatistics(shoal.make(CART, 2))
    envs.reset(seed=0)
    envs.step([0, 0])
    envs.reset(options={"reset_mask": np.array([True, False])})
    assert envs.episode_lengths.tolist() == [0, 1]


def test_seeds_continue_and_combine_with_masks():
    ours, theirs = shoal.make(PROBE, 3), reference(PROBE, 3)
    mask = np.array([True, False, True])
    for arguments in (
        lambda: {"seed": 4},
        dict,
        lambda: {"seed": [None, 9, None]},
        lambda: {"seed": 20, "options": {"reset_mask": mask, "start": 3}},
        lambda: {"seed": [1, 2, None], "options": {"reset_mask": mask}},
        dict,
    ):
        assert_same(ours.reset(**arguments()), theirs.reset(**arguments()))


@pytest.mark.parametrize("mode", MODES)
def test_it_is_a_vector_env(mode):
    member = AutoresetMode[mode.upper()]
    for envs in (shoal.make(CART, 3, autoreset=mode), shoal.make(CART, 3, autoreset=member)):
        assert isinstance(envs, gymnasium.vector.VectorEnv)
        assert isinstance(envs.pool, shoal.Pool)
        assert envs.metadata["autoreset_mode"] is member
        assert envs.unwrapped is envs
        assert not envs.closed
        envs.close()
        envs.close()
        assert envs.closed


def test_the_pool_outlives_its_vector_env():
    pool = shoal.make(CART, 2).pool
    assert pool.reset()[0].shape == (2, 4)


@pytest.mark.parametrize("env_id", [c.id for c in comparable(CONTRACT_CASES) if c.id != PROBE])
def test_make_vec(env_id):
    envs = gymnasium.make_vec(f"shoal/{env_id.replace('/', '-')}", num_envs=8)
    assert isinstance(envs, shoal.VectorEnv)
    limit = reference_of(env_id).spec(env_id).max_episode_steps
    assert envs.pool.max_episode_steps == (limit or 2**31 - 1)
    assert_same(envs.reset(seed=0), shoal.make(env_id, 8).reset(seed=0))


def test_options_pass_through_make_vec_and_a_spec_makes_the_env_again():
    options = {"g": 2.0, "max_episode_steps": 3, "autoreset": "same_step"}
    made = [
        gymnasium.make_vec("shoal/Pendulum-v1", 2, **options),
        shoal.make("Pendulum-v1", 2, **options),
    ]
    made += [gymnasium.make_vec(envs.spec) for envs in made]
    outcomes = [(e.reset(seed=0), [e.step([[1], [0]]) for _ in range(3)]) for e in made]
    assert outcomes[0][1][-1][3].all()
    for outcome in outcomes[1:]:
        assert_same(outcome, outcomes[0])


def test_human_rendering_takes_our_frames():
    envs = vector.HumanRendering(shoal.make(CART, 4, render_mode="rgb_array"))
    envs.reset(seed=0)
    envs.step([0, 1, 0, 1])
    assert envs.window is not None
    envs.close()
