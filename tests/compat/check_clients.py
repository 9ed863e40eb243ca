"""Real training libraries, unmodified. `make test-clients` installs them."""

import copy
import pickle
import re
import subprocess
import sys
import textwrap
import types

import cloudpickle
import gymnasium
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common import vec_env
from stable_baselines3.common.env_util import make_atari_env, make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import manual
import shoal
from python_envs.toys import Walk
from shoal.compat import envpool, sb3
from shoal.wrappers import RecordEpisodeStatistics
from support import assert_same, draw_actions, reference, started

CART = "CartPole-v1"
RECORD = [RecordEpisodeStatistics()]


@pytest.mark.parametrize("env_id", [CART, "ALE/Pong-v5", "Taxi-v4"])
def test_sb3_gets_what_its_own_vec_env_gives(env_id):
    ours = sb3.make(env_id, 3, max_episode_steps=14)
    theirs = vec_env.DummyVecEnv([lambda: gymnasium.make(env_id, max_episode_steps=14)] * 3)
    for envs in ours, theirs:
        envs.seed(4)
        envs.set_options([{"low": -0.01}, {}, {}] if env_id == CART else None)
    assert_same(ours.reset(), theirs.reset())
    endings = set()
    for actions in draw_actions(ours.pool, 90):
        (*arrays, infos), (*wanted, their_infos) = ours.step(actions), theirs.step(actions)
        assert_same(arrays, wanted)
        assert_same(infos, their_infos)
        endings |= {info["TimeLimit.truncated"] for info in infos if "terminal_observation" in info}
    assert endings == ({False, True} if env_id == CART else {True})


@pytest.mark.usefixtures("forget_loaded_envs")
def test_sb3_gets_a_python_envs_results_and_infos():
    ours = sb3.make(shoal.register_env(Walk), 3, num_workers=2)
    theirs = vec_env.DummyVecEnv([Walk] * 3)
    for envs in ours, theirs:
        envs.seed(4)
    assert_same(ours.reset(), theirs.reset())
    for actions in draw_actions(ours.pool, 30):
        (*arrays, infos), (*wanted, their_infos) = ours.step(actions), theirs.step(actions)
        assert_same(arrays, wanted)
        assert_same(infos, their_infos)
    assert ours.env_method("scaled", 2, offset=1) == theirs.env_method("scaled", 2, offset=1)
    ours.close()


def test_sb3_learns_cartpole_and_saves_it(tmp_path):
    envs = vec_env.VecNormalize(vec_env.VecMonitor(sb3.make(CART, 8)))
    settings = {"n_steps": 32, "batch_size": 256, "n_epochs": 20, "gamma": 0.98, "gae_lambda": 0.8}
    model = PPO("MlpPolicy", envs, learning_rate=lambda left: 1e-3 * left, seed=0, **settings)
    model.learn(60_000).save(tmp_path / "model")
    envs.save(tmp_path / "scales")

    trial = vec_env.VecMonitor(sb3.make(CART, 10, render_mode="rgb_array"))
    trial = vec_env.VecNormalize.load(tmp_path / "scales", trial)
    trial.training = False
    assert evaluate_policy(PPO.load(tmp_path / "model", trial), trial)[0] >= 475
    assert trial.render().std() > 0


def test_sb3_runs_on_atari():
    envs = vec_env.VecMonitor(sb3.make("Breakout-v5", 2, max_episode_steps=40))
    model = PPO("CnnPolicy", envs, n_steps=64, batch_size=64, n_epochs=1).learn(128)
    assert [episode["l"] for episode in model.ep_info_buffer] == [40, 40]


def test_sb3s_own_spellings():
    arguments = {"n_envs": 3, "seed": 7, "env_kwargs": {"g": 2.0}}
    ours, theirs = sb3.make("Pendulum-v1", **arguments), make_vec_env("Pendulum-v1", **arguments)
    assert_same(ours.reset(), theirs.reset())
    for actions in draw_actions(ours.pool, 5):
        assert_same(ours.step(actions)[0], theirs.step(actions)[0])
    assert sb3.make(CART, 2, num_threads=0, batch_size=0).num_envs == 2
    with pytest.raises(ValueError, match="n_envs is 3, but num_envs is 2"):
        sb3.make(CART, 2, n_envs=3)
    with pytest.raises(ValueError, match="Box2D"):
        sb3.make("CarRacing-v3")


@pytest.mark.parametrize("env_id", ["pgx/2048", "pgx/tic_tac_toe", "mpe2/simple_spread_v4"])
def test_sb3_refuses_an_env_with_players(env_id):
    with pytest.raises(ValueError, match=f"{env_id} has a reward for each player"):
        sb3.make(env_id, 2)


