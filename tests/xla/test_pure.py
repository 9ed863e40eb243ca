"""The pure form on one device: what it composes with, and that no value makes it raise."""

import copy
import re

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
import pytest

import shoal
from support import (
    ONE_ID_PER_FAMILY,
    PROBE,
    as_pure,
    assert_same,
    long_but,
    rows,
    run_python,
    started,
)

CART = "CartPole-v1"
SEEDS, ONES = np.arange(4), np.ones(4, np.int32)


@pytest.fixture
def env():
    return shoal.jax.make(CART)


def after(steps, mode="same_step"):
    pool = started(CART, autoreset=mode)
    return as_pure([pool.step(ONES) for _ in range(steps)][-1])


def compiled(function, *arguments):
    return jax.jit(function).lower(*arguments).compile().as_text()


@pytest.mark.parametrize("seed", [7, 2**32 + 5, 2**128 - 1])
def test_an_integer_seed_is_gymnasiums(env, seed, x64):
    expected = gymnasium.make(CART).reset(seed=seed)[0]
    assert_same(env.reset(seed=seed)[1].obs, expected)
    if seed < 2 ** (63 if x64 else 31):
        assert_same(jax.jit(env.reset)(seed=seed)[1].obs, expected)


@pytest.mark.parametrize("impl", ["threefry2x32", "rbg"])
def test_a_keys_words_are_entropy_for_a_seed_sequence(env, impl):
    key = jax.random.fold_in(jax.random.key(3, impl=impl), 1)
    words = jax.random.key_data(key)
    expected = np.random.default_rng(words.tolist()).uniform(-0.05, 0.05, 4).astype(np.float32)
    assert_same(env.reset(key)[1].obs, expected)
    assert_same(env.reset(words)[1].obs, expected)


def test_nested_vmaps_are_one_call_and_equal_axes_given_directly(env):
    keys = jax.random.split(jax.random.key(0), (2, 3, 5))
    actions = np.random.default_rng(0).integers(2, size=keys.shape)

    def play(key, action):
        return env.step(env.reset(key)[0], action)

    nested = jax.vmap(jax.vmap(play), in_axes=1, out_axes=1)
    assert_same(nested(keys, actions), play(keys, actions))
    assert compiled(nested, keys, actions).count('custom_call_target="shoal_pure_step') == 1


def test_one_state_branches_under_vmap_and_no_envs_are_fine(env):
    state, _ = env.reset(seed=0)
    both = jax.vmap(env.step, (None, 0))(state, np.arange(2))
    for action in range(2):
        assert_same(jax.tree.map(lambda x, i=action: x[i], both), env.step(state, action))
    state, _ = env.reset(seed=np.zeros(0, int))
    assert env.step(state, np.zeros(0, int))[1].obs.shape == (0, 4)


def test_a_vmapped_while_loop_and_cond_touch_only_their_own_lanes(env):
    def advance(state):
        return env.step(state, 1)[0]

    def play(seed, steps):
        carry = env.reset(seed=seed)[0], 0
        state, _ = jax.lax.while_loop(
            lambda c: c[1] < steps, lambda c: (advance(c[0]), c[1] + 1), carry
        )
        return env.step(jax.lax.cond(steps > 5, advance, lambda state: state, state), 1)[1]

    got = jax.jit(jax.vmap(play))(SEEDS, np.array([0, 3, 6, 14]))
    for index, steps in enumerate([1, 4, 8, 16]):
        assert_same(rows(got, index), rows(after(steps), index))


def test_state_is_chosen_with_where_which_is_how_disabled_mode_resets():
    env, pool = shoal.jax.make(CART, autoreset="disabled"), started(CART, autoreset="disabled")
    state, _ = env.reset(seed=SEEDS)

    @jax.vmap
    def step(state, seed):
        state, timestep = env.step(state, 1)
        fresh, _ = env.reset(seed=seed)
        return jax.tree.map(
            lambda a, b: jnp.where(timestep.terminated, a, b), fresh, state
        ), timestep

    for t in range(25):
        state, timestep = jax.jit(step)(state, SEEDS + t)
        assert_same(tuple(timestep), as_pure(pool.step(ONES)))
        pool.reset(seed=t, options={"reset_mask": timestep.terminated})


@pytest.mark.parametrize("wrap", [lambda f: f, jax.checkpoint], ids=["plain", "checkpoint"])
def test_the_gradient_of_a_loss_that_steps_envs(wrap):
    env = shoal.jax.make("Pendulum-v1")

    def loss(weight):
        def act(carry, _):
            state, obs = carry
            action = weight * obs[:, :1]
            state, timestep = env.step(state, action, {"g": 20 * weight})
            return (state, timestep.obs), (action[:, 0] * timestep.reward).sum()

        state, first = env.reset(seed=SEEDS)
        return jax.lax.scan(wrap(act), (state, first.obs), length=5)[1].sum()

    # no gradient flows through the env, so the loss is linear in what is left
    value, slope = jax.jit(jax.value_and_grad(loss))(0.5)
    assert value != 0
    np.testing.assert_allclose(slope, value / 0.5, rtol=1e-5)


@pytest.mark.parametrize("env_id", ["Pong-v5", PROBE])
@pytest.mark.parametrize("vmapped", [False, True])
def test_a_scan_updates_the_state_in_place(env_id, vmapped):
    env = shoal.jax.make(env_id)
    state, _ = env.reset(seed=np.arange(7))
    actions = np.zeros((9, 7, *env.action_space.shape), np.float32)

    def step(state, action):
        state, timestep = (jax.vmap(env.step) if vmapped else env.step)(state, action)
        return state, timestep.reward

    scan = jax.jit(lambda *arguments: jax.lax.scan(step, *arguments), donate_argnums=0)
    text = scan.lower(state, actions).compile().as_text()
    assert "shoal_pure_step" in text
    assert re.findall(r"\w+\[7\b.* copy\(.*", text) == []


