"""A pytest plugin: JAX's two CPU devices run Shoal's CUDA handlers, on the stand-in driver."""

import ctypes
import os
import tempfile
import traceback
from pathlib import Path

# The stand-in's card is later than this, and so is given PTX.
os.environ |= {"SHOAL_CUDA_ARCHS": "80", "JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": "2"}

import jax

from cuda import ptx
from support import ROOT, compile_c

FOLDER = tempfile.TemporaryDirectory()
LIBRARIES = {}


def build(name, *arguments):
    path = Path(FOLDER.name, name)
    compile_c("-shared", "-fPIC", "-o", path, *arguments, "-lm")
    return ctypes.CDLL(path)


class Counts(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_size_t)
        for name in (
            *("calls", "waits", "copies", "pageable_copies", "launches"),
            *("bytes_down", "bytes_up", "allocations", "sleeping_events"),
        )
    ]


@ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)
def load(image):
    try:
        if image not in LIBRARIES:
            source = Path(FOLDER.name, f"{len(LIBRARIES)}.c")
            source.write_text(ptx.translate(image.decode()))
            LIBRARIES[image] = build(f"{source.stem}.so", source, "-w", "-Wl,-Bsymbolic")
        return LIBRARIES[image]._handle
    except Exception:
        traceback.print_exc()
        return None


# Shoal asks for the driver by this name, and so finds it loaded already.
SOURCES = [ROOT / "tests/cuda" / name for name in ("stand_in.c", "as_cuda.c")]
driver = build("libcuda.so.1", "-O1", "-Wl,-soname,libcuda.so.1", *SOURCES)
driver.stand_in_set_loader(load)
driver.stand_in_count.restype = Counts
driver.stand_in_fail_call.restype = ctypes.c_char_p
driver.as_cuda.restype = ctypes.CFUNCTYPE(None)

open_capsule = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
register_as_asked = jax.ffi.register_ffi_target


def register(name, stages, platform):
    if platform == "CUDA":
        handler = driver.as_cuda(ctypes.c_void_p(open_capsule(stages["execute"], None)))
        wrapped = jax.ffi.pycapsule(handler)
        register_as_asked(name, {"instantiate": wrapped, "execute": wrapped}, "cpu")


jax.ffi.register_ffi_target = register
