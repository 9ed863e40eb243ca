"""Named state: `get` and `set` through every interface. Each family's folder tests its fields."""

import copy
import pickle

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
import pytest

import shoal
from support import as_pure, assert_same, draw_actions, long_but, reference, rows, started

STATES = np.random.default_rng(0).uniform(-0.1, 0.1, (4, 4))
BAD_FIELD = 6  # the code in a pure env's error


def check_alike(pool, twin, steps=8):
    for actions in draw_actions(twin, steps):
        assert_same(pool.step(actions), twin.step(actions))


# Pools


def test_the_fields_are_the_state_and_then_the_params():
    params = "g", "m", "l", "dt", "max_speed", "max_torque", "max_episode_steps"
    assert shoal.Pool("Pendulum-v1").fields == ("state", *params)
    assert shoal.jax.make("Pendulum-v1").fields == ("state",)


def test_a_value_is_for_all_the_listed_envs_or_for_each():
    pool = started()
    expected = pool.get("state")
    pool.set({"state": STATES[0], "gravity": [1, 2]}, [3, 1])
    expected[[3, 1]] = STATES[0]
    assert_same(pool.get("state"), expected)
    assert_same(pool.get("gravity", [1, 0, 3]), np.array([2, 9.8, 1]))
    assert_same(pool.observe([3, 0]), expected[[3, 0]].astype(np.float32))

    pool.get("state")[:] = 0  # a copy
    pool.set({"state": STATES[1]}, [])
    pool.set({})
    assert_same(pool.get("state"), expected)
    assert pool.get("state", []).shape == (0, 4)


@pytest.mark.parametrize("dtype", [np.float32, np.int8, np.uint64, bool, ">f8"])
def test_a_value_may_have_any_dtype_and_order(dtype):
    pool = started()
    pool.set({"state": np.asfortranarray(np.tri(4).astype(dtype))})
    assert_same(pool.get("state"), np.tri(4))


@pytest.mark.parametrize(
    ("values", "env_ids", "error", "words"),
    [
        ({"state": [[0, 0], [0, np.nan]]}, [0, 2], ValueError, "in env 2, state must be finite"),
        ({"state": [0, np.inf]}, None, ValueError, "state must be finite, not inf"),
        ({"force": np.nan}, None, ValueError, "force must be finite, not nan"),
        ({"force": None}, None, ValueError, "force must be finite"),
        ({"max_speed": [1, 1, 1, -1]}, None, ValueError, "in env 3, max_speed must be from 0"),
        ({"min_position": 0.7}, [1], ValueError, r"min_position \(0.7\) would be above max_pos"),
        ({"max_position": -2}, [1], ValueError, r"would be above max_position \(-2\)"),
        ({"max_episode_steps": 0}, None, ValueError, "max_episode_steps must be from 1"),
        ({"max_episode_steps": 2**31}, None, ValueError, "max_episode_steps must be from 1"),
        ({"max_episode_steps": 2.5}, None, ValueError, "must be a whole number, not 2.5"),
        ({"state": 0}, None, ValueError, r"state must have shape \(2,\) after any env axes"),
        ({"state": np.zeros((4, 1))}, None, ValueError, r"must have shape \(2,\)"),
        ({"state": np.zeros((3, 2))}, None, ValueError, r"\(3,\) over envs, but is for 4 envs"),
        ({"force": np.zeros((4, 1))}, None, ValueError, "over envs, but is for 4 envs"),
        ({"force": "1"}, None, TypeError, "force"),
        ({"stat": [0, 0]}, None, ValueError, "stat.*state"),
        ({}, [0, 4], ValueError, "4"),
        ({}, [1, 1], ValueError, "1"),
    ],
)
def test_a_refusal_changes_nothing(values, env_ids, error, words):
    pool, twin = started("MountainCar-v0"), started("MountainCar-v0")
    with pytest.raises(error, match=words):
        pool.set({"gravity": 0.01, "state": [0.1, 0]} | values, env_ids)
    assert pool.snapshot() == twin.snapshot()
    check_alike(pickle.loads(pickle.dumps(pool)), copy.deepcopy(twin), 1)
    check_alike(pool, twin, 1)


def test_names_that_are_no_fields():
    pool = started()
    with pytest.raises(ValueError, match=r"gravty.*gravity"):
        pool.get("gravty")
    with pytest.raises(ValueError, match="sutton_barto_reward"):  # an option, but not a param
        pool.set({"sutton_barto_reward": True})
    with pytest.raises(TypeError, match="a field's name is a string, not 0"):
        pool.get(0)
    with pytest.raises(TypeError, match="set takes a dict"):
        pool.set("state")


