"""Real packages' envs beside Gymnasium's SyncVectorEnv. `make test-packages` runs this."""

import functools
import importlib
import time

import gymnasium
import psutil
import pytest

import shoal
from python_envs.beside_sync import play_beside_sync, sync
from support import assert_same

ENVS = {
    "box2d": ("LunarLander-v3", {}),
    "highway": ("highway_env:highway-fast-v0", {"config": {"vehicles_count": 3}}),
    "vizdoom": ("vizdoom.gymnasium_wrapper:VizdoomBasic-v1", {}),
    "maze": ("gymnasium_robotics:PointMaze_UMaze-v3", {}),
}


@pytest.fixture(scope="module", autouse=True)
def _import_packages():
    """Register their ids before the first test, as those that a test adds are forgotten."""
    for env_id, _ in ENVS.values():
        if ":" in env_id:
            importlib.import_module(env_id.partition(":")[0])


def assert_same_but_action(actual, expected):
    """Compare all but info["action"], which a reset of highway-env draws without a seed."""
    for results in actual, expected:
        del results[-1]["action"]
    assert_same(actual, expected)


@pytest.fixture(autouse=True)
def _in_a_spare_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # ViZDoom writes its settings there


@pytest.mark.parametrize("num_workers", [0, 1, 3])
@pytest.mark.parametrize("mode", ["next_step", "same_step", "disabled"])
@pytest.mark.parametrize("name", ENVS)
def test_episodes_are_those_of_sync_vector_env(name, mode, num_workers, make, opened):
    env_id, options = ENVS[name]
    options = {"max_episode_steps": 4, **options}
    ours = make(env_id, 3, autoreset=mode, num_workers=num_workers, **options)
    theirs = opened(sync(functools.partial(gymnasium.make, env_id, **options), 3, mode))
    compare = assert_same_but_action if name == "highway" else assert_same
    assert play_beside_sync(ours, theirs, 11, compare) >= 6


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("num_workers", [0, 2])
def test_no_vizdoom_game_outlives_its_pool(num_workers):
    before = set(psutil.Process().children(recursive=True))
    envs = shoal.make(shoal.register_env(ENVS["vizdoom"][0]), 3, num_workers=num_workers)
    envs.reset(seed=0)
    started = set(psutil.Process().children(recursive=True)) - before
    assert sum(each.name() == "vizdoom" and is_alive(each) for each in started) == 3
    envs.close()
    deadline = time.monotonic() + 10
    while any(map(is_alive, started)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not list(filter(is_alive, started))
