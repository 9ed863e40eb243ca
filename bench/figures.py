"""Helpers for the reports: the format of a ratio, and a description of the machine."""

import ctypes
import functools
import importlib.metadata
import os
import platform
import re
import subprocess
import tempfile
from pathlib import Path

import shoal
from shoal._env_base import describe

ROOT = Path(__file__).parents[1]

Rates = dict[str, float]  # steps per second, by contender


@functools.cache
def build_library(source: str) -> ctypes.CDLL:
    """Compile a C file of this folder, and load it."""
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "library.so")
        flags = ["-O2", "-shared", "-fPIC", "-Iinclude", "-Isrc", "-o", library, f"bench/{source}"]
        subprocess.run([os.environ.get("CC", "cc"), *flags], cwd=ROOT, check=True)
        return ctypes.CDLL(library)


def multiple(times: float) -> str:
    return f"{times:.0f}x" if times >= 20 else f"{times:.1f}x"


def ratio(rates: Rates, peer: str, of: str = "Shoal") -> str:
    return multiple(rates[of] / rates[peer]) if peer in rates else ""


def machine(*peers: str) -> str:
    """Describe the processor, and the versions of Python, NumPy, JAX and the given packages."""
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    pool = shoal.Pool("CartPole-v1", 4096)
    packages = ("numpy", "jax", *peers)
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in packages)
    return (
        f"{model[1] if model else platform.machine()}, {pool.num_threads} cores, "
        f"{describe(pool).isa}. Python {platform.python_version()}, {versions}."
    )
