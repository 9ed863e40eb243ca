"""Look-ahead search in Atari: try each action on clones of the game, and play the best one."""

import argparse

import jax
import jax.numpy as jnp

import shoal

HORIZON, DISCOUNT, RANDOM_GAMES = 10, 0.9, 16


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("id", nargs="?", default="Boxing-v5")
    parser.add_argument("--steps", type=int, default=1800)
    args = parser.parse_args()

    # with no autoreset, a game that is over stands still and earns nothing
    env = shoal.jax.make(args.id, autoreset="disabled")
    choices = int(env.action_space.n)

    def worth(state, plan):
        rewards = jax.lax.scan(env.step, state, plan)[1].reward
        return rewards @ DISCOUNT ** jnp.arange(HORIZON)

    def search(state, key):
        # one random plan for each first action; vmap makes the clones
        plans = jax.random.randint(key, (choices, HORIZON), 0, choices)
        plans = plans.at[:, 0].set(jax.random.permutation(key, choices))
        return plans[jax.vmap(worth, (None, 0))(state, plans).argmax(), 0]

    def at_random(_, key):
        return jax.random.randint(key, (), 0, choices)

    def score(policy, key):
        def act(state, key):
            state, timestep = env.step(state, policy(state, key))
            return state, timestep.reward

        return jax.lax.scan(act, env.reset(key)[0], jax.random.split(key, args.steps))[1].sum()

    keys = jax.random.split(jax.random.key(0), RANDOM_GAMES)
    print(f"The score after {args.steps} steps of {args.id}, or at game over")
    print(f"search: {jax.jit(score, static_argnums=0)(search, keys[0]):.0f}")
    scores = jax.jit(jax.vmap(lambda key: score(at_random, key)))(keys)
    print(f"random, in {RANDOM_GAMES} games: mean {scores.mean():.1f}, best {scores.max():.0f}")


if __name__ == "__main__":
    main()
