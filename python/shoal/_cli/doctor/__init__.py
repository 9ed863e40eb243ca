"""`shoal doctor`: what is installed, whether it works, and if not, why."""

import functools
import importlib.metadata
import importlib.util
import platform
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import shoal
from shoal import _core
from shoal._cli.doctor import isolation
from shoal._env_base import describe
from shoal._toolchain import build, cache, images, nvrtc

ENV_ID = "CartPole-v1"  # needs no extra, has two actions, and can be resident on a GPU
ABSENT = "not installed"

# With this many envs, each step's arrays are multiples of 256 bytes. XLA fuses such arrays with a
# scan's slices, so the check exercises the barriers of _xla/barriers.py.
SCAN_ENVS, SCAN_STEPS = 256, 9

# A pattern of an error's text, and the remedy to print. The first match is used.
REMEDIES = {
    r"SHOAL_ISA": "Unset SHOAL_ISA, and Shoal picks the widest instruction set by itself.",
    r"a scan of": (
        "This JAX compiles Shoal's calls wrongly, so do not train with it. Try "
        "XLA_FLAGS=--xla_gpu_enable_dynamic_slice_fusion=false, or another version of JAX, and "
        "please report it, with all of this output."
    ),
    r"only JAX's CPU and CUDA": "Shoal has no handlers for this kind of device.",
    r"No (FFI handler registered|registered implementation)": (
        "XLA lacks Shoal's handlers, and JAX's CUDA plugin does not say why. Either it has dropped "
        "every version of the FFI that this Shoal knows, so upgrade Shoal; or another library's "
        "registration failed before JAX started, so call jax.devices() before importing that one."
    ),
    r"driver could not be loaded|driver has no": (
        "Shoal needs NVIDIA's driver, for CUDA 12 or later."
    ),
    r"NVRTC was not found": "Without it, envs are stepped on the host, and no kernel builds.",
    r"SHOAL_CUDA_|SHOAL_CACHE_DIR": "Check that variable of the environment.",
    r"CUDA_ERROR_OUT_OF_MEMORY": "Lower XLA_PYTHON_CLIENT_MEM_FRACTION, or free the card.",
    r"CUDA_ERROR_.*(PTX|JIT|IMAGE|BINARY)": (
        "The driver refused Shoal's code. Upgrade it, or install an NVRTC that is no newer than it."
    ),
    r"API version|incompatible.*FFI": (
        "This JAX has dropped every version of XLA's FFI that this Shoal knows. Upgrade Shoal, or "
        "install an older JAX."
    ),
    r"jaxlib": "jax and jaxlib do not match. Reinstall both: pip install --upgrade jax jaxlib",
    r"no attribute '(ffi|ffi_call)'": "Shoal needs JAX 0.6 or later: pip install --upgrade jax",
    r"no backend": "JAX itself could not start. Check JAX_PLATFORMS, or set it to cpu.",
    r"": "This is not a known failure. Please report it, with all of this output.",
}

# The remedy for each of the checks in probes.py.
PROBE_REMEDIES = {
    "MuJoCo": (
        "If MUJOCO_GL is set, unset it: importing MuJoCo loads the library that it names. "
        "Otherwise reinstall MuJoCo: pip install --upgrade --force-reinstall mujoco"
    ),
    "OpenGL": (
        "The OpenGL driver is broken, and MuJoCo's render() would fail in the same way. Reinstall "
        "it (on Debian, libegl1 and libgl1-mesa-dri), or try MUJOCO_GL=osmesa (libosmesa6). The "
        'option renderer="shoal" needs no OpenGL.'
    ),
    "PyTorch": (
        "Only shoal.torch needs PyTorch, 2.8 or later: "
        "pip install --upgrade --force-reinstall torch"
    ),
}


def version(package: str) -> str:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return ABSENT


def check_engine() -> str:
    with shoal.Pool(ENV_ID, 4096) as pool:
        pool.reset(seed=0)
        pool.step(np.zeros(pool.num_envs, np.int32))
        return f"ok, instruction set {describe(pool).isa}, threads {pool.num_threads}"


