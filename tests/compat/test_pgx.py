"""`compat.pgx` as Pgx's callers use it. Each game's own tests compare its rules with Pgx's."""

import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pgx
import pgx.tic_tac_toe
import pytest
from pgx.experimental import auto_reset

import shoal.jax
from envs.pgx.beside import ATTRIBUTES
from shoal._pool import read_column
from shoal.compat import pgx as shoal_pgx
from shoal.compat.pgx._env import DRAW_IN_STEPS
from support import assert_same, long_but

GAME = "tic_tac_toe"


def attributes(state):
    return {name: np.asarray(getattr(state, name)) for name in ATTRIBUTES}


def assert_alike(play):
    assert_same(*(attributes(play(module.make(GAME))) for module in (shoal_pgx, pgx)))


@pytest.mark.parametrize("name", long_but([GAME], shoal_pgx.available_envs(), in_ci=False))
def test_what_an_env_says_of_itself(name):
    ours, theirs = shoal_pgx.make(name), pgx.make(name)
    for attribute in "id", "version", "num_players":
        assert getattr(ours, attribute) == getattr(theirs, attribute)
    our_state, their_state = (jax.eval_shape(env.init, jax.random.key(0)) for env in (ours, theirs))
    assert our_state.env_id == name
    assert ours.num_actions == len(their_state.legal_action_mask)
    assert ours.observation_shape == their_state.observation.shape
    for attribute in ATTRIBUTES:
        types = (getattr(state, attribute) for state in (our_state, their_state))
        assert len({(each.shape, each.dtype) for each in types}) == 1, attribute


def test_pgxs_auto_reset_in_a_scan():
    def play(env):
        def step(state, key):
            moves = jax.random.categorical(key, jnp.log(state.legal_action_mask))
            state = jax.vmap(auto_reset(env.step, env.init))(state, moves, jax.random.split(key, 8))
            return state, state

        keys = jax.random.split(jax.random.PRNGKey(0), 40)
        states = jax.lax.scan(step, jax.vmap(env.init)(keys[:8]), keys)[1]
        assert states.terminated.sum() > 24
        return states

    assert_alike(play)


@pytest.mark.parametrize(
    "changes",
    [{"truncated": np.True_}, {"terminated": np.True_}, {"current_player": np.int32(0)}],
    ids=lambda changes: next(iter(changes)),
)
def test_a_step_follows_replaced_attributes(changes):
    def play(env):
        state = jax.jit(env.init)(jax.random.key(1))
        assert state.current_player == 1
        return jax.jit(lambda: env.step(env.step(state.replace(**changes), 4), 0))()

    assert_alike(play)


def test_leading_axes_need_no_vmap():
    env, keys = shoal_pgx.make(GAME), jax.random.split(jax.random.key(0), (2, 3))
    moves = np.arange(6).reshape(2, 3)
    state = env.step(env.init(keys), moves)
    mapped = jax.vmap(jax.vmap(lambda key, move: env.step(env.init(key), move)))(keys, moves)
    assert_same(attributes(state), attributes(mapped))
    assert_same(env.observe(state, 1 - state.current_player), state.observation[..., ::-1])


def test_states_and_envs_can_be_pickled_and_exported():
    env = pickle.loads(pickle.dumps(shoal_pgx.make(GAME)))
    state = pickle.loads(pickle.dumps(env.init(jax.random.key(0))))
    exported = shoal.jax.export(jax.jit(env.step))(state, np.int32(4)).serialize()
    stepped = jax.export.deserialize(exported).call(state, np.int32(4))
    assert_same(attributes(stepped), attributes(env.step(state, 4)))


@pytest.mark.parametrize("name", shoal_pgx.available_envs())
def test_the_games_that_need_a_key_are_those_whose_steps_take_one(name):
    with shoal.Pool(f"pgx/{name}") as pool:
        move = pool.reset(seed=0)[1]["legal_action_mask"].argmax(1)
        before = read_column(pool, "step_key")
        pool.step(move)
        assert (read_column(pool, "step_key") != before).any() == (name in DRAW_IN_STEPS)


def test_refusals():
    env, key = shoal_pgx.make(GAME), jax.random.key(0)
    with pytest.raises(ValueError, match="'connect_four'"):
        shoal_pgx.make("connect-four")
    for name in set(pgx.available_envs()) - set(shoal_pgx.available_envs()):
        with pytest.raises(ValueError, match=f"Shoal .*not.* {name}"):
            shoal_pgx.make(name)
    with pytest.raises(TypeError, match="tic_tac_toe, not one of connect_four"):
        env.step(shoal_pgx.make("connect_four").init(key), 0)
    with pytest.raises(TypeError, match=r"not <class 'pgx\."):
        env.observe(pgx.tic_tac_toe.State())
    with pytest.raises(ValueError, match="player_id must be from 0 to 1, not 5"):
        env.observe(env.init(key), 5)
    with pytest.raises(ValueError, match="action must be from 0 to 8, not 9"):
        env.step(env.init(key), 9)
    refused = jax.jit(env.step)(env.init(key), 9)
    assert np.isnan(refused.rewards).all()
    assert refused._step_count == 0
    dice = shoal_pgx.make("backgammon")
    with pytest.raises(TypeError, match=r"step\(state, action, key\)"):
        dice.step(dice.init(key), 0)
