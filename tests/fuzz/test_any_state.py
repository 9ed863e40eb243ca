"""Arbitrary state and damaged snapshots, for the families whose envs the C fuzzers cannot open."""

import jax
import numpy as np
import pytest

import shoal
from envs.declaration import Case
from families import FAMILIES
from shoal._engine.snapshot import body_of, wrap_body
from shoal._env_base import describe
from support import assert_same, long_but, rows

FUZZED = [family for family in FAMILIES.values() if family.fuzzed_from_python]
BRIEF = [Case(env_id) for family in FUZZED for env_id in family.fuzzed_from_python]
CASES = [*BRIEF, *(case for family in FUZZED for case in family.interface_only)]


@pytest.mark.parametrize("case", long_but(BRIEF, CASES), ids=str)
def test_any_bytes_as_one_column(case, tmp_path, monkeypatch):
    """In each column in turn, env 0 gets zeros and env 1 gets noise. Env 2 must be unaffected."""
    monkeypatch.chdir(tmp_path)
    env = shoal.jax.make(case.id, max_episode_steps=2, **case.options)
    random = np.random.default_rng(0)
    good, actions = (
        jax.device_get(env.reset(seed=np.arange(3))[0]),
        np.ones((3, *env.action_space.shape)),
    )
    step = jax.jit(env.step)
    expected = step(step(good, actions)[0], actions)[1]

    @jax.jit
    def get_and_set(state):
        names = [field.name for field in describe(env).state_fields if not field.is_info]
        return env.set(state, {name: env.get(state, name) for name in names if name in env.fields})

    after_set = rows(jax.device_get(get_and_set(good)), 2)
    for name, leaf in good.items():
        spoilt = leaf.copy()
        spoilt[0] = 0
        spoilt[1] = np.frombuffer(random.bytes(leaf[1].nbytes), leaf.dtype).reshape(leaf[1].shape)
        timestep = step(step(good | {name: spoilt}, actions)[0], actions)[1]
        assert_same(rows(tuple(timestep), 2), rows(tuple(expected), 2))
        assert_same(rows(jax.device_get(get_and_set(good | {name: spoilt})), 2), after_set)
    assert not list(tmp_path.iterdir()), "a log file was written"


def damage(body, trial, random):
    """Change one byte, which is often in the header or among the options, or else cut the end."""
    if trial % 4 == 3:
        return body[: random.integers(len(body))]
    spoilt = bytearray(body)
    low, high = [(0, len(body)), (0, 100), (-200, 0)][trial % 4]
    spoilt[random.integers(low, high)] ^= random.integers(1, 256)
    return bytes(spoilt)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # of an env that fails on such a state
@pytest.mark.parametrize("case", long_but(BRIEF, CASES), ids=str)
def test_a_damaged_snapshot_is_played_or_changes_nothing(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random, trials, accepted = np.random.default_rng(0), 100, 0
    with shoal.Pool(case.id, 2, num_threads=1, **case.options) as pool:
        pool.reset(seed=0)
        good, actions = pool.snapshot(), np.ones((2, *pool.single_action_space.shape))
        for trial in range(trials):
            try:
                pool.restore(wrap_body(damage(body_of(good), trial, random), good.shape))
            except ValueError as error:
                refusal = str(error)
            else:
                accepted += 1
                pool.step(actions)
                pool.restore(good)
                continue
            assert "snapshot" in refusal
            assert pool.snapshot() == good
    assert 0 < accepted < trials
    assert not list(tmp_path.iterdir()), "a log file was written"
