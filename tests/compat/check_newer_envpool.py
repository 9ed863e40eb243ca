"""gymnax's ids in `compat.envpool`, beside EnvPool 1.2.9. Run by `make verify-envpool`.

EnvPool's episodes of these are its own, so this compares everything but the values.
"""

import envpool as wheel
import gymnasium
import numpy as np
import pytest

from compat import test_beside_envpool as beside
from shoal.compat import envpool as ours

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
