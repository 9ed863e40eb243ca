"""The names that callers import from `envpool.python.protocol`."""

from shoal.compat.envpool._pool import EnvPool
from shoal.compat.envpool._spec import EnvSpec

__all__ = ["EnvPool", "EnvSpec"]
