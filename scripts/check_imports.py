"""Run import-linter on the Python package, with the contracts in .importlinter.

import-linter sees only .py files, and would take `from shoal import _core` for an import of `shoal`
itself. So it is given a copy of the package in which each .pyi stub is a .py file.

Usage: check_imports.py [PACKAGE_FOLDER]
"""

import importlib.machinery
import shutil
import sys
import tempfile
from pathlib import Path

from importlinter.cli import lint_imports

ROOT = Path(__file__).parents[1]


def check(package):
    """Return the linter's exit status."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(package, Path(folder, "shoal"))
        for stub in list(copy.rglob("*.pyi")):
            stub.rename(stub.with_suffix(".py"))
        # An editable install adds a finder that would lead to the checkout, whatever sys.path says.
        sys.meta_path.insert(0, importlib.machinery.PathFinder)
        sys.path.insert(0, folder)
        return lint_imports(str(ROOT / ".importlinter"), no_cache=True, no_logo=True)


if __name__ == "__main__":
    sys.exit(check(sys.argv[1] if sys.argv[1:] else ROOT / "python/shoal"))
