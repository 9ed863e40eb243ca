"""Compiles a Triton kernel. Triton's compiler API is unstable, so only this file uses it."""

from __future__ import annotations

import contextlib
import dataclasses
import inspect
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jax
import numpy as np

from shoal import _core, _extras, _forks
from shoal._toolchain import build, cache, images
from shoal.op._compiled import Compiled, InPlace

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

# Triton's name for each dtype.
TYPES = {"bool": "u1", "bfloat16": "bf16", "float8_e4m3fn": "fp8e4nv", "float8_e5m2": "fp8e5"}
TYPES |= {f"float{bits}": f"fp{bits}" for bits in (16, 32, 64)}
TYPES |= {
    f"{kind}{bits}": f"{kind[0]}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)
}

# Kernel metadata that, if set, needs more from a launcher than a grid and shared memory.
UNSUPPORTED = "global_scratch_size", "profile_scratch_size", "launch_cooperative_grid", "launch_pdl"
OPTIONS = {"enable_fp_fusion": True}  # Triton's own default depends on its version
MULTIPLE_OF_16 = [["tt.divisibility", 16]]
LOCK = _forks.Lock()


def type_of(name: str, value: Any) -> str:
    """Return Triton's type for an argument. An array is a pointer."""
    value = value.array if isinstance(value, InPlace) else value
    if hasattr(value, "dtype") and value.dtype.name in TYPES:
        return ("" if isinstance(value, np.generic) else "*") + TYPES[value.dtype.name]
    if isinstance(value, int):
        return "u1" if isinstance(value, bool) else "i32" if -(2**31) <= value < 2**31 else "i64"
    if isinstance(value, float):
        return "fp32"
    raise TypeError(f"a Triton kernel cannot take {value!r} as {name}, unless it is a constexpr")


def parameter_type(triton_type: str) -> str:
    """Convert one of Triton's types to the spelling of `Compiled.types`."""
    if triton_type[0] == "*":
        return "*"
    if triton_type[0] in "iu":
        return f"i{max(8, int(triton_type[1:]))}"
    return {"fp32": "f32", "fp64": "f64", "fp16": "b16", "bf16": "b16"}.get(triton_type, "b8")


@contextlib.contextmanager
def settings(triton: Any) -> Iterator[None]:
    """Set Triton's options for one compilation, and give it a cache if it cannot write its own."""
    with LOCK.held(), triton.knobs.compilation.scope(), triton.knobs.cache.scope():
        # Line information has source paths, which would cause misses in JAX's cache.
        triton.knobs.compilation.disable_line_info = True
        if not is_writable(Path(triton.knobs.cache.dir)):
            triton.knobs.cache.dir = str(cache.cache_folder() / "triton")
        yield


def is_writable(folder: Path) -> bool:
    """Return whether a folder can be written to, creating it if need be."""
    if folder.parts[:1] == ("~",):  # there is no home to expand this to
        return False
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return os.access(folder, os.W_OK)


