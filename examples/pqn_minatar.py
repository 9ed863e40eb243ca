"""PQN learns a MinAtar game, through gymnax's interface.

PQN (Gallici et al., 2024) is Q-learning on parallel envs, with layer normalisation in place of a
replay buffer and a target network.
"""

import argparse
import time

import jax
import jax.numpy as jnp
import numpy as np
import optax
from tqdm import tqdm

import ppo
from shoal.compat import gymnax
from shoal.wrappers import RecordEpisodeStatistics

NUM_ENVS, STEPS, WIDTH = 128, 32, 128
EPOCHS, MINIBATCHES, LEARNING_RATE = 2, 16, 1e-3
DISCOUNT, LAMBDA, FINAL_EPSILON = 0.99, 0.65, 0.01


def q_values(network, obs):
    x = obs.reshape(*obs.shape[:-3], -1)
    for weights, bias in network[:-1]:
        x = jax.nn.relu(jax.nn.standardize(x @ weights + bias))
    return x @ network[-1][0] + network[-1][1]


def collect(env, network, epsilon, envs, key):
    """Play STEPS epsilon-greedy steps in every env, and return the targets of Q(lambda)."""

    def play(envs, key):
        obs, state = envs
        explore_key, action_key, step_key = jax.random.split(key, 3)
        q = q_values(network, obs)
        explores = jax.random.bernoulli(explore_key, epsilon, (NUM_ENVS,))
        random_action = jax.random.randint(action_key, (NUM_ENVS,), 0, env.num_actions)
        action = jnp.where(explores, random_action, q.argmax(-1))
        keys = jax.random.split(step_key, NUM_ENVS)
        next_obs, state, *results = jax.vmap(env.step)(keys, state, action)
        return (next_obs, state), (obs, action, q.max(-1), *results)

    envs, rollout = jax.lax.scan(play, envs, jax.random.split(key, STEPS))
    obs, action, value, reward, terminated, truncated, info = rollout

    # Q(lambda)'s target is the greedy value plus a decayed sum of TD errors, as in PPO's advantages
    next_value = q_values(network, info["final_observation"]).max(-1)
    td_error = reward + DISCOUNT * info["discount"] * next_value - value
    target = value + ppo.advantages(td_error, terminated | truncated, DISCOUNT * LAMBDA)
    return envs, (obs, action, target), ppo.ended(info)


def loss(network, obs, action, target):
    chosen = jnp.take_along_axis(q_values(network, obs), action[:, None], -1)[:, 0]
    return ((chosen - target) ** 2).mean()


def train(env, updates, key):
    """Yield the total return and the number of the episodes that ended in each update."""
    network_key, reset_key, key = jax.random.split(key, 3)
    sizes = [np.prod(env.obs_shape), WIDTH, WIDTH, env.num_actions]
    network = ppo.make_network(network_key, sizes, 0.1)
    rate = optax.linear_schedule(LEARNING_RATE, 0, updates * EPOCHS * MINIBATCHES)
    optimizer = optax.chain(optax.clip_by_global_norm(10), optax.adam(rate))
    epsilon = optax.linear_schedule(1, FINAL_EPSILON, max(updates // 5, 1))

    @jax.jit
    def update(learner, envs, index):
        play_key, shuffle_key = jax.random.split(jax.random.fold_in(key, index))
        envs, batch, ended = collect(env, learner[0], epsilon(index), envs, play_key)

        def gradient_step(learner, rows):
            return ppo.gradient_step(loss, optimizer, batch, learner, rows), None

        minibatches = ppo.shuffle(shuffle_key, NUM_ENVS * STEPS, EPOCHS, MINIBATCHES)
        return jax.lax.scan(gradient_step, learner, minibatches)[0], envs, ended

    learner = network, optimizer.init(network)
    envs = jax.vmap(env.reset)(jax.random.split(reset_key, NUM_ENVS))
    for index in range(updates):
        learner, envs, ended = update(learner, envs, index)
        yield jax.device_get(ended)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("id", nargs="?", default="Breakout-MinAtar")
    parser.add_argument("--steps", type=int, default=5_000_000, help="env steps in all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", default="pqn_minatar.png", help="where to save the curve")
    args = parser.parse_args()
    start = time.perf_counter()

    env, _ = gymnax.make(args.id, six_values=True, wrappers=[RecordEpisodeStatistics()])
    updates = max(args.steps // (NUM_ENVS * STEPS), 1)
    results = tqdm(train(env, updates, jax.random.key(args.seed)), "PQN", updates, unit="update")
    total_returns, episodes = np.transpose(list(results))

    ppo.plot(args.plot, args.id, NUM_ENVS * STEPS, total_returns, episodes, algorithm="PQN")
    last = max(updates // 20, 1)
    total, count = total_returns[-last:].sum(), episodes[-last:].sum()
    if count:
        print(f"Mean return {total / count:.1f} over the last {count:.0f} episodes.")
    else:
        print("No episode has ended lately; train for more steps.")
    print(f"Took {time.perf_counter() - start:.0f} s. The learning curve is in {args.plot}.")


if __name__ == "__main__":
    main()
