"""The name that callers import from `envpool.python.envpool`."""

from shoal.compat.envpool._pool import EnvPool as EnvPoolMixin

__all__ = ["EnvPoolMixin"]