@pytest.mark.parametrize("env_id", [CART, "Pong-v5", "Taxi-v4"])
@pytest.mark.parametrize("dumps", [pickle.dumps, cloudpickle.dumps, None])
def test_a_copy_of_a_vec_env_goes_on_as_it_does(env_id, dumps):
    envs = sb3.make(env_id, 2, seed=1, max_episode_steps=5, render_mode="rgb_array")
    envs.reset(), envs.render()
    twin = pickle.loads(dumps(envs)) if dumps else copy.deepcopy(envs)
    for actions in draw_actions(envs.pool, 8):
        assert_same(twin.step(actions), envs.step(actions))
    assert_same(twin.render(), envs.render())


def test_the_manuals_snippets():
    snippets = [text for text in manual.blocks("docs/clients.md", "py") if "sb3" in text]
    assert snippets
    for snippet in snippets:
        names = {}
        exec(snippet, names)
        assert names["envs"].env_is_wrapped(Monitor) == [True] * 8


@pytest.mark.parametrize("env_id", [CART, "Pendulum-v1", "Taxi-v4"])
def test_recorded_episodes_are_monitors(env_id):
    arguments = {"n_envs": 3, "seed": 2, "env_kwargs": {"max_episode_steps": 20}}
    ours, theirs = sb3.make(env_id, wrappers=RECORD, **arguments), make_vec_env(env_id, **arguments)
    ours.reset(), theirs.reset()
    count = 0
    for actions in draw_actions(ours.pool, 70):
        for info, expected in zip(ours.step(actions)[3], theirs.step(actions)[3], strict=True):
            assert info.keys() == expected.keys()
            if episode := expected.get("episode"):
                assert info["episode"].keys() == episode.keys()
                assert info["episode"]["l"] == episode["l"]
                # Monitor rounds to six places
                assert info["episode"]["r"] == pytest.approx(episode["r"], abs=1e-6)
                count += 1
    assert count >= 9
    assert not any(sb3.make(env_id).env_is_wrapped(Monitor))


def evaluate_at_random(envs, episodes, **options):
    """Return the returns and the lengths that evaluate_policy finds for a random policy."""
    random = np.random.default_rng(0)

    def predict(obs, **_):
        return random.integers(envs.action_space.n, size=envs.num_envs), None

    policy = types.SimpleNamespace(predict=predict)
    return evaluate_policy(policy, envs, episodes, return_episode_rewards=True, **options)


@pytest.mark.filterwarnings("error:.*not wrapped with a ``Monitor``")
def test_evaluate_policy_gives_whole_games_unclipped():
    game = "SpaceInvadersNoFrameskip-v4"
    scores, lengths = evaluate_at_random(sb3.make(game, seed=1, preset="sb3", wrappers=RECORD), 2)
    assert scores == evaluate_at_random(make_atari_env(game, seed=1), 2)[0]

    # each game has three lives, and an invader is worth at least 5
    lives, steps = evaluate_at_random(sb3.make(game, seed=1, preset="sb3"), 3, warn=False)
    assert scores[0] >= 5 * sum(lives) > 0
    assert lengths[0] == sum(steps)  # Monitor, which is beneath the frame skip, counts frames


def test_sb3_logs_whole_games_with_episodic_life():
    envs = sb3.make("Asterix-v5", seed=0, episodic_life=True, reward_clip=True, wrappers=RECORD)
    envs.reset()
    lives = 0
    for actions in draw_actions(envs.pool, 2000):
        _, reward, done, (info,) = envs.step(actions)
        lives += done[0]
        assert reward[0] <= 1
        if "episode" in info:
            break
    score = int(info["ram"][0x5E:0x61].tobytes().hex())  # the game's own, in decimal digits
    assert (info["episode"]["r"], lives) == (score, 3)
    assert score >= 50


@pytest.mark.parametrize(
    ("env_id", "values"),
    [
        (CART, {"state": np.array([0.5, 0, 0.1, 0]), "gravity": 3.0}),
        ("Pendulum-v1", {"state": np.array([1.0, -2.0]), "g": 1.5}),
        ("Taxi-v4", {"s": 123}),
    ],
)
@pytest.mark.parametrize("indices", [None, 1, [2, 0]], ids=str)
def test_attributes_are_those_of_sb3s_own_vec_env(env_id, values, indices):
    """DummyVecEnv sets an attribute on the outermost wrapper, so the reference has none."""
    ours = sb3.make(env_id, 3)
    theirs = vec_env.DummyVecEnv([lambda: gymnasium.make(env_id).unwrapped] * 3)
    for envs in ours, theirs:
        envs.seed(4), envs.reset()
        for name, value in values.items():
            envs.set_attr(name, value, indices)
    for actions in draw_actions(ours.pool, 4):
        for name in values:
            assert ours.has_attr(name)
            np.testing.assert_array_equal(ours.get_attr(name), theirs.get_attr(name))
            np.testing.assert_array_equal(*(e.get_attr(name, indices) for e in (ours, theirs)))
        assert_same(ours.step(actions)[:3], theirs.step(actions)[:3])
    assert not ours.has_attr("colour")


