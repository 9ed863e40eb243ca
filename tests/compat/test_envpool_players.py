"""EnvPool's rows for players: Pgx's games beside the wheel, and the rows of any other env."""

import pickle

import envpool as wheel
import jax
import numpy as np
import pytest

import shoal
from shoal._families.absent import PGX_IDS
from shoal.compat import envpool as ours
from shoal.wrappers import FrameStackObservation
from support import assert_same, long_but
from user_envs.sources import AUCTION, NIM

WITH_CHANCE = ["Backgammon-v1", "KuhnPoker-v1", "LeducHoldem-v1", "Play2048-v1"]
WITHOUT_CHANCE = [task_id for task_id in PGX_IDS if task_id not in WITH_CHANCE]
# The plane that says that the position has occurred before.
REPEATED = {"AnimalShogi-v1": 23, "Chess-v1": 13, "GardnerChess-v1": 13}
TAG = "MPE2/SimpleTag-v3"


def legal_moves(info, random):
    return (random.random(info["legal_action_mask"].shape) * info["legal_action_mask"]).argmax(-1)


def with_seats_swapped(timestep):
    obs, reward, terminated, truncated, info = timestep
    info = info | {"current_player": 1 - info["current_player"]}
    return obs[::-1], reward[::-1], terminated, truncated, info


def compare_games(task_id, games, **options):
    """Play the same moves in both. Each library draws for itself who moves first."""
    mine, theirs = (module.make_gymnasium(task_id, **options) for module in (ours, wheel))
    random = np.random.default_rng(0)
    for _ in range(games):
        found, wanted = (pool.reset() for pool in (mine, theirs))
        is_swapped = found[1]["current_player"] != wanted[1]["current_player"]
        rest = np.zeros(2), np.zeros(1, bool), np.zeros(1, bool)
        found, wanted = ((obs, *rest, info) for obs, info in (found, wanted))
        while True:
            if task_id in REPEATED and found[0][..., REPEATED[task_id]].any():
                break  # EnvPool misses some repetitions
            if "Chess" in task_id:  # the moves / 100, which Pgx rounds in another way
                for obs in found[0], wanted[0]:
                    obs[..., -1] = np.rint(100 * obs[..., -1])
            assert_same(with_seats_swapped(found) if is_swapped else found, wanted)
            if wanted[2]:
                break
            moves = legal_moves(wanted[-1], random)
            found, wanted = mine.step(moves), theirs.step(moves)


@pytest.mark.parametrize("task_id", long_but(["TicTacToe-v1", "Othello-v1"], WITHOUT_CHANCE))
def test_a_game_is_the_wheels(task_id):
    compare_games(task_id, games=1)


def test_gos_options():
    compare_games("Go19x19-v1", games=3, board_size=9, komi=-3.5, max_terminal_steps=6)
    for option in {"rules": "chinese"}, {"history_length": 4}, {"board_size": 13}:
        with pytest.raises(ValueError, match=min(option)):
            ours.make_spec("Go9x9-v1", **option)


@pytest.mark.parametrize(
    ("task_id", "fields"),
    [
        ("KuhnPoker-v1", ["cards"]),
        ("LeducHoldem-v1", ["cards", "first_player"]),
        ("Backgammon-v1", ["dice", "turn"]),
    ],
)
def test_play_from_the_wheels_deal_or_roll(task_id, fields):
    mine, theirs = ours.make_gymnasium(task_id), wheel.make_gymnasium(task_id)
    random = np.random.default_rng(0)
    for _ in range(20):
        mine.reset()
        info, is_over = theirs.reset()[1], False
        mine._pool.set({name: info[name] for name in ("current_player", *fields)})
        while not is_over:
            moves = legal_moves(info, random)
            *_, is_over, _, info = wanted = theirs.step(moves)
            assert_same(mine.step(moves), wanted)
            is_over = is_over or task_id == "Backgammon-v1"  # its second move rolls again


