"""`shoal.op.load_handler`: a typed XLA FFI handler, written in C++ against jaxlib's headers."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import jax

from shoal import _core, _forks
from shoal._toolchain import cache
from shoal._toolchain import flags as flag_parser
from shoal._xla import ffi, sharding
from shoal.op import _nvcc

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Symbols: TypeAlias = str | Mapping[str, str] | None

STAGES = "instantiate", "prepare", "initialize", "execute"
LOCK = _forks.Lock()


class Handler:
    """A registered FFI handler, as a JAX function. `shoal.op.load_handler` returns one.

    `target` is its name, for `jax.ffi.ffi_call`. On a GPU, such a call with effects or aliases
    needs `jax.lax.optimization_barrier` around it, or some versions of XLA get it wrong.
    """

    __module__ = "shoal.op"

    def __init__(self, target: str) -> None:
        self.target = target

    def __call__(self, *arrays: ArrayLike, out: Any, **attributes: Any) -> Any:
        """Call the handler.

        `out` gives the results' shapes and dtypes, as one array-like or a pytree of them.
        """
        ffi.check_backend()
        leaves, tree = jax.tree.flatten(out)
        types = [jax.ShapeDtypeStruct(leaf.shape, leaf.dtype) for leaf in leaves]
        operands = list(map(ffi.to_array, arrays))
        results = ffi.run(self.target, operands, types, attributes, vmap_method="sequential")
        shardings = [sharding.by_shape(operands, leaf) for leaf in leaves]
        return jax.tree.unflatten(tree, map(sharding.reshard, results, shardings))


def find_stages(library: ctypes.CDLL, source: Path, symbols: Symbols) -> dict[str, object]:
    """Return a capsule of each stage's handler. A lone symbol is that of the execute stage."""
    named = {"execute": symbols} if isinstance(symbols, str) else dict(symbols or {})
    if named and ("execute" not in named or not set(named) <= set(STAGES)):
        raise ValueError(f"a handler's stages are among {STAGES}, with execute; not {list(named)}")
    for symbol in named.values():
        if not hasattr(library, symbol):
            raise ValueError(
                f"{source} exports no {symbol}; define it with XLA_FFI_DEFINE_HANDLER_SYMBOL, "
                "outside any unnamed namespace"
            )
    return {stage: jax.ffi.pycapsule(library[symbol]) for stage, symbol in named.items()}


def register(target: str, on_cpu: dict[str, object], on_cuda: dict[str, object]) -> None:
    """Register a target, once. A platform without a handler gets one that reports its absence."""
    if target not in ffi.EXPORTABLE:
        absent = ffi.own_stages("absent")
        ffi.register(target, on_cpu or absent[0], on_cuda or absent[1])
        offloaded = on_cpu or {"execute": absent[0]["execute"]}
        _core.xla_offload(target, *map(offloaded.get, STAGES))  # see src/xla/offload.h
        ffi.EXPORTABLE.add(target)


def load_handler(
    path: str | os.PathLike[str],
    *,
    cpu: Symbols = None,
    cuda: Symbols = None,
    flags: Iterable[str | os.PathLike[str]] = (),
) -> Handler:
    """Compile a file against the installed jaxlib's headers, and register its typed handlers.

    Args:
        path: C++; or CUDA for nvcc, or a library that is built already.
        cpu: The symbol of the CPU's handler, or a symbol for each of its stages.
        cuda: The same, for CUDA.
        flags: More arguments for the compiler.
    """
    if not cpu and not cuda:
        raise TypeError("load_handler needs the name of a handler, as cpu= or cuda=")
    source = Path(path).absolute()
    built = _nvcc.library(source, flag_parser.read(flags), [Path(jax.ffi.include_dir())])
    library = ctypes.CDLL(str(built.path))
    on_cpu, on_cuda = (find_stages(library, source, symbols) for symbols in (cpu, cuda))

    # Start the backend first, so that a refused registration raises here and does not break it.
    jax.devices()
    target = f"shoal_handler_{cache.digest(built.code_digest, built.digest, cpu, cuda)}"
    with LOCK.held():
        register(target, on_cpu, on_cuda)
        # This is the target of a program that Shoal 0.1.0 exported.
        register(f"shoal_handler_{cache.digest(built.code_digest, cpu, cuda)}", on_cpu, on_cuda)
    return Handler(target)
