"""An ant learns to run by PPO on the fast physics, and is then scored and filmed on MuJoCo's."""

import argparse
import itertools
import time

import numpy as np

import ppo
from ppo_mujoco import Settings, freeze, learn, make_envs

ENV_ID, NUM_ENVS = "Ant-v5", 256
TASK = {"include_cfrc_ext_in_observation": False}  # leaves 27 of the 105 observations, as in v4
# Steps are cheap here, so PPO takes more of them, and makes fewer passes over each.
SETTINGS = Settings(steps=32, epochs=3, minibatches=16, learning_rate=1e-3, gae_lambda=0.8)

EPISODES = 16
CAMERA = {"renderer": "shoal", "camera_name": "track", "width": 480, "height": 320}  # no OpenGL
FILM_SECONDS = 5  # the floor is drawn for 40 m, and a fast ant soon leaves it


def score(policy, obs_rms, seed):
    """Return the mean return of one episode in each of EPISODES envs."""
    envs = freeze(make_envs(ENV_ID, "mujoco", EPISODES, **TASK), obs_rms)
    obs, _ = envs.reset(seed=seed)
    returns, is_playing = np.zeros(EPISODES), np.ones(EPISODES, bool)
    while is_playing.any():
        obs, reward, terminated, truncated, _ = envs.step(np.asarray(policy(obs)))
        returns += reward * is_playing
        is_playing &= ~(terminated | truncated)
    return returns.mean()


def record(policy, obs_rms, seed, path):
    """Save the start of an episode as a GIF, in real time."""
    envs = make_envs(ENV_ID, "mujoco", 1, render_mode="rgb_array", **CAMERA, **TASK)
    frames, fps = ppo.film(freeze(envs, obs_rms), policy, seed), envs.metadata["render_fps"]
    ppo.save_gif(path, itertools.islice(frames, FILM_SECONDS * fps), fps)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=15_000_000, help="env steps in all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", default="ppo_locomotion.png", help="where to save the curve")
    parser.add_argument("--gif", default="ppo_locomotion.gif", help="where to save the film")
    args = parser.parse_args()
    start = time.perf_counter()

    print(f"Training on {NUM_ENVS} envs of {ENV_ID}, stepped by the fast physics inside jax.jit.")
    envs = make_envs(ENV_ID, "fast32", NUM_ENVS, **TASK)
    policy, curve = learn(envs, args.steps, args.seed, SETTINGS)
    goal = envs.spec.reward_threshold
    ppo.plot(args.plot, ENV_ID, NUM_ENVS * SETTINGS.steps, *curve, goal)

    obs_rms, new_seed = envs.pool.get("obs_rms", [0]), (args.seed + 1) * NUM_ENVS
    record(policy, obs_rms, new_seed, args.gif)
    mean = score(policy, obs_rms, new_seed)
    print(f"Mean return {mean:.0f} over {EPISODES} episodes on MuJoCo's physics (goal {goal:.0f}).")
    print(f"Took {time.perf_counter() - start:.0f} s. See {args.plot} and {args.gif}.")


if __name__ == "__main__":
    main()
