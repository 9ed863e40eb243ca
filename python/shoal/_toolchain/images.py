"""Compiled GPU code, packed into a custom call's attributes, and the GPUs to compile it for."""

from __future__ import annotations

import os
import re
import struct
import zlib
from typing import TYPE_CHECKING, NamedTuple

from shoal._toolchain import cache

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

HEADER = struct.Struct("<5I")  # shoal_image_header, in src/cuda/images.h
OLDEST_ARCH = 50  # of CUDA 12


class Image(NamedTuple):
    """A cubin or PTX for one compute capability."""

    arch: int  # a compute capability, such as 90
    is_ptx: bool
    shared_bytes: int  # shared memory that its kernels need, besides what a launch asks for
    code: bytes


def pack(images: Iterable[Image]) -> bytes:
    """Concatenate images, each after its header, as src/cuda/images.h reads them."""
    return b"".join(
        HEADER.pack(*sizes, len(code), zlib.crc32(code)) + code for *sizes, code in images
    )


def unpack(packed: bytes) -> Iterator[Image]:
    while packed:
        arch, is_ptx, shared_bytes, size, _ = HEADER.unpack_from(packed)
        code, packed = packed[HEADER.size :][:size], packed[HEADER.size + size :]
        yield Image(arch, bool(is_ptx), shared_bytes, code)


def kernels(packed: bytes) -> dict[str, int]:
    """Return each kernel's name and number of parameters, read from the first PTX image."""
    ptx = next(image.code for image in unpack(packed) if image.is_ptx).decode(errors="replace")
    entries = re.findall(r"\.entry\s+([\w$]+)\s*\(([^)]*)\)", re.sub("//.*", "", ptx))
    return {name: listed.count(".param") for name, listed in entries}


def attributes(packed: bytes) -> dict[str, bytes | str]:
    """Return the call attributes from which src/cuda/kernels.h loads these images."""
    listed = " ".join(f"{name}/{count}" for name, count in kernels(packed).items())
    return {"_images": packed, "_digest": cache.digest(packed), "_kernels": listed}


def named_archs() -> tuple[int, ...]:
    """Return the compute capabilities that SHOAL_CUDA_ARCHS lists, if it is set."""
    named = os.environ.get("SHOAL_CUDA_ARCHS")
    if named and not re.fullmatch(r"\d{2,3}(,\d{2,3})*", named):
        raise ValueError(f"SHOAL_CUDA_ARCHS must be like 90 or 80,120, not {named!r}")
    listed = tuple(sorted(set(map(int, named.split(","))))) if named else ()
    if listed and listed[0] < OLDEST_ARCH:
        raise ValueError(
            f"SHOAL_CUDA_ARCHS has compute capability {listed[0]}, which is too old: CUDA 12 "
            f"starts at {OLDEST_ARCH}, and CUDA 13 at 75"
        )
    return listed


def archs() -> tuple[int, ...]:
    """Return the compute capabilities of SHOAL_CUDA_ARCHS, or else of JAX's CUDA devices."""
    import jax

    if named := named_archs():
        return named
    try:
        devices = jax.local_devices(backend="cuda")
    except RuntimeError:
        return ()
    return tuple(sorted({int(device.compute_capability.replace(".", "")) for device in devices}))
