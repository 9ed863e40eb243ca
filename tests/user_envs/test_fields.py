"""Named state in users' envs: as members of the struct, through hooks, and wrongly declared."""

from pathlib import Path

import jax
import numpy as np
import pytest

import shoal
from support import assert_same, long_but, started
from user_envs.sources import write

WALKER = Path(__file__).with_name("walker.c")
PLACE = '{"place", SHOAL_INT32, .choices = 10, SHOAL_MEMBER(state, place)},'


@pytest.fixture(params=[[], ["-DHOOKS"]], ids=["members", "hooks"])
def flags(request):
    return request.param


def test_a_pool_gets_and_sets_them(flags):
    pool = started(shoal.load_env(WALKER, flags=flags), 3)
    assert pool.fields == ("place", "pack/loads", "steps", "wage", "max_episode_steps")
    pool.set({"place": [7, 9], "pack": {"loads": [0.5, 4]}, "wage": 2}, [2, 0])
    middle = int(np.random.default_rng(1).integers(10))
    assert_same(pool.get("place"), np.int32([9, middle, 7]))
    loads = np.array([[0.5, 4], [1, 2], [0.5, 4]], float if flags else np.float32)
    assert_same(pool.get("pack"), {"loads": loads})
    assert pool.observe()["weight"].tolist() == ([4.5, 3, 4.5] if flags else [3, 3, 3])

    obs, reward, *_ = pool.step([1, 0, 1])
    assert (obs["place"].tolist(), reward.tolist()) == ([0, middle, 8], [9, 3, 9])
    assert_same(pool.get("steps", [1]), np.int32([1]))


def test_a_refusal_changes_nothing(flags):
    pool = started(shoal.load_env(WALKER, flags=flags), 2)
    before = pool.snapshot()
    refusals = [
        ({"place": [1, 10]}, "in env 1, place must be from 0 to 9, not 10"),
        ({"place": 1.5}, "place must be a whole number, not 1.5"),
        ({"place": 1, "wage": 0.5}, "wage must be a whole number, not 0.5"),
        ({"pack/loads": [1, 6]}, "element 1 of pack/loads must be from 0 to 5, not 6"),
        ({"place": 1, "steps": 0}, "the field steps can only be read"),
    ]
    if flags:
        refusals += [({"pack/loads": [[1, 1], [5, 5]]}, "in env 1, the loads are too heavy")]
    for values, words in refusals:
        with pytest.raises(ValueError, match=words):
            pool.set(values)
        assert pool.snapshot() == before


@pytest.mark.long
def test_a_pure_env_gets_and_sets_them(flags):
    env = shoal.jax.make(shoal.load_env(WALKER, flags=flags))
    state = env.reset(seed=np.arange(3))[0]
    give = jax.jit(lambda state, loads: env.set(state, {"pack": {"loads": loads}}, with_error=True))
    state, error = give(state, np.float32([[3, 4], [6, 0], [5, 5]]))
    assert error.tolist() == [0, 6, 6 if flags else 0]
    assert env.get(state, "pack")["loads"].tolist() == [[3, 4], [1, 2], [1, 2] if flags else [5, 5]]
    with pytest.raises(ValueError, match="the field steps can only be read"):
        env.set(state, {"steps": 0})


BAD = [
    (PLACE, '{"place", SHOAL_INT32},', "'place' needs a SHOAL_MEMBER .* no get function"),
    (PLACE, PLACE.replace("INT32", "INT64"), "'place' .*8 bytes"),
    (PLACE, PLACE.replace("INT32", "FLOAT32"), "'place' has choices, and so needs an integer"),
    (PLACE, PLACE.replace('"place"', '"wage"'), "'wage' has the name of a param"),
    (PLACE, PLACE.replace('"place"', '"max_episode_steps"'), "has the name of a param"),
    (PLACE, PLACE * 2, "'place'"),
    (PLACE, PLACE * 31, "more than 32 fields"),
    (".set = set, ", "", "'place' needs a SHOAL_MEMBER .* no set function"),
]


@pytest.mark.parametrize(("old", "new", "words"), long_but(BAD[:1], BAD), ids=range(len(BAD)))
def test_a_bad_declaration_is_named(old, new, words, tmp_path):
    path = write(tmp_path / "bad.c", WALKER.read_text(), old, new)
    with pytest.raises(ValueError, match=words):
        shoal.Pool(shoal.load_env(path, flags=[] if old == PLACE else ["-DHOOKS"]))
