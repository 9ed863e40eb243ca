"""A stack of wrappers gives the same bits by every route."""

import copy
import gzip
import pickle

import gymnasium
import jax
import numpy as np
import pytest

import shoal
from shoal import wrappers as w
from shoal.compat import envpool, gymnax
from support import (
    MODES,
    PROBE,
    ROOT,
    as_pure,
    as_under_jax,
    assert_same,
    draw_actions,
    interrupt,
    long_but,
    rows,
    run_python,
    stack,
    started,
)
from wrappers.beside import LIMIT, random_stack

IDS = ["CartPole-v1", "Pendulum-v1", "Blackjack-v1", "ReacherEasy-v1", "Hopper-v5"]
LATE = [w.NormalizeObservation(), w.FrameStackObservation(3), w.NormalizeReward()]
LATE += [w.RecordEpisodeStatistics()]


def timeless(timestep):
    """Drop the wall times, which no two runs share."""
    for value in timestep[-1].values():
        if isinstance(value, dict) and set(value) == {"r", "l", "t"}:
            del value["t"]
    return timestep


def play(pool, actions, step=shoal.Pool.step):
    timesteps = []
    for row in actions:
        timesteps.append(timeless(step(pool, row)))
        if pool.autoreset == "disabled":
            pool.reset(options={"reset_mask": timesteps[-1][2] | timesteps[-1][3]})
    return stack(timesteps)


def in_background(pool, actions):
    pool.send(actions)
    return pool.recv()


def from_a_copy(pool, actions):
    twin = pickle.loads(pickle.dumps(pool))
    timestep = twin.step(actions)
    pool.restore(twin.snapshot())
    return timestep


def case(seed, num_envs=5, **changes):
    env_id = IDS[seed % len(IDS)]
    options = {"wrappers": random_stack(env_id, seed, may_share=True), "max_episode_steps": LIMIT}
    options |= {"autoreset": MODES[seed % len(MODES)], **changes}
    return env_id, options, draw_actions(shoal.Pool(env_id, num_envs, **options), 30)


@pytest.mark.parametrize("seed", long_but(range(3), range(15), in_ci=False))
def test_threads_sends_and_copies(seed):
    num_envs = 1100 if seed % len(IDS) < 3 else 9
    env_id, options, actions = case(seed, num_envs)
    expected = play(started(env_id, num_envs, num_threads=1, **options), actions)
    for step in shoal.Pool.step, in_background, from_a_copy:
        assert_same(
            play(started(env_id, num_envs, num_threads=3, **options), actions, step), expected
        )


@pytest.mark.parametrize("seed", long_but([1], range(16), in_ci=False))
def test_the_handle_and_the_pure_form(seed):
    env_id, options, actions = case(seed, 21, autoreset=MODES[seed % 2])
    pool = shoal.Pool(env_id, 21, **options)
    first, _ = pool.reset(seed=0)
    expected, x64 = play(pool, actions), seed % 4 == 3
    env = shoal.jax.make(env_id, **options)
    with jax.enable_x64(x64) if hasattr(jax, "enable_x64") else jax.experimental.enable_x64(x64):
        actions = jax.numpy.asarray(actions)
        handle, _, _, step = started(env_id, 21, **options).xla()
        assert_same(jax.lax.scan(step, handle, actions)[1], as_under_jax(expected, x64))

        start, timestep = env.reset(seed=np.arange(21))
        assert_same(timestep.obs, jax.tree.map(jax.numpy.asarray, first))
        state, timesteps = jax.lax.scan(env.step, start, actions)
        assert_same(tuple(timesteps), as_pure(expected, x64))
        assert_same(env.observe(state), rows(timesteps.obs, -1))
        assert jax.tree.structure(timestep) == jax.tree.structure(timesteps)
    assert env.snapshot(state) == pool.snapshot()


def test_a_pure_reset_of_some_envs_is_a_pools():
    pool = started("CartPole-v1", 6, autoreset="disabled", wrappers=LATE)
    env = shoal.jax.make("CartPole-v1", autoreset="disabled", wrappers=LATE)
    pool.step([0, 1] * 3)
    mask = np.arange(6) % 3 == 0
    state, timestep = env.reset(
        seed=np.arange(6) + 9, state=env.restore(pool.snapshot()), mask=mask
    )
    assert_same(timestep.obs, pool.reset(seed=9, options={"reset_mask": mask})[0])
    assert env.snapshot(state) == pool.snapshot()


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_an_async_reset_is_a_reset(mode):
    pool, twin = (shoal.Pool("CartPole-v1", 6, autoreset=mode, wrappers=LATE) for _ in range(2))
    pool.async_reset(seed=3)
    obs, reward, *_, info = pool.recv()
    assert_same(obs, twin.reset(seed=3)[0])
    assert_same(info.get("final_obs", obs), obs)
    assert not reward.any()
    assert not info["_episode"].any()
    assert pool.snapshot() == twin.snapshot()


