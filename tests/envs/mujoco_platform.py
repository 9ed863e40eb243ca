"""Describes the platform, which decides the last bits of both MuJoCo families' trajectories."""

import importlib.metadata
import platform

import numpy as np


def describe_platform():
    """Name the versions of MuJoCo and of the C library, and whether NumPy's dot products fuse."""
    fuses = bool(np.dot([1, 1 + 2.0**-30], [-1, 1 - 2.0**-30]))
    parts = ["mujoco", importlib.metadata.version("mujoco"), *platform.libc_ver()]
    return " ".join([*parts, platform.machine(), "fma" if fuses else "no-fma"])
