"""Every env as pure JAX functions, whose state XLA owns.

`make` returns an `Env`, whose `reset` and `step` take and return the state as a pytree, and so work
under `jit`, `vmap` and `scan`. Each is one XLA custom call into the engine. On a GPU, an env with
portable code runs as a kernel and is called resident; any other env is stepped on the host.
"""

from shoal import _extras

_extras.require("jax", extra="jax")

from shoal.jax._env import Env, TimeStep, export, make  # noqa: E402

__all__ = ["Env", "TimeStep", "export", "make"]