def test_2048_from_the_wheels_boards():
    mine, theirs = (module.make_gymnasium("Play2048-v1", num_envs=8) for module in (ours, wheel))
    mine.reset()
    info, random = theirs.reset()[1], np.random.default_rng(0)
    for _ in range(15):
        mine._pool.set({"board": info["board"]})
        moves = legal_moves(info, random)
        found, (*_, info) = mine.step(moves), (wanted := theirs.step(moves))
        assert_same(found[1:4], wanted[1:4])
        assert (found[-1]["board"] != info["board"]).sum(axis=(1, 2)).max() <= 2  # the new tiles


def ids(*values):
    return np.array(values, np.int32)


@pytest.mark.parametrize(
    "arguments",
    [
        (ids(1, 2, 3, 4, 5, 6),),
        (ids(1, 2, 3, 4, 5, 6), ids(2, 0, 1)),
        ({"action": ids(1, 2, 3), "env_id": ids(2, 0, 1)},),
        ({"action": ids(1, 2, 3), "players": {"env_id": ids(2, 0, 1)}},),
        ({"action": ids(1, 2, 3, 4), "env_id": ids(1, 2, 0), "players.env_id": ids(2, 1, 2, 0)},),
    ],
)
def test_the_forms_of_a_turn(arguments):
    def boards(module):
        pool = module.make_gymnasium("TicTacToe-v1", num_envs=3)
        pool.reset()
        info = pool.step(*arguments)[-1]
        assert_same(info["players"]["env_id"], info["env_id"].repeat(2))
        return info["board"][info["env_id"].argsort()]  # with players, the wheel's order varies

    assert_same(boards(ours), boards(wheel))


@pytest.mark.parametrize("env_type", long_but(["gymnasium"], ["gymnasium", "dm"]))
@pytest.mark.parametrize("task_id", long_but([TAG], [TAG, "Go9x9-v1", "GardnerChess-v1"]))
def test_xla_gives_what_numpy_does(task_id, env_type):
    eager, jitted = (ours.make(task_id, env_type, num_envs=3) for _ in range(2))
    owners = np.tile(ids(2, 0, 1), eager.config["max_num_players"])
    action = {"action": np.arange(len(owners)) % 2, "players": {"env_id": owners}}
    eager.reset(), jitted.reset()
    handle, _, _, step = jitted.xla()
    found, wanted = jax.jit(step)(handle, action)[1], eager.step(action)
    assert jax.tree.structure(found) == jax.tree.structure(wanted)
    assert_same(
        *([np.asarray(jax.numpy.asarray(x)) for x in jax.tree.leaves(t)] for t in (found, wanted))
    )


def test_rows_of_simultaneous_moves_go_to_their_players():
    pool, plain = (
        ours.make_gym(TAG, num_envs=2, four_values=True),
        shoal.Pool("mpe2/simple_tag_v4", 2),
    )
    assert_same(pool.reset(), plain.reset(seed=42)[0].reshape(8, -1))
    moves = ids(1, 2, 3, 4, 0, 4, 2, 1).reshape(2, 4)
    for action in (
        moves.ravel().tolist(),
        {"players": {"action": moves.T.ravel(), "env_id": ids(0, 1).tolist() * 4}},
        {"players.action": moves[::-1].ravel(), "players.env_id": ids(1, 0).repeat(4)},
    ):
        pool = pickle.loads(pickle.dumps(pool))
        obs, reward, done, _ = pool.step(action)
        wanted = plain.step(moves)
        assert_same((obs, reward, done), (wanted[0].reshape(8, -1), wanted[1].ravel(), wanted[3]))


