"""The names that callers import from `envpool.python.protocol`, mostly for annotations."""

from typing import Any, TypeAlias

from shoal.compat.envpool._array_specs import ArraySpec
from shoal.compat.envpool._classes import general_class
from shoal.compat.envpool._gym import GymnasiumEnvPool
from shoal.compat.envpool._pool import EnvPool
from shoal.compat.envpool._spec import EnvSpec

__all__ = ["ArraySpec", "EnvPool", "EnvSpec", "GymnasiumEnvPool"]

ActionInput: TypeAlias = Any
ObsType: TypeAlias = Any
RenderEnvId: TypeAlias = Any
InfoDict: TypeAlias = dict[str, Any]
GymnasiumResetReturn: TypeAlias = tuple[Any, InfoDict]
GymnasiumStepReturn: TypeAlias = tuple[Any, Any, Any, Any, InfoDict]


def __getattr__(name: str) -> Any:
    if name == "DMEnvPool":
        return general_class(name)
    raise AttributeError(f"Shoal's envpool.python.protocol has no {name!r}")
