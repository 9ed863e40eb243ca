"""Snapshots under other options, beside Gymnasium's envs that always had those options."""

import numpy as np
import pytest

import shoal
from shoal._libmujoco.models import ASSETS
from support import assert_same, draw_actions, reference, started

POSITIONS = "exclude_current_positions_from_observation"
FORCES, CVEL = "include_cfrc_ext_in_observation", "include_cvel_in_observation"
NO_END = {"terminate_when_unhealthy": False}


def snapshot_after(actions, env_id, options):
    pool = started(env_id, actions.shape[1], **options)
    for row in actions:
        pool.step(row)
    return pool.snapshot()


def check_beside_gymnasium(env_id, old, new, steps):
    target, theirs = shoal.make(env_id, 3, **new), reference(env_id, 3, **new)
    actions = draw_actions(target, steps + 2) / 8  # gentle, so that the robot does not jump
    obs, info = theirs.reset(seed=0)
    for row in actions[:steps]:
        obs, *_, info = theirs.step(row)
    own_obs, own_info = target.pool.restore(snapshot_after(actions[:steps], env_id, old))
    names = [name for name in info if not name.startswith("_")]
    assert_same(own_obs, obs)
    assert_same({name: own_info[name] for name in names}, {name: info[name] for name in names})
    for row in actions[steps:]:
        assert_same(target.step(row)[:4], theirs.step(row)[:4])


@pytest.mark.parametrize(
    ("env_id", "old", "new"),
    [
        ("Hopper-v5", NO_END, NO_END | {POSITIONS: False, "ctrl_cost_weight": 0.37}),
        ("Walker2d-v5", NO_END, NO_END | {"healthy_z_range": (2, 3)}),
        ("HalfCheetah-v4", {POSITIONS: False}, {"forward_reward_weight": 0.3}),
        ("Ant-v5", NO_END, NO_END | {FORCES: False, "contact_cost_weight": 0.7}),
        ("Ant-v5", NO_END, NO_END | {"contact_force_range": (-0.2, 1), POSITIONS: False}),
        ("Humanoid-v5", NO_END, NO_END | {CVEL: False, "contact_cost_range": (0, 0.01)}),
        ("Reacher-v5", {"reward_dist_weight": 0.3}, {"reward_dist_weight": 0.7}),
    ],
    ids=str,
)
def test_outputs_are_recomputed_once_the_robot_touches_the_floor(env_id, old, new):
    check_beside_gymnasium(env_id, old, new, 30)


@pytest.mark.parametrize(
    ("env_id", "old", "new", "named"),
    [
        ("Humanoid-v5", {CVEL: False}, {FORCES: False}, f"{CVEL}=0, not 1"),
        ("Humanoid-v5", {FORCES: False}, {FORCES: False, "contact_cost_weight": 1}, "contact_cost"),
        ("Ant-v5", {FORCES: False}, {"healthy_reward": 2}, f"{FORCES}=0, not 1"),
        ("Ant-v5", {}, {"contact_force_range": (-9, 9)}, r"contact_force_range=\(-1, 1\)"),
        ("Ant-v5", {}, {"main_body": 3}, "main_body=1, not 3"),
        ("Ant-v4", {"use_contact_forces": True}, {}, "use_contact_forces=1, not 0"),
        ("Swimmer-v5", {"ctrl_cost_weight": 0}, {}, "ctrl_cost_weight=0, not 0.0001"),
    ],
    ids=str,
)
def test_what_a_step_did_not_keep_is_refused_and_a_reset_needs_none_of_it(env_id, old, new, named):
    target = shoal.Pool(env_id, 3, **new)
    with pytest.raises(ValueError, match=f"does not carry over; it has {named}[^;]*$"):
        target.restore(snapshot_after(draw_actions(target, 20) / 8, env_id, old))
    check_beside_gymnasium(env_id, old, new, 0)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("env_id", "places"), [("Swimmer-v5", 0), ("Humanoid-v5", 2)])
def test_a_new_control_weight_rescales_the_saved_cost(env_id, places, dtype):
    """Humanoid's cost is float64, and rounding has lost the sum of squares' last place."""
    source, direct = started(env_id, 40), started(env_id, 40, ctrl_cost_weight=0.37)
    actions = np.random.default_rng(0).uniform(-1, 1, (40, *source.single_action_space.shape))
    actions = actions.astype(dtype)
    source.step(actions)
    expected = direct.step(actions)[4]["reward_ctrl"]
    restored = direct.restore(source.snapshot())[1]["reward_ctrl"]
    np.testing.assert_array_max_ulp(restored, expected, places)


def test_other_masses_take_a_snapshot_and_another_skeleton_names_the_file(tmp_path):
    text = (ASSETS / "hopper.xml").read_text()
    (tmp_path / "heavy.xml").write_text(text.replace("<geom conaff", '<geom density="2000" conaff'))
    source, heavy = started("Hopper-v5"), started("Hopper-v5", xml_file=tmp_path / "heavy.xml")
    first, second = draw_actions(source, 2)
    obs = source.step(first)[0]
    assert_same(heavy.restore(source.snapshot())[0], obs)
    assert (heavy.step(second)[0] != source.step(second)[0]).any()
    with pytest.raises(ValueError, match=r"another ROM or model; check option xml_file$"):
        started("Hopper-v5", xml_file="walker2d.xml").restore(source.snapshot())
