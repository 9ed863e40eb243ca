"""`shoal.op.load`: an op that is declared in C with shoal/op.h."""

from __future__ import annotations

import atexit
import contextlib
import functools
import operator
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import jax
import jax.numpy as jnp
import numpy as np

from shoal import _core, _forks
from shoal._system import native
from shoal._toolchain import cache, images, nvrtc, sources
from shoal._toolchain import flags as flag_parser
from shoal._xla import ffi, sharding
from shoal.op import _gradient, _nvcc

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from numpy.typing import ArrayLike

# These are registered on import, so that an exported program finds them.
TARGETS = [ffi.target(call) for call in ffi.OP_CALLS]

NUMBER, INTEGER, TEXT = range(3)  # shoal_attribute_kind

# The open ops, by digest. Dropping one does not close it, since compiled programs may use it.
OPEN: dict[str, Op] = {}
LOCK = _forks.Lock()


class Op:
    """A JAX function of the inputs and attributes that an op declares. `shoal.op.load` makes one.

    A call returns the op's one output, or a tuple of its outputs.
    """

    __module__ = "shoal.op"

    def __init__(self, core: _core.Op, digest: str, source: sources.Snapshot) -> None:
        self._core, self._digest = core, digest
        self._declared = core.describe()  # its own declaration, and then any gradient's
        self.__name__ = self._declared[0]["name"]
        _gradient.check(self._declared)
        if self._declared[0]["has_kernels"] and source.path.suffix in native.LIBRARY_SUFFIXES:
            raise ValueError(f"{self.__name__} has_kernels, so it must be loaded from its source")
        self._source = source if self._declared[0]["has_kernels"] else None
        self._kernels = functools.cache(self._compile_kernels)

    def __call__(self, *arrays: ArrayLike, **named: Any) -> Any:
        if OPEN.get(self._digest) is not self:
            raise RuntimeError(f"the op {self.__name__} is closed")
        declared = self._declared[0]
        inputs = read_inputs(declared, arrays, named)
        attributes = read_attributes(declared, named)
        self._result_types(False, inputs, attributes)  # raises any mistake outside custom_vjp

        def run(is_gradient: bool, operands: Sequence[jax.Array]) -> list[jax.Array]:
            return self._run(is_gradient, operands, attributes)

        outputs = _gradient.differentiable(self._declared, run, inputs)
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def close(self) -> None:
        """Wait for JAX's pending results, and tear the op down on every device."""
        for array in jax.live_arrays():
            with contextlib.suppress(Exception):  # a failure belongs to whoever reads that array
                array.block_until_ready()
        ffi.wait_for_programs()
        with LOCK.held():
            if OPEN.get(self._digest) is self:
                del OPEN[self._digest]
                self._core.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __repr__(self) -> str:
        inputs, outputs = (
            ", ".join("{name}: {dtype}[{shape}]".format_map(spec) for spec in specs)
            for specs in (self._declared[0]["inputs"], self._declared[0]["outputs"])
        )
        return f"<shoal.op.Op {self.__name__}({inputs}) -> {outputs}>"

    def _result_types(
        self, is_gradient: bool, operands: Sequence[jax.Array], attributes: Mapping[str, Any]
    ) -> list[jax.ShapeDtypeStruct]:
        """Check the operands against the declared shapes, and infer the outputs' types."""
        declared = self._declared[is_gradient]
        integers = [
            int(attributes.get(spec["name"], spec["default"])) if spec["kind"] == INTEGER else 0
            for spec in declared["attributes"]
        ]
        for spec in declared["inputs"] + declared["outputs"]:
            name, dtype = spec["name"], spec["dtype"]
            if jax.dtypes.canonicalize_dtype(dtype) != dtype:
                raise TypeError(
                    f"{declared['name']}: {name} is {dtype}, which needs jax_enable_x64"
                )
        types = [(x.dtype.name, x.shape) for x in operands]
        shapes = self._core.infer(types, integers, is_gradient=is_gradient)
        return [
            jax.ShapeDtypeStruct(shape, spec["dtype"])
            for shape, spec in zip(shapes, declared["outputs"], strict=True)
        ]

    def _run(
        self, is_gradient: bool, operands: Sequence[jax.Array], attributes: Mapping[str, Any]
    ) -> list[jax.Array]:
        """Emit the custom call of the op or of its gradient."""
        ffi.check_backend()
        declared = self._declared[is_gradient]
        own = {"_op": self._digest, "_name": self.__name__, "_gradient": np.int64(is_gradient)}
        kernels = self._kernels(images.archs()) if self._source else {}
        specs = declared["inputs"] + declared["outputs"]
        takes_batches = all(spec["shape"].lstrip().startswith("...") for spec in specs)
        types = self._result_types(is_gradient, operands, attributes)

        def call(*given: jax.Array) -> list[jax.Array]:
            return ffi.run(
                ffi.target("captured_op" if declared["is_capturable"] else "op"),
                given,
                types,
                {**attributes, **own, **kernels},
                has_side_effect=bool(declared["has_effects"]),
                vmap_method="broadcast_all" if takes_batches else "sequential",
            )

        results = (
            sharding.on_each_device(call, operands) if declared["has_effects"] else call(*operands)
        )
        labels = [
            axis_labels(spec, x.ndim) for spec, x in zip(specs, [*operands, *results], strict=True)
        ]
        given, wanted = labels[: len(operands)], labels[len(operands) :]
        return [
            sharding.reshard(x, sharding.by_labels(operands, given, x.shape, own))
            for x, own in zip(results, wanted, strict=True)
        ]

    def _compile_kernels(self, archs: tuple[int, ...]) -> dict[str, bytes | str]:
        """Compile the op's own source with NVRTC, and return the attributes that carry the code."""
        if not archs or not (source := self._source):
            return {}
        flags = [*nvrtc.AS_C, *source.macros]
        return images.attributes(nvrtc.build_images(source.text, source, flags, archs))


