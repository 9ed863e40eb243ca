"""PPO learns to land LunarLander, with the code of ppo_cartpole.py, and saves a GIF."""

import argparse
import time

import jax
from tqdm import tqdm

import ppo
import shoal
from ppo_cartpole import NUM_ENVS, STEPS, WRAPPERS, learn

ENV_ID, NUM_ACTIONS, GOAL = "LunarLander-v3", 4, 200
DISCOUNT, GAE_LAMBDA = 0.997, 0.98  # with CartPole's shorter horizon, it learns to hover


def record(actor, path, seed):
    """Play one episode with the likeliest actions, and save every third frame at half size."""
    envs = shoal.make(ENV_ID, 1, render_mode="rgb_array")
    frames = list(ppo.film(envs, lambda obs: ppo.forward(actor, obs).argmax(-1), seed))
    ppo.save_gif(path, [frame[::2, ::2] for frame in frames[::3]], envs.metadata["render_fps"] / 3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--updates", type=int, default=1000)
    parser.add_argument("--plot", default="ppo_lander.png", help="where to save the curve")
    parser.add_argument("--gif", default="ppo_lander.gif", help="where to save an episode")
    args = parser.parse_args()
    start = time.perf_counter()

    envs = shoal.make(ENV_ID, NUM_ENVS, autoreset="same_step", wrappers=WRAPPERS)
    obs, _ = envs.reset(seed=args.seed * NUM_ENVS)
    handle, _, _, step = envs.xla()
    with tqdm(total=args.updates, desc="PPO", unit="update") as bar:

        def report(_):
            bar.update()

        run = jax.jit(learn, static_argnums=(0, 1, 5, 6))
        key = jax.random.key(args.seed)
        results = run(
            step, report, handle, obs, key, args.updates, NUM_ACTIONS, DISCOUNT, GAE_LAMBDA
        )
        params, (total_returns, episodes) = jax.device_get(results)

    ppo.plot(args.plot, ENV_ID, NUM_ENVS * STEPS, total_returns, episodes, GOAL)
    record(params["actor"], args.gif, args.seed)
    total, count = total_returns[-20:].sum(), episodes[-20:].sum()
    print(f"Mean return {total / count:.1f} over the last {count} episodes (goal {GOAL}).")
    print(f"Took {time.perf_counter() - start:.0f} s. See {args.plot} and {args.gif}.")


if __name__ == "__main__":
    main()
