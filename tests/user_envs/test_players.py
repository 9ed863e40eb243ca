"""Envs with players: their rewards by every route, under wrappers, and what is refused."""

import functools
import re

import gymnasium
import jax
import numpy as np
import pytest

import shoal
from envs.declaration import vectorize
from shoal import wrappers as w
from shoal._cli import bench, main
from shoal.compat import gymnax
from support import MODES, as_pure, as_under_jax, assert_same, draw_actions, long_but, rows, stack
from user_envs.sources import AUCTION, NIM, write

NUM_ENVS = 1100  # over two spans
PLAYERS = range(3)


class Auction(gymnasium.Env):
    """The twin of auction.c, with every player's reward or else with one's."""

    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (3,), np.float64)
    action_space = gymnasium.spaces.MultiDiscrete([3, 3, 3])

    def __init__(self, player=slice(None)):
        self.player = player

    def draw_prices(self):
        self.prices = self.np_random.uniform(0, [1, 2, 3])
        return self.prices

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.lot = 1
        return self.draw_prices(), {}

    def step(self, bids):
        reward, self.lot = self.lot - self.prices * bids, self.lot + 1
        return self.draw_prices(), reward[self.player], len(set(bids)) == 1, False, {}


@pytest.fixture
def auction():
    return shoal.load_env(AUCTION)


def play(envs, actions):
    envs.reset(seed=0)
    return [envs.step(row) for row in actions]


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_each_player_gets_its_own_reward_and_the_teams(auction, mode):
    ours = shoal.make(auction, 9, autoreset=mode)
    theirs = vectorize(Auction, 9, ours.metadata["autoreset_mode"], 7, num_players=3)
    actions = draw_actions(ours, 30)
    assert ours.players == ("north", "east", "south")
    assert_same(play(ours, actions), play(theirs, actions))


def test_an_env_without_players_has_no_axis_of_them():
    pool = shoal.Pool("CartPole-v1", 2)
    assert pool.players == ()
    assert play(pool, [[0, 1]])[0][1].shape == (2,)


def test_without_players_the_first_of_the_rewards_is_the_envs_own(tmp_path):
    edits = ".layout.num_players = PLAYERS,", "", "i < PLAYERS; i++) call", "i < 1; i++) call"
    pool = shoal.Pool(shoal.load_env(write(tmp_path / "env.c", AUCTION.read_text(), *edits)), 4)
    prices, _ = pool.reset(seed=0)
    assert_same(pool.step([[1, 0, 0]] * 4)[1], np.float32(1 - prices[:, 0]))


@pytest.mark.parametrize("per_env", [False, True])
def test_reward_wrappers_are_gymnasiums_for_each_player(auction, per_env):
    def make_one(player):
        env = gymnasium.wrappers.RepeatAction(gymnasium.wrappers.TimeLimit(Auction(player), 7), 2)
        env = gymnasium.wrappers.ClipReward(env, -1, 6)
        return gymnasium.wrappers.NormalizeReward(env) if per_env else env

    stacked = [w.RepeatAction(2), w.ClipReward(-1, 6), w.NormalizeReward(per_env=per_env)]
    ours = shoal.make(auction, 9, wrappers=[*stacked, w.RecordEpisodeStatistics()])
    actions = draw_actions(ours, 30)
    played = play(ours, actions)
    rtol = 1e-9 if per_env else 1e-6  # Gymnasium's vector wrapper keeps its returns in float32
    for player in PLAYERS:
        theirs = gymnasium.vector.SyncVectorEnv([functools.partial(make_one, player)] * 9)
        theirs = theirs if per_env else gymnasium.wrappers.vector.NormalizeReward(theirs)
        theirs = gymnasium.wrappers.vector.RecordEpisodeStatistics(theirs)
        for (_, reward, *_), (_, expected, *_) in zip(played, play(theirs, actions), strict=True):
            np.testing.assert_allclose(reward[:, player], expected, rtol=rtol)
        np.testing.assert_allclose(
            np.array(ours.return_queue)[:, player], theirs.return_queue, atol=10 * rtol
        )
        assert ours.length_queue == theirs.length_queue


def every_stage():
    return [
        w.RecordEpisodeStatistics(stats_key="raw"),
        w.RepeatAction(2),
        w.NormalizeObservation(),
        w.NormalizeReward(),
        w.ClipReward(-1, 1),
        w.RecordEpisodeStatistics(),
    ]


def without_times(timestep):
    for key in timestep[4].keys() & {"raw", "episode"}:
        del timestep[4][key]["t"]
    return timestep