def test_an_async_pool_has_the_rows_of_the_envs_that_it_returns():
    pool = ours.make_dm(TAG, num_envs=4, batch_size=2, max_episode_steps=1)
    pool.async_reset()
    for _ in range(6):
        step_type, _, discount, state = pool.recv()
        assert_same(state.players.env_id, state.env_id.repeat(4))
        assert_same(discount == 0, (step_type == 2).repeat(4))
        pool.send(np.zeros(8, int), state.env_id)


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (np.zeros(2, int), "8 rows for 2 envs, not 2"),
        ({"action": np.zeros(8, int), "players.env_id": [0] * 8}, "env 0 has 8 rows"),
        ({"action": np.zeros(7, int), "players.env_id": [0, 1] * 4}, "7 actions for 8"),
        ({"action": [0] * 8, "players.action": [0] * 8}, "not both"),
    ],
)
def test_wrong_rows_are_refused(action, words):
    pool = ours.make_gymnasium(TAG, num_envs=2)
    pool.reset()
    with pytest.raises(ValueError, match=words):
        pool.step(action)
    assert pool.step(np.zeros(8, int))[-1]["elapsed_step"].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("action", "words"),
    [
        ([0, 1, 2, 3], "one for each env of the pool, or one for each player"),
        ({"action": [1, 2], "env_id": [2, 3]}, "must be the same ids"),
        ({"action": [1, 2, 3], "players.env_id": [0, 1, 77]}, "has env 77"),
    ],
)
def test_turns_for_other_envs_than_the_listed_are_refused(action, words):
    pool = ours.make_gymnasium("TicTacToe-v1", num_envs=4)
    pool.reset()
    with pytest.raises(ValueError, match=words):
        pool.step(action, [0, 1])


def test_options_that_leave_no_rows_are_refused():
    with pytest.raises(ValueError, match="less than the env's 4 players"):
        ours.make_spec(TAG, max_num_players=2)
    with pytest.raises(ValueError, match="change the shape"):
        ours.make_spec("TicTacToe-v1", wrappers=[FrameStackObservation(2)])


@pytest.mark.long
def test_a_users_turns_are_shown_only_to_the_mover(forget_loaded_envs):
    env_id = shoal.load_env(NIM)
    pool, plain = ours.make_gymnasium(env_id, num_envs=2), shoal.Pool(env_id, 2)
    pool.reset(), plain.reset(seed=42)
    obs, reward, *_, info = pool.step(ids(0, 0))
    wanted = plain.step(ids(0, 0))
    moves = info["players"]["id"] == info["current_player"].repeat(2)
    assert_same((obs[moves], reward), (wanted[0], wanted[1].ravel()))
    assert wanted[0].any()
    assert not obs[~moves].any()


@pytest.mark.long
@pytest.mark.parametrize(
    "register",
    [lambda: shoal.load_env(AUCTION), lambda: shoal.register_env("mpe2:mpe/simple_tag_v4")],
    ids=["C", "PettingZoo"],
)
def test_a_users_simultaneous_env(register, forget_loaded_envs):
    env_id = register()
    pool, plain = ours.make_gymnasium(env_id, num_envs=2), shoal.Pool(env_id, 2)
    pool.reset(), plain.reset(seed=42)
    count = len(plain.players)
    moves = np.arange(2 * count) % 3
    obs, reward, *_, info = pool.step(moves)
    wanted = plain.step(moves.reshape(2, count))
    assert_same((obs, reward), (np.concatenate(wanted[0]), wanted[1].ravel()))
    assert list(info["players"]) == ["env_id", "id"]
    assert pool.observation_space.shape == obs.shape[1:]
    assert pool.action_space.n == plain.single_action_space.nvec.max()
    assert ours.make_dm(env_id).reset().observation.players.id.tolist() == list(range(count))
    assert pool.spec.state_array_spec["obs"].shape == [-1, *obs.shape[1:]]


def test_envpools_id_names_shoals_outside_the_adapter():
    for task_id, (module, _, options) in wheel.registration.registry.specs.items():
        if task_id in PGX_IDS:
            assert module == "envpool.pgx"
            with pytest.raises(ValueError, match=f"use pgx/{options['task']}$"):
                shoal.make(task_id)
