"""A C op inside jax.jit, checked against plain JAX, gradient and all."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

import shoal

advantages = shoal.op.load(Path(__file__).with_suffix(".c"))


def plain_advantages(rewards, values, discounts, gamma=0.99, decay=0.95):
    def step(advantage, row):
        td_error, discount = row
        advantage = td_error + gamma * discount * decay * advantage
        return advantage, advantage

    td_errors = rewards + gamma * discounts * values[1:] - values[:-1]
    return jax.lax.scan(step, 0 * td_errors[0], (td_errors, discounts), reverse=True)[1]


def main():
    random = np.random.default_rng(0)
    rewards, values = (random.normal(size=(time, 64)).astype(np.float32) for time in (128, 129))
    discounts = (random.random((128, 64)) > 0.05).astype(np.float32)

    def evaluate(estimate):
        def loss(rewards, values):
            result = estimate(rewards, values, discounts, decay=0.9)
            return jnp.sum(result**2) / 2, result

        gradients, result = jax.jit(jax.grad(loss, (0, 1), has_aux=True))(rewards, values)
        return result, *gradients

    names = "advantages", "d_rewards", "d_values"
    for name, ours, plain in zip(
        names, evaluate(advantages), evaluate(plain_advantages), strict=True
    ):
        np.testing.assert_allclose(ours, plain, atol=1e-4)
        print(f"{name}: within {np.abs(ours - plain).max():.1g} of plain JAX")


if __name__ == "__main__":
    main()
