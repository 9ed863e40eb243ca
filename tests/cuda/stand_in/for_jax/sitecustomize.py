"""Puts JAX's CUDA plugin on the stand-in driver, in each Python that has this folder on its path.

STAND_IN_DIR is where CMake has built the stand-in.
"""

import ctypes
import importlib.util
import os
import zlib
from pathlib import Path

BUILT = Path(os.environ["STAND_IN_DIR"])
KEPT = Path(os.environ.setdefault("STAND_IN_PTX_DIR", str(BUILT / "kept")))
LIBRARIES = "cuda.so.1", "cudart.so.12", "cudart.so.13", "cudnn.so.9", "nvidia-ml.so.1"

# No pass is turned off. The first three make XLA assemble each program whole, by running ptxas.
# The last makes it take a fusion's default code without autotuning, as timings here mean nothing.
XLA_FLAGS = (
    "--xla_gpu_enable_libnvptxcompiler=false",
    "--xla_gpu_enable_libnvjitlink=false",
    "--xla_gpu_force_compilation_parallelism=1",
    "--xla_gpu_autotune_level=0",
)


def set_environment():
    """Point XLA at our ptxas wrapper, and the wrapper at the real ptxas in NVIDIA's wheel."""
    wheels = Path(*importlib.util.find_spec("nvidia").submodule_search_locations)
    (libdevice,) = wheels.glob("*/nvvm/libdevice")
    os.environ.setdefault("STAND_IN_REAL_PTXAS", str(libdevice.parents[1] / "bin/ptxas"))
    os.environ |= {
        "CUDA_ROOT": str(BUILT),
        "PATH": f"{BUILT / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "JAX_SKIP_CUDA_CONSTRAINTS_CHECK": "1",  # that check needs cuBLAS, cuFFT and more
    }
    own = (*XLA_FLAGS, f"--xla_gpu_cuda_data_dir={libdevice.parents[1]}")
    os.environ["XLA_FLAGS"] = " ".join(dict.fromkeys([*own, *os.getenv("XLA_FLAGS", "").split()]))
    KEPT.mkdir(exist_ok=True)


def load_libraries():
    """Preload the stand-in's libraries, so that a later dlopen by name finds them."""
    driver, *_ = [ctypes.CDLL(str(BUILT / f"lib{name}")) for name in LIBRARIES]
    from shoal import _core

    driver.stand_in_watch(ctypes.CDLL(_core.__file__).PyInit__core)


def show_jax_a_card():
    """Override JAX's test for a GPU, which looks for /dev/nvidia0."""
    from jax._src import hardware_utils

    hardware_utils.has_visible_nvidia_gpu = lambda: True


def keep_shoals_ptx():
    """Save the PTX that follows each of Shoal's cubins, from NVRTC or Triton. See ../images.h."""
    from shoal._toolchain import images as _images

    attributes = _images.attributes

    def keep_and_describe(packed):
        images = [image.code for image in _images.unpack(packed)]
        for cubin, ptx in zip(images[::2], images[1::2], strict=True):
            path = KEPT / f"{len(cubin)}-{zlib.crc32(cubin)}.ptx"
            draft = path.with_suffix(f".{os.urandom(8).hex()}")
            draft.write_bytes(ptx)
            draft.replace(path)
        return attributes(packed)

    _images.attributes = keep_and_describe


set_environment()
load_libraries()
show_jax_a_card()
keep_shoals_ptx()
