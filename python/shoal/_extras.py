"""Imports of modules that may be absent: optional dependencies, and each family's modules."""

import importlib
from types import ModuleType

from shoal import _forks


def import_if_present(module: str) -> ModuleType | None:
    """Import `module`, or return None if it does not exist. Errors inside it are raised."""
    try:
        with _forks.delayed():
            return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        return None


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or raise an error that names the extra of Shoal's that installs it."""
    if found := import_if_present(module):
        return found
    raise ModuleNotFoundError(
        f"this needs {module}; install it with: pip install 'shoal[{extra}]'", name=module
    )
