"""A Triton kernel in one jitted scan with an env. Without a GPU, it is exported for one instead."""

import os

import jax
import jax.numpy as jnp
import numpy as np
import triton
import triton.language as tl

import shoal


@shoal.op.kernel
@triton.jit
def balance(obs, actions, num_envs, damping, block: tl.constexpr):
    """Push each cart towards where its pole is falling."""
    env = tl.program_id(0) * block + tl.arange(0, block)
    angle = tl.load(obs + 4 * env + 2, env < num_envs)
    spin = tl.load(obs + 4 * env + 3, env < num_envs)
    tl.store(actions + env, (angle + damping * spin > 0).to(tl.int32), env < num_envs)


def policy(obs):
    actions = jax.ShapeDtypeStruct(obs.shape[:1], np.int32)
    return balance(obs, actions, len(obs), 0.5, block=128, grid=triton.cdiv(len(obs), 128))


@jax.jit
def count_falls(seeds):
    env = shoal.jax.make("CartPole-v1")

    def step(carry, _):
        state, timestep = env.step(carry[0], policy(carry[1]))
        return (state, timestep.obs), timestep.terminated

    state, timestep = env.reset(seed=seeds)
    return jnp.sum(jax.lax.scan(step, (state, timestep.obs), length=100)[1])


def main():
    seeds = np.arange(1000)
    if jax.default_backend() == "cpu":
        os.environ.setdefault("SHOAL_CUDA_ARCHS", "90")
        program = shoal.jax.export(count_falls, platforms=["cuda"])(seeds)
        print(
            f"There is no GPU here. Exported for one, the scan is {len(program.serialize())} bytes."
        )
    else:
        print(f"{count_falls(seeds)} of {len(seeds)} poles fell in 100 steps.")


if __name__ == "__main__":
    main()
