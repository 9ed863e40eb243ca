"""What passes between a kernel's call and its compiler."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax


class Updated(NamedTuple):
    """An argument that the kernel reads and writes."""

    array: jax.Array


class Compiled(NamedTuple):
    images: bytes
    name: str
    # Of the machine code's parameters: i32, f64 and the like, or b16 for other bits. A pointer has
    # a * before that, or is a * alone if any array will do.
    types: Sequence[str]
    arguments: Sequence[Any]
    block: Any
    shared_bytes: Any
