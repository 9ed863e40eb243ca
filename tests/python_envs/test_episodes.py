"""Python envs give the results of Gymnasium's SyncVectorEnv, by every route."""

import copy
import functools
import gzip
import pickle
import re

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import shoal
from fixtures import stored
from python_envs.beside_sync import play_beside_sync, sync
from python_envs.toys import BLOCKS, FINE, Faulty, Walk
from shoal import wrappers as w
from support import MODES, assert_same, draw_actions, long_but, rows, stack
from wrappers.beside import LIMIT, play_beside, random_stack


@pytest.mark.parametrize(
    ("mode", "workers"),
    long_but(
        [("next_step", 0), ("same_step", 2), ("disabled", 1)],
        [(mode, workers) for mode in MODES for workers in (0, 1, 2, 5)],
    ),
)
def test_it_equals_sync_vector_env(make, mode, workers):
    ours = make(Walk, 5, autoreset=mode, num_workers=workers, speed=0.5, render_mode="rgb_array")
    theirs = sync(functools.partial(Walk, 0.5, "rgb_array"), 5, mode)
    assert play_beside_sync(ours, theirs) > 5
    assert ours.metadata == theirs.metadata
    for method, given, named in [
        ("reset", (), {"seed": [1, None, 2**70, 3, None], "options": {"shift": np.ones(2)}}),
        ("step", (np.full((5, 2), 0.1),), {}),
        ("render", (), {}),
        ("set_attr", ("speed", [1, 2, 3, 4, 5]), {}),
        ("call", ("scaled", 2), {"offset": 1}),
        ("set_attr", ("speed", 7), {}),
        ("get_attr", ("speed",), {}),
    ]:
        assert_same(*(getattr(envs, method)(*given, **named) for envs in (ours, theirs)))


def test_an_id_of_gymnasium_has_its_time_limit_and_its_options(make):
    ours = make("Pendulum-v1", 2, num_workers=1, g=3.0)
    assert (ours.pool.id, ours.spec.max_episode_steps) == ("python/Pendulum-v1", 200)
    assert play_beside_sync(ours, sync(lambda: gymnasium.make("Pendulum-v1", g=3.0), 2), 205) == 2

    longer = make("Pendulum", 1, num_workers=0, max_episode_steps=300)
    theirs = sync(lambda: gymnasium.make("Pendulum-v1", max_episode_steps=300), 1)
    assert play_beside_sync(longer, theirs, 305) == 1


def test_a_functions_env_ends_only_when_it_says_so(make):
    class Endless(gymnasium.Wrapper):
        def step(self, action):
            return *self.env.step(action)[:3], False, {}

    def function():
        return Endless(gymnasium.make("Pendulum-v1", max_episode_steps=3))

    assert play_beside_sync(make(function, 1, num_workers=0), sync(function, 1), 5) == 0


def test_a_worker_knows_the_callers_ids_and_each_envs_index(make):
    gymnasium.register("Mine-v0", Walk)
    envs = make(lambda env_index: gymnasium.make("Mine-v0", speed=env_index), 3, num_workers=2)
    assert envs.get_attr("speed") == (0, 1, 2)


def test_minigrids_missions_are_strings(make):
    env_id = "minigrid:MiniGrid-Fetch-5x5-N2-v0"
    ours, theirs = make(env_id, 2, num_workers=0), sync(lambda: gymnasium.make(env_id), 2)
    assert play_beside_sync(ours, theirs, 130)


def test_unseeded_envs_get_no_seed(make):
    envs = make(Walk, 2, num_workers=0)
    obs, info = envs.reset()
    assert info["seed"].tolist() == ["None", "None"]
    assert info["resets"].tolist() == [1, 1]
    assert (obs[0] != obs[1]).all()


@pytest.mark.parametrize(
    ("mode", "seed"),
    long_but([("same_step", 1)], [(mode, seed) for mode in MODES for seed in range(4)]),
)
def test_wrappers_do_as_they_do_on_the_same_env_in_c(make, mode, seed):
    # StickyAction draws from the env's own stream only in C
    drawn = random_stack("Blackjack-v1", seed, may_share=True)
    wrappers = [each for each in drawn if not isinstance(each, w.StickyAction)]
    options = {"wrappers": wrappers, "autoreset": mode, "max_episode_steps": LIMIT}
    ours = make("Blackjack-v1", 5, num_workers=2, **options)
    play_beside(ours, shoal.make("Blackjack-v1", 5, **options), wrappers, tolerance=0)


def test_sticky_actions_follow_the_seed(make):
    def play(workers):
        envs = make(Walk, 3, num_workers=workers, wrappers=[w.StickyAction(0.5)])
        return [envs.reset(seed=1), *map(envs.step, draw_actions(envs, 20))]

    assert_same(play(0), play(2))


