"""`shoal.op.kernel`: a user's GPU kernel, which src/xla/kernel_target.c launches."""

from __future__ import annotations

import operator
import os
import struct
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import jax
import jax.numpy as jnp
import numpy as np

from shoal._toolchain import flags as flag_parser
from shoal._toolchain import images
from shoal._xla import ffi, sharding
from shoal.op import _triton
from shoal.op._compiled import Compiled, InPlace
from shoal.op._cuda_source import Source

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

SCALAR, INPUT, OUTPUT = range(3)  # the kinds of parameter
MAX_PARAMETERS = 128


class Kernel:
    """A GPU kernel, as a JAX function. `shoal.op.kernel` returns one."""

    __module__ = "shoal.op"

    def __init__(self, code: Source | _triton.Function) -> None:
        self._code = code

    def __getitem__(self, grid: object) -> NoReturn:
        raise TypeError(
            "a Shoal kernel is not launched as kernel[grid](...); call "
            "kernel(..., grid=grid), with a jax.ShapeDtypeStruct for each output, and use what it "
            "returns"
        )

    def __call__(
        self,
        *arguments: Any,
        grid: int | Sequence[int],
        in_place: Iterable[int] = (),
        **options: Any,
    ) -> Any:
        """Launch the kernel, and return its one output, or a tuple of them in parameter order.

        Args:
            arguments: One for each parameter: an array to read, a `jax.ShapeDtypeStruct` for an
                array to write, or a Python or NumPy number.
            grid: The number of blocks, or programs, on one to three axes.
            in_place: The positions of arrays that are also written to, which count as outputs.
            options: For CUDA source, `block` and `shared_bytes`. For Triton, parameters by name,
                and options such as `num_warps`.
        """
        if not (archs := images.archs()):
            raise RuntimeError(
                "a kernel is compiled for a CUDA card, and JAX has none; to lower or export it "
                "here, set SHOAL_CUDA_ARCHS to a compute capability, such as 90"
            )
        given = [as_argument(argument) for argument in arguments]
        for position in in_place:
            is_listed = isinstance(position, int | np.integer) and 0 <= position < len(given)
            if not is_listed or not isinstance(given[position], jax.Array):
                raise ValueError(
                    f"in_place lists {position!r}, which is not the position of an array among the "
                    "arguments that are passed by position"
                )
            given[position] = InPlace(given[position])
        named = {k: as_argument(v) if hasattr(v, "shape") else v for k, v in options.items()}
        compiled = self._code.compile(given, named, archs)
        outputs = launch(compiled, read_sizes("grid", grid, 0))
        return outputs[0] if len(outputs) == 1 else tuple(outputs)


def as_argument(value: Any) -> Any:
    return jnp.asarray(value) if isinstance(value, np.ndarray | list) else value


def read_sizes(name: str, sizes: Any, least: int) -> list[int]:
    """Check one to three launch dimensions, and pad them with ones to three."""
    try:
        listed = [operator.index(size) for size in (sizes if np.ndim(sizes) else [sizes])]
    except TypeError:
        listed = []
    if not 1 <= len(listed) <= 3 or not all(least <= size < 2**31 for size in listed):
        raise ValueError(f"{name} must be one to three integers of at least {least}, not {sizes!r}")
    return [*listed, 1, 1][:3]


def scalar_bits(value: Any, wanted: str) -> int:
    """Return a number's bits as a parameter of type `wanted`. Raise if it does not fit."""
    if wanted[0] == "*" or not isinstance(value, int | float | np.generic):
        raise TypeError
    size = int(wanted[1:]) // 8
    if wanted[0] == "b":  # opaque bits, such as a half, need a NumPy scalar of that size
        if not isinstance(value, np.generic) or value.itemsize != size or size > 8:
            raise TypeError
        return int.from_bytes(value.tobytes(), "little")
    if wanted[0] == "f":
        return int.from_bytes(struct.pack("<f" if size == 4 else "<d", value), "little")
    number = int(value) if isinstance(value, np.bool_) else operator.index(value)  # type: ignore[arg-type]
    return int.from_bytes(number.to_bytes(size, "little", signed=number < 0), "little")


