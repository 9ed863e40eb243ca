"""Tests of the installed wheel, with only its requirements beside it. See `make test-wheel`."""

import copy
import importlib.metadata
import importlib.util
import os
import pickle
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import shoal
from envs.classic_control.family import TOLERANCES
from shoal._cli import main
from shoal.compat import envpool
from support import MODES, ROOT, assert_same, draw_actions, in_child, reference, rows, started

RECORDED = np.load(ROOT / "build/episodes.npz")
RECORDED_IDS = [name.split()[0] for name in RECORDED if name.endswith(" actions")]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHOAL_CACHE_DIR", str(tmp_path / "cache"))


def test_the_environment_is_bare():
    assert Path(shoal.__file__).is_relative_to(sys.prefix)
    assert shoal.__version__ == importlib.metadata.version("shoal")
    assert not any(map(importlib.util.find_spec, ["ale_py", "jax", "minigrid", "mujoco"]))
    assert os.confstr("CS_GNU_LIBC_VERSION").endswith(os.environ.get("EXPECTED_GLIBC", ""))


def test_every_file_is_valid_in_this_python():
    for path in Path(shoal.__file__).parent.rglob("*.py"):
        compile(path.read_bytes(), path, "exec")


@pytest.mark.parametrize("env_id", RECORDED_IDS)
def test_the_references_episodes(env_id):
    actions = RECORDED[f"{env_id} actions"]
    options = {"rom": str(RECORDED["rom"])} if env_id.startswith("ALE/") else {}
    envs = shoal.make(env_id, actions.shape[1], max_episode_steps=100, **options)
    envs.reset(seed=0)
    obs, *others = zip(*(envs.step(row)[:4] for row in actions), strict=True)
    obs = [one["image"] if isinstance(one, dict) else one for one in obs]
    for name, got in zip(["obs", "reward", "terminated", "truncated"], [obs, *others], strict=True):
        assert_same(np.array(got), RECORDED[f"{env_id} {name}"], TOLERANCES.get(env_id, 0), name)


@pytest.mark.parametrize("mode", MODES)
def test_wrapped_beside_the_installed_gymnasium(mode):
    both = [shoal.make("CartPole-v1", 5, autoreset=mode), reference("CartPole-v1", 5, mode)]
    assert both[0].observation_space == both[1].observation_space
    both = [gymnasium.wrappers.vector.ClipReward(envs, 0, 0.5) for envs in both]
    assert_same(*(envs.reset(seed=0) for envs in both))
    for actions in draw_actions(both[0], 80):
        ours, theirs = (envs.step(actions) for envs in both)
        assert_same(ours, theirs)
        ended = ours[2] | ours[3]
        if mode == "disabled" and ended.any():
            assert_same(*(envs.reset(options={"reset_mask": ended}) for envs in both))


@pytest.mark.parametrize("family", ["classic_control", "toy_text", "minigrid"])
def test_every_id_steps_and_is_copied(family):
    for env_id in shoal.list_envs(family):
        envs = gymnasium.make_vec(f"shoal/{env_id}", 2)
        envs.reset(seed=0)
        twins = [pickle.loads(pickle.dumps(envs)), copy.deepcopy(envs)]
        actions = envs.action_space.sample()
        timestep = envs.step(actions)
        assert timestep[0] in envs.observation_space
        for twin in twins:
            assert_same(twin.step(actions)[:4], timestep[:4])


@pytest.mark.parametrize("dtype", [*"?bBhHiIlLqQefd", ">i4"])
def test_actions_of_any_dtype(dtype):
    actions = np.array([1, 1, 0, 0, 0, 0, 1, 1]).astype(dtype)[::2]
    assert_same(started().step(actions), started().step([1, 0, 0, 1]))


@pytest.mark.parametrize("actions", [[0, 0, 0, 2], [0, 0, 0, 0.5], [0, 0, 0, np.nan], [0, 0]])
def test_bad_actions_change_nothing(actions):
    pool = started()
    with pytest.raises(ValueError, match="action"):
        pool.step(actions)
    assert_same(pool.step([0] * 4), started().step([0] * 4))


def test_threads_queues_snapshots_and_forks():
    one, many = (started("Acrobot-v1", 20000, num_threads=n) for n in (1, 4))
    (actions,) = draw_actions(one, 1)
    saved = many.snapshot().to_bytes()
    expected = one.step(actions)
    assert_same(many.step(actions), expected)
    many.restore(shoal.Snapshot.from_bytes(saved))
    assert_same(in_child(lambda: many.step(actions)), expected)
    many.send(actions)
    assert_same(many.recv(), expected)


@pytest.mark.parametrize("mode", MODES[:2])
def test_a_python_env_in_workers(mode):
    class Halved(gymnasium.RewardWrapper):  # a local class, which cloudpickle sends by value
        def reward(self, reward):
            return reward / 2

    def create():
        return Halved(gymnasium.make("CartPole-v1"))

    ours = shoal.make(shoal.register_env(create), 5, num_workers=2, autoreset=mode)
    theirs = gymnasium.vector.SyncVectorEnv(
        [create] * 5, autoreset_mode=ours.metadata["autoreset_mode"]
    )
    assert_same(ours.reset(seed=0), theirs.reset(seed=0))
    for actions in draw_actions(ours, 80):
        assert_same(ours.step(actions), theirs.step(actions))
    twin = copy.deepcopy(ours)
    assert_same(twin.step(actions), theirs.step(actions))


def test_envpools_interface():
    envs = envpool.make_gymnasium("CartPole-v1", num_envs=4, batch_size=2, seed=0)
    envs.async_reset()
    for _ in range(20):
        obs, *_, info = envs.recv()
        assert rows(obs, 1) in envs.observation_space
        envs.send(np.zeros(2, int), info["env_id"])


def test_no_reference_to_a_constant_is_lost():
    """None, True and False keep their reference counts.

    Newer Pythons' headers assume that these objects are immortal, but in 3.11 they are not.
    """
    pool = started()

    def count_after(calls):
        for _ in range(calls):
            pool.send([0] * 4)
            pool.recv()
            pool.restore(pool.snapshot())
        return np.array([sys.getrefcount(constant) for constant in (None, True, False)])

    before = count_after(10)
    change = count_after(1000) - before
    assert change.min() > -500
    # From 3.14, the stable ABI's increments raise an immortal object's count for good.
    assert change.max() < 500 or sys.version_info >= (3, 14)


def test_a_users_env_is_built_and_checked():
    main(["new", "mine"])
    assert "Mine-v0 passed" in subprocess.check_output(
        [sys.executable, "-m", "shoal", "check", "mine.c"], text=True
    )
    shoal.load_env("mine.c")
    envs = shoal.make("Mine-v0", 3)
    envs.reset(seed=0)
    assert envs.step(envs.action_space.sample())[0] in envs.observation_space


@pytest.mark.parametrize(("env_id", "extra"), [("Pong-v5", "atari"), ("Hopper-v5", "mujoco")])
def test_a_missing_extra_is_named(env_id, extra):
    with pytest.raises(ImportError, match=rf"shoal\[{extra}\]"):
        shoal.make(env_id)
