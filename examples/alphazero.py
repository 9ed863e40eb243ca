"""AlphaZero-style self-play on connect four, with mctx's Gumbel search (Danihelka et al., 2022).

Every node of the search tree keeps the state of a pure env. The network learns the search's policy
and each game's result. Before and after, it plays a random player.
"""

import argparse
import time

import jax
import jax.numpy as jnp
import mctx
import optax
from tqdm import tqdm

import ppo
import shoal.jax

GAMES, TURNS, SIMULATIONS = 256, 42, 16  # in one round of self-play
WIDTH, EPOCHS, MINIBATCHES, LEARNING_RATE = 256, 2, 32, 2e-3
RANDOM_SHARE = 0.2  # of self-play's moves, which would otherwise reach only a few kinds of position
TEST_GAMES = 1000

env = shoal.jax.make("pgx/connect_four", autoreset="disabled")  # a game that is over stays so
optimizer = optax.adam(LEARNING_RATE)


def predict(network, obs, mask):
    """Return the logits of the legal moves, and the value for the player to move."""
    x = obs.reshape(len(obs), -1).astype(jnp.float32)
    for weights, bias in network[:-1]:
        x = jax.nn.relu(x @ weights + bias)
    x = x @ network[-1][0] + network[-1][1]
    return jnp.where(mask, x[:, :-1], -1e9), jnp.tanh(x[:, -1])


def reward_of(player, timestep):
    return jnp.take_along_axis(timestep.reward, player[:, None], -1)[:, 0]


def expand(network, key, move, node):
    """Play a move in the search tree. The discount of -1 turns the next player's value around."""
    state, mover = node
    state, timestep = env.step(state, move)
    logits, value = predict(network, timestep.obs, timestep.info["legal_action_mask"])
    discount = jnp.where(timestep.terminated, 0.0, -1.0)
    output = mctx.RecurrentFnOutput(
        reward=reward_of(mover, timestep), discount=discount, prior_logits=logits, value=value
    )
    return output, (state, timestep.info["current_player"])


def search(network, state, now, key, noise):
    """Search from every game's position. `noise` scales the Gumbel noise that varies the moves."""
    mask, mover = now.info["legal_action_mask"], now.info["current_player"]
    logits, value = predict(network, now.obs, mask)
    root = mctx.RootFnOutput(prior_logits=logits, value=value, embedding=(state, mover))
    return mctx.gumbel_muzero_policy(
        network, key, root, expand, SIMULATIONS, ~mask, gumbel_scale=noise
    )


def random_moves(now, key):
    return jax.random.categorical(key, jnp.log(now.info["legal_action_mask"]))


def self_play(network, key):
    """Play TURNS moves in every env, and return the positions with their targets."""

    def turn(games, key):
        state, now = games
        search_key, share_key, move_key, reset_key = jax.random.split(key, 4)
        found = search(network, state, now, search_key, noise=1.0)
        is_random = jax.random.bernoulli(share_key, RANDOM_SHARE, (GAMES,))
        state, after = env.step(
            state, jnp.where(is_random, random_moves(now, move_key), found.action)
        )
        games = env.reset(jax.random.split(reset_key, GAMES), state=state, mask=after.terminated)
        position = now.obs, now.info["legal_action_mask"], found.action_weights
        return games, (position, reward_of(now.info["current_player"], after), after.terminated)

    def look_back(later, now):
        """Return the game's result for a turn's mover, and whether that game was played out."""
        reward, ended = now
        result = jnp.where(ended, reward, -later[0]), ended | later[1]
        return result, result

    games = env.reset(jax.random.split(key, GAMES))
    turn_keys = jax.random.split(jax.random.fold_in(key, GAMES), TURNS)
    _, (positions, *outcomes) = jax.lax.scan(turn, games, turn_keys)
    unknown = jnp.zeros(GAMES), jnp.zeros(GAMES, bool)
    _, results = jax.lax.scan(look_back, unknown, outcomes, reverse=True)
    return *positions, *results


def loss(network, obs, mask, policy, result, is_known):
    logits, value = predict(network, obs, mask)
    return (optax.softmax_cross_entropy(logits, policy) + is_known * (value - result) ** 2).mean()


@jax.jit
def improve(learner, key):
    play_key, shuffle_key = jax.random.split(key)
    positions = self_play(learner[0], play_key)

    def step(learner, rows):
        return ppo.gradient_step(loss, optimizer, positions, learner, rows), None

    minibatches = ppo.shuffle(shuffle_key, GAMES * TURNS, EPOCHS, MINIBATCHES)
    return jax.lax.scan(step, learner, minibatches)[0]


@jax.jit
def play_random_player(network, key):
    """Return each game's result for the network. It is player 0, and so starts half of them."""

    def turn(games, key):
        state, now = games
        own = search(network, state, now, key, noise=0.0).action
        moves = jnp.where(now.info["current_player"] == 0, own, random_moves(now, key))
        state, after = env.step(state, moves)
        return (state, after), after.reward[:, 0]

    reset_key, move_key = jax.random.split(key)
    games = env.reset(jax.random.split(reset_key, TEST_GAMES))
    return jax.lax.scan(turn, games, jax.random.split(move_key, TURNS))[1].sum(0)


def report(when, results):
    wins, draws, losses = ((results == result).sum() for result in (1, 0, -1))
    print(f"{when}, against a random player: {wins} wins, {draws} draws and {losses} losses.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    began = time.perf_counter()
    network_key, test_key, *keys = jax.random.split(jax.random.key(args.seed), 2 + args.rounds)
    network = ppo.make_network(network_key, [6 * 7 * 2, WIDTH, WIDTH, 7 + 1], 0.01)
    learner = network, optimizer.init(network)
    report("Untrained", play_random_player(network, test_key))
    for key in tqdm(keys, "self-play"):
        learner = jax.block_until_ready(improve(learner, key))
    report(f"After {time.perf_counter() - began:.0f} s", play_random_player(learner[0], test_key))


if __name__ == "__main__":
    main()
