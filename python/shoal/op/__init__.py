"""Your own C code and GPU kernels, as JAX functions."""

from shoal import _extras

_extras.require("jax", extra="jax")

from shoal.op._handler import Handler, load_handler  # noqa: E402
from shoal.op._kernel import Kernel, kernel  # noqa: E402
from shoal.op._op import Op, load  # noqa: E402

__all__ = ["Handler", "Kernel", "Op", "kernel", "load", "load_handler"]
