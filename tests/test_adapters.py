"""What families and adapters are given: the registry, the description and the view of a pool."""

import copy
import dataclasses
import pickle

import cloudpickle
import gymnasium
import numpy as np
import pytest

import shoal
from shoal import _registry, _render
from shoal._env_base import describe
from shoal._pool import read_column, write_column
from shoal.compat import envpool
from support import assert_same

COPIERS = [copy.deepcopy, lambda value: pickle.loads(cloudpickle.dumps(value))]
every_copier = pytest.mark.parametrize("duplicate", COPIERS, ids=["deepcopy", "cloudpickle"])


def test_an_id_has_its_implied_options_by_name():
    assert _registry.find("ALE/Pong-v5").implied == {"_game": "pong"}
    assert _registry.find("MiniGrid-DoorKey-6x6-v0").implied == {"size": 6}
    assert _registry.find("CartPole-v1").implied == {}


@pytest.mark.parametrize("family", [*_registry.BUILT_IN_FAMILIES, "brand_new"])
@pytest.mark.usefixtures("forget_loaded_envs")
def test_an_id_that_envpool_lacks_breaks_no_other(family):
    before = envpool.list_all_envs()
    entry = _registry.find("CartPole-v1")
    _registry.register(dataclasses.replace(entry, id="New-v0", family=family))
    assert envpool.list_all_envs() == before


def test_a_columns_struct_is_read_by_member_name():
    pool, theirs = shoal.Pool("Blackjack-v1", 5), gymnasium.make("Blackjack-v1").unwrapped
    pool.reset(seed=0)
    for seed, columns in enumerate(_render.view_of(pool).states(["state"], None)):
        theirs.reset(seed=seed)
        assert [columns["state"]["shown"], columns["state"]["hidden"]] == theirs.dealer
        assert columns["state"]["sum"] == sum(theirs.player)


def test_an_unknown_column_is_refused():
    pool = shoal.Pool("CartPole-v1")
    with pytest.raises(KeyError, match="nothing"):
        read_column(pool, "nothing")
    with pytest.raises(KeyError, match="nothing"):
        write_column(pool, "nothing", read_column(pool, "_phase"))


@every_copier
def test_a_description_can_be_copied(duplicate):
    description = duplicate(describe(shoal.Pool("Pendulum-v1", g=3.0)))
    assert description.id == "Pendulum-v1"
    assert description.options["g"].number == description.given_options["g"] == 3


@every_copier
def test_an_envpool_pool_is_copied_with_its_spec_after_it_has_rendered(duplicate):
    pool = envpool.make_gymnasium("CartPole-v1", num_envs=2, render_mode="rgb_array")
    pool.reset()
    frames = pool.render()
    twin = duplicate(pool)
    assert twin.spec.observation_spec() == pool.spec.observation_spec()
    assert_same(twin.render(), frames)
    assert_same(twin.step(np.ones(2, int)), pool.step(np.ones(2, int)))