def check_scan(name: str, step: Callable[..., Any], start: Any) -> None:
    """Compare a jitted scan of `step` with a NumPy loop. Reset its envs with the seed 0 first."""
    import jax

    actions = np.random.default_rng(0).integers(2, size=(SCAN_STEPS, SCAN_ENVS), dtype=np.int32)
    _, (obs, *_, info) = jax.jit(functools.partial(jax.lax.scan, step))(start, actions)
    with shoal.Pool(ENV_ID, SCAN_ENVS, autoreset="same_step") as pool:
        pool.reset(seed=0)
        expected = np.stack([step_obs for step_obs, *_ in map(pool.step, actions)])
    counted = np.asarray(info["elapsed_step"])[:3, 0].tolist()
    if counted != [1, 2, 3]:
        raise RuntimeError(f"a scan of {name} counted its steps as {counted}, not [1, 2, 3]")
    if not np.array_equal(obs, expected):
        raise RuntimeError(f"a scan of {name} gave other observations than NumPy's steps")


def check_jit() -> str:
    if importlib.util.find_spec("jax") is None:
        return "skipped; for JAX, run: pip install 'shoal[jax]'"
    import jax

    try:
        jax.devices()
    except Exception as error:
        raise RuntimeError(f"JAX has no backend ({error!r})") from error

    with shoal.Pool(ENV_ID, SCAN_ENVS, autoreset="same_step") as pool:
        pool.reset(seed=0)
        handle, _, _, step = pool.xla()
        check_scan("a handle", step, handle)
    return f"ok, on {jax.default_backend()}"


def check_compiler() -> str:
    try:
        return f"{build.find_compiler(build.C, Path('an op'))[0]}, cache {cache.cache_folder()}"
    except FileNotFoundError as error:
        return f"none: {error}"


def check_driver() -> str:
    try:
        major, minor = divmod(_core.cuda_driver_version() // 10, 100)
    except RuntimeError as error:
        return f"none: {error}"
    return f"for CUDA {major}.{minor}"


def check_gpu() -> str:
    """Check pure envs on the GPU. `check_jit` has already run a pool's handle there."""
    if importlib.util.find_spec("jax") is None:
        return "skipped, as JAX is not installed"
    if not (archs := images.archs()):
        if any(version(f"jax-cuda{major}-plugin") != ABSENT for major in (12, 13)):
            return "skipped: JAX's CUDA plugin found no card, or JAX_PLATFORMS leaves it out"
        return "skipped: JAX has no CUDA plugin; for a GPU, run: pip install 'jax[cuda13]'"

    compiler = nvrtc.find(min(archs))
    for resident in (True, False):
        env = shoal.jax.make(ENV_ID, resident=resident)
        state, _ = env.reset(seed=np.arange(SCAN_ENVS))
        check_scan(f"a pure env with {resident=}", env.step, state)
    cards = ", ".join(f"sm_{arch}" for arch in archs)
    major, minor = compiler.version
    return f"ok, on {cards}, with NVRTC {major}.{minor} from {compiler.path}"


def run_check(name: str, check: Callable[[], str]) -> bool:
    """Print a check's result, or its error and a remedy. Return whether it passed."""
    try:
        print(f"{name:12} {check()}", flush=True)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        remedy = next(text for pattern, text in REMEDIES.items() if re.search(pattern, cause))
        print(f"{name:12} FAILED\n\n{cause}\n\n{remedy}")
        return False
    return True


def run_probe(name: str) -> bool:
    """Print the result of a check in a child process, or its error and a remedy."""
    outcome = isolation.run(name)
    if outcome.has_failed:
        print(f"{name:12} FAILED\n\n{outcome.text}\n\n{PROBE_REMEDIES[name]}\n", flush=True)
    else:
        print(f"{name:12} {outcome.text}", flush=True)
    return not outcome.has_failed


def report() -> int:
    """Print the report, and return the exit status."""
    print(f"{'shoal':12} {shoal.__version__}")
    print(f"{'python':12} {platform.python_version()}, {platform.system()} {platform.machine()}")
    for package in (
        "numpy",
        "gymnasium",
        "jax",
        "jaxlib",
        "ale-py",
        "triton",
        "mujoco",
        "dm_control",
        "torch",
    ):
        print(f"{package:12} {version(package)}", flush=True)
    basics = {"C compiler": check_compiler, "CUDA driver": check_driver, "engine": check_engine}
    if not all(run_check(name, check) for name, check in basics.items()):
        return 1
    # Within each of these lines, a check needs the one before it.
    passed = [
        run_check("jitted step", check_jit) and run_check("GPU kernels", check_gpu),
        run_probe("MuJoCo") and run_probe("OpenGL"),
        run_probe("PyTorch"),
    ]
    return 0 if all(passed) else 1