class Function:
    """A `triton.jit` function, which is compiled ahead of time for each call's arguments."""

    def __init__(self, function: Any) -> None:
        if not type(function).__module__.startswith("triton."):
            raise TypeError(f"a kernel is CUDA source or a triton.jit function, not {function!r}")
        self.triton = _extras.require("triton", extra="triton")
        if not hasattr(self.triton, "knobs"):
            raise RuntimeError(f"Shoal needs Triton 3.4 or later, not {self.triton.__version__}")
        if not isinstance(function, self.triton.JITFunction):
            raise TypeError(
                "a kernel must be a plain triton.jit function, without autotune, heuristics or "
                "TRITON_INTERPRET; pass its options in the call"
            )
        self.function = function

    def compile(
        self, arguments: Sequence[Any], options: dict[str, Any], archs: tuple[int, ...]
    ) -> Compiled:
        named = {name: options.pop(name) for name in self.function.arg_names if name in options}
        bound = inspect.signature(self.function.fn).bind(*arguments, **named)
        bound.apply_defaults()

        # A stride that is known to be 1 lets Triton vectorise. But a constant lacks a tensor's
        # methods, so a kernel that calls them on that parameter compiles only with the number.
        try:
            return self.compile_bound(bound.arguments, options, archs, ones_are_constant=True)
        except build.CompileError:
            if not any(type(value) is int and value == 1 for value in bound.arguments.values()):
                raise
            return self.compile_bound(bound.arguments, options, archs, ones_are_constant=False)

    def specialise(
        self, arguments: Mapping[str, Any], ones_are_constant: bool
    ) -> tuple[Any, list[str], list[Any]]:
        """Specialise the kernel on its arguments, as Triton's own launcher would.

        Return the `ASTSource`, and the types and values of the arguments that remain to be passed.
        """
        signature, constants, hints, passed = {}, {}, {}, []
        for index, parameter in enumerate(self.function.params):
            name, value = parameter.name, arguments[parameter.name]
            is_known = type(value) is int and not parameter.do_not_specialize
            is_one = is_known and value == 1 and not parameter.annotation_type
            if parameter.is_constexpr or value is None or (is_one and ones_are_constant):
                if isinstance(value, jax.Array | InPlace):
                    raise TypeError(f"{name} is a constexpr, and must be known while tracing")
                signature[name], constants[name] = "constexpr", value
                continue
            signature[name] = parameter.annotation_type or type_of(name, value)
            is_multiple = signature[name][0] == "*" or (is_known and value % 16 == 0)
            if is_multiple and not parameter.do_not_specialize_on_alignment:
                hints[index,] = MULTIPLE_OF_16
            passed.append(value)

        source = self.triton.compiler.ASTSource(self.function, signature, constants, hints)
        types = [parameter_type(own) for own in signature.values() if own != "constexpr"]
        return source, types, passed

    def compile_bound(
        self,
        arguments: Mapping[str, Any],
        options: dict[str, Any],
        archs: tuple[int, ...],
        ones_are_constant: bool,
    ) -> Compiled:
        source, types, passed = self.specialise(arguments, ones_are_constant)
        compiled = []
        for arch in archs:
            kernel = self.compile_for(arch, source, options)
            metadata = kernel.metadata
            compiled.append(images.Image(arch, False, metadata.shared, kernel.asm["cubin"]))
            compiled.append(images.Image(arch, True, metadata.shared, kernel.asm["ptx"].encode()))

        # The machine code also takes hidden scratch pointers, whose number depends on Triton's
        # version. They are passed as null.
        packed = images.pack(compiled)
        hidden = [0] * (images.kernels(packed)[metadata.name] - len(passed))
        types += ["i64"] * len(hidden)
        return Compiled(packed, metadata.name, types, passed + hidden, 32 * metadata.num_warps, 0)

    def compile_for(self, arch: int, source: Any, options: dict[str, Any]) -> Any:
        target = self.triton.backends.compiler.GPUTarget("cuda", arch, 32)
        defaults = self.triton.compiler.make_backend(target).parse_options(dict(OPTIONS))
        known = [field.name for field in dataclasses.fields(defaults)]
        for name in options.keys() - known:
            _core.fail_unknown("parameter or option", name, [*self.function.arg_names, *known])
        try:
            with settings(self.triton):
                kernel = self.triton.compile(source, target=target, options=OPTIONS | options)
        except Exception as error:
            if "not defined for option 'gpu-name'" in str(error):
                raise ValueError(
                    f"this Triton cannot compile for compute capability {arch}; check "
                    "SHOAL_CUDA_ARCHS if it is set"
                ) from error
            raise build.CompileError(
                f"Triton could not compile {self.function.__name__}:\n{error}"
            ) from error

        needs = [name for name in UNSUPPORTED if getattr(kernel.metadata, name, 0)]
        if needs := needs + ["num_ctas"] * (kernel.metadata.num_ctas > 1):
            raise ValueError(
                f"{self.function.__name__} needs {needs[0]}, which Shoal cannot launch"
            )
        return kernel