@pytest.mark.parametrize(
    ("env_id", "bad"), [(CART, 2), (CART, -1), (CART, 0.5), (CART, np.nan), ("Pendulum-v1", np.nan)]
)
@pytest.mark.parametrize("mode", ["next_step", "same_step", "disabled"])
def test_an_env_with_a_bad_action_stands_still(env_id, bad, mode):
    env = shoal.jax.make(env_id, autoreset=mode)
    state, first = env.reset(seed=np.arange(1500))
    is_bad = np.isin(np.arange(1500), [0, 1, 511, 512, 700, 1499])
    good = np.ones((1500, *env.action_space.shape), type(bad))
    actions = good.copy()
    actions[is_bad] = bad

    got = jax.jit(env.step)(state, actions)
    info = first.info | {"error": np.ones(1500, np.int32)}
    still = state, first._replace(reward=first.reward * np.nan, info=info)
    assert_same(rows(got, is_bad), rows(still, is_bad))
    assert_same(rows(got, ~is_bad), rows(env.step(state, good), ~is_bad))


def test_a_nan_param_and_a_finished_env_stand_still_too():
    env = shoal.jax.make(CART, autoreset="disabled", max_episode_steps=1)
    start, _ = env.reset(seed=[0, 1])
    state, timestep = env.step(start, [1, 1], {"tau": jnp.array([0.02, np.nan])})
    assert_same(rows(state, 1), rows(start, 1))
    assert timestep.info["error"].tolist() == [0, 3]
    later, again = env.step(state, [1, 1])
    assert_same(rows((later, again.obs), 0), rows((state, timestep.obs), 0))
    assert (again.info["error"].tolist(), again.reward.tolist()) == ([2, 0], [0, 1])


@pytest.mark.parametrize("env_id", [*ONE_ID_PER_FAMILY, "Pong-v5", "Acrobot-v1"])
@pytest.mark.parametrize("mode", long_but(["same_step"], ["next_step", "same_step"]))
def test_noise_as_the_state_harms_no_other_env(env_id, mode):
    env, random = shoal.jax.make(env_id, autoreset=mode), np.random.default_rng(0)
    state, _ = env.reset(seed=np.arange(9))
    spoilt = jax.tree.map(np.array, state)
    for leaf in spoilt.values():
        leaf[1:] = np.frombuffer(random.bytes(leaf[1:].nbytes), leaf.dtype).reshape(leaf[1:].shape)
    actions = np.zeros((3, 9, *env.action_space.shape), np.float32)
    got, expected = (jax.lax.scan(env.step, start, actions)[1] for start in (spoilt, state))
    assert_same(rows(got, (slice(None), 0)), rows(expected, (slice(None), 0)))


def test_a_key_and_a_time_limit_for_each_env(env):
    state, _ = env.reset(seed=SEEDS)
    keys = jax.random.split(jax.random.key(1), 4)
    limits = {"max_episode_steps": np.array([1, 2, 1, -1])}
    fresh = env.step(state, ONES, limits, key=keys)[0]
    ended = np.array([True, False, True, False])
    assert_same(rows(fresh, ended), rows(env.reset(keys)[0], ended))
    assert_same(rows(fresh, ~ended), rows(env.step(state, ONES)[0], ~ended))
    assert_same(env.observe(fresh)[ended], env.reset(keys)[1].obs[ended])


def test_equal_envs_share_a_compilation(env):
    traces = []
    reset = jax.jit(lambda env: traces.append(env) or env.reset(seed=0), static_argnums=0)
    for made in (env, copy.deepcopy(env), shoal.jax.make(CART), shoal.jax.make(CART, tau=1)):
        reset(made)
    assert len(traces) == 2


@pytest.mark.parametrize(
    ("call", "error", "match"),
    [
        (lambda env, _: env.reset(), TypeError, "either a key or a seed"),
        (lambda env, _: env.reset(7), TypeError, "an integer, as seed="),
        (lambda env, _: env.reset(seed=-1), ValueError, "a seed must be from 0"),
        (lambda env, _: env.reset(seed=0.5), TypeError, "a seed must be an integer"),
        (lambda env, state: env.step(state, 1), ValueError, r"must have shape \(4,\)"),
        (lambda env, state: env.step((state, 1), ONES), TypeError, "one that CartPole-v1's reset"),
        (
            lambda env, s: env.step(s | {"x": s["x"][:1]}, ONES),
            ValueError,
            r"'x' must be uint32\[4, 2",
        ),
        (lambda env, s: env.step(s, ONES, {"Tau": 1}), ValueError, "the nearest: 'tau'"),
        (lambda env, s: env.step(s, ONES, {"tau": [1, 2]}), ValueError, r"tau has shape \(2,\)"),
        (lambda *_: shoal.jax.make(CART, tau=[1, 2]), ValueError, "its own in step's params"),
        (lambda *_: shoal.jax.make(CART, num_envs=2), ValueError, "no num_envs"),
        (lambda *_: shoal.jax.make("Pong-v5", mode=9), ValueError, "pong has no mode 9"),
    ],
)
def test_mistakes_that_show_while_tracing(env, call, error, match):
    with pytest.raises(error, match=match):
        call(env, env.reset(seed=SEEDS)[0])


def test_jax_is_an_extra():
    printed = run_python("""
        import sys
        sys.modules["jax"] = None
        import shoal
        try:
            shoal.jax.make("CartPole-v1")
        except ImportError as error:
            print(error)
    """)
    assert "pip install 'shoal[jax]'" in printed
