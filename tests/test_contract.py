"""What every id promises: the reference's episodes, and the same bits by every route."""

import gymnasium
import jax
import numpy as np
import pytest

import shoal
from support import (
    ALL_IDS,
    CHEAP_IDS,
    DISTINCT_IDS,
    MODES,
    ONE_ID_PER_FAMILY,
    PROBE,
    as_pure,
    as_under_jax,
    assert_same,
    draw_actions,
    long_but,
    map_arrays,
    reference,
    rows,
    stack,
    started,
)

# Over whole episodes; an id that is not listed must be equal. Episode lengths always must be.
# A float32 observation may round the other way after a last-place difference in the float64 state.
TOLERANCES = {
    "Acrobot-v1": 2e-6,  # one float32 place at the top speed, 28
    "Pendulum-v1": 5e-7,  # one float32 place at the top speed, 8
}

ISAS = ["baseline", "avx2", "avx512"]
ISAS = ISAS[: ISAS.index(shoal.Pool("CartPole-v1")._spec.isa) + 1]

# Long steps lose lives within a short time limit, and the engine then resumes the game.
OPTIONS = {"Breakout-v5": {"episodic_life": True, "frame_skip": 24}}

every_twin = pytest.mark.parametrize("env_id", [*DISTINCT_IDS, PROBE])
KINDS = [*ONE_ID_PER_FAMILY, "ReacherEasy-v1", "Blackjack-v1", "MiniGrid-Fetch-5x5-N2-v0"]
OTHER_KINDS = [i for i in (*DISTINCT_IDS, *OPTIONS, "Taxi-v4", "Catch-v0") if i not in KINDS]
every_kind = pytest.mark.parametrize("env_id", long_but(KINDS, KINDS + OTHER_KINDS))
resetting_modes = pytest.mark.parametrize("mode", ["next_step", "same_step"])


def check_episodes(env_id, mode, num_envs, steps, seed=11, **options):
    ours = shoal.make(env_id, num_envs, autoreset=mode, **options)
    theirs = reference(env_id, num_envs, mode, **options)
    atol = TOLERANCES.get(env_id, 0)
    assert_same(ours.reset(seed=seed), theirs.reset(seed=seed), atol)
    episodes = 0
    for actions in draw_actions(ours, steps):
        timestep = ours.step(actions)
        assert_same(timestep, theirs.step(actions), atol)
        assert timestep[0] in ours.observation_space
        ended = timestep[2] | timestep[3]
        episodes += ended.sum()
        if mode == "disabled" and ended.any():
            results = [envs.reset(options={"reset_mask": ended}) for envs in (ours, theirs)]
            assert_same(*results, atol)
    assert episodes >= num_envs


def sized(env_id, cheap, costly):
    return cheap if env_id in (*CHEAP_IDS, PROBE) else costly


def make_pool(env_id, num_envs=None, batch_size=None, **options):
    options = {"max_episode_steps": 12} | OPTIONS.get(env_id, {}) | options
    return shoal.Pool(env_id, num_envs or sized(env_id, 37, 5), batch_size, **options)


def start(env_id, num_envs=None, **options):
    pool = make_pool(env_id, num_envs, **options)
    pool.reset(seed=0)
    return pool


def play(env_id, num_envs=None, steps=30, **options):
    pool = start(env_id, num_envs, **options)
    actions = draw_actions(pool, steps)
    return actions, stack([pool.step(row) for row in actions])


@pytest.mark.parametrize("env_id", ALL_IDS)
def test_every_id_briefly_by_every_route(env_id):
    actions, expected = play(env_id, 2, steps=4, max_episode_steps=2, num_threads=1)
    pool = make_pool(env_id, 2, max_episode_steps=2)
    pool.async_reset(seed=0)
    pool.recv()
    handle, _, _, step = pool.xla()
    for t, row in enumerate(actions[:-1]):
        pool.send(row[::-1], [1, 0])
        assert_same(pool.recv(), rows(expected, (t, [1, 0])))
    assert_same(jax.jit(step)(handle, actions[-1])[1], as_under_jax(rows(expected, -1)))


def make_pure(env_id, **options):
    defaults = {"max_episode_steps": 12, "autoreset": "next_step"}
    return shoal.jax.make(env_id, **defaults | OPTIONS.get(env_id, {}) | options)


@pytest.mark.parametrize("env_id", long_but(KINDS, ALL_IDS))
def test_every_id_briefly_as_a_pure_function(env_id):
    actions, expected = play(env_id, 2, steps=4, max_episode_steps=2)
    env = make_pure(env_id, max_episode_steps=2)
    step_all, step_one = jax.jit(jax.vmap(env.step)), jax.jit(env.step)
    state = jax.device_get(env.reset(seed=np.arange(2))[0])
    for t, row in enumerate(actions):
        results = jax.device_get(step_all(state, row))
        assert_same(tuple(results[1]), as_pure(rows(expected, t)))
        # the old state again, and one env of it alone
        alone = step_one(rows(state, 1), row[1])
        assert_same(map_arrays(np.asarray, alone), rows(results, 1))
        state = results[0]

    # every byte of the state is in a snapshot
    restored = env.restore(shoal.Snapshot.from_bytes(env.snapshot(state).to_bytes()))
    assert_same(restored, state)


@every_twin
def test_spaces_are_the_references(env_id):
    ours, theirs = shoal.make(env_id, 3), reference(env_id, 3)
    for name in ("observation_space", "action_space"):
        for space in (name, f"single_{name}"):
            assert getattr(ours, space) == getattr(theirs, space)
            for bound in ("low", "high"):  # a Box's own comparison is only approximate
                assert_same(*(getattr(getattr(e, space), bound, None) for e in (ours, theirs)))


