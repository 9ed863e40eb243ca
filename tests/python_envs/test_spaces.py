"""Every space of a fixed size, as an observation and as an action."""

import copy
import re

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from python_envs.beside_sync import play_beside_sync, sync
from python_envs.toys import Echo
from shoal import wrappers as w
from support import assert_same, map_arrays

ARRAYS = {
    "float64": spaces.Box(-np.inf, np.array([[1.0, 2], [3, 4]]), dtype=np.float64),
    "scalar": spaces.Box(-1, 1, ()),
    "image": spaces.Box(0, 255, (3, 2, 3), np.uint8),
    "integers": spaces.Box(-5, 5, (2,), np.int64),
    "bools": spaces.Box(0, 1, (2,), np.bool_),
    "six axes": spaces.Box(0, 1, (1, 2, 1, 2, 1, 2)),
    "discrete": spaces.Discrete(3),
    "from -1": spaces.Discrete(3, start=-1),
    "multi": spaces.MultiDiscrete([[2, 3], [4, 5]], np.int16, start=[[1, -3], [0, 7]]),
    "binary": spaces.MultiBinary((2, 3)),
}
TREES = {
    "every array": spaces.Dict(list(ARRAYS.items())),
    "nested": spaces.Tuple([spaces.Dict(z=ARRAYS["from -1"], a=ARRAYS["scalar"]), ARRAYS["multi"]]),
    "slashes": spaces.Dict(
        {"arm/x": ARRAYS["discrete"], "arm": ARRAYS["image"], "": ARRAYS["bools"]}
    ),
    "only obs": spaces.Dict(obs=ARRAYS["float64"]),
    "digits": spaces.Dict({"0": ARRAYS["scalar"], "1": ARRAYS["binary"]}),
    "integer keys": spaces.Dict({1: ARRAYS["scalar"], 0: ARRAYS["discrete"]}),
}


def echo(observations, actions=ARRAYS["discrete"]):
    return lambda: Echo(copy.deepcopy(observations), copy.deepcopy(actions))


@pytest.mark.parametrize("name", [*ARRAYS, *TREES])
def test_an_observation_and_an_action_of_each_space(make, name):
    space = (ARRAYS | TREES)[name]
    ours = make(echo(space, space), 3, num_workers=0, autoreset="same_step")
    assert play_beside_sync(ours, sync(echo(space, space), 3, "same_step"), 12)


def test_a_worker_takes_them_all(make):
    space = spaces.Dict(TREES)
    ours = make(echo(space, space), 3, num_workers=1)
    assert play_beside_sync(ours, sync(echo(space, space), 3), 12)


def test_text_and_an_empty_array(make):
    space = spaces.Dict(word=spaces.Text(5, charset="aé€"), none=spaces.Box(0, 1, (0,)))
    assert play_beside_sync(make(echo(space), 3, num_workers=0), sync(echo(space), 3), 12)


def test_float16_comes_as_float32(make):
    function = echo(spaces.Box(-1, 1, (2,), np.float16))
    expected = sync(function, 2).reset(seed=0)[0].astype(np.float32)
    assert_same(make(function, 2, num_workers=0).reset(seed=0)[0], expected)


@pytest.mark.parametrize(
    ("name", "wrapper"),
    [
        *((name, w.FlattenObservation()) for name in ("from -1", "multi", *TREES)),
        *((name, w.FrameStackObservation(2)) for name in ("from -1", "multi", "slashes")),
        ("slashes", w.FilterObservation(["arm/x", ""])),
    ],
    ids=str,
)
def test_wrappers_follow_the_spaces_order_and_first_choices(make, name, wrapper):
    def compare(ours, theirs):
        map_arrays(np.testing.assert_array_equal, ours[0], theirs[0])

    function = echo((ARRAYS | TREES)[name])
    their_wrapper = getattr(gymnasium.wrappers, type(wrapper).__name__)
    theirs = sync(lambda: their_wrapper(function(), **vars(wrapper)), 3)
    ours = make(function, 3, num_workers=0, wrappers=[wrapper])
    assert play_beside_sync(ours, theirs, 12, compare)


def test_an_action_out_of_its_choices_is_refused(make):
    envs = make(echo(ARRAYS["scalar"], ARRAYS["from -1"]), 2, num_workers=0)
    envs.reset(seed=0)
    with pytest.raises(ValueError, match="env 1 is 2, but must be a whole number from -1 to 1"):
        envs.step([-1, 2])

    envs = make(echo(ARRAYS["scalar"], ARRAYS["integers"]), 1, num_workers=0)
    envs.reset(seed=0)
    with pytest.raises(ValueError, match="is not of its space's dtype"):
        envs.step([[0.5, 1]])


@pytest.mark.parametrize(
    ("observations", "actions", "words"),
    [
        (
            spaces.Dict(list=spaces.Sequence(ARRAYS["scalar"])),
            ARRAYS["scalar"],
            "obs['list'] has the space Sequence",
        ),
        (spaces.Tuple([spaces.Dict()]), ARRAYS["scalar"], "obs[0] is an empty Dict"),
        (spaces.Tuple([ARRAYS["scalar"]] * 129), ARRAYS["scalar"], "128 arrays at most"),
        (ARRAYS["scalar"], spaces.Tuple([ARRAYS["scalar"]] * 33), "32 arrays at most"),
        (ARRAYS["scalar"], spaces.Text(3), "action is text"),
    ],
)
def test_other_spaces_are_refused_by_name(make, observations, actions, words):
    with pytest.raises((TypeError, ValueError), match=re.escape(words)):
        make(echo(observations, actions), num_workers=0)


@pytest.mark.parametrize("workers", [0, 1])
def test_envs_whose_spaces_differ_are_refused(make, workers):
    sizes = iter(range(2, 99))
    with pytest.raises(ValueError, match="the same observation space, but env 0 has Discrete"):
        make(lambda: Echo(spaces.Discrete(next(sizes)), ARRAYS["scalar"]), 2, num_workers=workers)
