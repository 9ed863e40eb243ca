"""Exports a program with every kind of kernel, for check_plugin.py to compile under another JAX."""

import os
import sys
from pathlib import Path

import jax
import numpy as np

import shoal
from op.sources import AXPY
from support import import_example

os.environ["SHOAL_CUDA_ARCHS"] = "90"


def program(seeds):
    env = shoal.jax.make("CartPole-v1")
    state, timestep = env.reset(seed=seeds)
    reward = env.step(state, import_example("triton_kernel").policy(timestep.obs))[1].reward
    return shoal.op.kernel(AXPY)(2, reward, reward, 64, in_place=[2], grid=1, block=64)


exported = shoal.jax.export(jax.jit(program), platforms=["cuda"])(np.arange(64))
Path(sys.argv[1]).write_bytes(exported.serialize())
