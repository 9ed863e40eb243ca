"""The types that `Kernel` exchanges with its two compilers, for CUDA source and for Triton."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax


class InPlace(NamedTuple):
    """An array argument that the kernel both reads and writes."""

    array: jax.Array


class Compiled(NamedTuple):
    """A compiled kernel, with the arguments and launch sizes of one call."""

    images: bytes  # as `images.pack` makes them
    name: str
    # The type of each parameter of the machine code: i32, f64 and the like, or b16 and the like for
    # opaque bits. A pointer has a * before that, or is a * alone if any array will do.
    types: Sequence[str]
    arguments: Sequence[Any]
    block: Any
    shared_bytes: Any