@pytest.mark.parametrize("mode", long_but(["next_step"], MODES[:2]))
@pytest.mark.parametrize("wrappers", [list, every_stage])
def test_every_route_gives_the_same_rewards(auction, wrappers, mode):
    def start(num_threads=3):
        pool = shoal.Pool(auction, NUM_ENVS, num_threads=num_threads, **options)
        pool.reset(seed=0)
        return pool

    options = {"autoreset": mode, "wrappers": wrappers()}
    alone, queued = start(1), start()
    actions = draw_actions(alone, 10)
    expected = stack([without_times(alone.step(row)) for row in actions])
    assert expected[1].shape == (10, NUM_ENVS, 3)

    for t, row in enumerate(actions):
        queued.restore(queued.snapshot())
        queued.send(row)
        assert_same(without_times(queued.recv()), rows(expected, t))
    handle, _, _, step = start().xla()
    assert_same(jax.lax.scan(step, handle, actions)[1], as_under_jax(expected))
    env = shoal.jax.make(auction, **options)
    _, timesteps = jax.lax.scan(env.step, env.reset(seed=np.arange(NUM_ENVS))[0], actions)
    assert_same(tuple(timesteps), as_pure(expected))


def test_a_bad_action_gives_every_player_of_its_env_nan(auction):
    env = shoal.jax.make(auction)
    bids = np.array([[0, 1, 2], [0, 3, 2], [2, 1, 0]])
    _, timestep = env.step(env.reset(seed=np.arange(3))[0], bids)
    assert np.isnan(timestep.reward).tolist() == [[False] * 3, [True] * 3, [False] * 3]


def test_the_callers_array_of_rewards_needs_the_axis(auction):
    pool, reward = shoal.Pool(auction, 2), np.zeros((2, 3), np.float32)
    obs, _ = pool.reset(seed=0)
    with pytest.raises(ValueError, match=r"reward.* must have the dtype and the shape"):
        pool.step(np.ones((2, 3), int), out=(None, np.zeros(2, np.float32), None, None))
    pool.step(np.ones((2, 3), int), out=(None, reward, None, None))
    assert_same(reward, np.float32(1 - obs))


@pytest.mark.parametrize("make", [shoal.Env, gymnax.make])
def test_an_interface_with_one_reward_refuses_players(make):
    with pytest.raises(ValueError, match="pgx/tic_tac_toe has a reward for each player"):
        make("pgx/tic_tac_toe")


@pytest.mark.parametrize("wrapper", [w.RepeatAction(2), w.StickyAction(0.5)], ids=type)
def test_no_wrapper_repeats_a_move_for_the_next_player(wrapper):
    with pytest.raises(ValueError, match="players take turns"):
        shoal.Pool("pgx/tic_tac_toe", wrappers=[wrapper])


WRONG = {
    "from 1 to 1024 players, not -2": ("num_players = 2", "num_players = -2"),
    "from 1 to 1024 players, not 1025": ("num_players = 2", "num_players = 1025"),
    "'current_player' must be one int32": ('r", SHOAL_INT32', 'r", SHOAL_FLOAT32'),
    "'legal_action_mask' must be bool": ("SHOAL_BOOL", "SHOAL_UINT8"),
    "then an axis of its choices": (".choices = ACTIONS", ".choices = 4"),
}


@pytest.mark.parametrize("words", long_but(["then an axis of its choices"], WRONG))
def test_a_wrong_declaration_is_named(words, tmp_path):
    with pytest.raises(ValueError, match=words):
        shoal.Pool(shoal.load_env(write(tmp_path / "nim.c", NIM.read_text(), *WRONG[words])))


# Faults that only whole games reach, each with the message that names it.
LATE_FAULTS = {
    "the game goes on, but legal_action_mask allows no action": (
        "!find_moves(self) || !is_legal;",
        "(find_moves(self), !is_legal);",
    ),
    "the game goes on, but current_player is no player": ("= !mover;", "= self->player + 1;"),
    "step writes out of bounds, past .* 'reward'": ("[mover] = is", "[mover + is_legal] = is"),
}


@pytest.mark.long
@pytest.mark.parametrize("words", LATE_FAULTS)
def test_check_plays_legal_moves_to_the_end(words, tmp_path, capfd):
    assert (
        main(["check", str(write(tmp_path / "nim.c", NIM.read_text(), *LATE_FAULTS[words]))]) == 1
    )
    assert re.search(words, "".join(capfd.readouterr()))


@pytest.mark.long
@pytest.mark.parametrize("path", [NIM, AUCTION], ids=lambda path: path.stem)
def test_check_passes_sound_games(path, capfd):
    assert main(["check", str(path)]) == 0
    assert "WARN" not in capfd.readouterr().out


def test_every_run_of_the_benchmark_plays_legal_moves():
    env_id = shoal.load_env(NIM)
    envs, actions = bench.shoal_envs(env_id, 8, 1), bench.draw_actions(env_id, 8)

    def run():
        for row in actions:
            obs, _, ended, *_ = envs.step(row)
            assert not obs[ended].any()  # an illegal move would leave stones
        runs.append(envs.pool.snapshot())

    runs = []
    bench.race([bench.replaying(envs.pool, lambda: bench.Contender("", run, 1))], 1, 1e-9)
    untimed, timed = runs
    assert untimed == timed
