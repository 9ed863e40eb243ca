"""Pong in three jitted actor loops, written against EnvPool's interface."""

import argparse
import time

import jax
import jax.numpy as jnp

from shoal.compat import envpool

NUM_ENVS = 8
UP, DOWN = 2, 3


def policy(obs):
    """Move towards the ball: the brightest thing between the paddles, in the newest frame."""
    court = obs[:, -1, 15:76]
    ball, paddle = court[:, :, 12:72].max(2).argmax(1), court[:, :, 74].argmax(1)
    return jnp.where(ball < paddle + 3, UP, DOWN)


# Each actor returns the body of its loop, and the body's first arguments.


def gymnasium_sync():
    envs = envpool.make_gymnasium("Pong-v5", num_envs=NUM_ENVS)
    handle, _, _, step = envs.xla()

    def act(handle, obs):
        handle, (obs, reward, *_) = step(handle, policy(obs))
        return (handle, obs), reward

    return act, (handle, envs.reset()[0])


def dm_env_sync():
    envs = envpool.make_dm("Pong-v5", num_envs=NUM_ENVS)
    handle, _, _, step = envs.xla()

    def act(handle, timestep):
        handle, timestep = step(handle, policy(timestep.observation.obs))
        return (handle, timestep), timestep.reward

    return act, (handle, envs.reset())


def dm_env_async():
    """Half of the envs are stepped in the background while the policy acts on the others."""
    envs = envpool.make_dm("Pong-v5", num_envs=2 * NUM_ENVS, batch_size=NUM_ENVS)
    handle, recv, send, _ = envs.xla()
    envs.async_reset()

    def act(handle):
        handle, timestep = recv(handle)
        seen = timestep.observation
        return (send(handle, policy(seen.obs), seen.env_id),), timestep.reward

    return act, (handle,)


def run(name, act, carry, steps):
    def body(_, state):
        carry, points = state
        carry, reward = act(*carry)
        return carry, points + reward.sum()

    loop = jax.jit(lambda carry: jax.lax.fori_loop(0, steps, body, (carry, 0.0))[1])
    loop = loop.lower(carry).compile()
    start = time.perf_counter()
    points = float(loop(carry))
    rate = steps * NUM_ENVS / (time.perf_counter() - start)
    print(f"{name:14} {steps * NUM_ENVS} env steps, {points:5.0f} points, {rate:.0f} steps/s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2000, help="turns of each loop")
    steps = parser.parse_args().steps
    run("Gymnasium sync", *gymnasium_sync(), steps)
    run("dm_env sync", *dm_env_sync(), steps)
    run("dm_env async", *dm_env_async(), steps)


if __name__ == "__main__":
    main()
