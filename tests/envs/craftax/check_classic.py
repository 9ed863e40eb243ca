"""Craftax-Classic beside craftax, at length. With `-s`, it prints how often a world differs."""

import dataclasses
import functools
import platform

import jax
import numpy as np
import pytest

import shoal
from envs.craftax import classic_scenes, lockstep, wrappers
from envs.craftax.classic_scenes import CLASSIC
from envs.craftax.references import make_theirs
from shoal.compat import craftax

pytestmark = pytest.mark.timeout(900)

COUNT = 96
ANGLE_SHAPES = [(5, 5), (5, 5), (9, 33), (17, 17)]


@pytest.fixture
def pair():
    return lockstep.make_pair(CLASSIC, False)


@pytest.fixture
def defaults(pair):
    return lockstep.spread(pair.theirs.default_params, COUNT)


@pytest.mark.parametrize("auto_reset", [False, True])
def test_the_interface(auto_reset):
    lockstep.compare_interfaces(CLASSIC, auto_reset)


def test_whole_episodes(pair, defaults):
    states = pair.reset(lockstep.split(1, COUNT), defaults)
    actions = classic_scenes.draw_actions(np.random.default_rng(0), 600, COUNT)
    assert np.any([done for _, done in pair.play(states, actions, defaults)], 0).all()


@pytest.mark.parametrize("seed", range(12))
def test_edited_states_with_any_params(pair, seed):
    random = np.random.default_rng(seed)
    params = classic_scenes.draw_params(random, pair.theirs.default_params, COUNT)
    states = pair.reset(lockstep.split(seed, COUNT), params)
    seeds = range(10 * seed, 10 * seed + 6)
    earned = sum(classic_scenes.play_scenes(pair, states, params, 25, each) for each in seeds)
    assert earned.all()


def test_the_last_steps_before_the_time_limit(pair, defaults):
    ours, theirs = pair.reset(lockstep.split(2, COUNT), defaults)
    timesteps = np.arange(10_000 - COUNT, 10_000, dtype=np.int32)
    states = lockstep.transplant(theirs.replace(timestep=timesteps), ours)
    played = pair.play(states, np.zeros((20, COUNT)), defaults, atol=lockstep.LATE_ATOL)
    assert [done.sum() for _, done in played] == list(range(1, 21))


def test_get_obs_is_terminal_and_discount(pair):
    random = np.random.default_rng(3)
    params = classic_scenes.draw_params(random, pair.theirs.default_params, COUNT)
    ours, theirs = pair.reset(lockstep.split(3, COUNT), params)
    scenes = classic_scenes.draw_scenes(random, theirs)
    scenes = scenes.replace(player_health=scenes.player_health // 2)

    def read(env, state, params):
        return env.get_obs(state), env.is_terminal(state, params), env.discount(state, params)

    results = [
        jax.jit(jax.vmap(functools.partial(read, env)))(state, params)
        for env, state in zip(
            (pair.ours, pair.theirs), lockstep.transplant(scenes, ours), strict=True
        )
    ]
    lockstep.assert_equal(*results, atol=0)
    assert 0 < results[0][1].sum() < COUNT


@pytest.mark.parametrize(("auto_reset", "num_resets"), [(True, 0), (False, 2)])
def test_wrapped_rollouts_in_one_program(auto_reset, num_resets):
    def roll_out(env):
        params = env.default_params.replace(max_timesteps=180)
        arguments = {"num_envs": 16, "num_resets": num_resets, "steps": 400}
        run = functools.partial(wrappers.roll_out, wrappers.Log(env), params, **arguments)
        return jax.jit(run)(jax.random.key(4))

    ours, our_results = roll_out(craftax.make_craftax_env_from_name(CLASSIC, auto_reset))
    theirs, their_results = roll_out(make_theirs(CLASSIC, auto_reset))
    lockstep.assert_equal(our_results, their_results)
    lockstep.assert_equal(*lockstep.read_both(ours.env_state, theirs.env_state))
    assert our_results[2].sum() >= 32


def test_given_angles(pair):
    random = np.random.default_rng(5)
    for missing in 0, 2:
        angles = [random.random((COUNT, *shape), np.float32) for shape in ANGLE_SHAPES]
        angles[missing] = None
        params = lockstep.spread(pair.theirs.default_params, COUNT)
        pair.reset(lockstep.split(5, COUNT), params.replace(fractal_noise_angles=tuple(angles)))


def test_a_pool_takes_given_angles(pair):
    random = np.random.default_rng(6)
    angles = tuple(random.random(shape, np.float32) for shape in ANGLE_SHAPES)
    names = "water_angles", "mountain_angles", "path_angles", "tree_angles"
    pool = shoal.Pool(CLASSIC, 1, **dict(zip(names, angles, strict=True)))
    pool.reset(seed=6)
    params = dataclasses.replace(pair.theirs.default_params, fractal_noise_angles=angles)
    theirs = pair.theirs.reset(jax.random.key(6), params)[1]
    np.testing.assert_array_equal(pool.get("map")[0], theirs.map)


@pytest.mark.parametrize(("batch", "total", "allowed"), [(1, 10_000, 2), (100, 20_000, 20)])
def test_few_worlds_differ(pair, batch, total, allowed):
    def compile_maps(env):
        def make_map(key):
            return env.reset(key)[1].map

        return jax.jit(jax.vmap(make_map) if batch > 1 else lambda keys: make_map(keys[0])[None])

    ours, theirs = map(compile_maps, (pair.ours, pair.theirs))
    keys = np.asarray(lockstep.split(7, total)).reshape(-1, batch, 2)
    cells = np.concatenate(
        [(np.asarray(ours(k)) != np.asarray(theirs(k))).sum((1, 2)) for k in keys]
    )
    print(f"\nIn batches of {batch}, {np.count_nonzero(cells)} of {total} worlds differ:", end=" ")
    print(f"in {sorted(cells[cells > 0].tolist())} cells")
    # XLA may round the noise differently on other processors
    assert np.count_nonzero(cells) <= (0 if platform.machine() == "x86_64" else allowed)
    assert cells.max() <= 3  # the block itself, and where the sure diamond is
