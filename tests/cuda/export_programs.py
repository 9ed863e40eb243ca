"""Exports a program with every kind of kernel, with no card, for another JAX to run."""

import functools
import os
import sys
from pathlib import Path

import jax
import numpy as np

import shoal
from op.sources import AXPY
from support import import_example

# Target an older card than the stand-in's, which then loads the PTX: it cannot run these cubins.
os.environ["SHOAL_CUDA_ARCHS"] = "80"


def program(seeds):
    env = shoal.jax.make("CartPole-v1")
    state, timestep = env.reset(seed=seeds)
    obs = env.step(state, import_example("triton_kernel").policy(timestep.obs))[1].obs
    axpy = functools.partial(shoal.op.kernel(AXPY), in_place=[2], grid=1, block=64)
    return jax.vmap(lambda row: axpy(2, row, row, 64))(obs.T)


exported = shoal.jax.export(jax.jit(program), platforms=["cuda"])(np.arange(64))
Path(sys.argv[1]).write_bytes(exported.serialize())
