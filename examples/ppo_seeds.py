"""PPO learns CartPole from eight seeds at once: all of ppo_cartpole's training, vmapped."""

import argparse

import jax
from tqdm import tqdm

import ppo
import shoal
from ppo_cartpole import GOAL, NUM_ENVS, STEPS, UPDATES, WRAPPERS, learn

SEEDS = 8


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=UPDATES)
    parser.add_argument("--plot", default="ppo_seeds.png", help="where to save the curves")
    args = parser.parse_args()

    env = shoal.jax.make("CartPole-v1", wrappers=WRAPPERS)
    with tqdm(total=SEEDS * args.updates, desc="PPO", unit="update") as bar:

        def run(seed):
            # A pure state takes the handle's place. All 512 envs still step in one native call.
            env_key, key = jax.random.split(jax.random.key(seed))
            state, first = env.reset(jax.random.split(env_key, NUM_ENVS))
            return learn(env.step, lambda _: bar.update(), state, first.obs, key, args.updates)[1]

        total_returns, episodes = jax.device_get(jax.jit(jax.vmap(run))(jax.numpy.arange(SEEDS)))

    ppo.plot(args.plot, env.id, NUM_ENVS * STEPS, total_returns, episodes, GOAL)
    last = slice(-max(1, args.updates // 8), None)
    for seed, mean in enumerate(total_returns[:, last].sum(1) / episodes[:, last].sum(1)):
        print(f"seed {seed}: mean return {mean:.1f}")
    print(f"The learning curves are in {args.plot}.")


if __name__ == "__main__":
    main()
