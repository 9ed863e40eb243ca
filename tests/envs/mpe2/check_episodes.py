"""Many whole episodes beside MPE2, over combinations of the options."""

import numpy as np
import pytest

from envs.mpe2.beside import IDS, SIGHTED, SIGHTS, VARIANTS, Pair, id_of

every_action = pytest.mark.parametrize("dtype", [None, np.float32, np.float64])


def check(env_id, episodes, dtype, **options):
    pair = Pair(env_id, continuous_actions=dtype is not None, benchmark_data=True, **options)
    steps = len(pair.play(episodes, seed=100, dtype=dtype))
    assert steps >= episodes
    print(env_id, steps, "steps; the largest differences:", dict(pair.worst))


@pytest.mark.parametrize("env_id", IDS)
@every_action
def test_defaults(env_id, dtype):
    check(env_id, 20, dtype)


@pytest.mark.parametrize(("task", "options"), VARIANTS, ids=str)
@every_action
def test_variants(task, options, dtype):
    check(id_of(task), 6, dtype, **options)


@pytest.mark.parametrize(
    ("task", "options"),
    [*((task, {}) for task in SIGHTED), *(each for each in VARIANTS if each[0] in SIGHTED)],
    ids=str,
)
@pytest.mark.parametrize("sight", SIGHTS, ids=str)
def test_partial_observability(task, options, sight):
    check(id_of(task), 2, None, **options, **sight)
