"""Statistics that envs share, and those of episodes, beside Gymnasium's vector wrappers."""

import ale_py
import gymnasium
import jax
import numpy as np
import pytest
from gymnasium.wrappers import vector
from gymnasium.wrappers.utils import RunningMeanStd

import shoal
from shoal import wrappers as w
from support import assert_same, draw_actions, long_but, rows, run_python, started
from wrappers.beside import LIMIT, assert_close, play_beside

gymnasium.register_envs(ale_py)

BOTH = [w.NormalizeObservation(), w.NormalizeReward()]


def assert_holds(statistics, expected, tolerance=1e-9):
    for name in "mean", "var", "count":
        for row in statistics[name]:
            np.testing.assert_allclose(row, getattr(expected, name), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize(
    ("env_id", "num_envs"),
    long_but([("CartPole-v1", 600)], [("CartPole-v1", 600), ("Hopper-v5", 13), ("Ant-v5", 70)]),
)
def test_shared_statistics_are_the_vector_wrappers(env_id, num_envs):
    stack = [w.RecordEpisodeStatistics(7), *BOTH, w.ClipReward(-1, 1)]
    ours = shoal.make(env_id, num_envs, max_episode_steps=LIMIT, wrappers=stack)
    recorder = vector.RecordEpisodeStatistics(
        shoal.make(env_id, num_envs, max_episode_steps=LIMIT), 7
    )
    of_obs = vector.NormalizeObservation(recorder)
    of_rewards = vector.NormalizeReward(of_obs)

    # Gymnasium keeps the returns, and the statistics of a float32 observation, in float32
    play_beside(ours, vector.ClipReward(of_rewards, -1, 1), stack, tolerance=2e-5)
    assert_holds(ours.pool.get("obs_rms"), of_obs.obs_rms, 1e-5)
    assert_holds(ours.pool.get("return_rms"), of_rewards.return_rms, 1e-5)
    assert ours.episode_count == recorder.episode_count
    assert (ours.return_queue, ours.length_queue) == (recorder.return_queue, recorder.length_queue)
    assert len(ours.time_queue) == 7


def test_rewards_in_same_step_mode_are_the_vector_wrappers():
    options = {"autoreset": "same_step", "max_episode_steps": LIMIT}
    stack = [w.NormalizeReward(0.9), w.RecordEpisodeStatistics()]
    reference = vector.NormalizeReward(shoal.make("CartPole-v1", 20, **options), 0.9)
    ours = shoal.make("CartPole-v1", 20, wrappers=stack, **options)
    play_beside(ours, vector.RecordEpisodeStatistics(reference), stack, tolerance=1e-6)


def normalized(obs, statistics):
    return np.float32((obs - statistics.mean) / np.sqrt(statistics.var + 1e-8))


def test_a_final_observation_is_normalised_but_is_no_sample():
    pool, bare = (
        shoal.Pool("CartPole-v1", 24, autoreset="same_step", wrappers=stack) for stack in (BOTH, [])
    )
    expected = RunningMeanStd(shape=4)
    pool.reset(seed=0), expected.update(bare.reset(seed=0)[0].astype(float))
    for actions in draw_actions(pool, 40):
        (obs, *_, info), (raw, *_, raw_info) = pool.step(actions), bare.step(actions)
        expected.update(raw.astype(float))
        assert_close(obs, normalized(raw, expected), 1e-6)
        assert_close(info["final_obs"], normalized(raw_info["final_obs"], expected), 1e-6)
    assert_holds(pool.get("obs_rms"), expected)


def test_only_the_envs_that_are_reset_are_samples():
    pool, bare = started("Hopper-v5", 9, wrappers=BOTH), shoal.Pool("Hopper-v5", 9)
    expected, mask = RunningMeanStd(shape=11), np.arange(9) % 4 == 1
    expected.update(bare.reset(seed=0)[0])
    raw = bare.reset(options={"reset_mask": mask})[0]
    expected.update(raw[mask])
    assert_close(pool.reset(options={"reset_mask": mask})[0], normalized(raw, expected), 1e-6)
    assert_close(pool.observe(), normalized(raw, expected), 1e-6)
    assert_holds(pool.get("obs_rms"), expected)


def test_an_async_pool_updates_in_the_order_received():
    pool, bare = shoal.Pool("Hopper-v5", 12, 5, wrappers=BOTH), started("Hopper-v5", 12)
    pool.async_reset(seed=0)
    expected = RunningMeanStd(shape=11)
    for _ in range(30):
        obs, *_, info = pool.recv()
        ids, raw = info["env_id"], bare.observe(info["env_id"])
        expected.update(raw)
        assert_close(obs, normalized(raw, expected), 1e-6)
        pool.send(np.ones((5, 3)), ids), bare.step(np.ones((5, 3)), ids)


@pytest.mark.long
def test_every_instruction_set_gives_the_same_statistics():
    code = """
        import numpy, shoal, zlib
        from shoal import wrappers as w
        stack = [w.NormalizeObservation(), w.NormalizeReward()]
        for env_id in "CartPole-v1", "Acrobot-v1":
            pool = shoal.Pool(env_id, 1000, wrappers=stack)
            pool.reset(seed=0)
            results = [pool.step(numpy.ones(1000, int))[:2] for _ in range(20)]
            print(zlib.crc32(pool.snapshot().to_bytes()), [zlib.crc32(x) for x in results[-1]])
    """
    assert run_python(code, SHOAL_ISA="baseline") == run_python(code)


def test_statistics_go_to_a_frozen_env():
    train = started("Pendulum-v1", 8, wrappers=BOTH)
    train.step(np.ones((8, 1)))
    saved = {name: train.get(name, [0]) for name in ("obs_rms", "return_rms")}
    frozen = [type(each)(update_running_mean=False, per_env=True) for each in BOTH]
    evaluation = shoal.Pool("Pendulum-v1", 3, wrappers=frozen)
    evaluation.set(saved)
    train.set({"update_obs_rms": False, "update_return_rms": False})

    env = shoal.jax.make("Pendulum-v1", wrappers=frozen)
    state = env.set(env.reset(seed=np.arange(3))[0], saved)
    first = evaluation.reset(seed=0)[0]
    assert_same(first, train.reset(seed=0)[0][:3])
    assert_same(env.observe(state), first)
    results = evaluation.step(np.ones((3, 1)))[:2]
    assert_same(results, rows(train.step(np.ones((8, 1)))[:2], slice(3)))
    assert_same(env.step(state, np.ones((3, 1)))[1][:2], results)
    assert_same({name: train.get(name, [5]) for name in saved}, saved)


def test_bad_statistics_change_nothing():
    pool = started(wrappers=BOTH)
    before = pool.snapshot()
    with pytest.raises(ValueError, match="var must be from 0"):
        pool.set({"obs_rms": {"mean": np.ones(4), "var": -np.ones(4)}})
    with pytest.raises(ValueError, match="they share it"):
        pool.set({"return_rms/count": [1, 1, 2, 1]})
    with pytest.raises(ValueError, match="set it without env_ids"):
        pool.set({"update_obs_rms": False}, [1])
    with pytest.raises(TypeError, match="takes a dict"):
        pool.set({"obs_rms": RunningMeanStd()})
    assert pool.snapshot() == before


def test_shared_statistics_are_restored_only_with_every_env():
    pool = started(wrappers=BOTH)
    early = pool.snapshot([0])
    pool.step([0] * 4)
    pool.restore(early, [1, 2])
    assert pool.get("obs_rms/count")[1] == pytest.approx(8.0001)
    pool.restore(early)
    assert pool.get("obs_rms/count")[1] == pytest.approx(4.0001)


def test_the_pure_form_shares_over_given_axes_and_never_over_a_vmap():
    env = shoal.jax.make("CartPole-v1", wrappers=BOTH)

    def play(seeds):
        return env.step(env.reset(seed=seeds)[0], seeds % 2)[1][:2]

    seeds = np.arange(6).reshape(2, 3)
    assert_same(rows(jax.vmap(play)(seeds), 1), play(seeds[1]))
    assert_same(rows(jax.vmap(jax.vmap(play))(seeds), (1, 2)), play(seeds[1, 2]))
    assert_same(rows(play(seeds), 1), rows(play(seeds.ravel()), slice(3, 6)))


def test_an_env_that_is_no_sample_changes_no_bit():
    def statistics(value):
        pool = started(num_envs=16, wrappers=BOTH)
        pool.set({"state": [value, 0, 0, 0]}, [0])
        pool.reset(options={"reset_mask": np.arange(16) > 0})
        return pool.get("obs_rms")

    assert_same(statistics(1e300), statistics(0))


def test_an_env_that_was_made_frozen_stays_so():
    train = started(wrappers=[w.NormalizeObservation()])
    frozen = shoal.Pool(
        "CartPole-v1", 4, wrappers=[w.NormalizeObservation(update_running_mean=False)]
    )
    frozen.restore(train.snapshot())
    frozen.step([0] * 4)
    assert_same(frozen.get("obs_rms"), train.get("obs_rms"))
    train.restore(frozen.snapshot())
    assert train.get("update_obs_rms").all()


def test_shared_statistics_can_be_reached_while_envs_are_in_flight():
    pool = shoal.Pool("CartPole-v1", 4, 2, wrappers=BOTH)
    pool.async_reset(seed=0)
    pool.recv()
    pool.set({"update_obs_rms": False})
    pool.recv()
    assert pool.get("obs_rms/count").round().tolist() == [2] * 4


def test_statistics_are_attributes_of_a_vector_env_and_fit_one_pure_env():
    stack = [w.NormalizeObservation(per_env=True)]
    envs, other = (shoal.make("CartPole-v1", 3, wrappers=stack) for _ in range(2))
    obs, _ = envs.reset(seed=0)
    other.set_attr("obs_rms", envs.get_attr("obs_rms"))
    assert_same(other.pool.get("obs_rms"), envs.pool.get("obs_rms"))
    env = shoal.jax.make("CartPole-v1", wrappers=stack)
    assert_same(
        env.observe(env.set(env.reset(seed=0)[0], {"obs_rms": envs.pool.get("obs_rms", [0])})),
        obs[0],
    )


@pytest.mark.parametrize("length", [0, 50, 10**12, None])
def test_a_queue_of_any_length(length):
    ours = shoal.make("Blackjack-v1", 9, wrappers=[w.RecordEpisodeStatistics(length)])
    theirs = vector.RecordEpisodeStatistics(shoal.make("Blackjack-v1", 9), length)
    play_beside(ours, theirs, [w.RecordEpisodeStatistics()])
    assert ours.return_queue == theirs.return_queue


def test_queues_need_the_wrapper():
    assert not hasattr(shoal.make("CartPole-v1"), "return_queue")


@pytest.mark.parametrize("mode", long_but(["same_step"], ["same_step", "next_step"]))
def test_atari_records_whole_games_unclipped(mode):
    """The reference is the game's own score, which Asterix keeps in its RAM as decimal digits."""
    options = {"episodic_life": True, "reward_clip": True, "noop_max": 0, "autoreset": mode}
    pool = started("Asterix-v5", 1, wrappers=[w.RecordEpisodeStatistics()], **options)
    random, lives, steps, games = np.random.default_rng(0), 0, 0, 0
    was_done = False
    while games < 2:
        _, reward, terminated, _, info = pool.step(random.integers(9, size=1))
        steps += not (was_done and mode == "next_step")
        was_done, lives = terminated[0], lives + terminated[0]
        final = info.get("final_info", info)
        assert reward[0] <= 1
        assert info["_episode"][0] == final["terminated"][0]
        if info["_episode"][0]:
            score = int(final["ram"][0, 0x5E:0x61].tobytes().hex())
            assert (info["episode"]["r"][0], info["episode"]["l"][0], lives) == (score, steps, 3)
            assert score >= 50
            lives, steps, games = 0, 0, games + 1


@pytest.mark.long
def test_atari_records_a_game_that_goes_on_after_a_lost_life():
    stack = [w.RecordEpisodeStatistics()]
    ours = started("Asterix-v5", 1, preset="ale", life_loss_info=True, wrappers=stack)
    unclipped = started("Asterix-v5", 1, preset="ale", reward_clipping=False, wrappers=stack)
    for actions in draw_actions(ours, 600):
        info, expected = ours.step(actions)[4], unclipped.step(actions)[4]
        assert_same(
            [info["episode"][key] for key in "rl"], [expected["episode"][key] for key in "rl"]
        )
    assert ours._log.count > 0