def test_params_that_bound_each_other_move_together_and_are_pickled():
    pool, bounds = started("MountainCar-v0"), {"min_position": 1, "max_position": 2}
    pool.set(bounds)
    check_alike(pickle.loads(pickle.dumps(pool)), started("MountainCar-v0", **bounds))


def test_only_params_can_be_used_before_a_reset_and_nothing_after_closing():
    pool = shoal.Pool("CartPole-v1", 2)
    pool.set({"gravity": 1})
    for call in lambda: pool.get("state"), lambda: pool.set({"state": STATES[0]}), pool.observe:
        with pytest.raises(RuntimeError, match="env 0 has never been reset"):
            call()
    pool.reset(seed=0)
    check_alike(pool, started(num_envs=2, gravity=1))
    pool.close()
    for call in lambda: pool.get("gravity"), lambda: pool.set({"gravity": 1}):
        with pytest.raises(RuntimeError, match="closed"):
            call()


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_each_env_has_its_own_time_limit(mode):
    ours = shoal.make("Pendulum-v1", 3, autoreset=mode, max_episode_steps=4)
    theirs = reference("Pendulum-v1", 3, mode, max_episode_steps=4)
    ours.pool.set({"max_episode_steps": [2, -1]}, [0, 2])
    theirs.set_attr("_max_episode_steps", [2, 4, 10**9])
    assert ours.pool.get("max_episode_steps", [0, 1]).tolist() == [2, 4]
    ours.reset(seed=0)
    theirs.reset(seed=0)
    for actions in draw_actions(ours, 10):
        assert_same(ours.step(actions)[:4], theirs.step(actions)[:4], 1e-6)


def test_an_env_that_has_ended_is_still_reset_by_its_next_step():
    pool, twin = started(max_episode_steps=1), started(max_episode_steps=1)
    check_alike(pool, twin, 1)
    pool.set({"state": STATES})
    assert_same(pool.observe(), STATES.astype(np.float32))
    check_alike(pool, twin, 2)


@pytest.mark.parametrize("env_id", long_but(["CartPole-v1"], ["CartPole-v1", "HalfCheetah-v5"]))
def test_envs_in_flight_are_refused_but_go_on_while_others_are_set(env_id):
    pool, twin = started(env_id, 16, 8, num_threads=2), started(env_id, 16)
    gravity, flying, resting = pool.get("gravity", [0])[0] / 2, np.arange(8), np.arange(8, 16)
    made, actions = started(env_id, 16, gravity=gravity), draw_actions(pool, 1)[0]
    pool.send(actions[flying], flying)
    pool.set({"gravity": gravity}, resting)
    for call in lambda: pool.set({"gravity": gravity}), lambda: pool.get(pool.fields[0], [3]):
        with pytest.raises(RuntimeError, match="in flight"):
            call()
    for expected in twin, made:
        timestep = pool.recv()
        assert_same(timestep, rows(expected.step(actions), timestep[4]["env_id"]))
        pool.send(actions[resting], resting)


@pytest.mark.parametrize("env_id", long_but(["CartPole-v1"], ["CartPole-v1", "Hopper-v5"]))
def test_a_pickle_keeps_set_params_and_a_snapshot_does_not(env_id):
    pool, plain, other = (started(env_id) for _ in range(3))
    pool.set({"gravity": pool.get("gravity", [2, 0]) / 2, "max_episode_steps": [3, 5]}, [2, 0])
    twin = pickle.loads(pickle.dumps(copy.deepcopy(pool)))
    for name in pool.fields:
        assert_same(twin.get(name), pool.get(name))
    other.restore(pool.snapshot())
    check_alike(other, plain)
    check_alike(twin, pool)

    twin.set({"max_episode_steps": 9})
    assert copy.deepcopy(pool).get("max_episode_steps", [2, 0]).tolist() == [3, 5]


# Gymnasium's interfaces


def test_get_attr_and_set_attr_are_those_of_gymnasiums_vector_env():
    ours, theirs = shoal.make("CartPole-v1", 4), reference("CartPole-v1", 4)
    for envs in ours, theirs:
        envs.reset(seed=0)
        envs.set_attr("gravity", 3.7)
        envs.set_attr("force_mag", (1.0, 2.0, 3.0, 4.0))
        envs.set_attr("state", STATES[0])  # an array is one value, even with a number per env
        with pytest.raises(ValueError, match="4"):
            envs.set_attr("gravity", [1, 2])
        with pytest.raises(AttributeError, match="colour"):
            envs.get_attr("colour")
    for name in "gravity", "force_mag", "state", "tau":
        assert_same(ours.get_attr(name), theirs.get_attr(name))
    check_alike(ours, theirs, 30)
    with pytest.raises(AttributeError, match="no attribute 'colour'"):
        ours.set_attr("colour", 1)


