"""The modules that `import gymnax` gives after `install`.

If gymnax itself is installed, its wrappers, spaces and base classes stay importable, and only its
`make` is replaced. Otherwise there are stand-ins for the inner modules that callers import most.
"""

import functools
import importlib
import importlib.machinery
import importlib.util
import sys
from types import ModuleType
from typing import Any

from shoal.compat.gymnax import _spaces

REPLACED = ("make", "register", "registered_envs")


def new_module(name: str, **names: Any) -> ModuleType:
    spec = importlib.machinery.ModuleSpec(name, None, is_package=True)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    vars(module).update(names)
    return module


def import_inner(name: str) -> ModuleType:
    """Return one of gymnax's packages, such as `wrappers`, as an attribute of the top one."""
    if name.startswith("_") or not importlib.util.find_spec(f"gymnax.{name}"):
        raise AttributeError(f"Shoal's gymnax interface has no {name!r}")
    return importlib.import_module(f"gymnax.{name}")


def add_stand_ins(adapter: ModuleType) -> None:
    bases = {name: getattr(adapter, name) for name in ("Environment", "EnvParams", "EnvState")}
    environment = new_module("gymnax.environments.environment", **bases)
    spaces = new_module("gymnax.environments.spaces", **vars(_spaces.spaces))
    new_module("gymnax.environments", environment=environment, spaces=spaces, **bases)
    new_module("gymnax.registration")


def install(adapter: ModuleType, six_values: bool) -> None:
    """Put a module with the adapter's names in the place of gymnax."""
    if _spaces.WAS_GYMNAX_IMPORTED:
        raise RuntimeError("the real gymnax is already imported; call install() before that")
    real = _spaces.GYMNAX
    if not real:
        add_stand_ins(adapter)
    names = {name: getattr(adapter, name) for name in adapter.__all__}
    if six_values:
        names["make"] = functools.partial(adapter.make, six_values=True)
    top = new_module("gymnax", **names, __all__=adapter.__all__) if six_values else adapter
    sys.modules["gymnax"] = top
    vars(top).update(__getattr__=import_inner)
    if real:
        top.__path__ = list(dict.fromkeys([*top.__path__, *real.__path__]))

    # a module that has imported gymnax since the adapter did holds the real one
    for module in filter(None, (real, sys.modules["gymnax.registration"])):
        vars(module).update({name: names[name] for name in REPLACED})