def axis_labels(spec: _core.DeclaredArray, rank: int) -> list[object]:
    """Return a label for each axis of an array, which is equal for axes that are declared alike.

    An axis of "..." has its position, a named one its name, and one of a fixed size no equal.
    """
    names = [re.split("[+-]", axis)[0] for axis in spec["shape"].replace("...", " ").split()]
    return [*range(rank - len(names)), *(object() if name.isdigit() else name for name in names)]


def read_inputs(
    declared: _core.Declaration, arrays: Sequence[Any], named: dict[str, Any]
) -> list[jax.Array]:
    """Return the op's input arrays, removing from `named` those that were passed by name."""
    names = [spec["name"] for spec in declared["inputs"]]
    given = [*arrays, *(named.pop(name) for name in names[len(arrays) :] if name in named)]
    if len(given) != len(names):
        raise TypeError(
            f"{declared['name']} takes the arrays ({', '.join(names)}), but was given {len(given)}"
        )
    return [
        as_declared(ffi.to_array(value), value, jax.dtypes.canonicalize_dtype(spec["dtype"]))
        for value, spec in zip(given, declared["inputs"], strict=True)
    ]


def as_declared(array: Any, value: Any, dtype: Any) -> Any:
    """Cast Python numbers to the declared dtype if they fit it. Arrays keep their own dtype."""
    if hasattr(value, "dtype") and not getattr(value, "weak_type", False):
        return array
    if jnp.issubdtype(dtype, np.floating) and array.dtype.kind in "iuf":
        return array.astype(dtype)
    fits = array.dtype.kind in "iu" and jnp.issubdtype(dtype, np.integer)
    if fits and not ffi.is_traced(array) and np.all(np.asarray(array).astype(dtype) == value):
        return array.astype(dtype)
    return array


