"""PPO learns a MuJoCo task, of Gymnasium or of dm_control. Each update is one jitted function."""

import argparse
import functools
import time
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from tqdm import tqdm

import ppo
import shoal
from shoal import wrappers

NUM_ENVS, DISCOUNT, CLIP = 16, 0.99, 0.2
RECENT = 20  # the updates whose episodes make up a reported return
WRAPPERS = [
    wrappers.RecordEpisodeStatistics(),
    wrappers.ClipAction(),
    wrappers.FlattenObservation(),  # dm_control's is a dict
    wrappers.NormalizeObservation(),
    wrappers.ClipObservation(-10, 10),
]


class Settings(NamedTuple):
    """PPO's hyperparameters. The defaults suit a few envs, on a slow physics."""

    steps: int = 128  # of each env, in one rollout
    epochs: int = 10
    minibatches: int = 16
    learning_rate: float = 5e-4
    gae_lambda: float = 0.95


DEFAULTS = Settings()


def make_envs(env_id, physics, num_envs=NUM_ENVS, **options):
    return shoal.make(
        env_id, num_envs, autoreset="same_step", physics=physics, wrappers=WRAPPERS, **options
    )


def freeze(envs, obs_rms):
    """Make new envs normalise their observations as those that a policy was trained on did."""
    envs.reset(seed=0)  # fields can be set only after a reset
    envs.pool.set({"obs_rms": obs_rms, "update_obs_rms": False})
    return envs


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


def update(step, optimizer, settings, learner, env, key):
    """Collect one rollout, and run PPO's epochs on it."""
    params, num_envs = learner[0], len(env[1])
    play_key, shuffle_key = jax.random.split(key)

    def play(env, noise):
        handle, obs = env
        action = mean_action(params, obs) + jnp.exp(params["log_std"]) * noise
        handle, timestep = step(handle, action)
        return (handle, timestep[0]), (obs, action, timestep)

    noise = jax.random.normal(play_key, (settings.steps, num_envs, len(params["log_std"])))
    env, (obs, action, (_, reward, terminated, truncated, info)) = jax.lax.scan(play, env, noise)
    values, finals = value(params, obs), value(params, info["final_obs"])
    td_error = reward + DISCOUNT * jnp.where(terminated, 0, finals) - values
    advantage = ppo.advantages(td_error, terminated | truncated, DISCOUNT * settings.gae_lambda)
    batch = obs, action, log_prob(params, obs, action), advantage, advantage + values

    def gradient_step(learner, rows):
        return ppo.gradient_step(loss, optimizer, batch, learner, rows), None

    minibatches = ppo.shuffle(shuffle_key, reward.size, settings.epochs, settings.minibatches)
    return jax.lax.scan(gradient_step, learner, minibatches)[0], env, ppo.ended(info)


def train(envs, updates, seed, settings=DEFAULTS):
    """After each update, yield the policy, and the total return and number of ended episodes."""
    obs, _ = envs.reset(seed=seed * envs.num_envs)
    handle, _, _, step = envs.xla()

    actor_key, critic_key, *keys = jax.random.split(jax.random.key(seed), 2 + updates)
    inputs, (outputs,) = obs.shape[1], envs.single_action_space.shape
    params = {
        "actor": ppo.make_network(actor_key, [inputs, 64, 64, outputs], 0.01),
        "critic": ppo.make_network(critic_key, [inputs, 64, 64, 1], 0.01),
        "log_std": jnp.full(outputs, -0.5, np.float32),
    }
    gradient_steps = updates * settings.epochs * settings.minibatches
    rate = optax.linear_schedule(settings.learning_rate, 0, gradient_steps)
    optimizer = optax.chain(optax.clip_by_global_norm(0.5), optax.adam(rate))
    learner, env = (params, optimizer.init(params)), (handle, obs)

    run = jax.jit(functools.partial(update, step, optimizer, settings))
    for key in keys:
        learner, env, (total, count) = run(learner, env, key)
        yield functools.partial(mean_action, learner[0]), float(total), int(count)


def learn(envs, steps, seed, settings=DEFAULTS):
    """Train for about `steps` env steps, with a progress bar. Return the policy and its curve.

    The curve has two rows: each update's total return, and its number of ended episodes.
    """
    steps_per_update = envs.num_envs * settings.steps
    updates, history = max(1, steps // steps_per_update), []
    with tqdm(desc="PPO", total=updates * steps_per_update, unit=" steps", unit_scale=True) as bar:
        for policy, total, count in train(envs, updates, seed, settings):  # noqa: B007
            history.append((total, count))
            if count:
                mean = np.divide(*np.sum(history[-RECENT:], axis=0))
                bar.set_postfix_str(f"mean return {mean:.0f}", refresh=False)
            bar.update(steps_per_update)
    return policy, np.transpose(history)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("id", nargs="?", default="InvertedPendulum-v5")
    parser.add_argument("--physics", default="mujoco", choices=["mujoco", "fast", "fast32"])
    parser.add_argument("--steps", type=int, default=250_000, help="env steps in all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", default="ppo_mujoco.png", help="where to save the curve")
    args = parser.parse_args()
    start = time.perf_counter()

    envs = make_envs(args.id, args.physics)
    _, (totals, counts) = learn(envs, args.steps, args.seed)
    ppo.plot(
        args.plot, args.id, NUM_ENVS * DEFAULTS.steps, totals, counts, envs.spec.reward_threshold
    )
    total, count = totals[-RECENT:].sum(), counts[-RECENT:].sum()
    if count:
        print(f"Mean return {total / count:.1f} over the last {count:.0f} episodes.")
    else:
        print("No episode has ended of late.")
    print(f"Took {time.perf_counter() - start:.0f} s. The learning curve is in {args.plot}.")


if __name__ == "__main__":
    main()
