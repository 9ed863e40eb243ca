"""Every env as pure JAX functions, whose state XLA owns."""

from shoal import _extras

_extras.require("jax", extra="jax")

from shoal.jax._env import Env, TimeStep, export, make  # noqa: E402

__all__ = ["Env", "TimeStep", "export", "make"]