@pytest.mark.parametrize(("mode", "workers"), [("next_step", 3), ("same_step", 0)])
def test_async_envs_play_their_sync_episodes(pool_of, mode, workers):
    def core(timestep):
        *arrays, info = timestep
        return *arrays, info["place"], info["elapsed_step"], info.get("final_obs", arrays[0])

    pool = pool_of(Walk, 7, 3, num_workers=workers, autoreset=mode)
    whole = pool_of(Walk, 7, num_workers=0, autoreset=mode)
    actions = draw_actions(whole, 30)
    whole.async_reset(seed=0)
    expected = stack([core(whole.recv()), *(core(whole.step(row)) for row in actions)])
    pool.async_reset(seed=0)
    sent = np.zeros(7, int)
    while sent.max() < len(actions):
        timestep = pool.recv()
        ids = timestep[4]["env_id"]
        assert_same(core(timestep), rows(expected, (sent[ids], ids)))
        pool.send(actions[sent[ids], ids], ids)
        sent[ids] += 1
    assert_same(pool.reset(seed=0)[0], expected[0][0])


def test_a_slow_env_holds_up_only_its_own_worker(pool_of, tmp_path):
    pool = pool_of(Faulty, 4, num_workers=2, hold=tmp_path / "hold")
    pool.reset()
    (tmp_path / "hold").touch()
    pool.send([FINE, BLOCKS, FINE, FINE])
    assert pool.recv(3)[4]["env_id"].tolist() == [0, 2, 3]
    assert pool.step([FINE], [3])[0]["arm"]["steps"].tolist() == [[2]]
    with pytest.raises(RuntimeError, match="env 1 is already in flight"):
        pool.call("pid")
    (tmp_path / "hold").unlink()
    assert pool.recv(1)[4]["env_id"].tolist() == [1]


def test_a_pool_has_the_envs_infos_for_its_rows(pool_of):
    pool = pool_of(Walk, 4, num_workers=0)
    _, info = pool.reset(seed=10, env_id=[3, 1])
    assert (info["env_id"].tolist(), info["seed"].tolist()) == ([3, 1], ["13", "11"])
    obs = np.empty((1, 2), np.float32)
    _, _, _, _, info = pool.step(np.zeros((1, 2)), [1], out=(obs, None, None, None))
    assert_same(info["place"].astype(np.float32), obs)
    assert pool.call("scaled", 3, env_ids=[2]) == (3,)
    with pytest.raises(ValueError, match="use its own method"):
        pool.call("reset")
    with pytest.raises(AttributeError, match="not a Python env"):
        shoal.Pool("CartPole-v1").call("render")


def test_an_info_may_be_large_and_may_change_its_type(make):
    class Chatty(Walk):
        def step(self, action):
            *results, _ = super().step(action)
            late = 0.5 if action[0] > 0.5 else 1
            return *results, {"blob": bytes(2**22), "late": late, "ragged": np.ones(int(late * 2))}

    envs = make(Chatty, 2, num_workers=1)
    envs.reset(seed=0)
    info = envs.step([[0, 0], [1, 1]])[4]
    assert info["blob"].tolist() == [bytes(2**22)] * 2
    assert info["late"].tolist() == [1, 0.5]
    assert [each.tolist() for each in info["ragged"]] == [[1, 1], [1]]


@pytest.mark.parametrize("workers", long_but([2], [0, 2]))
def test_snapshots_and_copies_go_on_with_the_same_episodes(make, opened, workers):
    options = {
        "wrappers": [w.NormalizeObservation(), w.FrameStackObservation(2)],
        "max_episode_steps": 7,
    }
    envs = make(lambda: Walk(0.3), 3, num_workers=workers, **options)
    actions = draw_actions(envs, 24)
    envs.reset(seed=0)
    last = [envs.step(row) for row in actions[:4]][-1]
    saved = shoal.Snapshot.from_bytes(envs.pool.snapshot().to_bytes())
    twins = opened(pickle.loads(pickle.dumps(envs.pool))), opened(copy.deepcopy(envs.pool))
    expected = [envs.pool.step(row) for row in actions[4:]]
    assert_same(envs.pool.restore(saved)[0], last[0])
    for pool in envs.pool, *twins:
        assert_same([pool.step(row) for row in actions[4:]], expected)


def test_a_stored_pickle_goes_on_as_sync_vector_env_does(opened):
    pool = opened(pickle.loads(gzip.decompress((stored.FOLDER / "python.pickle1.gz").read_bytes())))
    theirs = stored.play(sync(lambda: gymnasium.wrappers.TimeLimit(Walk(0.5), 8), 2))
    for row in draw_actions(pool, 20):
        obs, _, *flags, _ = pool.step(row)
        expected_obs, _, *expected_flags, _ = theirs.step(row)
        assert_same((obs, flags), (expected_obs, expected_flags))


