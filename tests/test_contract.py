"""The contract between interfaces: an env gives the same bits however it is stepped.

That covers thread counts, instruction sets, subsets, async calls, XLA handles, pure functions and
snapshots. `test_contract_references.py` compares one of these ways with each family's reference.
"""

import jax
import numpy as np
import pytest

import shoal
from envs.declaration import ContractCase
from families import FAMILIES
from shoal import _registry
from shoal._env_base import describe
from support import (
    ALL_IDS,
    BUILT_IN_IDS,
    CONTRACT_CASES,
    ONE_CASE_PER_FAMILY,
    ONE_ID_PER_FAMILY,
    PROBE,
    as_pure,
    as_under_jax,
    assert_same,
    draw_actions,
    long_but,
    map_arrays,
    rows,
    stack,
    started,
)

ISAS = ["baseline", "avx2", "avx512"]
CASES = [*CONTRACT_CASES, *(case for family in FAMILIES.values() for case in family.interface_only)]
BUILT_IN_CASES = [case for case in ONE_CASE_PER_FAMILY if case.id != PROBE]

every_case = pytest.mark.parametrize(
    "case", long_but(ONE_CASE_PER_FAMILY, CASES, in_ci=False), ids=str
)
resetting_modes = pytest.mark.parametrize("mode", ["next_step", "same_step"])


def make_pool(case, num_envs=None, batch_size=None, **options):
    options = case.options | {"max_episode_steps": 12} | options
    return shoal.Pool(case.id, num_envs or (37 if case.is_cheap else 5), batch_size, **options)


def start(case, num_envs=None, **options):
    pool = make_pool(case, num_envs, **options)
    pool.reset(seed=0)
    return pool


def play(case, num_envs=None, steps=30, **options):
    pool = start(case, num_envs, **options)
    actions = draw_actions(pool, steps)
    return actions, stack([pool.step(row) for row in actions])


# Each of these families has about a hundred ids or more, which share nearly all their code.
LARGE_FAMILIES = ("atari", "babyai", "minigrid")
BRIEF_IDS = [i for i in BUILT_IN_IDS if _registry.find(i).family not in LARGE_FAMILIES]
BRIEF_IDS += ONE_ID_PER_FAMILY


@pytest.mark.parametrize("env_id", long_but(BRIEF_IDS, ALL_IDS))
def test_every_id_briefly_by_every_interface(env_id):
    case = ContractCase(env_id)
    actions, expected = play(case, 2, steps=4, max_episode_steps=2, num_threads=1)
    pool = make_pool(case, 2, max_episode_steps=2)
    pool.async_reset(seed=0)
    pool.recv()
    handle, _, _, step = pool.xla()
    for t, row in enumerate(actions[:-1]):
        pool.send(row[::-1], [1, 0])
        assert_same(pool.recv(), rows(expected, (t, [1, 0])))
    assert_same(jax.jit(step)(handle, actions[-1])[1], as_under_jax(rows(expected, -1)))


def make_pure(case, **options):
    defaults = {"max_episode_steps": 12, "autoreset": "next_step"}
    return shoal.jax.make(case.id, **case.options | defaults | options)


@pytest.mark.parametrize("env_id", long_but(ONE_ID_PER_FAMILY, ALL_IDS, in_ci=False))
def test_every_id_briefly_as_a_pure_function(env_id):
    case = ContractCase(env_id)
    actions, expected = play(case, 2, steps=4, max_episode_steps=2)
    env = make_pure(case, max_episode_steps=2)
    step_all, step_one = jax.jit(jax.vmap(env.step)), jax.jit(env.step)
    state = jax.device_get(env.reset(seed=np.arange(2))[0])
    for t, row in enumerate(actions):
        results = jax.device_get(step_all(state, row))
        assert_same(tuple(results[1]), as_pure(rows(expected, t)))
        # stepping one env of the same old state, without vmap, gives the same row
        alone = step_one(rows(state, 1), row[1])
        assert_same(map_arrays(np.asarray, alone), rows(results, 1))
        state = results[0]

    # every byte of the state is in a snapshot
    restored = env.restore(shoal.Snapshot.from_bytes(env.snapshot(state).to_bytes()))
    assert_same(restored, state)


@pytest.mark.parametrize("case", long_but(BUILT_IN_CASES, CASES, in_ci=False), ids=str)
@resetting_modes
def test_thread_counts_agree(case, mode):
    size = {"num_envs": 9001, "steps": 15} if case.is_cheap else {}
    _, expected = play(case, autoreset=mode, num_threads=1, **size)
    for threads in (2, 5):
        assert_same(play(case, autoreset=mode, num_threads=threads, **size)[1], expected)


@every_case
def test_instruction_sets_agree(case, monkeypatch):
    widest, outcomes = describe(make_pool(case, 1)).isa, []
    for isa in ISAS[: ISAS.index(widest) + 1]:
        monkeypatch.setenv("SHOAL_ISA", isa)
        pool = started(case.id, 101 if case.is_cheap else 1, **case.options)
        assert describe(pool).isa == isa
        timesteps = stack([pool.step(row) for row in draw_actions(pool, 300)])
        state = [pool._core.column(field.name, None) for field in describe(pool).state]
        outcomes.append(map_arrays(np.ndarray.tobytes, (timesteps, state)))
    assert all(outcome == outcomes[0] for outcome in outcomes)


@every_case
@resetting_modes
def test_shuffled_subsets_agree(case, mode):
    actions, expected = play(case, autoreset=mode)
    pool = start(case, autoreset=mode)
    random = np.random.default_rng(0)
    for t, row in enumerate(actions):
        for ids in np.array_split(random.permutation(pool.num_envs), 3):
            assert_same(pool.step(row[ids], ids), rows(expected, (t, ids)))


@every_case
@resetting_modes
def test_async_agrees(case, mode):
    actions, expected = play(case, autoreset=mode)
    pool = make_pool(case, batch_size=8 if case.is_cheap else 2, autoreset=mode, num_threads=3)
    pool.async_reset(seed=0)
    sent = np.zeros(pool.num_envs, int)
    while sent.max() < len(actions):
        timestep = pool.recv()
        ids = timestep[4]["env_id"]
        stepped = sent[ids] > 0
        assert_same(rows(timestep, stepped), rows(expected, (sent[ids][stepped] - 1, ids[stepped])))
        pool.send(actions[sent[ids], ids], ids)
        sent[ids] += 1


@every_case
@resetting_modes
def test_jit_agrees(case, mode, x64):
    actions, expected = play(case, autoreset=mode)
    handle, _, _, step = start(case, autoreset=mode).xla()
    _, timesteps = jax.jit(lambda *args: jax.lax.scan(step, *args))(handle, actions)
    assert_same(timesteps, as_under_jax(expected, x64))


@every_case
@resetting_modes
def test_the_pure_form_agrees(case, mode, x64):
    actions, expected = play(case, autoreset=mode)
    env = make_pure(case, autoreset=mode)
    state, first = env.reset(seed=np.arange(actions.shape[1]))
    _, timesteps = jax.lax.scan(env.step, state, actions)
    assert_same(tuple(timesteps), as_pure(expected, x64))
    assert jax.tree.map(jax.typeof, first) == jax.tree.map(lambda x: jax.typeof(x[0]), timesteps)
    assert env.observation_space == start(case).single_observation_space


@every_case
@resetting_modes
def test_snapshots_carry_episodes_between_pools_and_the_pure_form(case, mode):
    actions, expected = play(case, autoreset=mode)
    pool, env = start(case, autoreset=mode), make_pure(case, autoreset=mode)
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