def read_attributes(declared: _core.Declaration, named: Mapping[str, Any]) -> dict[str, Any]:
    """Check the keyword arguments against the declared attributes, and add the defaults."""
    op = declared["name"]
    kinds = {spec["name"]: spec["kind"] for spec in declared["attributes"]}
    for spec in declared["attributes"]:
        if spec["is_required"] and spec["name"] not in named:
            raise TypeError(f"{op} needs the attribute {spec['name']}")

    # Pass the defaults explicitly, so that the gradient op gets these and not its own defaults.
    attributes: dict[str, Any] = {
        spec["name"]: (np.float64 if spec["kind"] == NUMBER else np.int64)(spec["default"])
        for spec in declared["attributes"]
        if spec["kind"] != TEXT
    }
    for name, value in named.items():
        if name not in kinds:
            _core.fail_unknown(f"attribute of {op}", name, list(kinds))
        if ffi.is_traced(value):
            raise TypeError(
                f"{op}: the attribute {name} must be known while tracing; make it a static "
                "argument, or declare it as an input"
            )
        try:
            attributes[name] = convert(value, kinds[name])
        except (TypeError, OverflowError):
            wanted = ("a number", "a 64-bit integer", "text")[kinds[name]]
            raise TypeError(f"{op}: {name} must be {wanted}, not {value!r}") from None
    return attributes


def convert(value: Any, kind: int) -> Any:
    if isinstance(value, str | bytes) != (kind == TEXT):
        raise TypeError
    if kind == INTEGER:
        return np.int64(int(value) if isinstance(value, np.bool_) else operator.index(value))
    return np.float64(float(value)) if kind == NUMBER else value


def read_constants(
    declared: _core.Declaration, constants: Mapping[str, ArrayLike]
) -> list[tuple[str, tuple[int, ...], bytes]]:
    """Return the dtype, shape and native-endian bytes of each constant, in declared order."""
    names = [spec["name"] for spec in declared["constants"]]
    if set(constants) != set(names):
        raise ValueError(f"{declared['name']} needs the constants {names}, not {list(constants)}")
    arrays = (
        as_declared(np.asarray(constants[name]), constants[name], spec["dtype"])
        for name, spec in zip(names, declared["constants"], strict=True)
    )
    native = (array.astype(array.dtype.newbyteorder("="), copy=False) for array in arrays)
    return [(array.dtype.name, array.shape, array.tobytes()) for array in native]


def load(
    path: str | os.PathLike[str],
    *,
    constants: Mapping[str, ArrayLike] | None = None,
    flags: Iterable[str | os.PathLike[str]] = (),
    instance: str | None = None,
) -> Op:
    """Compile a file that defines SHOAL_OP, and return it as a JAX function.

    Equal code, flags, constants and instance give the same op, until it is closed.

    Args:
        path: C; or C++, CUDA for nvcc, or a library that is built already.
        constants: An array for each constant that the op declares.
        flags: More arguments for the compiler.
        instance: A name. Each name is a separate op, with its own state and global variables.
    """
    if not isinstance(instance, str | None):
        raise TypeError(f"instance must be a string or None, not {instance!r}")
    source = Path(path).absolute()
    library = _nvcc.library(source, flag_parser.read(flags), instance=instance)
    try:
        core = _core.Op(os.fsencode(library.path))
    except LookupError:
        raise ValueError(
            f"{source} does not define SHOAL_OP, or was built for a later Shoal. For a handler "
            "written against jaxlib's headers, use shoal.op.load_handler"
        ) from None

    arrays = read_constants(core.describe()[0], constants or {})
    parts: list[object] = [part for array in arrays for part in array]
    parts += [] if instance is None else [("instance", str(instance))]
    # A program that Shoal 0.1.0 exported has only the first half, so it still finds its op.
    digest = cache.digest(library.code_digest, *parts) + library.digest
    with LOCK.held():
        if digest not in OPEN:
            op = Op(core, digest, library.snapshot)
            core.open(digest, arrays)
            OPEN[digest] = op
        return OPEN[digest]


@atexit.register
def close_all() -> None:
    for op in OPEN.values():
        op._core.close()  # noqa: SLF001


# A forked child must not tear down its parent's ops at exit.
os.register_at_fork(after_in_child=OPEN.clear)
