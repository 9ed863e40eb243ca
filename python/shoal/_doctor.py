"""`shoal doctor`: what is installed, whether it works, and if not, why."""

import importlib.metadata
import importlib.util
import platform
import re
from collections.abc import Callable

import numpy as np

import shoal

ENV_ID = "CartPole-v1"

# What an error's text gives away, and the remedy. The first match is shown.
REMEDIES = {
    r"SHOAL_ISA": "Unset SHOAL_ISA, and Shoal picks the widest instruction set by itself.",
    r"only JAX's CPU backend": "Shoal's JAX calls run on the CPU backend alone.",
    r"API version|incompatible.*FFI": (
        "This JAX has dropped every version of XLA's FFI that this Shoal knows. Upgrade Shoal, or "
        "install an older JAX."
    ),
    r"jaxlib": "jax and jaxlib do not match. Reinstall both: pip install --upgrade jax jaxlib",
    r"no attribute '(ffi|ffi_call)'": "Shoal needs JAX 0.6 or later: pip install --upgrade jax",
    r"no CPU backend": "JAX itself could not start. Check JAX_PLATFORMS, or set it to cpu.",
    r"": "This is not a known failure. Please report it, with all of this output.",
}


def version(package: str) -> str:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return "not installed"


def check_engine() -> str:
    with shoal.Pool(ENV_ID, 4096) as pool:
        pool.reset(seed=0)
        pool.step(np.zeros(pool.num_envs, np.int32))
        return f"ok, instruction set {pool._spec['isa']}, threads {pool.num_threads}"


def check_jit() -> str:
    if importlib.util.find_spec("jax") is None:
        return "skipped; for JAX, run: pip install 'shoal[jax]'"
    import jax

    try:
        jax.devices("cpu")
    except Exception as error:
        raise RuntimeError(f"JAX has no CPU backend ({error!r})") from error

    actions = np.array([0, 1], np.int32)
    with shoal.Pool(ENV_ID, 2) as pool:
        pool.reset(seed=0)
        expected = pool.step(actions)[0]
        pool.reset(seed=0)
        handle, _, _, step = pool.xla()
        _, (obs, *_) = jax.jit(step)(handle, actions)
        if not np.array_equal(obs, expected):
            raise RuntimeError(f"the jitted step gave {obs}, but NumPy's gave {expected}")
    return f"ok, on {jax.default_backend()}"


def run_check(name: str, check: Callable[[], str]) -> bool:
    try:
        print(f"{name:12} {check()}", flush=True)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        remedy = next(text for pattern, text in REMEDIES.items() if re.search(pattern, cause))
        print(f"{name:12} FAILED\n\n{cause}\n\n{remedy}")
        return False
    return True


def examine() -> int:
    """Print the report, and return the exit status."""
    print(f"{'shoal':12} {shoal.__version__}")
    print(f"{'python':12} {platform.python_version()}, {platform.system()} {platform.machine()}")
    for package in ("numpy", "gymnasium", "jax", "jaxlib", "ale-py"):
        print(f"{package:12} {version(package)}", flush=True)
    return 0 if run_check("engine", check_engine) and run_check("jitted step", check_jit) else 1
