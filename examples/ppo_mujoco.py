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
from shoal import wrappers

NUM_ENVS, STEPS = 16, 128
EPOCHS, MINIBATCHES, LEARNING_RATE = 10, 16, 5e-4
DISCOUNT, GAE_LAMBDA, CLIP = 0.99, 0.95, 0.2
WRAPPERS = [
    wrappers.RecordEpisodeStatistics(),
    wrappers.ClipAction(),
    wrappers.FlattenObservation(),  # dm_control's is a dict
    wrappers.NormalizeObservation(),
    wrappers.ClipObservation(-10, 10),
]


def make_envs(env_id, physics):
    return shoal.make(env_id, NUM_ENVS, autoreset="same_step", physics=physics, wrappers=WRAPPERS)


def mean_action(params, obs):
    return ppo.forward(params["actor"], obs)


def log_prob(params, obs, action):
    mean, std = mean_action(params, obs), jnp.exp(params["log_std"])
    return jax.scipy.stats.norm.logpdf(action, mean, std).sum(-1)


def value(params, obs):
    return ppo.forward(params["critic"], obs)[..., 0] / (1 - DISCOUNT)


def loss(params, obs, action, old_log_prob, advantage, target):
    objective = ppo.clipped_objective(log_prob(params, obs, action) - old_log_prob, advantage, CLIP)
    return (((value(params, obs) - target) * (1 - DISCOUNT)) ** 2).mean() - objective


def update(step, optimizer, learner, env, key):
    """Collect one rollout, and run PPO's epochs on it."""
    params = learner[0]
    play_key, shuffle_key = jax.random.split(key)

    def play(env, noise):
        handle, obs = env
        action = mean_action(params, obs) + jnp.exp(params["log_std"]) * noise
        handle, timestep = step(handle, action)
        return (handle, timestep[0]), (obs, action, timestep)

    noise = jax.random.normal(play_key, (STEPS, NUM_ENVS, len(params["log_std"])))
    env, (obs, action, (_, reward, terminated, truncated, info)) = jax.lax.scan(play, env, noise)
    values, finals = value(params, obs), value(params, info["final_obs"])
    td_error = reward + DISCOUNT * jnp.where(terminated, 0, finals) - values
    advantage = ppo.advantages(td_error, terminated | truncated, DISCOUNT * GAE_LAMBDA)
    batch = obs, action, log_prob(params, obs, action), advantage, advantage + values

    def gradient_step(learner, rows):
        return ppo.gradient_step(loss, optimizer, batch, learner, rows), None

    minibatches = ppo.shuffle(shuffle_key, NUM_ENVS * STEPS, EPOCHS, MINIBATCHES)
    return jax.lax.scan(gradient_step, learner, minibatches)[0], env, ppo.ended(info)


def train(envs, updates, seed):
    """After each update, yield the policy, and the total return and number of ended episodes."""
    obs, _ = envs.reset(seed=seed * NUM_ENVS)
    handle, _, _, step = envs.xla()

    actor_key, critic_key, *keys = jax.random.split(jax.random.key(seed), 2 + updates)
    inputs, (outputs,) = obs.shape[1], envs.single_action_space.shape
    params = {
        "actor": ppo.make_network(actor_key, [inputs, 64, 64, outputs], 0.01),
        "critic": ppo.make_network(critic_key, [inputs, 64, 64, 1], 0.01),
        "log_std": jnp.full(outputs, -0.5, np.float32),
    }
    rate = optax.linear_schedule(LEARNING_RATE, 0, updates * EPOCHS * MINIBATCHES)
    optimizer = optax.chain(optax.clip_by_global_norm(0.5), optax.adam(rate))
    learner, env = (params, optimizer.init(params)), (handle, obs)

    run = jax.jit(functools.partial(update, step, optimizer))
    for key in keys:
        learner, env, (total, count) = run(learner, env, key)
        yield functools.partial(mean_action, learner[0]), float(total), int(count)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("id", nargs="?", default="InvertedPendulum-v5")
    parser.add_argument("--physics", default="mujoco", choices=["mujoco", "fast", "fast32"])
    parser.add_argument("--steps", type=int, default=250_000, help="env steps in all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", default="ppo_mujoco.png", help="where to save the curve")
    args = parser.parse_args()
    start, updates = time.perf_counter(), max(1, args.steps // (NUM_ENVS * STEPS))

    envs, history = make_envs(args.id, args.physics), []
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