def check_pointer(array: Any, wanted: str) -> None:
    """Raise TypeError unless an array's elements suit a parameter of type `wanted`."""
    letter = "f" if jnp.issubdtype(array.dtype, np.floating) else "i"
    if wanted not in ("*", f"*{letter}{8 * array.dtype.itemsize}"):
        raise TypeError


def launch(compiled: Compiled, grid: list[int]) -> list[jax.Array]:
    """Check the arguments against the parameters, and emit the custom call."""
    name, types = compiled.name, compiled.types
    if len(types) > MAX_PARAMETERS:
        raise TypeError(f"the kernel {name} has over {MAX_PARAMETERS} parameters")
    if len(compiled.arguments) != len(types):
        raise TypeError(
            f"{name} takes {len(types)} parameters, but was given {len(compiled.arguments)}"
        )

    inputs: list[jax.Array] = []
    outputs: list[jax.ShapeDtypeStruct] = []
    in_place, words, written = [], [], []
    for position, (value, wanted) in enumerate(zip(compiled.arguments, types, strict=True)):
        if isinstance(value, InPlace | jax.ShapeDtypeStruct):
            written.append(value.array if isinstance(value, InPlace) else value)
        if isinstance(value, InPlace):
            in_place.append((len(inputs), len(outputs)))
            inputs.append(value.array)
            value = jax.ShapeDtypeStruct(value.array.shape, value.array.dtype)
        try:
            if isinstance(value, jax.Array):
                check_pointer(value, wanted)
                words += [INPUT, len(inputs)]
                inputs.append(value)
            elif isinstance(value, jax.ShapeDtypeStruct):
                check_pointer(value, wanted)
                words += [OUTPUT, len(outputs)]
                outputs.append(jax.ShapeDtypeStruct(value.shape, value.dtype))
            else:
                words += [SCALAR, scalar_bits(value, wanted)]
        except (TypeError, OverflowError, struct.error):
            is_array = isinstance(value, jax.Array | jax.ShapeDtypeStruct)
            given = f"the array {value.dtype}{list(value.shape)}" if is_array else repr(value)
            raise TypeError(
                f"parameter {position} of {name} has the type {wanted}, and cannot take {given}. "
                "Arrays and traced values go by pointer, and Python's and NumPy's numbers by value"
            ) from None
    if not outputs:
        raise TypeError(f"{name} has no output; pass a jax.ShapeDtypeStruct, or use in_place")

    # The "launch" attribute: grid, block, shared bytes, then a (kind, value) for each parameter.
    shared_bytes = read_sizes("shared_bytes", compiled.shared_bytes, 0)[:1]
    sizes = [*(grid if all(grid) else [0, 1, 1]), *read_sizes("block", compiled.block, 1)]
    described = np.array([*sizes, *shared_bytes, *words], "<u8").tobytes()
    attributes = {"kernel": name, "launch": described, **images.attributes(compiled.images)}
    results = ffi.run(
        ffi.target("kernel"), inputs, outputs, attributes, in_place, vmap_method="sequential"
    )
    return list(map(sharding.reshard, results, (sharding.by_shape(inputs, x) for x in written)))


def kernel(
    code: str | os.PathLike[str] | Callable[..., Any],
    name: str | None = None,
    *,
    flags: Iterable[str | os.PathLike[str]] = (),
) -> Kernel:
    """Make a JAX function of a GPU kernel.

    Args:
        code: A `triton.jit` function, CUDA source, or the path of a .cu file.
        name: Which kernel, if the source has several.
        flags: More arguments for NVRTC.
    """
    arguments = flag_parser.read(flags)
    if isinstance(code, os.PathLike) or (isinstance(code, str) and code.endswith(".cu")):
        path = Path(code).absolute()
        return Kernel(Source(path.read_bytes(), path, name, arguments))
    if isinstance(code, str):
        return Kernel(Source(code.encode(), Path("kernel.cu").absolute(), name, arguments))
    if name or arguments:
        raise TypeError("name and flags are for CUDA source; give Triton its options in the call")
    return Kernel(_triton.Function(code))
