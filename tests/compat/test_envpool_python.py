"""compat.envpool on Python envs: ids from `register_env`, and advice for absent packages."""

import pickle
import subprocess
import sys

import gymnasium
import jax
import numpy as np
import pytest
from gymnasium import spaces

import shoal
from shoal.compat import envpool
from support import assert_same

pytestmark = pytest.mark.usefixtures("forget_loaded_envs")


def corridor(length=10, render_mode=None, action_space=spaces.Discrete(2)):  # noqa: B008
    class Corridor(gymnasium.Env):
        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.place = 0
            return np.zeros(1, np.float32), {}

        def step(self, action):
            self.place += int(action["go"] if isinstance(action, dict) else action)
            info = {"left": length - self.place, "mood": "hopeful", "obs": 7, "parts": {"x": 0.5}}
            return np.float32([self.place]), 1.0, self.place == length, False, info

        def render(self):
            return np.full((2, 2, 3), self.place, np.uint8)

    env = Corridor()
    env.observation_space, env.action_space = spaces.Box(0, 100, (1,)), action_space
    env.render_mode = render_mode
    return env


@pytest.fixture
def env_id():
    return shoal.register_env(corridor)


@pytest.mark.parametrize("num_workers", [0, 2])
def test_a_gymnasium_id_plays_its_episodes(num_workers):
    env_id = shoal.register_env("CartPole-v1")
    ours = envpool.make_gymnasium(env_id, num_envs=3, seed=5, num_workers=num_workers)
    theirs = gymnasium.make_vec("CartPole-v1", 3, "sync")
    assert (ours.config["max_episode_steps"], ours.spec.reward_threshold) == (500, 475)
    assert ours.observation_space == theirs.single_observation_space
    assert_same(ours.reset()[0], theirs.reset(seed=5)[0])
    for _ in range(30):
        obs, reward, *flags, _ = theirs.step(np.ones(3, int))
        assert_same(ours.step(np.ones(3, int))[:4], (obs, np.float32(reward), *flags))


def test_options_infos_and_frames_come_through(env_id):
    envs = envpool.make_gymnasium(env_id, num_envs=2, length=3, render_mode="rgb_array")
    assert env_id in envpool.list_all_envs()
    envs.reset()
    info = envs.step(np.array([1, 0]))[4]
    assert info["left"].tolist() == [2, 3]
    assert info["mood"].tolist() == ["hopeful"] * 2
    assert info["parts"]["x"].tolist() == [0.5] * 2
    assert info["players"]["env_id"].tolist() == [0, 1]
    assert envs.render([0, 1])[:, 0, 0, 0].tolist() == [1, 0]
    with pytest.raises(TypeError, match="lenght"):
        envpool.make_spec(env_id, lenght=3, num_workers=0)
    with pytest.raises(ValueError, match="next-step"):
        envpool.make_spec(env_id, autoreset="same_step")


def test_dm_env_names_each_numeric_info(env_id):
    envs = envpool.make_dm(env_id, num_envs=2, length=1, num_workers=0)
    assert envs.reset().step_type.tolist() == [0, 0]
    step = envs.step(np.array([1, 0]))
    assert step.step_type.tolist() == [2, 1]
    state = step.observation
    assert state._fields == envs.observation_spec()._fields
    assert [state.obs[0, 0], state.obs_[0], state.left[1], state.parts_x[0]] == [1, 7, 1, 0.5]


def test_async_steps(env_id):
    envs = envpool.make_gymnasium(env_id, num_envs=4, batch_size=2, length=99, num_workers=2)
    envs.async_reset()
    for _ in range(10):
        obs, _, _, _, info = envs.recv()
        assert obs[:, 0].tolist() == info["elapsed_step"].tolist()
        envs.send(np.ones(2, int), info["env_id"])


@pytest.mark.parametrize("env_type", ["gymnasium", "dm"])
def test_a_jitted_scan(env_id, env_type):
    envs = envpool.make(env_id, env_type, num_envs=2, num_workers=1)
    envs.reset()
    handle, _, _, step = envs.xla()
    _, steps = jax.jit(lambda h, a: jax.lax.scan(step, h, a))(handle, np.ones((3, 2), np.int32))
    left = steps.observation.left if env_type == "dm" else steps[4]["left"]
    assert left[:, 0].tolist() == [9, 8, 7]


def test_a_dict_action_comes_bare_or_in_envpools_dict(env_id):
    space = spaces.Dict(go=spaces.Discrete(2), look=spaces.Discrete(3))
    envs = envpool.make_gymnasium(env_id, num_envs=2, action_space=space, num_workers=0)
    envs.reset()
    action = {"go": np.array([1, 0]), "look": np.array([2, 2])}
    assert envs.step(action)[0].tolist() == [[1], [0]]
    assert envs.step({"action": action, "env_id": np.array([1, 0])})[0].tolist() == [[1], [1]]
    assert envs.spec.action_spec()["look"].num_values == 3


def test_a_pickled_spec_keeps_its_function(env_id):
    stored = pickle.dumps(envpool.make_spec(env_id, length=4, num_workers=0))
    shoal.register_env("CartPole-v1", env_id)
    envs = envpool.GymnasiumEnvPool(pickle.loads(stored))
    envs.reset()
    assert envs.step(np.array([1]))[4]["left"].tolist() == [3]


@pytest.mark.parametrize(
    ("task_id", "module", "command"),
    [
        ("CarRacing-v3", "Box2D", "box2d pygame-ce"),
        ("Highway-v0", "highway_env", "highway-env"),
        ("MetaWorld/Reach-v3", "metaworld", "metaworld"),
        ("myoLegWalk-v0", "myosuite", "myosuite 'mjviser<0.0.17'"),
        ("FetchPush-v4", "gymnasium_robotics", "gymnasium-robotics"),
        ("Basic-v1", "vizdoom", "vizdoom opencv-python-headless"),
    ],
)
def test_an_absent_package_is_named(task_id, module, command, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ModuleNotFoundError, match=f"{task_id} .* pip install {command}$"):
        envpool.make_gymnasium(task_id)
    with pytest.raises(ValueError, match=rf"shoal\.register_env.* pip install {command}$"):
        shoal.make(task_id)


def test_no_family_is_imported_until_it_is_asked_for():
    code = (
        "import sys; from shoal.compat import envpool; envpool.list_all_envs(); "
        "envpool.make_spec('CartPole-v1'); print([m for m in sys.modules if '._packages.' in m])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
