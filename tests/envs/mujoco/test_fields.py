"""The named state of Gymnasium's MuJoCo tasks, and their params set in a live pool."""

import gymnasium
import numpy as np
import pytest

import shoal
from envs.model_arrays import NAMES, array_of, draw_arrays
from envs.mujoco.set_state import check_set_state
from envs.set_params import check_set_params
from support import assert_same, draw_actions, long_but, reference, started

PHYSICS = ["mujoco", "fast", "fast32"]
BRIEF = [("Humanoid-v5", "mujoco"), ("Reacher-v4", "mujoco"), ("Ant-v5", "fast")]


@pytest.mark.parametrize(
    ("env_id", "physics"), long_but(BRIEF, [*BRIEF, ("Ant-v5", "mujoco"), ("Hopper-v5", "fast")])
)
def test_a_set_is_gymnasiums_set_state(env_id, physics):
    check_set_state(env_id, physics)


def test_the_last_steps_contact_forces_stay_in_the_observation():
    ours, theirs = shoal.Env("Ant-v5"), gymnasium.make("Ant-v5").unwrapped
    for env in ours, theirs:
        env.reset(seed=0)
        for _ in range(12):
            env.step(np.zeros(8, np.float32))
    ours.qvel = np.ones(14)
    theirs.set_state(theirs.data.qpos, np.ones(14))
    assert theirs.contact_forces.any()
    assert_same(ours.pool.observe()[0], theirs._get_obs())


@pytest.mark.parametrize("physics", long_but(["mujoco"], ["mujoco", "fast"]))
def test_a_quaternion_may_have_any_length(physics):
    ours, theirs = shoal.make("Ant-v5", 2, physics=physics), reference("Ant-v5", 2)
    ours.reset(seed=0)
    theirs.reset(seed=0)
    qpos = ours.pool.get("qpos")
    qpos[:, 2], qpos[:, 3:7] = 0.95, [[0, 0, 0, 0], [3, 0, 0, 1]]
    ours.pool.set({"qpos": qpos})
    for env, own in zip(theirs.envs, qpos, strict=True):
        env.unwrapped.set_state(own, env.unwrapped.data.qvel)
    actions = draw_actions(ours, 1)[0]
    assert_same(
        ours.step(actions)[:4], theirs.step(actions)[:4], 0 if physics == "mujoco" else 1e-7
    )


@pytest.mark.parametrize("physics", long_but(["mujoco", "fast"], PHYSICS))
def test_a_state_that_mujoco_fails_on_changes_nothing(physics, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pool, twin = (started("Hopper-v5", 2, physics=physics) for _ in range(2))
    for speed, words in (1e9, "MuJoCo fails on this state: .*QACC"), (2e10, "element 0 of qvel"):
        with pytest.raises(ValueError, match=f"in env 1, {words}"):
            pool.set({"qvel": np.outer([1, speed], np.ones(6)), "gravity": [0, 0, 0]})
    assert pool.snapshot() == twin.snapshot()
    for actions in draw_actions(pool, 2):
        assert_same(pool.step(actions), twin.step(actions))
    assert not list(tmp_path.iterdir()), "a log file was written"


def test_a_state_is_checked_under_the_params_set_with_it():
    pool = started("Hopper-v5", 2)
    before = pool.snapshot()
    with pytest.raises(ValueError, match="in env 1, MuJoCo fails on this state"):
        pool.set({"qvel": np.full(6, 100), "dof_damping": np.full(6, 1e10)}, [1])
    assert pool.snapshot() == before
    pool.set({"dof_damping": np.full(6, 1e10)}, [1])
    pool.set({"qvel": np.full(6, 100), "dof_damping": np.ones(6)}, [1])
    assert not pool.step(np.zeros((2, 3)))[3].any()


@pytest.mark.long
def test_a_set_of_qpos_with_the_masses_moves_the_humanoids_centre_at_once():
    ours, theirs = shoal.make("Humanoid-v5"), reference("Humanoid-v5", 1)
    ours.reset(seed=0)
    theirs.reset(seed=0)
    env = theirs.envs[0].unwrapped
    env.model.body_mass[-1] *= 5
    env.set_state(env.data.qpos, env.data.qvel)
    ours.pool.set({"body_mass": env.model.body_mass, "qpos": ours.pool.get("qpos")})
    actions = draw_actions(ours, 1)[0]
    assert_same(ours.step(actions), theirs.step(actions))


def test_an_array_that_was_not_set_is_the_models():
    model, pool = gymnasium.make("Hopper-v5").unwrapped.model, shoal.Pool("Hopper-v5", 2)
    for name, given in draw_arrays(model, 1).items():
        assert_same(pool.get(name), np.stack([array_of(model, name)] * 2))
        pool.set({name: given}, [1])
        assert_same(pool.get(name), np.stack([array_of(model, name), given[0]]))


@pytest.mark.parametrize("physics", long_but(["fast"], PHYSICS))
@pytest.mark.parametrize("env_id", long_but(["Hopper-v5"], ["Hopper-v5", "Humanoid-v5"]))
def test_a_set_param_is_as_a_given_one_and_leaves_the_other_envs_alone(env_id, physics):
    arrays = draw_arrays(gymnasium.make(env_id).unwrapped.model, 11, NAMES)
    check_set_params(env_id, 11, physics, arrays | {"ctrl_cost_weight": np.linspace(0, 1, 11)})


@pytest.mark.long
def test_a_snapshot_under_other_options_is_shown_with_no_other_envs_masses():
    wider = {"exclude_current_positions_from_observation": False}
    target, theirs = shoal.Pool("Humanoid-v5", 2, **wider), reference("Humanoid-v5", 2, **wider)
    theirs.envs[0].unwrapped.model.body_mass[:] *= 2
    target.set({"body_mass": theirs.envs[0].unwrapped.model.body_mass}, [0])
    assert_same(target.restore(started("Humanoid-v5", 2).snapshot())[0], theirs.reset(seed=0)[0])
