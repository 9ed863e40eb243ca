"""The modules of EnvPool's package that hold only other names for Shoal's classes.

They are made from tables, and put in `sys.modules` under this package.
"""

import functools
import importlib.machinery
import importlib.util
import sys
from types import ModuleType
from typing import Any

from shoal.compat.envpool import _classes
from shoal.compat.envpool._gym import GymLike
from shoal.compat.envpool._pool import EnvPool
from shoal.compat.envpool._spec import EnvSpec

FAMILIES = ["atari", "box2d", "classic_control", "craftax", "gymnax", "minigrid", "toy_text"]
FAMILIES += ["mpe2", "mujoco.dmc", "mujoco.gym", "pgx"]

# The modules with their names, each after its parent. EnvPool's callers import `entry` and each
# `registration` only to have the ids registered.
MODULES: dict[str, dict[str, Any]] = {
    "entry": {},
    "mujoco": {},
    **{f"{family}{inner}": {} for family in FAMILIES for inner in ("", ".registration")},
    "minigrid": {"decode_mission": _classes.decode_mission},
    "python.dm_envpool": {},
    "python.env_spec": {"EnvSpecMixin": EnvSpec},
    "python.gymnasium_envpool": {"GymnasiumEnvPoolMixin": GymLike},
    "python.lax": {"XlaMixin": EnvPool},
}


def find_name(module: str, name: str) -> Any:
    """Return what a module makes on first use. This is its `__getattr__`."""
    if (module, name) == ("python.dm_envpool", "DMEnvPoolMixin"):
        return _classes.general_class("DMEnvPool")
    if name == "__all__":
        return [*_classes.classes_in(module), *MODULES[module]]
    classes = {} if name.startswith("_") else _classes.classes_in(module)
    if name in classes:
        return _classes.class_of(*classes[name])
    raise AttributeError(f"Shoal's envpool.{module} has no {name!r}")


def add_modules() -> None:
    for path, names in MODULES.items():
        full = f"{_classes.PACKAGE}.{path}"
        module = importlib.util.module_from_spec(
            importlib.machinery.ModuleSpec(full, None, is_package=True)
        )
        vars(module).update(names, __getattr__=functools.partial(find_name, path))
        parent, _, name = full.rpartition(".")
        setattr(sys.modules[parent], name, module)
        sys.modules[full] = module


def public_modules() -> dict[str, ModuleType]:
    """Return this package and its public modules, by the names that they have in EnvPool."""
    return {
        name.removeprefix("shoal.compat."): module
        for name, module in sys.modules.copy().items()
        if f"{name}.".startswith(f"{_classes.PACKAGE}.") and "._" not in name
    }
