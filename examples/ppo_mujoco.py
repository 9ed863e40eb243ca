"""PPO learns a MuJoCo task, of Gymnasium or of dm_control. Each update is one jitted function."""

import argparse
import functools
import time

import jax
import jax.numpy as jnp
import numpy as np
import optax
from tqdm import trange

import ppo
import shoal

NUM_ENVS, STEPS = 16, 128
EPOCHS, MINIBATCHES, LEARNING_RATE = 10, 16, 5e-4
DISCOUNT, GAE_LAMBDA, CLIP = 0.99, 0.95, 0.2


def flatten(obs):
    return jnp.concatenate([part.reshape(NUM_ENVS, -1) for part in jax.tree.leaves(obs)], axis=1)


def absorb(moments, samples):
    """Add a rollout to a running count, mean and variance."""
    count, mean, variance = moments
    share = NUM_ENVS * STEPS / (count + NUM_ENVS * STEPS)
    shift = samples.mean((0, 1)) - mean
    variance = (1 - share) * (variance + share * shift**2) + share * samples.var((0, 1))
    return count + NUM_ENVS * STEPS, mean + share * shift, variance


def standardise(obs, moments):
    return jnp.clip((obs - moments[1]) / jnp.sqrt(moments[2] + 1e-8), -10, 10)


def log_prob(params, seen, action):
    mean, spread = ppo.forward(params["actor"], seen), jnp.exp(params["log_spread"])
    return jax.scipy.stats.norm.logpdf(action, mean, spread).sum(-1)


def value(params, seen):
    return ppo.forward(params["critic"], seen)[..., 0] / (1 - DISCOUNT)


def loss(params, seen, action, old_log_prob, advantage, target):
    gain = ppo.clipped_gain(log_prob(params, seen, action) - old_log_prob, advantage, CLIP)
    return (((value(params, seen) - target) * (1 - DISCOUNT)) ** 2).mean() - gain


def update(step, space, optimizer, learner, moments, env, key):
    params = learner[0]
    play_key, shuffle_key = jax.random.split(key)

    def play(env, noise):
        handle, obs, score = env
        action = ppo.forward(params["actor"], standardise(obs, moments))
        action += jnp.exp(params["log_spread"]) * noise
        handle, (next_obs, reward, terminated, truncated, info) = step(
            handle, action.clip(space.low, space.high)
        )
        done, score = terminated | truncated, score + reward
        record = obs, action, reward, terminated, done, flatten(info["final_obs"]), score
        return (handle, flatten(next_obs), jnp.where(done, 0, score)), record

    noise = jax.random.normal(play_key, (STEPS, NUM_ENVS, *space.shape))
    env, (obs, action, reward, terminated, done, final_obs, score) = jax.lax.scan(play, env, noise)
    seen = standardise(obs, moments)
    values, finals = value(params, seen), value(params, standardise(final_obs, moments))
    advantage = ppo.advantages(
        reward + DISCOUNT * jnp.where(terminated, 0, finals) - values, done, DISCOUNT * GAE_LAMBDA
    )
    batch = seen, action, log_prob(params, seen, action), advantage, advantage + values

    def descend(learner, rows):
        return ppo.descend(loss, optimizer, batch, learner, rows), None

    learner, _ = jax.lax.scan(
        descend, learner, ppo.shuffle(shuffle_key, NUM_ENVS * STEPS, EPOCHS, MINIBATCHES)
    )
    return (learner, absorb(moments, obs), env), (jnp.where(done, score, 0).sum(), done.sum())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("id", nargs="?", default="InvertedPendulum-v5")
    parser.add_argument("--steps", type=int, default=250_000, help="env steps in all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", default="ppo_mujoco.png", help="where to save the curve")
    args = parser.parse_args()
    start, updates = time.perf_counter(), max(1, args.steps // (NUM_ENVS * STEPS))

    envs = shoal.make(args.id, NUM_ENVS, autoreset="same_step")
    obs, space = flatten(envs.reset(seed=args.seed * NUM_ENVS)[0]), envs.single_action_space
    handle, _, _, step = envs.xla()

    actor_key, critic_key, *keys = jax.random.split(jax.random.key(args.seed), 2 + updates)
    inputs, (outputs,) = obs.shape[1], space.shape
    params = {
        "actor": ppo.make_network(actor_key, [inputs, 64, 64, outputs], 0.01),
        "critic": ppo.make_network(critic_key, [inputs, 64, 64, 1], 0.01),
        "log_spread": jnp.full(outputs, -0.5, np.float32),
    }
    rate = optax.linear_schedule(LEARNING_RATE, 0, updates * EPOCHS * MINIBATCHES)
    optimizer = optax.chain(optax.clip_by_global_norm(0.5), optax.adam(rate))
    moments = jnp.float32(0), jnp.zeros(inputs), jnp.ones(inputs)
    carry = (params, optimizer.init(params)), moments, (handle, obs, jnp.zeros(NUM_ENVS))

    run, history = jax.jit(functools.partial(update, step, space, optimizer)), []
    for index in (bar := trange(updates, desc="PPO", unit="update")):
        carry, (total, count) = run(*carry, keys[index])
        history.append((float(total), int(count)))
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
