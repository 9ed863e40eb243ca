"""The fast physics beside the default one: snapshots, copies, frames and other interfaces."""

import itertools
import pickle

import numpy as np
import pytest

import shoal
from physics.moments import wildly_bent
from physics.oracle import CONVERGED, DISTINCT_IDS, assert_close, model_of, set_states, states_of
from shoal.compat import envpool
from support import assert_same, draw_actions, long_but, started

PHYSICS = ["mujoco", "fast", "fast32"]


@pytest.mark.parametrize(
    "env_id", long_but(["Ant-v5"], ["Ant-v5", "PointMassHard-v1", "HopperHop-v1"])
)
def test_a_snapshot_moves_between_all_three(env_id):
    pools = [started(env_id, 3, physics=physics) for physics in PHYSICS]
    for source, target in itertools.permutations(pools, 2):
        *earlier, last = draw_actions(source, 4)
        shown = [source.step(actions)[::4] for actions in earlier][-1]
        assert_same(target.restore(shoal.Snapshot.from_bytes(source.snapshot().to_bytes())), shown)
        assert_close(target.step(last), source.step(last), 1e-3)


@pytest.mark.parametrize("physics", PHYSICS[1:])
def test_a_pickle_keeps_its_physics(physics):
    pool = started("Hopper-v5", 3, physics=physics)
    twin = pickle.loads(pickle.dumps(pool))
    for actions in draw_actions(pool, 10):
        assert_same(twin.step(actions), pool.step(actions))


def test_pure_envs_differ_by_their_physics():
    envs = [shoal.jax.make("Hopper-v5", physics=physics) for physics in PHYSICS]
    assert len(set(envs)) == 3


@pytest.mark.long
@pytest.mark.filterwarnings("ignore:env .* failed")
@pytest.mark.parametrize("env_id", ["HumanoidWalk-v1", "SwimmerSwimmer6-v1"])
def test_the_same_envs_blow_up_on_all_three(env_id):
    ((start, actions, states),), failures = wildly_bent(env_id, 64, 1), []
    for physics in PHYSICS:
        pool = shoal.Pool(env_id, 64, physics=physics)
        pool.restore(start)
        set_states(pool, states)
        failures.append(np.any([pool.step(actions)[3] for _ in range(5)], 0))
    assert 0 < failures[0].sum() < 32
    assert_same(failures[1:], [failures[0]] * 2)


@pytest.mark.parametrize("task_id", long_but(["Ant-v4", "Hopper-v5"], DISTINCT_IDS))
def test_envpools_interface(task_id, monkeypatch):
    """EnvPool's forms of the tasks have outputs of their own, so `mujoco` is their reference."""
    options = {"num_envs": 2, "frame_stack": 2, "max_episode_steps": 6}
    ours = envpool.make_gymnasium(task_id, physics="fast", **options)
    for name, value in CONVERGED.items():  # in the cached model, which the next pool copies
        monkeypatch.setattr(model_of(ours._pool).opt, name, value)
    theirs = envpool.make_gymnasium(task_id, **options)
    assert_close(ours.reset(), theirs.reset())
    for actions in np.random.default_rng(0).uniform(-1, 1, (10, 2, *ours.action_space.shape)):
        set_states(ours._pool, states_of(theirs._pool))
        assert_close(ours.step(actions), theirs.step(actions))


def test_an_unknown_physics():
    with pytest.raises(ValueError, match="fast32"):
        shoal.make("Hopper-v5", physics="fast16")


@pytest.mark.long
@pytest.mark.parametrize("env_id", ["Hopper-v5", "ReacherEasy-v1"])
def test_frames_are_those_of_the_same_state_on_mujoco(env_id):
    options = {"render_mode": "rgb_array", "width": 64, "height": 48}
    ours, theirs = (shoal.make(env_id, 2, physics=name, **options) for name in ("fast32", "mujoco"))
    ours.reset(seed=0)
    ours.step(draw_actions(ours, 1)[0])
    theirs.pool.restore(ours.pool.snapshot())
    frames = ours.render()
    assert_same(frames, theirs.render())
    assert np.std(frames) > 10