def test_one_saved_env_becomes_many_and_a_refused_snapshot_changes_nothing(pool_of):
    pool = pool_of(Walk, 3, num_workers=0)
    pool.reset(seed=0)
    pool.restore(pool.snapshot([2]), [0, 1])
    obs = pool.step(np.zeros((3, 2)))[0]
    assert (obs == obs[2]).all()

    stacked = pool_of(Walk, 3, num_workers=0, wrappers=[w.FrameStackObservation(2)])
    stacked.reset(seed=5)
    places = pool.call("place")
    for saved, words in [
        (stacked.snapshot(), "FrameStackObservation"),
        (pool.snapshot([0, 1]), "holds 2 envs"),
        (shoal.Pool("CartPole-v1", 3).snapshot(), "of another env: CartPole-v1"),
    ]:
        with pytest.raises(ValueError, match=words):
            pool.restore(saved)
    assert_same(pool.call("place"), places)
    with pytest.raises(ValueError, match="of another env"):
        shoal.Pool("CartPole-v1", 3).restore(pool.snapshot())


def test_an_env_that_pickles_without_its_state_has_no_snapshots(pool_of):
    class Forgetful(Walk, gymnasium.utils.EzPickle):
        pass

    pool = pool_of(lambda: gymnasium.Wrapper(Forgetful()), num_workers=0)
    with pytest.raises(TypeError, match="Forgetful pickles as a new env"):
        pool.snapshot()


def test_gymnasium_makes_one_env_and_a_vector_env(opened):
    env_id = shoal.register_env(Walk, "mine/Walk-v0")
    ours, theirs = opened(gymnasium.make("shoal/mine-Walk-v0", speed=2)), Walk(2)
    assert_same(ours.reset(seed=1), theirs.reset(seed=1))
    assert_same(ours.step(np.ones(2)), theirs.step(np.ones(2)))
    check_env(opened(shoal.Env(shoal.register_env("CartPole-v1"))), skip_render_check=True)

    again = opened(gymnasium.make_vec(opened(shoal.make(env_id, 2, num_workers=0, speed=3)).spec))
    assert again.get_attr("speed") == (3, 3)


def test_dm_env_envs_play_their_own_episodes(make):
    def load():
        from dm_control import suite

        return suite.load("cartpole", "balance", task_kwargs={"time_limit": 0.05})

    envs, env = make(load, 1, num_workers=0), load()
    env.task.random.seed(4)
    assert_same(rows(envs.reset(seed=4)[0], 0), dict(env.reset().observation))
    for action in draw_actions(envs, 12):
        obs, reward, terminated, truncated, _ = rows(envs.step(action), 0)
        timestep = env.step(action[0])
        assert_same(obs, dict(timestep.observation))
        assert (reward, terminated, truncated) == (timestep.reward or 0, False, timestep.last())


def test_ids():
    first, second = (shoal.register_env(lambda: Walk()) for _ in range(2))
    assert (first, second) == ("python/lambda", "python/lambda_2")
    assert shoal.register_env(Walk) == shoal.register_env(Walk) == "python/Walk"
    assert shoal.register_env(functools.partial(Walk, 2)) == "python/Walk_2"
    assert shoal.register_env("ale_py:ALE/Pong-v5") == "python/ALE-Pong-v5"
    assert "python/Walk" in shoal.list_envs("python")


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: shoal.register_env(Walk()), TypeError, "a function that makes an env"),
        (lambda: shoal.register_env("Nope-v0"), ValueError, "write 'package:Nope-v0'"),
        (lambda: shoal.register_env("nope:Nope-v0"), ModuleNotFoundError, "nope"),
        (lambda: shoal.register_env(Walk, "CartPole-v1"), ValueError, "already taken"),
        (lambda: shoal.register_env(Walk, info={"error": 0}), ValueError, "the key 'error'"),
        (lambda: shoal.register_env(Walk, info={"a": "b"}), TypeError, "must be numbers"),
        (lambda: shoal.make(Walk), TypeError, "shoal.register_env gives one"),
        (lambda: shoal.make("python/Walk"), ValueError, "call shoal.register_env"),
        (lambda: shoal.register_env(Walk, "a b"), ValueError, "cannot be an id"),
        (lambda: shoal.make(shoal.register_env(dict), num_workers=0), TypeError, "gymnasium.Env"),
        (lambda: shoal.jax.make(shoal.register_env(Walk)), ValueError, "has no pure form"),
    ],
)
def test_a_bad_registration_is_refused(call, kind, words):
    with pytest.raises(kind, match=re.escape(words)):
        call()


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"num_workers": -1}, ValueError, "num_workers must be at least"),
        ({"num_workers": 1.5}, TypeError, "num_workers must be an integer"),
        ({"worker_timeout": 0}, ValueError, "positive number of seconds"),
        ({"num_workers": 0, "restart_workers": True}, ValueError, "need workers"),
        ({"num_workers": 0, "sped": 2}, TypeError, "sped"),
        ({"num_workers": 0, "from_pixels": True}, ValueError, "from_pixels"),
        ({"seed": 1}, ValueError, "pass it to reset"),
    ],
)
def test_bad_options_are_refused(make, options, kind, words):
    with pytest.raises(kind, match=words):
        make(Walk, 2, **options)
