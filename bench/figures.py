"""What the reports share."""

import importlib.metadata
import platform
import re
from pathlib import Path

import shoal

ROOT = Path(__file__).parents[1]

Rates = dict[str, float]  # steps per second, by contender


def multiple(times: float) -> str:
    return f"{times:.0f}x" if times >= 20 else f"{times:.1f}x"


def ratio(rates: Rates, peer: str, of: str = "Shoal") -> str:
    return multiple(rates[of] / rates[peer]) if peer in rates else ""


def machine(*peers: str) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    pool = shoal.Pool("CartPole-v1", 4096)
    packages = ("numpy", "jax", *peers)
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in packages)
    return (
        f"{model[1] if model else platform.machine()}, {pool.num_threads} cores, "
        f"{pool._spec['isa']}. Python {platform.python_version()}, {versions}."
    )
