"""EnvPool's interface over Shoal's envs: `from shoal.compat import envpool`.

An `EnvSpec` looks an id up in `_tables`, which has EnvPool's names and defaults for each family,
and translates EnvPool's options into Shoal's. The pool classes wrap a `shoal.Pool`, and return its
results in the form of Gymnasium, old gym or dm_env.
"""

import sys as _sys
from typing import Any as _Any

from shoal import _core, _extras
from shoal.compat.envpool import _gym, python
from shoal.compat.envpool._gym import GymnasiumEnvPool
from shoal.compat.envpool._pool import EnvPool
from shoal.compat.envpool._spec import EnvSpec, list_all_envs

__all__ = [
    "EnvPool",
    "EnvSpec",
    "GymnasiumEnvPool",
    "install",
    "list_all_envs",
    "make",
    "make_dm",
    "make_gym",
    "make_gymnasium",
    "make_spec",
]
__version__ = "1.2.7"  # the release of EnvPool whose interface this follows


def make(task_id: str, env_type: str, **options: _Any) -> _Any:
    """Make a pool. `env_type` is "gymnasium", "gym" or "dm"."""
    makers: dict[str, _Any] = {"gymnasium": make_gymnasium, "gym": make_gym, "dm": make_dm}
    if env_type not in makers:
        _core.fail_unknown("env_type", str(env_type), list(makers))
    return makers[env_type](task_id, **options)


def make_gymnasium(task_id: str, **options: _Any) -> GymnasiumEnvPool:
    """Make a pool whose `step` gives Gymnasium's five values."""
    return GymnasiumEnvPool(EnvSpec(task_id, **options))


def make_gym(task_id: str, *, four_values: bool | None = None, **options: _Any) -> _Any:
    """Make a pool whose `step` gives old gym's four values, or else Gymnasium's five.

    By default it gives four if a gym below 0.26 is installed.
    """
    if not (_gym.has_old_gym() if four_values is None else four_values):
        pool = make_gymnasium(task_id, **options)
        _gym.use_old_spaces(pool.spec)  # TorchRL reads the spec's, and knows only gym's classes
        return pool
    return _gym.four_value_class()(EnvSpec(task_id, **{"gym_reset_return_info": False} | options))


def _dm_pool_class() -> _Any:
    _extras.require("dm_env", extra="dm")
    from shoal.compat.envpool._dm import DMEnvPool

    return DMEnvPool


def make_dm(task_id: str, **options: _Any) -> _Any:
    """Make a pool whose `step` gives a batched `dm_env.TimeStep`."""
    return _dm_pool_class()(EnvSpec(task_id, **options))


def make_spec(task_id: str, **options: _Any) -> EnvSpec:
    """Describe a pool without making its envs."""
    return EnvSpec(task_id, **options)


def __getattr__(name: str) -> _Any:
    if name == "DMEnvPool":
        return _dm_pool_class()
    raise AttributeError(f"Shoal's envpool interface has no {name!r}")


def install() -> None:
    """Make `import envpool` give this module, for libraries that import it themselves."""
    this = _sys.modules[__name__]
    if _sys.modules.get("envpool") not in (None, this):
        raise RuntimeError("the real envpool is already imported; call install() before that")
    for module in (this, python, python.envpool, python.protocol):
        _sys.modules[module.__name__.removeprefix("shoal.compat.")] = module
