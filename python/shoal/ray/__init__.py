"""Envs that are sharded over Ray actors, on one machine or on many."""

from shoal import _extras

_extras.require("ray", extra="ray")

from shoal.ray._pool import Pool, make  # noqa: E402

__all__ = ["Pool", "make"]
