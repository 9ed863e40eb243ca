"""An env's bits are its own: they depend on neither its neighbours, the threads nor the build.

The families' `interface_only` cases take the fast physics through test_contract.py as well.
"""

import warnings

import numpy as np
import pytest

from physics.moments import wildly_bent
from physics.oracle import set_states, states_of
from physics.random_models import RandomModel
from shoal._env_base import describe
from support import assert_same, draw_actions, long_but, map_arrays, rows, stack, started

NUM_ENVS, STEPS = 19, 12  # which leaves a vector of every width partly filled
ISAS = ["baseline", "avx2", "avx512"]
BRIEF = ["Hopper-v5", "Humanoid-v5"]
OTHERS = ["CheetahRun-v1", "FishSwim-v1", "HopperHop-v1", "HumanoidWalk-v1", "PointMassHard-v1"]
OTHERS += ["3d:0", "3d:1", "planar:0"]  # random models

pytestmark = [
    pytest.mark.parametrize("physics", ["fast", "fast32"]),
    pytest.mark.filterwarnings("ignore:env .* failed"),
]


class Trial:
    """Short episodes of one id. Every second env starts from a wild pose, and may blow up."""

    def __init__(self, env_id, physics, **options):
        self.env_id, self.options = env_id, options | {"physics": physics, "max_episode_steps": 7}
        pool = self.make()
        _, _, wild = next(wildly_bent(env_id, NUM_ENVS, 1, **options))
        set_states(pool, np.where(np.arange(NUM_ENVS)[:, None] % 2, wild, states_of(pool)))
        self.start, self.actions = pool.snapshot(), draw_actions(pool, STEPS)
        self.expected = self.play(pool)

    def make(self, **options):
        return started(self.env_id, NUM_ENVS, **{"num_threads": 1} | self.options | options)

    def play(self, pool, before_step=lambda: None):
        """Return each result and each state, by step and by env."""
        pool.restore(self.start)
        results = []
        for actions in self.actions:
            before_step()
            results.append((pool.step(actions), pool._core.column("physics", None)))
        return stack(results)


def assert_same_bits(found, expected):
    assert_same(
        *(
            map_arrays(lambda x: np.frombuffer(x.tobytes(), np.uint8), tree)
            for tree in (found, expected)
        )
    )


@pytest.fixture(params=long_but(BRIEF, BRIEF + OTHERS))
def trial(request, physics, tmp_path):
    space, _, seed = request.param.partition(":")
    if not seed:
        return Trial(request.param, physics)
    (tmp_path / "model.xml").write_text(RandomModel(int(seed), space == "planar").xml)
    task = "HalfCheetah-v5" if space == "planar" else "Humanoid-v5"
    return Trial(task, physics, xml_file=tmp_path / "model.xml")


def test_every_width_and_number_of_threads(trial, monkeypatch):
    pools = [trial.make(_scalar=True), trial.make(num_threads=3)]
    for isa in ISAS[: ISAS.index(describe(pools[0]).isa)]:
        monkeypatch.setenv("SHOAL_ISA", isa)
        pools.append(trial.make())
    for pool in pools:
        assert_same_bits(trial.play(pool), trial.expected)


def test_shuffled_into_other_vectors(trial):
    pool, random = trial.make(num_threads=2), np.random.default_rng(0)
    pool.restore(trial.start)
    for step, actions in enumerate(trial.actions):
        for ids in np.split(random.permutation(NUM_ENVS), [1, 8]):
            timestep = pool.step(actions[ids], ids)
            assert_same_bits(timestep, rows(trial.expected[0], (step, ids)))
    assert_same_bits(pool._core.column("physics", None), trial.expected[1][-1])


def test_beside_envs_with_any_bytes_as_their_state(trial):
    pool, random = trial.make(), np.random.default_rng(0)
    is_spoilt = np.arange(NUM_ENVS) % 3 == 1

    def spoil():
        states = pool._core.column("physics", None)
        for state in (states[env] for env in np.flatnonzero(is_spoilt)):
            noise = np.frombuffer(random.bytes(state.nbytes))
            value = [noise, np.nan, np.inf, 9e9, -1e300, 1e5, 0][random.integers(7)]
            np.copyto(state, value, where=random.random(len(state)) < random.choice([0.1, 1]))
        pool._core.set_column("physics", states)

    with warnings.catch_warnings(record=True, action="always") as caught:
        found = trial.play(pool, spoil)
    assert any("failed, and its episode is cut short" in str(own.message) for own in caught)
    assert_same_bits(*(rows(own, np.s_[:, ~is_spoilt]) for own in (found, trial.expected)))
    map_arrays(lambda array: np.testing.assert_array_equal(np.isfinite(array), True), found[0])
