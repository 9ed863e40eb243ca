"""EnvPool's interface over Shoal's envs: `from shoal.compat import envpool`.

An `EnvSpec` looks an id up in `_tables`, which has EnvPool's names and defaults for each family,
and translates EnvPool's options into Shoal's. The pool classes wrap a `shoal.Pool`, and return its
results in the form of Gymnasium, old gym or dm_env.
"""

import sys as _sys
from typing import Any as _Any

from shoal.compat.envpool import _classes, _modules, python  # noqa: F401
from shoal.compat.envpool._gym import GymnasiumEnvPool
from shoal.compat.envpool._pool import EnvPool
from shoal.compat.envpool._spec import EnvSpec
from shoal.compat.envpool.registration import (
    list_all_envs,
    make,
    make_dm,
    make_gym,
    make_gymnasium,
    make_spec,
    register,
)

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
    "register",
]
__version__ = "1.2.7"  # the release of EnvPool whose interface this follows

_modules.add_modules()


def __getattr__(name: str) -> _Any:
    if name == "DMEnvPool":
        return _classes.general_class(name)
    raise AttributeError(f"Shoal's envpool interface has no {name!r}")


def install() -> None:
    """Make `import envpool` give this module, for libraries that import it themselves."""
    this = _sys.modules[__name__]
    if _sys.modules.get("envpool") not in (None, this):
        raise RuntimeError("the real envpool is already imported; call install() before that")
    _sys.modules.update(_modules.public_modules())
