"""The adapter's config and classes beside the wheel, in full. Run by `make verify-envpool`."""

import pytest

from compat import test_beside_envpool as beside
from compat import test_envpool_config as config
from compat import test_envpool_package as package
from compat import test_envpool_players as players


@pytest.mark.filterwarnings("ignore:Shoal ignores healthy_reward")
@pytest.mark.parametrize("task_id", config.MUJOCO_IDS)
def test_every_mujoco_key(task_id, tmp_path):
    config.test_each_mujoco_key_has_the_wheels_effect(task_id, tmp_path)


@pytest.mark.parametrize("task_id", config.LAYOUT_IDS)
def test_every_layouts_ignored_keys(task_id):
    config.test_a_key_that_a_layout_ignores_is_ignored_by_the_wheel_too(task_id)


@pytest.mark.parametrize("task_id", package.ONE_PER_CLASS)
def test_every_class(task_id):
    package.test_a_spec_has_envpools_class_defaults_and_array_specs(task_id)


@pytest.mark.parametrize("task_id", players.WITHOUT_CHANCE)
def test_many_games(task_id):
    players.compare_games(task_id, games=20)


@beside.both_flavours
@pytest.mark.parametrize("task_id", players.PGX_IDS)
def test_every_games_calls(task_id, env_type):
    # with players, the wheel hangs unless a whole batch is in flight
    beside.test_eager_calls(task_id, env_type, batch_size=2)


@pytest.mark.parametrize("task_id", players.PGX_IDS)
def test_every_game_under_xla(task_id):
    players.test_xla_gives_what_numpy_does(task_id, "gymnasium")