LOGGED_SCORES = """
    import sys
    import ale_py, numpy
    from stable_baselines3.common import env_util, vec_env

    if __name__ == "__main__":
        library, maker, env_id, kind = sys.argv[1:]
        if library == "shoal":
            from shoal.compat.gymnasium import install

            install()
        envs = getattr(env_util, maker)(env_id, 2, seed=3, vec_env_cls=getattr(vec_env, kind))
        modules = {str(spec.entry_point).split(".")[0] for spec in envs.get_attr("spec")}
        assert (modules == {"shoal"}) == (library == "shoal")
        envs.reset()
        for actions in numpy.random.default_rng(0).integers(envs.action_space.n, size=(600, 2)):
            obs, rewards, _, infos = envs.step(actions)
            for episode in filter(None, (info.get("episode") for info in infos)):
                print("score", episode["r"], episode["l"], obs.sum(dtype=float).round(3))
"""


@pytest.mark.parametrize(
    "arguments",
    [
        ("make_atari_env", "BreakoutNoFrameskip-v4", "DummyVecEnv"),
        ("make_atari_env", "BreakoutNoFrameskip-v4", "SubprocVecEnv"),
        ("make_vec_env", CART, "DummyVecEnv"),
    ],
)
def test_sb3s_own_makers_log_the_references_scores_after_install(arguments, tmp_path):
    script = tmp_path / "play.py"
    script.write_text(textwrap.dedent(LOGGED_SCORES))
    ours, theirs = (
        re.findall(
            "score .*",
            subprocess.check_output([sys.executable, script, library, *arguments], text=True),
        )
        for library in ("shoal", "reference")
    )
    assert ours == theirs
    assert len(ours) >= 4


def test_tianshous_collector():
    from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
    from tianshou.data import Collector, VectorReplayBuffer
    from tianshou.utils.net.common import Net

    envs, buffer = envpool.make_gymnasium(CART, num_envs=4, seed=3), VectorReplayBuffer(4000, 4)
    network = Net(state_shape=4, action_shape=2)
    policy = DiscreteQLearningPolicy(model=network, action_space=envs.action_space)
    stats = Collector(policy, envs, buffer).collect(
        n_episode=12, random=True, reset_before_collect=True
    )
    assert stats.n_collected_episodes == 12
    assert_same(stats.returns, stats.lens.astype(float))

    # what it kept of env 0's first episode is what Gymnasium plays
    theirs, kept = reference(CART, 1), buffer.buffers[0]
    assert_same(kept.obs[0], theirs.reset(seed=3)[0][0])
    for t in range(kept.done.argmax() + 1):
        obs, _, terminated, *_ = theirs.step(kept.act[t : t + 1])
        assert_same((kept.obs_next[t], kept.terminated[t]), (obs[0], terminated[0]))


def test_torchrls_wrapper():
    envpool.install()
    from torchrl.envs.libs.envpool import MultiThreadedEnv

    envs = MultiThreadedEnv(3, CART)
    envs.set_seed(5)
    rollout = envs.rollout(120, break_when_any_done=False)
    assert rollout["next", "done"].sum() >= 3

    theirs = reference(CART, 3)
    obs = theirs.reset(seed=5)[0]
    for t in range(120):
        assert_same(rollout["observation"][:, t].numpy(), obs)
        obs, _, terminated, *_ = theirs.step(rollout["action"][:, t].numpy())
        assert_same(rollout["next", "done"][:, t].numpy().ravel(), terminated)


def test_outputs_reach_torch_without_a_copy():
    for array in started("Pong-v5", 2).step(torch.zeros(2, dtype=torch.int64))[:4]:
        for tensor in torch.from_numpy(array), torch.from_dlpack(array):
            assert tensor.data_ptr() == array.ctypes.data


def test_stepping_into_tensors():
    pool, twin = started(CART, 3), started(CART, 3)
    obs, reward = torch.zeros(5, 3, 4), torch.zeros(5, 3)
    for t, actions in enumerate(draw_actions(pool, 5)):
        pool.step(actions, out=(obs[t], reward[t], None, None))
        assert_same((obs[t].numpy(), reward[t].numpy()), twin.step(actions)[:2])
    with pytest.raises(ValueError, match="contiguous"):
        shoal.Pool(CART, 5).step([0] * 5, out=(obs[:, 0], None, None, None))
