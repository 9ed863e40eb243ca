"""PPO learns a MuJoCo task, of Gymnasium or of dm_control. Each update is one jitted function."""

import argparse
import functools
import time

import jax
import jax.numpy as jnp
import numpy as np
import optax
from tqdm import tqdm

import ppo
import shoal

NUM_ENVS, STEPS = 16, 128
EPOCHS, MINIBATCHES, LEARNING_RATE = 10, 16, 5e-4
DISCOUNT, GAE_LAMBDA, CLIP = 0.99, 0.95, 0.2


def flatten(obs):
    return jnp.concatenate([part.reshape(NUM_ENVS, -1) for part in jax.tree.leaves(obs)], axis=1)


def update_moments(moments, samples):
    """Add a rollout's observations to a running count, mean and variance."""
    count, mean, variance = moments
    share = NUM_ENVS * STEPS / (count + NUM_ENVS * STEPS)
    shift = samples.mean((0, 1)) - mean
    variance = (1 - share) * (variance + share * shift**2) + share * samples.var((0, 1))
    return count + NUM_ENVS * STEPS, mean + share * shift, variance


def normalise(obs, moments):
    return jnp.clip((obs - moments[1]) / jnp.sqrt(moments[2] + 1e-8), -10, 10)


def mean_action(params, moments, obs):
    return ppo.forward(params["actor"], normalise(obs, moments))


def log_prob(params, inputs, action):
    mean, std = ppo.forward(params["actor"], inputs), jnp.exp(params["log_std"])
    return jax.scipy.stats.norm.logpdf(action, mean, std).sum(-1)


def value(params, inputs):
    return ppo.forward(params["critic"], inputs)[..., 0] / (1 - DISCOUNT)


def loss(params, inputs, action, old_log_prob, advantage, target):
    log_ratio = log_prob(params, inputs, action) - old_log_prob
    objective = ppo.clipped_objective(log_ratio, advantage, CLIP)
    return (((value(params, inputs) - target) * (1 - DISCOUNT)) ** 2).mean() - objective


def update(step, space, optimizer, learner, moments, env, key):
    """Collect one rollout, and run PPO's epochs on it."""
    params = learner[0]
    play_key, shuffle_key = jax.random.split(key)

    def play(env, noise):
        handle, obs, score = env
        action = mean_action(params, moments, obs) + jnp.exp(params["log_std"]) * noise
        handle, (next_obs, reward, terminated, truncated, info) = step(
            handle, action.clip(space.low, space.high)
        )
        done, score = terminated | truncated, score + reward
        record = obs, action, reward, terminated, done, flatten(info["final_obs"]), score
        return (handle, flatten(next_obs), jnp.where(done, 0, score)), record

    noise = jax.random.normal(play_key, (STEPS, NUM_ENVS, *space.shape))
    env, (obs, action, reward, terminated, done, final_obs, score) = jax.lax.scan(play, env, noise)
    inputs = normalise(obs, moments)
    values, finals = value(params, inputs), value(params, normalise(final_obs, moments))
    advantage = ppo.advantages(
        reward + DISCOUNT * jnp.where(terminated, 0, finals) - values, done, DISCOUNT * GAE_LAMBDA
    )
    batch = inputs, action, log_prob(params, inputs, action), advantage, advantage + values

    def gradient_step(learner, rows):
        return ppo.gradient_step(loss, optimizer, batch, learner, rows), None

    learner, _ = jax.lax.scan(
        gradient_step, learner, ppo.shuffle(shuffle_key, NUM_ENVS * STEPS, EPOCHS, MINIBATCHES)
    )
    return (learner, update_moments(moments, obs), env), (
        jnp.where(done, score, 0).sum(),
        done.sum(),
    )


def train(envs, updates, seed):
    """After each update, yield the policy, and the total return and number of ended episodes."""
    obs, space = flatten(envs.reset(seed=seed * NUM_ENVS)[0]), envs.single_action_space
    handle, _, _, step = envs.xla()

    actor_key, critic_key, *keys = jax.random.split(jax.random.key(seed), 2 + updates)
    inputs, (outputs,) = obs.shape[1], space.shape
    params = {
        "actor": ppo.make_network(actor_key, [inputs, 64, 64, outputs], 0.01),
        "critic": ppo.make_network(critic_key, [inputs, 64, 64, 1], 0.01),
        "log_std": jnp.full(outputs, -0.5, np.float32),
    }
    rate = optax.linear_schedule(LEARNING_RATE, 0, updates * EPOCHS * MINIBATCHES)
    optimizer = optax.chain(optax.clip_by_global_norm(0.5), optax.adam(rate))
    moments = jnp.float32(0), jnp.zeros(inputs), jnp.ones(inputs)
    carry = (params, optimizer.init(params)), moments, (handle, obs, jnp.zeros(NUM_ENVS))

    run = jax.jit(functools.partial(update, step, space, optimizer))
    for key in keys:
        carry, (total, count) = run(*carry, key)
        (params, _), moments, _ = carry
        yield functools.partial(mean_action, params, moments), float(total), int(count)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("id", nargs="?", default="InvertedPendulum-v5")
    parser.add_argument("--physics", default="mujoco", choices=["mujoco", "fast", "fast32"])
    parser.add_argument("--steps", type=int, default=250_000, help="env steps in all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", default="ppo_mujoco.png", help="where to save the curve")
    args = parser.parse_args()
    start, updates = time.perf_counter(), max(1, args.steps // (NUM_ENVS * STEPS))

    envs, history = shoal.make(args.id, NUM_ENVS, autoreset="same_step", physics=args.physics), []
    for _, total, count in (bar := tqdm(train(envs, updates, args.seed), "PPO", updates)):
        history.append((total, count))
        if count:
            bar.set_postfix_str(f"mean return {total / count:.0f}", refresh=False)

    totals, counts = np.transpose(history)
    ppo.plot(args.plot, args.id, NUM_ENVS * STEPS, totals, counts, envs.spec.reward_threshold)
    if count := counts[-20:].sum():
        print(f"Mean return {totals[-20:].sum() / count:.1f} over the last {count:.0f} episodes.")
    else:
        print("No episode has ended of late.")
    print(f"Took {time.perf_counter() - start:.0f} s. The learning curve is in {args.plot}.")


if __name__ == "__main__":
    main()
