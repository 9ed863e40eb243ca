"""Every kind of space, through every interface, compared with the same env in Gymnasium."""

import copy

import gymnasium
import jax
import numpy as np
import pytest
from gymnasium import spaces

import shoal
from shoal._engine.arguments import AUTORESET_MODES
from shoal.compat import envpool
from support import MODES, as_pure, as_under_jax, assert_same, map_arrays, stack, started
from user_envs.sources import EVERY_SPACE, STARTER, write

PAD = spaces.Tuple([spaces.MultiDiscrete([2, 5]), spaces.MultiBinary(3)])
PARTS = {"move": spaces.Discrete(3), "pad": PAD}


class Twin(gymnasium.Env):
    def __init__(self, word_space, die_end):
        self.die_end = die_end
        self.action_space = spaces.Dict(PARTS | {"push": spaces.Box(-2, 2, (2,))})
        echo = spaces.Dict(PARTS | {"push": spaces.Box(-2, 2, (2,), np.float64)})
        deck = spaces.MultiDiscrete([7] * 7)
        self.observation_space = spaces.Dict({"echo": echo, "deck": deck, "word": word_space})
        self.echo = {"move": 0, "pad": (np.zeros(2, int), np.zeros(3, int)), "push": np.zeros(2)}

    def draw(self):
        info = {"die": self.np_random.integers(-3, self.die_end), "normal": self.np_random.normal()}
        deck = list(range(7))
        self.np_random.shuffle(deck)
        info["said"] = word = "abcdefghijklm"[: 2 * deck[0]]
        return {"echo": self.echo, "deck": np.array(deck), "word": word}, info

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        return self.draw()

    def step(self, action):
        self.echo = action
        obs, info = self.draw()
        return obs, info["normal"], obs["deck"][1] == 0, False, info


def as_lists(tree):
    """Convert arrays to lists, since the env's dtypes are not all those Gymnasium would choose."""
    if isinstance(tree, dict):
        return {key: as_lists(part) for key, part in tree.items()}
    if isinstance(tree, tuple) or getattr(tree, "dtype", None) == np.dtype("O"):
        return [as_lists(part) for part in tree]
    return np.asarray(tree).tolist()


def sample(envs, steps):
    space = gymnasium.vector.utils.batch_space(envs.single_action_space, envs.num_envs)
    space.seed(0)
    return [space.sample() for _ in range(steps)]


@pytest.mark.parametrize(("mode", "die_end"), [*zip(MODES, [-2, 4, 1_500_000_000], strict=True)])
def test_it_plays_as_its_twin_does(mode, die_end):
    ours = shoal.make(shoal.load_env(EVERY_SPACE), 5, autoreset=mode, die_end=die_end)
    word_space = ours.single_observation_space["word"]
    assert (type(word_space), word_space.max_length) == (spaces.Text, 13)
    makers = [lambda: Twin(word_space, die_end)] * 5
    theirs = gymnasium.vector.SyncVectorEnv(makers, autoreset_mode=AUTORESET_MODES[mode])
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )

    assert as_lists(ours.reset(seed=3)) == as_lists(theirs.reset(seed=3))
    for actions in sample(ours, 80):
        timestep = ours.step(actions)
        assert as_lists(timestep) == as_lists(theirs.step(actions))
        assert timestep[0] in ours.observation_space
        if mode == "disabled" and timestep[2].any():
            results = [envs.reset(options={"reset_mask": timestep[2]}) for envs in (ours, theirs)]
            assert as_lists(results[0]) == as_lists(results[1])
        ours = copy.deepcopy(ours)


def test_every_route_agrees(x64):
    env_id = shoal.load_env(EVERY_SPACE)
    pool, background, jitted = (started(env_id, 5, autoreset="same_step") for _ in range(3))
    actions = sample(pool, 20)
    expected = stack([pool.step(row) for row in actions])
    assert expected[0]["word"].dtype == np.uint8
    assert_same(stack([background.send(row) or background.recv() for row in actions]), expected)

    handle, _, _, step = jitted.xla()
    assert_same(jax.lax.scan(step, handle, stack(actions))[1], as_under_jax(expected, x64))
    env = shoal.jax.make(env_id)
    timesteps = jax.lax.scan(jax.vmap(env.step), env.reset(seed=np.arange(5))[0], stack(actions))[1]
    assert_same(tuple(timesteps), as_pure(expected, x64))


def test_it_compiles_for_a_gpu(for_a_card):
    env = shoal.jax.make(shoal.load_env(EVERY_SPACE), resident=True)
    assert "shoal_resident_reset" in str(jax.make_jaxpr(lambda: env.reset(seed=0))())


def test_through_envpools_interface():
    env_id = shoal.load_env(EVERY_SPACE)
    pool, theirs = (
        started(env_id, 2, die_end=9),
        envpool.make_dm(env_id, num_envs=2, seed=0, die_end=9),
    )
    theirs.reset()
    actions = sample(pool, 1)[0]
    obs, *_, info = pool.step(actions)
    seen = theirs.step({"action": actions}, np.arange(2)).observation
    assert_same((seen.echo, seen.die), (obs["echo"], info["die"]))
    assert theirs.observation_spec().echo["pad"][0].maximum.tolist() == [1, 4]


@pytest.mark.parametrize(
    ("change", "error", "match"),
    [
        (
            {"pad": ([[0, 0], [2, 0]], [[0] * 3] * 2)},
            ValueError,
            "element 1 of the action for env 1 is 2,.* 0 to 1",
        ),
        ({"move": [0.5, 0]}, ValueError, "element 0 of the action for env 0 is 0.5"),
        ({"push": [[0, 0], [0, np.nan]]}, ValueError, "env 1 has a NaN"),
        ({"push": [0, 0]}, ValueError, r"action 'push' must have shape \(2, 2\), but has \(2,\)"),
        ({"pad": np.zeros((2, 5))}, ValueError, r"action\['pad'\] must be a tuple of 2"),
        ({"shove": 1}, ValueError, "action must be a dict with the keys"),
        ({"move": ["a", "b"]}, TypeError, "action 'move' must hold real numbers"),
    ],
)
def test_a_bad_action_is_named_and_changes_nothing(change, error, match):
    pool = started(shoal.load_env(EVERY_SPACE), 2)
    before = pool.snapshot()
    with pytest.raises(error, match=match):
        pool.step(sample(pool, 1)[0] | change)
    assert pool.snapshot() == before


def test_each_element_of_a_multi_discrete_action_has_its_own_choices(tmp_path):
    each = "{2}, .each_choices = (const int32_t[]){4, 2}"
    env_id = shoal.load_env(write(tmp_path / "env.c", STARTER, ".choices = 4", each))
    pool, env = started(env_id, 2), shoal.jax.make(env_id)
    assert pool.single_action_space == spaces.MultiDiscrete([4, 2])
    pool.step([[3, 1], [0, 0]])
    with pytest.raises(ValueError, match=r"element 1 of the action for env 1 is 2, .* 0 to 1"):
        pool.step([[3, 1], [0, 2]])
    timestep = env.step(env.reset(seed=[0, 1])[0], [[3, 1], [0, 2]])[1]
    assert map_arrays(np.ndarray.tolist, jax.device_get(timestep.info))["error"] == [0, 1]
