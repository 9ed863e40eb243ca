"""Arbitrary bytes as state, for the families whose envs the C fuzzers cannot open.

In each state column in turn, env 0 gets zeros and env 1 gets noise. Env 2 must be unaffected.
"""

import jax
import numpy as np
import pytest

import shoal
from envs.declaration import Case
from families import FAMILIES
from shoal._env_base import describe
from support import assert_same, long_but, rows

FUZZED = [family for family in FAMILIES.values() if family.fuzzed_from_python]
BRIEF = [Case(env_id) for family in FUZZED for env_id in family.fuzzed_from_python]
CASES = [*BRIEF, *(case for family in FUZZED for case in family.interface_only)]


@pytest.mark.parametrize("case", long_but(BRIEF, CASES), ids=str)
def test_any_bytes_as_one_column(case, tmp_path, monkeypatch):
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
