"""The inner modules of EnvPool that its callers import."""

from typing import Any

from shoal.compat.envpool.python import envpool, protocol
from shoal.compat.envpool.python.protocol import EnvPool, EnvSpec, GymnasiumEnvPool

__all__ = ["EnvPool", "EnvSpec", "GymnasiumEnvPool", "envpool", "protocol"]


def __getattr__(name: str) -> Any:
    if name == "DMEnvPool":
        return protocol.DMEnvPool
    raise AttributeError(f"Shoal's envpool.python has no {name!r}")
