"""A pure env's reset options, its reset of some envs, and its frames."""

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
import pytest

import shoal
from support import assert_same, draw_actions, long_but, rows, started
from user_envs.sources import STARTER, write

FORMS = {"eager": lambda function: function, "jit": jax.jit, "vmap": jax.vmap}
OPTIONS = [
    ("CartPole-v1", {"low": -0.2, "high": 0.1}),
    ("MountainCar-v0", {"low": -1.1}),
    ("Pendulum-v1", {"x_init": 0.1, "y_init": 1 / 3}),
]
MASK = np.array([True, False, False, True, True])

# An edit of the starter env that counts its resets, and reports the count as its distance.
COUNTING_RESET = "  static int resets;\n  self->distance = (float)++resets;\n}\n\n// The actions"


def played(env, pool, steps=3):
    """Step a pool, and return its state for a pure env."""
    for actions in draw_actions(pool, steps):
        pool.step(actions)
    return env.restore(pool.snapshot())


# Reset options


@pytest.mark.parametrize("form", long_but(["jit"], FORMS))
@pytest.mark.parametrize(("env_id", "options"), long_but(OPTIONS[:1], OPTIONS))
def test_reset_options_are_gymnasiums(env_id, options, form):
    env, theirs = shoal.jax.make(env_id), gymnasium.make(env_id)
    start = FORMS[form](lambda seed: env.reset(seed=seed, options=options)[1].obs)
    expected = [theirs.reset(seed=seed, options=options)[0] for seed in range(3)]
    assert_same(start(jnp.arange(3)), np.array(expected))


def test_bad_reset_options_are_named():
    env = shoal.jax.make("CartPole-v1")
    for options, words in [
        ({"lo": 0}, "lo.*low"),
        ({"low": 1}, r"low \(1\) is above high"),
        ({"high": np.nan}, "high"),
        ({"reset_mask": np.ones(1, bool)}, "state= and mask="),
    ]:
        with pytest.raises(ValueError, match=words):
            env.reset(seed=0, options=options)
    with pytest.raises(TypeError, match="reset options cannot be traced"):
        jax.jit(lambda low: env.reset(seed=0, options={"low": low}))(-0.1)


# Resets of some envs

MASKED = [("CartPole-v1", {}), ("NChain-v0", {}), ("Hopper-v5", {"physics": "fast"})]
MASKED += [("LqrLqr21-v1", {}), ("MiniGrid-DoorKey-5x5-v0", {})]


@pytest.mark.parametrize("form", long_but(["jit"], FORMS))
@pytest.mark.parametrize(("env_id", "options"), long_but(MASKED[:1], MASKED), ids=str)
def test_masked_envs_start_afresh_and_the_others_are_untouched(env_id, options, form):
    env = shoal.jax.make(env_id, **options)
    state = played(env, started(env_id, 5, autoreset="same_step", **options))
    keys = jax.random.split(jax.random.key(0), 5)
    reset = FORMS[form](lambda key, state, mask: env.reset(key, state=state, mask=mask))
    (after, timestep), (fresh, first) = reset(keys, state, MASK), env.reset(keys)
    assert_same(rows((after, tuple(timestep)), MASK), rows((fresh, tuple(first)), MASK))
    assert_same(rows((after, timestep.obs), ~MASK), rows((state, env.observe(state)), ~MASK))
    assert timestep.info["elapsed_step"].tolist() == [0, 3, 3, 0, 0]


@pytest.mark.long
def test_a_masked_reset_with_options_is_gymnasiums():
    env, options = shoal.jax.make("CartPole-v1"), {"low": 0.1, "high": 0.2}
    theirs = gymnasium.make_vec("CartPole-v1", 5, "sync")
    theirs.reset(seed=0)
    state = env.reset(seed=np.arange(5))[0]
    timestep = env.reset(seed=np.arange(7, 12), state=state, mask=MASK, options=options)[1]
    assert_same(timestep.obs, theirs.reset(seed=7, options=options | {"reset_mask": MASK})[0])


@pytest.mark.long
@pytest.mark.usefixtures("forget_loaded_envs")
def test_no_env_is_reset_in_vain(tmp_path):
    path = write(tmp_path / "counting.c", STARTER, "}\n\n// The actions", COUNTING_RESET)
    env = shoal.jax.make(shoal.load_env(path), num_threads=1, resident=False)
    state, first = env.reset(seed=np.arange(5))
    count = int(first.info["distance"].max())
    for form in FORMS.values():
        reset = form(lambda seed, state, mask: env.reset(seed=seed, state=state, mask=mask)[1])
        counts = reset(jnp.arange(5), state, MASK).info["distance"]
        assert counts[MASK].tolist() == [count + 1, count + 2, count + 3]
        count += 3


def test_a_bad_mask_is_refused():
    env = shoal.jax.make("CartPole-v1")
    state, seeds = env.reset(seed=np.arange(5))[0], np.arange(5)
    for named, error, words in [
        ({"seed": seeds, "mask": MASK}, TypeError, "needs the state"),
        ({"seed": seeds, "state": state, "mask": seeds}, TypeError, "mask must hold bools"),
        ({"seed": seeds, "state": state, "mask": MASK[:2]}, ValueError, r"mask has shape \(2,\)"),
        ({"seed": 0, "state": state}, ValueError, r"keys or seeds for \(\) envs, not for \(5,\)"),
    ]:
        with pytest.raises(error, match=words):
            env.reset(**named)


# Frames

DRAWN = [("CartPole-v1", {"length": 0.9}), ("FrozenLake-v1", {"desc": ["SF", "FG"]})]
DRAWN += [("MiniGrid-DoorKey-5x5-v0", {}), ("Hopper-v5", {"width": 64, "height": 48})]


@pytest.mark.parametrize(("env_id", "options"), long_but(DRAWN[:1], DRAWN), ids=str)
def test_frames_are_a_vector_envs(env_id, options):
    envs = shoal.make(env_id, 2, render_mode="rgb_array", autoreset="same_step", **options)
    env = shoal.jax.make(env_id, **options)
    envs.reset(seed=0)
    state = played(env, envs.pool)
    expected = np.stack(envs.render())
    for form in FORMS.values():
        assert_same(form(env.render)(state), expected)
    assert_same(env.render(rows(state, 1)), expected[1])


@pytest.mark.long
def test_an_env_without_a_renderer_says_so():
    env = shoal.jax.make("NChain-v0")
    with pytest.raises(ValueError, match="NChain-v0 has no renderer"):
        env.render(env.reset(seed=0)[0])
