"""The full game beside craftax, at length. With `-s`, it prints how often a floor differs."""

import functools
import platform

import jax
import numpy as np
import pytest

from envs.craftax import full_scenes, lockstep, wrappers
from envs.craftax.full_scenes import FULL, NUM_ACTIONS, NUM_FLOORS
from envs.craftax.references import make_theirs
from shoal.compat import craftax

pytestmark = pytest.mark.timeout(900)

COUNT = 32
DESCEND, ASCEND = 18, 19
ANGLE_SHAPES = [(4, 4), (4, 4), (7, 25), (13, 13)]


@pytest.fixture
def pair():
    return lockstep.make_pair(FULL, False)


@pytest.fixture
def defaults(pair):
    return lockstep.spread(pair.theirs.default_params, COUNT)


def play_quickly(pair, states, actions, params, seed):
    """Like `Pair.play`, but compare only the last states. Getting a map makes all of its floors."""
    for number, row in enumerate(np.int32(actions)):
        keys = lockstep.split(seed * len(actions) + number, COUNT)
        ours, theirs = (
            step(keys, state, row, params) for step, state in zip(pair.steps, states, strict=True)
        )
        lockstep.assert_equal((ours[0], *ours[2:]), (theirs[0], *theirs[2:]), f"step {number}")
        states = ours[1], theirs[1]
        yield theirs[1], np.asarray(theirs[3])
    lockstep.assert_equal(*lockstep.read_both(*states))


@pytest.mark.parametrize("auto_reset", [False, True])
def test_the_interface(auto_reset):
    lockstep.compare_interfaces(FULL, auto_reset)


@pytest.mark.parametrize("seed", range(2))
def test_whole_episodes(pair, defaults, seed):
    states = pair.reset(lockstep.split(seed, COUNT), defaults)
    actions = np.random.default_rng(seed).integers(NUM_ACTIONS, size=(800, COUNT))
    played = play_quickly(pair, states, actions, defaults, seed)
    assert np.any([done for _, done in played], 0).all()


def test_going_down_through_floors_that_are_not_made_yet(pair, defaults):
    params = defaults.replace(god_mode=np.ones(COUNT, bool))
    states = pair.reset(lockstep.split(2, COUNT), params)
    actions = full_scenes.draw_actions(np.random.default_rng(2), 700, COUNT)
    actions[actions == ASCEND], actions[::50] = full_scenes.DO, DESCEND
    played = play_quickly(pair, states, actions, params, 2)
    floors = np.array([state.player_level for state, _ in played])
    assert all(set(own) >= set(range(1, NUM_FLOORS)) for own in floors.T)


def test_edited_states_with_any_params(pair):
    earned = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        params = full_scenes.draw_params(random, pair.theirs.default_params, COUNT)
        states = pair.reset(lockstep.split(seed, COUNT), params)
        for scene in range(10 * seed, 10 * seed + 8):
            earned += full_scenes.play_scenes(pair, states, params, 16, scene)
    assert earned.all()


def test_health_is_equal_to_the_last_bit(pair, defaults):
    """A blow often leaves a health within rounding of zero, and so a last bit decides who dies."""

    def read(state):
        creatures = state.melee_mobs, state.passive_mobs, state.ranged_mobs
        return [state.player_health, *(mobs.health for mobs in creatures)]

    ours, worlds = pair.reset(lockstep.split(3, COUNT), defaults)
    random = np.random.default_rng(3)
    for seed in range(30):
        states = lockstep.transplant(full_scenes.draw_scenes(random, worlds, defaults), ours)
        for row in np.int32(full_scenes.draw_actions(random, 3, COUNT)):
            states, _, _ = pair.step(lockstep.split(seed, COUNT), states, row, defaults)
        lockstep.assert_equal(*map(read, states), atol=0)


def test_the_last_steps_before_the_time_limit(pair, defaults):
    ours, theirs = pair.reset(lockstep.split(4, COUNT), defaults)
    timesteps = np.arange(100_000 - COUNT, 100_000, dtype=np.int32)
    states = lockstep.transplant(theirs.replace(timestep=timesteps), ours)
    played = pair.play(states, np.zeros((10, COUNT)), defaults)
    assert [done.sum() for _, done in played] == list(range(1, 11))


def test_get_obs_is_terminal_and_discount(pair):
    random = np.random.default_rng(5)
    params = full_scenes.draw_params(random, pair.theirs.default_params, COUNT)
    ours, theirs = pair.reset(lockstep.split(5, COUNT), params)
    scenes = full_scenes.draw_scenes(random, theirs, params)
    scenes.player_health[:3], scenes.boss_progress[3:6] = 0, 8

    def read(env, state, params):
        return env.get_obs(state), env.is_terminal(state, params), env.discount(state, params)

    envs, states = (pair.ours, pair.theirs), lockstep.transplant(scenes, ours)
    results = [
        jax.jit(jax.vmap(functools.partial(read, env)))(state, params)
        for env, state in zip(envs, states, strict=True)
    ]
    lockstep.assert_equal(*results)
    assert 6 <= results[0][1].sum() < COUNT


def test_a_rollout_with_resets_in_one_program():
    def roll_out(env):
        params = env.default_params.replace(max_timesteps=150)
        arguments = {"num_envs": 4, "num_resets": 0, "steps": 400}
        run = functools.partial(wrappers.roll_out, wrappers.Log(env), params, **arguments)
        return jax.jit(run)(jax.random.key(6))

    ours, our_results = roll_out(craftax.make_craftax_env_from_name(FULL, True))
    theirs, their_results = roll_out(make_theirs(FULL, True))
    lockstep.assert_equal(our_results, their_results)
    lockstep.assert_equal(*lockstep.read_both(ours.env_state, theirs.env_state))
    assert our_results[2].sum() >= 8


def test_given_angles_shape_every_floor(pair, defaults):
    random = np.random.default_rng(7)
    angles = [random.random((COUNT, *shape), np.float32) for shape in ANGLE_SHAPES]
    pair.reset(lockstep.split(7, COUNT), defaults.replace(fractal_noise_angles=tuple(angles)))


@pytest.mark.parametrize(("batch", "total", "allowed"), [(1, 4000, 4), (COUNT, 4000, 20)])
def test_few_floors_differ(pair, batch, total, allowed):
    def compile_floors(env):
        def make_floors(key):
            state = env.reset(key)[1]
            return jax.numpy.uint8(state.map * 5 + state.item_map)

        return jax.jit(jax.vmap(make_floors) if batch > 1 else lambda k: make_floors(k[0])[None])

    ours, theirs = map(compile_floors, (pair.ours, pair.theirs))
    keys = np.asarray(lockstep.split(8, total)).reshape(-1, batch, 2)
    cells = np.concatenate([np.not_equal(ours(k), theirs(k)).sum((2, 3)) for k in keys])
    print(f"\nIn batches of {batch}, of {total} worlds, by floor: {np.count_nonzero(cells, 0)}")
    print(f"They differ in {sorted(cells[cells > 0].tolist())} cells")
    # XLA may round the noise differently on other processors
    assert np.count_nonzero(cells) <= (0 if platform.machine() == "x86_64" else allowed)
    assert cells.max() <= 6  # the block itself, two ladders that have moved, and the diamond