def test_a_restore_into_same_step_mode_resets_the_wrappers_too():
    options = {"wrappers": [w.TimeAwareObservation(), *LATE], "max_episode_steps": 2}
    pool = started("Pendulum-v1", 3, **options)
    pool.step(np.zeros((3, 1))), pool.step(np.zeros((3, 1)))
    twin = shoal.Pool("Pendulum-v1", 3, autoreset="same_step", **options)
    env = shoal.jax.make("Pendulum-v1", **options)
    obs, state = twin.restore(pool.snapshot())[0], env.restore(pool.snapshot())
    assert_same(obs, pool.step(np.zeros((3, 1)))[0])
    assert env.snapshot(state) == twin.snapshot() == pool.snapshot()


def test_only_wrappers_with_state_must_match_a_snapshots():
    flat, bare = started("Blackjack-v1", wrappers=[w.FlattenObservation()]), started("Blackjack-v1")
    assert flat.snapshot() == bare.snapshot()
    timed = started("Blackjack-v1", wrappers=[w.RecordEpisodeStatistics()])
    for pool, other in (timed, bare), (bare, timed):
        with pytest.raises(ValueError, match=r"other wrappers.*RecordEpisodeStatistics/return"):
            pool.restore(other.snapshot())
    shared, own = (started(wrappers=[w.NormalizeReward(per_env=each)]) for each in (False, True))
    with pytest.raises(ValueError, match="other wrappers"):
        shared.restore(own.snapshot())


@pytest.mark.long
def test_an_interrupted_step_still_reaches_the_late_wrappers(probe):
    wrappers = [w.FlattenObservation(), *LATE]
    pool, twin = (started(PROBE, 160, num_threads=1, side=2, wrappers=wrappers) for _ in range(2))
    interrupt(lambda: pool.step(np.tile([0.01, 0.005], (160, 1))))
    twin.step(np.tile([0.01, 0], (160, 1)))
    assert pool.snapshot() == twin.snapshot()


@pytest.mark.long
def test_an_exported_program_opens_its_wrappers_in_a_new_process(tmp_path):
    env = shoal.jax.make(
        "Pendulum-v1", wrappers=[w.RescaleAction(0, 1), w.StickyAction(0.5, (1, 2)), *LATE]
    )

    def function(seeds):
        return env.step(env.reset(seed=seeds)[0], np.ones((3, 1)))[1].obs

    seeds = np.arange(3, dtype=np.int32)
    (tmp_path / "program").write_bytes(shoal.jax.export(jax.jit(function))(seeds).serialize())
    code = """
        import pathlib, sys, jax.export, numpy, shoal.jax
        program = jax.export.deserialize(bytearray(pathlib.Path(sys.argv[1]).read_bytes()))
        print(program.call(numpy.arange(3, dtype="int32")).tolist())
    """
    assert run_python(code, tmp_path / "program").strip() == str(function(seeds).tolist())


def test_pure_envs_are_equal_if_their_wrappers_are():
    def make(*bounds):
        return shoal.jax.make("Pendulum-v1", wrappers=[w.ClipObservation(*bounds)])

    assert make([0, 0, 0], 1) == make(np.zeros(3), 1.0) == copy.deepcopy(make([0, 0, 0], 1))
    assert len({make(0, 1), make(0, 2), make([0, 0, 0], 1), make([0, 0, 1], 1)}) == 4


def test_a_spec_makes_the_same_vector_env():
    envs = shoal.make("CartPole-v1", 3, wrappers=LATE)
    first = envs.reset(seed=1)
    for spec in envs.spec, type(envs.spec).from_json(envs.spec.to_json()):
        assert_same(gymnasium.make_vec(spec).reset(seed=1), first)


def test_the_adapters():
    wrappers = [w.FlattenObservation(), w.RecordEpisodeStatistics()]
    pool = envpool.make_gymnasium("Blackjack-v1", num_envs=3, wrappers=wrappers)
    assert pool.reset()[0].shape == (3, *pool.observation_space.shape)
    _, reward, _, _, info = pool.step(np.zeros(3, int))
    assert info["episode"]["r"].tolist() == reward.tolist()

    env, params = gymnax.make("Blackjack-v1", wrappers=wrappers)
    obs, state = env.reset(jax.random.key(0), params)
    assert obs.shape == env.observation_space(params).shape == (45,)
    _, _, reward, _, info = env.step(jax.random.key(1), state, 0, params)
    assert (info["episode"]["r"], info["episode"]["l"]) == (reward, 1)


def with_every_kind_of_state():
    wrappers = [w.StickyAction(0.5, 2), w.RepeatAction(2), w.TimeAwareObservation(), *LATE]
    pool = started("CartPole-v1", 3, autoreset="same_step", wrappers=wrappers)
    pool.set({"gravity": 5}, [1])
    play(pool, np.arange(21).reshape(7, 3) % 2)
    return pool


def test_a_stored_pool_with_wrappers_and_a_set_param_plays_on():
    """The fixture is a pickle of `with_every_kind_of_state`, in format 2."""
    stored = pickle.loads(
        gzip.decompress((ROOT / "tests/fixtures/wrapped.pickle2.gz").read_bytes())
    )
    actions = np.arange(60).reshape(20, 3) // 2 % 2
    assert_same(play(stored, actions), play(with_every_kind_of_state(), actions))
