"""The inner modules of EnvPool that its callers import."""

from shoal.compat.envpool.python import envpool, protocol

__all__ = ["envpool", "protocol"]