@pytest.mark.parametrize("env_id", DISTINCT_IDS)
def test_specs_are_the_references(env_id):
    ours, theirs = shoal.make(env_id).spec, gymnasium.spec(env_id)
    assert ours.max_episode_steps == theirs.max_episode_steps
    assert ours.reward_threshold == theirs.reward_threshold


@every_twin
def test_whole_episodes_are_the_references(env_id):
    limit = gymnasium.spec(env_id).max_episode_steps or sized(env_id, 200, 400)
    check_episodes(env_id, "next_step", num_envs=sized(env_id, 11, 1), steps=limit + 30)


@every_twin
@pytest.mark.parametrize("mode", MODES)
def test_autoreset_is_the_references(env_id, mode):
    check_episodes(env_id, mode, num_envs=sized(env_id, 9, 2), steps=70, max_episode_steps=16)


@pytest.mark.parametrize("env_id", ONE_ID_PER_FAMILY)
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("limit", [1, 2])
def test_the_shortest_time_limits(env_id, mode, limit):
    check_episodes(env_id, mode, num_envs=sized(env_id, 3, 1), steps=8, max_episode_steps=limit)


@pytest.mark.parametrize("env_id", ONE_ID_PER_FAMILY)
@pytest.mark.parametrize("seed", [0, 2**32 - 2, 2**64 - 2, 2**128 - 4, [5, 2**100, 5, 0]], ids=str)
def test_seeds_of_every_size(env_id, seed):
    check_episodes(env_id, "next_step", num_envs=4, steps=20, seed=seed, max_episode_steps=5)


@every_kind
@resetting_modes
def test_thread_counts_agree(env_id, mode):
    size = {"num_envs": 9001, "steps": 15} if env_id in CHEAP_IDS else {}
    _, expected = play(env_id, autoreset=mode, num_threads=1, **size)
    for threads in (2, 5):
        assert_same(play(env_id, autoreset=mode, num_threads=threads, **size)[1], expected)


@every_kind
def test_instruction_sets_agree(env_id, monkeypatch):
    outcomes = []
    for isa in ISAS:
        monkeypatch.setenv("SHOAL_ISA", isa)
        pool = started(env_id, sized(env_id, 101, 1), **OPTIONS.get(env_id, {}))
        assert pool._spec.isa == isa
        timesteps = stack([pool.step(row) for row in draw_actions(pool, 300)])
        state = [pool._core.column(i, None) for i in range(len(pool._spec.state))]
        outcomes.append(map_arrays(np.ndarray.tobytes, (timesteps, state)))
    assert all(outcome == outcomes[0] for outcome in outcomes)


@every_kind
@resetting_modes
def test_shuffled_subsets_agree(env_id, mode):
    actions, expected = play(env_id, autoreset=mode)
    pool = start(env_id, autoreset=mode)
    random = np.random.default_rng(0)
    for t, row in enumerate(actions):
        for ids in np.array_split(random.permutation(pool.num_envs), 3):
            assert_same(pool.step(row[ids], ids), rows(expected, (t, ids)))


@every_kind
@resetting_modes
def test_async_agrees(env_id, mode):
    actions, expected = play(env_id, autoreset=mode)
    pool = make_pool(env_id, batch_size=sized(env_id, 8, 2), autoreset=mode, num_threads=3)
    pool.async_reset(seed=0)
    sent = np.zeros(pool.num_envs, int)
    while sent.max() < len(actions):
        timestep = pool.recv()
        ids = timestep[4]["env_id"]
        stepped = sent[ids] > 0
        assert_same(rows(timestep, stepped), rows(expected, (sent[ids][stepped] - 1, ids[stepped])))
        pool.send(actions[sent[ids], ids], ids)
        sent[ids] += 1


@every_kind
@resetting_modes
def test_jit_agrees(env_id, mode, x64):
    actions, expected = play(env_id, autoreset=mode)
    handle, _, _, step = start(env_id, autoreset=mode).xla()
    _, timesteps = jax.jit(lambda *args: jax.lax.scan(step, *args))(handle, actions)
    assert_same(timesteps, as_under_jax(expected, x64))


@every_kind
@resetting_modes
def test_the_pure_form_agrees(env_id, mode, x64):
    actions, expected = play(env_id, autoreset=mode)
    env = make_pure(env_id, autoreset=mode)
    state, first = env.reset(seed=np.arange(actions.shape[1]))
    _, timesteps = jax.lax.scan(env.step, state, actions)
    assert_same(tuple(timesteps), as_pure(expected, x64))
    assert jax.tree.map(jax.typeof, first) == jax.tree.map(lambda x: jax.typeof(x[0]), timesteps)
    assert env.observation_space == start(env_id).single_observation_space


@every_kind
@resetting_modes
def test_snapshots_carry_episodes_between_pools_and_the_pure_form(env_id, mode):
    actions, expected = play(env_id, autoreset=mode)
    pool, env = start(env_id, autoreset=mode), make_pure(env_id, autoreset=mode)
    step = jax.jit(env.step)
    saved = pool.snapshot()
    for t, row in enumerate(actions):
        if t % 2:
            state, timestep = step(env.restore(saved), row)
            saved = env.snapshot(state)
            assert_same(tuple(timestep), as_pure(rows(expected, t)))
        else:
            pool.restore(saved)
            assert_same(pool.step(row), rows(expected, t))
            saved = pool.snapshot()
