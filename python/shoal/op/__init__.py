"""Your own C code and GPU kernels, as JAX functions.

There are three forms. `load` compiles an op that is declared with shoal/op.h, which may have
constants, state and a gradient. `kernel` launches a Triton or CUDA kernel. `load_handler` registers
a typed XLA FFI handler that was written against jaxlib's headers.
"""

from shoal import _extras

_extras.require("jax", extra="jax")

from shoal.op._handler import Handler, load_handler  # noqa: E402
from shoal.op._kernel import Kernel, kernel  # noqa: E402
from shoal.op._op import Op, load  # noqa: E402

__all__ = ["Handler", "Kernel", "Op", "kernel", "load", "load_handler"]