def test_one_envs_fields_are_its_attributes():
    ours, theirs = gymnasium.make("shoal/CartPole-v1"), gymnasium.make("CartPole-v1")
    for env in ours, theirs:
        env.reset(seed=0)
        env.unwrapped.state = env.unwrapped.state / 2
        env.set_wrapper_attr("force_mag", 4.0)
        env.unwrapped.note = "not a field"
    ours = pickle.loads(pickle.dumps(ours))
    for action in 0, 1, 1:
        assert_same(ours.step(action), theirs.step(action))
    assert_same(ours.unwrapped.state, theirs.unwrapped.state, 1e-12)
    assert (ours.get_wrapper_attr("force_mag"), ours.unwrapped.note) == (4, "not a field")
    assert type(ours.unwrapped.force_mag) is float

    with pytest.raises(ValueError, match="read-only"):  # the change would be lost
        ours.unwrapped.state[0] = 1
    with pytest.raises(ValueError, match="state must be finite"):
        ours.unwrapped.state = [np.nan] * 4
    assert not hasattr(ours.unwrapped, "colour")


# Pure envs

FORMS = {"eager": lambda function: function, "jit": jax.jit, "vmap": jax.vmap}
PURE = [("CartPole-v1", "state"), ("Taxi-v4", "s"), ("Hopper-v5", "qvel")]


@pytest.mark.parametrize("form", long_but(["jit"], FORMS))
@pytest.mark.parametrize(("env_id", "name"), long_but(PURE[:1], PURE))
def test_a_pure_env_gets_and_sets_as_a_pool_does(env_id, name, form, x64):
    env, pool = shoal.jax.make(env_id), started(env_id, autoreset="same_step")
    values, actions = jnp.asarray(pool.get(name)[::-1]), draw_actions(pool, 1)[0]

    def play(state, values, actions):
        changed = env.set(state, {name: values})
        found = env.get(state, name), env.get(changed, name), env.observe(changed)
        return found, tuple(env.step(changed, actions)[1])

    before = jnp.asarray(pool.get(name))
    pool.set({name: values})
    expected = (before, values, jnp.asarray(pool.observe())), as_pure(pool.step(actions), x64)
    assert_same(FORMS[form](play)(env.reset(seed=np.arange(4))[0], values, actions), expected)


@pytest.mark.long
def test_numpys_values_keep_64_bits_and_spread_over_any_env_axes():
    env, pool = shoal.jax.make("CartPole-v1"), started(num_envs=8)
    state = env.set(env.reset(seed=np.arange(8).reshape(2, 4))[0], {"state": STATES})
    assert env.get(state, "state").shape == (2, 4, 4)
    pool.restore(env.snapshot(state))
    assert_same(pool.get("state"), np.tile(STATES, (2, 1)))


@pytest.mark.parametrize("form", long_but(["jit"], FORMS))
def test_a_pure_env_with_a_bad_value_keeps_its_state(form, x64):
    env = shoal.jax.make("CartPole-v1")
    state, values = env.reset(seed=np.arange(4))[0], jnp.asarray(STATES).at[2, 3].set(jnp.nan)
    give = FORMS[form](lambda state, values: env.set(state, {"state": values}, with_error=True))
    changed, error = give(state, values)
    assert error.tolist() == [0, 0, BAD_FIELD, 0]
    assert_same(rows(changed, 2), rows(state, 2))
    assert_same(env.get(changed, "state")[:2], values[:2])


@pytest.mark.long
def test_a_pure_env_raises_where_it_can():
    env = shoal.jax.make("FrozenLake-v1")
    state = env.reset(seed=np.arange(2))[0]
    for values, words in [
        ({"s": [3, 16]}, "in env 1, s must be from 0 to 15, not 16"),
        ({"s": [1, 2, 3]}, r"s has shape \(3,\) over envs"),
        ({"max_episode_steps": 5}, "max_episode_steps"),
    ]:
        with pytest.raises(ValueError, match=words):
            env.set(state, values)
    traced = jax.jit(lambda cells: env.get(env.set(state, {"s": cells}), "s"))
    assert traced(np.array([3, 16])).tolist() == [3, 0]


def test_a_snapshot_does_not_claim_a_param_that_has_been_set():
    pool = started("Hopper-v5", 2)
    pool.set({"ctrl_cost_weight": 1})
    info = pool.step(np.ones((2, 3)))[4]
    restored = shoal.Pool("Hopper-v5", 2, ctrl_cost_weight=1).restore(pool.snapshot())[1]
    assert restored["reward_ctrl"].tolist() == info["reward_ctrl"].tolist() == [-3, -3]
