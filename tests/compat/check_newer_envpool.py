"""gymnax's and MPE2's ids in `compat.envpool`, beside EnvPool 1.2.9. Run by `make verify-envpool`.

EnvPool's episodes of these are its own, so this compares values only where the position can be set.
"""

import envpool as wheel
import gymnasium
import jax
import numpy as np
import pytest

from compat import test_beside_envpool as beside
from shoal.compat import envpool as ours
from support import assert_same

SPECS = wheel.registration.registry.specs
IDS = [i for i, spec in SPECS.items() if spec[0] == "envpool.gymnax" and "MNIST" not in i]
# EnvPool has the bounds that gymnax declares for these, which their rewards or times can exceed.
EXCEED_THEIR_BOUNDS = ["BernoulliBandit-misc", "GaussianBandit-misc", "MetaMaze-misc"]
every_id = pytest.mark.parametrize("task_id", [i for i in IDS if "/" not in i])


def test_we_have_all_but_the_one_with_a_data_set():
    assert len(IDS) == 2 * 19
    for task_id in IDS:
        assert type(ours.make_spec(task_id)).__name__ == SPECS[task_id][1]


@every_id
def test_specs(task_id):
    mine, theirs = ours.make_spec(task_id), wheel.make_spec(task_id)
    configs = [beside.without_paths(spec.config._asdict()) for spec in (mine, theirs)]
    assert configs[0] == configs[1]
    assert mine.action_space == theirs.action_space
    wanted, most = theirs.observation_space, np.finfo(np.float32).max
    if task_id in EXCEED_THEIR_BOUNDS:
        wanted = gymnasium.spaces.Box(-most, most, wanted.shape, wanted.dtype)
    assert mine.observation_space == wanted


@every_id
@pytest.mark.parametrize("env_type", ["gymnasium", "dm"])
def test_calls(task_id, env_type):
    beside.test_eager_calls(task_id, env_type, batch_size=0)


def test_the_full_set_of_actions_and_another_task():
    options = {"task": "Freeway-MinAtar", "use_minimal_action_set": False}
    mine, theirs = (module.make_spec("Breakout-MinAtar", **options) for module in (ours, wheel))
    assert mine.action_space == theirs.action_space
    assert mine.observation_space == theirs.observation_space


MPE2_IDS = [i for i, spec in SPECS.items() if spec[0] == "envpool.mpe2"]
every_mpe2_task = pytest.mark.parametrize("task_id", [i for i in MPE2_IDS if i[0] == "M"])


def test_we_have_all_of_mpe2():
    assert len(MPE2_IDS) == 2 * 12
    assert set(MPE2_IDS) <= set(ours.list_all_envs())
    mine, theirs = (module.make_spec("mpe2/simple_v3").gen_config for module in (ours, wheel))
    assert mine(base_path="") == theirs(base_path="")


def compare_mpe2_specs(task_id, **options):
    mine, theirs = (module.make_spec(task_id, **options) for module in (ours, wheel))
    configs = [beside.without_paths(spec.config._asdict()) for spec in (mine, theirs)]
    assert configs[0] == configs[1]
    assert mine.action_space == theirs.action_space
    assert mine.observation_space == beside.with_true_bounds(theirs.observation_space)
    wanted = theirs.observation_spec()
    wanted = wanted._replace(obs=wanted.obs.replace(minimum=-np.inf, maximum=np.inf))
    assert beside.spec_outline(mine.observation_spec()) == beside.spec_outline(wanted)
    assert beside.spec_outline(mine.action_spec()) == beside.spec_outline(theirs.action_spec())
    for name in "state_array_spec", "action_array_spec":
        arrays = [
            [(k, a.dtype, a.shape) for k, a in getattr(s, name).items()] for s in (mine, theirs)
        ]
        assert arrays[0] == arrays[1]


@every_mpe2_task
@pytest.mark.parametrize("is_on", [False, True])
def test_mpe2_specs(task_id, is_on):
    compare_mpe2_specs(task_id, continuous_actions=is_on, benchmark_data=is_on)


@pytest.mark.parametrize(
    "options",
    [
        {"N": 5, "num_agent_neighbors": 2, "num_landmark_neighbors": 1},
        {"N": -1, "max_num_players": 9},
        {"task": "simple_tag", "num_good": 2},
    ],
    ids=str,
)
def test_mpe2_options(options):
    compare_mpe2_specs("MPE2/SimpleSpread-v3", **options)


@every_mpe2_task
@pytest.mark.parametrize("is_on", [False, True])
def test_mpe2_rows_and_sizes(task_id, is_on):
    def transcript(module):
        options = {"continuous_actions": is_on, "benchmark_data": is_on, "max_episode_steps": 2}
        pool = module.make_dm(task_id, **options)
        steps = [pool.reset()]
        actions = beside.zero_actions(pool, len(steps[0].reward))
        steps += [pool.step(actions), pool.step({"players": {"action": actions}})]
        steps.append(pool.step({"players.action": actions}))
        values = [
            (step.step_type, *step.observation.players[:5], step.observation.players.benchmark_size)
            for step in steps
        ]
        return beside.outline(tuple(steps)), values

    (my_outline, mine), (their_outline, theirs) = transcript(ours), transcript(wheel)
    assert my_outline == their_outline
    assert_same(mine, theirs)


@pytest.mark.parametrize(
    "name", ["SimpleFormation-v1", "SimpleLine-v1", "SimpleSpread-v3", "SimpleTag-v3"]
)
def test_mpe2_steps_from_the_wheels_positions(name):
    """Shoal runs a newer version of these. The positions are read from float32 observations."""
    mine, theirs = (
        module.make_gymnasium(f"MPE2/{name}", benchmark_data=True) for module in (ours, wheel)
    )
    mine.reset()
    obs, _ = theirs.reset()
    players, random = mine.config["max_num_players"], np.random.default_rng(0)
    landmarks = mine._pool.get("p_pos").shape[1] - players
    for _ in range(25):  # of one env, as the wheel returns several in any order
        rows = obs.reshape(1, players, -1).astype(float)
        places = rows[:, 0, 4 : 4 + 2 * landmarks].reshape(1, -1, 2) + rows[:, :1, 2:4]
        mine._pool.set({"p_pos": np.hstack([rows[..., 2:4], places]), "p_vel": rows[..., :2]})
        actions = random.integers(5, size=len(obs))
        found, wanted = mine.step(actions), theirs.step(actions)
        obs = wanted[0]
        for pair in zip(*map(jax.tree.leaves, (found, wanted)), strict=True):
            np.testing.assert_allclose(*pair, atol=1e-4)
