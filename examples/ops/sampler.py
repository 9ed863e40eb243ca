"""A C op with constants and state, which is set up once on each device."""

from pathlib import Path

import jax
import numpy as np

import shoal


def main():
    weights = np.array([1, 0, 3, 6], np.float32)
    with shoal.op.load(Path(__file__).with_suffix(".c"), constants={"weights": weights}) as sampler:
        drawn = jax.jit(lambda key: sampler(jax.random.uniform(key, (20_000,))))(jax.random.key(0))
    print("wanted", weights / weights.sum())
    print("drawn ", np.round(np.bincount(drawn) / drawn.size, 1))


if __name__ == "__main__":
    main()
