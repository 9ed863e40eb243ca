"""Snapshots under other options: every option of every env gives the right state, or is named.

Each family's `restoring` says which options are refused, and which change the play. A new option is
tried without being listed.
"""

import gzip
import math

import pytest

import shoal
from envs.declaration import Case
from families import FAMILIES
from fixtures import stored
from shoal._env_base import describe
from support import assert_same, draw_actions, long_but, started

STEPS = 2  # too few to fill a frame stack, or to end most episodes

CASES = [
    (name, case)
    for name, family in FAMILIES.items()
    for case in family.restoring.cases or map(Case, shoal.list_envs(name))
]
BRIEF_IDS = {case.id for family in FAMILIES.values() for case in family.stored}
BRIEF = [(name, case) for name, case in CASES if case.id in BRIEF_IDS or case.options]


def find(names, case, option):
    """Return the entry of `names` that stands for a case's option, or None."""
    keys = (key for key in names if key.rpartition(":")[2] == option)
    return next((key for key in keys if case.id.startswith(key.rpartition(":")[0])), None)


def nearby_values(option):
    """Return values to try for an option, none of which is its present one."""
    number, second = option.number, option.second
    if option.words:
        return [word for index, word in enumerate(option.words) if index != number]
    if option.is_text:
        return []
    if option.is_flag:
        return [not number]
    if math.isnan(number):
        return [3]
    if number != second:
        return [(number - 1, second + 1), (number, number)]
    return [1.3 * number + 0.01, number + 2, number + 1, number - 1, number / 2]


def make(case, **options):
    return shoal.Pool(case.id, 2, num_threads=1, **{**case.options, **options})


def vary(family, case, option):
    """Return another value for an option, or None if the family's own tests vary it."""
    values = FAMILIES[family].restoring.values
    if key := find(values, case, option.name):
        return values[key]
    for value in nearby_values(option):
        try:
            make(case, **{option.name: value})
        except ValueError:
            continue
        return value
    pytest.fail(f"give {option.name} another value in the `restoring` of {family}")


def play(pool, actions):
    """Reset and step a pool, and return its last (obs, info)."""
    shown = pool.reset(seed=0)
    for row in actions:
        shown = pool.step(row)[::4]
    return shown


def check_option(family, case, option, value):
    rules, name = FAMILIES[family].restoring, option.name
    source, target = make(case), make(case, **{name: value})
    actions = draw_actions(source, STEPS + 4)
    left = play(source, actions[:STEPS])
    saved = shoal.Snapshot.from_bytes(source.snapshot().to_bytes())

    if find(rules.refused, case, name):
        before = target.snapshot()
        with pytest.raises(ValueError, match=rf"; it has (another )?{name}\b"):
            target.restore(saved)
        assert target.snapshot() == before
    elif (option.is_param and not rules.converts_params) or find(rules.change_play, case, name):
        obs, info = target.restore(saved)
        kept = {key: info[key] for key in info if key not in rules.recomputed_infos}
        assert_same((obs, kept), (left[0], {key: left[1][key] for key in kept}))
    else:
        direct = make(case, **{name: value})
        assert_same(target.restore(saved), play(direct, actions[:STEPS]))
        for row in actions[STEPS:]:
            assert_same(target.step(row), direct.step(row))


@pytest.mark.parametrize(("family", "case"), long_but(BRIEF, CASES, in_ci=False), ids=str)
def test_every_option_gives_the_right_state_or_is_named(family, case, subtests):
    for option in describe(make(case)).options.values():
        if option.name.startswith("_") or (value := vary(family, case, option)) is None:
            continue
        with subtests.test(f"{option.name}={value}"):
            check_option(family, case, option, value)


def test_a_pure_env_converts_and_refuses_as_a_pool_does():
    options = {"exclude_current_positions_from_observation": False, "healthy_reward": 2}
    source, direct = make(Case("Hopper-v5")), make(Case("Hopper-v5", options))
    for pool in source, direct:
        play(pool, draw_actions(pool, 3))
    env = shoal.jax.make("Hopper-v5", **options)
    assert env.snapshot(env.restore(source.snapshot())) == direct.snapshot()
    with pytest.raises(ValueError, match=r"it has obstacle_type='lava', not 'wall'$"):
        shoal.jax.make("MiniGrid-LavaGapS5-v0", obstacle_type="wall", max_steps=9).restore(
            started("MiniGrid-LavaGapS5-v0").snapshot()
        )


def test_envs_that_were_never_reset_take_any_option_that_fits():
    for env_id, options in [
        ("MiniGrid-LavaGapS5-v0", {"obstacle_type": "wall"}),
        ("Ant-v5", {"main_body": 2, "include_cfrc_ext_in_observation": False}),
    ]:
        source, target, direct = (shoal.Pool(env_id, 2, **own) for own in ({}, options, options))
        target.restore(source.snapshot())
        assert_same(target.reset(seed=0), direct.reset(seed=0))


@pytest.mark.parametrize("name", stored.WITH_OPTIONS)
def test_stored_snapshots_keep_their_options(name, tmp_path):
    env_id, _, changed, refused = stored.WITH_OPTIONS[name]
    data = gzip.decompress((stored.FOLDER / f"{name}.snapshot2.gz").read_bytes())
    saved = shoal.Snapshot.from_bytes(data)
    assert saved.to_bytes() == data
    pool, twin = (stored.make_with_options(name, tmp_path, changed) for _ in range(2))
    pool.restore(saved)
    stored.play(twin)
    atol = 1e-6 if env_id in shoal.list_envs("mujoco") else 0  # another MuJoCo may have stored it
    for actions in draw_actions(pool, 5):
        assert_same(pool.step(actions), twin.step(actions), atol)
    with pytest.raises(ValueError, match=f"it has (another )?{next(iter(refused))}"):
        stored.make_with_options(name, tmp_path, refused).restore(saved)


def test_a_released_snapshot_has_no_options_to_convert_from():
    saved = shoal.Snapshot.from_bytes(
        gzip.decompress((stored.FOLDER / "Hopper-v5.snapshot1.gz").read_bytes())
    )
    plain, weighted = shoal.Pool("Hopper-v5", 2), shoal.Pool("Hopper-v5", 2, healthy_reward=2)
    assert_same(weighted.restore(saved), plain.restore(saved))
    with pytest.raises(ValueError, match=r"its 'outputs' is missing, or has another size$"):
        shoal.Pool("Hopper-v5", 2, exclude_current_positions_from_observation=False).restore(saved)
