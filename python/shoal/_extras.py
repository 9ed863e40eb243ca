"""Imports of modules that may be absent: optional dependencies, and each family's modules."""

import importlib
import importlib.util
from pathlib import Path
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
    raise missing(module, extra)


def locate(package: str, extra: str) -> Path:
    """Return a package's folder without importing it, or raise the error that `require` would."""
    spec = importlib.util.find_spec(package)
    if spec and spec.origin:
        return Path(spec.origin).parent
    raise missing(package, extra)


def missing(module: str, extra: str) -> ModuleNotFoundError:
    return ModuleNotFoundError(
        f"this needs {module}; install it with: pip install 'shoal[{extra}]'", name=module
    )
