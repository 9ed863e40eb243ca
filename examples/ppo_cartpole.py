"""PPO learns CartPole. All of training, env steps included, is one jitted function."""

import argparse
import time

import jax
import jax.numpy as jnp
import numpy as np
import optax
from tqdm import tqdm

import ppo
import shoal
from shoal.wrappers import RecordEpisodeStatistics

NUM_ENVS, STEPS, UPDATES = 64, 128, 150
EPOCHS, MINIBATCHES, LEARNING_RATE = 4, 8, 1e-3
DISCOUNT, GAE_LAMBDA, CLIP, VALUE_SCALE = 0.99, 0.95, 0.2, 100
GOAL, WRAPPERS = 475, [RecordEpisodeStatistics()]


def log_prob(params, obs, action):
    return ppo.log_prob(ppo.forward(params["actor"], obs), action)


def value(params, obs):
    return ppo.forward(params["critic"], obs)[..., 0] * VALUE_SCALE


def collect(step, params, env, key, discount, gae_lambda):
    """Play STEPS steps in every env. `step` runs in Shoal's C engine."""

    def play(env, key):
        handle, obs = env
        action = jax.random.categorical(key, ppo.forward(params["actor"], obs))
        handle, timestep = step(handle, action)
        return (handle, timestep[0]), (obs, action, timestep)

    env, (obs, action, timesteps) = jax.lax.scan(play, env, jax.random.split(key, STEPS))
    _, reward, terminated, truncated, info = timesteps

    # A truncated episode bootstraps from its final observation; a terminated one does not.
    values, finals = value(params, obs), value(params, info["final_obs"])
    td_error = reward + discount * jnp.where(terminated, 0, finals) - values
    advantage = ppo.advantages(td_error, terminated | truncated, discount * gae_lambda)
    batch = obs, action, log_prob(params, obs, action), advantage, advantage + values
    return env, batch, *ppo.ended(info)


def loss(params, obs, action, old_log_prob, advantage, target):
    objective = ppo.clipped_objective(log_prob(params, obs, action) - old_log_prob, advantage, CLIP)
    error = (value(params, obs) - target) / VALUE_SCALE
    return (error**2).mean() - objective


def learn(
    step,
    report,
    handle,
    obs,
    key,
    updates=UPDATES,
    num_actions=2,
    discount=DISCOUNT,
    gae_lambda=GAE_LAMBDA,
):
    """Return the networks, and each update's total return and number of ended episodes."""
    actor_key, critic_key, key = jax.random.split(key, 3)
    params = {
        "actor": ppo.make_network(actor_key, [obs.shape[-1], 64, 64, num_actions], 0.01),
        "critic": ppo.make_network(critic_key, [obs.shape[-1], 64, 64, 1], 1.0),
    }
    optimizer = optax.adam(optax.linear_schedule(LEARNING_RATE, 0, updates * EPOCHS * MINIBATCHES))

    def update(carry, key):
        learner, env = carry
        play_key, shuffle_key = jax.random.split(key)
        env, batch, total_return, episodes = collect(
            step, learner[0], env, play_key, discount, gae_lambda
        )

        def gradient_step(learner, rows):
            return ppo.gradient_step(loss, optimizer, batch, learner, rows), None

        minibatches = ppo.shuffle(shuffle_key, NUM_ENVS * STEPS, EPOCHS, MINIBATCHES)
        learner, _ = jax.lax.scan(gradient_step, learner, minibatches)
        jax.debug.callback(report, total_return / episodes)
        return (learner, env), (total_return, episodes)

    start = (params, optimizer.init(params)), (handle, obs)
    ((params, _), _), curve = jax.lax.scan(update, start, jax.random.split(key, updates))
    return params, curve


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", default="ppo_cartpole.png", help="where to save the curve")
    args = parser.parse_args()
    start = time.perf_counter()

    envs = shoal.make("CartPole-v1", NUM_ENVS, autoreset="same_step", wrappers=WRAPPERS)
    obs, _ = envs.reset(seed=args.seed * NUM_ENVS)
    handle, _, _, step = envs.xla()

    with tqdm(total=UPDATES, desc="PPO", unit="update") as bar:

        def report(mean_return):
            if not np.isnan(mean_return):
                bar.set_postfix_str(f"mean return {mean_return:.0f}", refresh=False)
            bar.update()

        run = jax.jit(learn, static_argnums=(0, 1))
        results = run(step, report, handle, obs, jax.random.key(args.seed))
        _, (total_returns, episodes) = jax.device_get(results)

    ppo.plot(args.plot, "CartPole-v1", NUM_ENVS * STEPS, total_returns, episodes, GOAL)
    total, count = total_returns[-20:].sum(), episodes[-20:].sum()
    print(f"Mean return {total / count:.1f} over the last {count} episodes (goal {GOAL}).")
    print(f"Took {time.perf_counter() - start:.0f} s. The learning curve is in {args.plot}.")


if __name__ == "__main__":
    main()
