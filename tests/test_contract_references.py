"""The contract with references: `shoal.make` plays the episodes of each family's live reference.

The cases, their tolerances and the references are declared in `tests/envs/<family>/family.py`.
"""

import pytest
from gymnasium import spaces

import shoal
from families import reference_of
from support import (
    CONTRACT_CASES,
    MODES,
    ONE_CASE_PER_FAMILY,
    PROBE_CASE,
    assert_same,
    comparable,
    draw_actions,
    long_but,
    reference,
)

CASES = comparable(CONTRACT_CASES)
UNLIMITED_STEPS = 400  # how long to play an env that has no time limit
SLOW_STEPS = 1000  # and at most, one whose reference is slow
SEEDS = [2**32 - 2, [5, 2**100, 5, 0], 0, 2**64 - 2, 2**128 - 4, 5 + 7 * 2**64, 3**80]

every_case = pytest.mark.parametrize("case", CASES, ids=str)
every_family = pytest.mark.parametrize("case", comparable(ONE_CASE_PER_FAMILY), ids=str)
every_mode = pytest.mark.parametrize("mode", MODES)


def make_both(case, num_envs, mode="next_step", **options):
    options = case.options | options
    ours = shoal.make(case.id, num_envs, autoreset=mode, **options)
    return ours, reference(case.id, num_envs, mode, **options)


def check_episodes(case, mode, num_envs, steps, seed=11, **options):
    """Play random actions in both, and compare every result of every call."""
    ours, theirs = make_both(case, num_envs, mode, **options)
    assert_same(ours.reset(seed=seed), theirs.reset(seed=seed), case.atol)
    episodes = 0
    for actions in draw_actions(ours, steps):
        timestep = ours.step(actions)
        assert_same(timestep, theirs.step(actions), case.atol)
        assert timestep[0] in ours.observation_space
        ended = timestep[2] | timestep[3]
        episodes += ended.sum()
        if mode == "disabled" and ended.any():
            results = [envs.reset(options={"reset_mask": ended}) for envs in (ours, theirs)]
            assert_same(*results, case.atol)
    assert episodes >= num_envs


def check_space(ours, theirs, differing_keys):
    if isinstance(theirs, spaces.Dict):
        assert type(ours) is type(theirs)
        assert list(ours) == list(theirs)
        for key in theirs.keys() - differing_keys:
            check_space(ours[key], theirs[key], ())
        return
    assert ours == theirs
    for bound in ("low", "high"):  # a Box's own comparison is only approximate
        assert_same(getattr(ours, bound, None), getattr(theirs, bound, None))


@every_case
def test_spaces(case):
    both = make_both(case, 3)
    for name in ("observation_space", "action_space"):
        for space in (name, f"single_{name}"):
            pair = (getattr(envs, space) for envs in both)
            check_space(*pair, reference_of(case.id).differing_spaces)


@pytest.mark.parametrize("case", [case for case in CASES if case != PROBE_CASE], ids=str)
def test_specs(case):
    ours, theirs = shoal.make(case.id).spec, reference_of(case.id).spec(case.id)
    assert ours.max_episode_steps == theirs.max_episode_steps
    assert ours.reward_threshold == theirs.reward_threshold


@every_case
def test_whole_episodes(case):
    limit = reference_of(case.id).spec(case.id).max_episode_steps or UNLIMITED_STEPS
    limit = min(limit, SLOW_STEPS) if reference_of(case.id).is_slow else limit
    check_episodes(case, "next_step", num_envs=11 if case.is_cheap else 1, steps=limit + 30)


@every_case
@every_mode
def test_autoreset(case, mode):
    check_episodes(case, mode, num_envs=9 if case.is_cheap else 2, steps=70, max_episode_steps=16)


@every_family
@every_mode
@pytest.mark.parametrize("limit", [1, 2])
def test_the_shortest_time_limits(case, mode, limit):
    check_episodes(case, mode, num_envs=3 if case.is_cheap else 1, steps=8, max_episode_steps=limit)


@every_family
@pytest.mark.parametrize("seed", long_but(SEEDS[:2], SEEDS, in_ci=False), ids=str)
def test_seeds_of_every_size(case, seed):
    check_episodes(case, "next_step", num_envs=4, steps=20, seed=seed, max_episode_steps=5)


@pytest.mark.parametrize("case", [c for c in CASES if c.has_equal_frames], ids=str)
def test_frames(case):
    ours, theirs = make_both(case, 2, render_mode="rgb_array", max_episode_steps=4)
    assert ours.metadata["render_fps"] == theirs.metadata["render_fps"]
    ours.reset(seed=0), theirs.reset(seed=0)
    for actions in draw_actions(ours, 7):
        assert_same(ours.render(), theirs.render())
        ours.step(actions), theirs.step(actions)
