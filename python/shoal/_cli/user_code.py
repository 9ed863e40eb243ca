"""Imports of the user's own Python, named as "module:name" or "file.py:name", and its errors."""

import contextlib
import importlib
import importlib.util
import re
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import cloudpickle


@contextlib.contextmanager
def reporting(doing: str) -> Iterator[None]:
    """Turn what the user's code raises into a RuntimeError, whose text has the user's frames."""
    try:
        yield
    except (Exception, SystemExit) as error:
        report = traceback.TracebackException.from_exception(error)
        ours = "<frozen importlib", *(str(Path(f).parent) for f in (__file__, importlib.__file__))
        report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
        separator = "\n" if report.stack else " "
        raise RuntimeError(
            f"{doing} failed:{separator}{''.join(report.format()).strip()}"
        ) from None


def import_file(path: Path) -> ModuleType:
    """Run a file once, as a module that can import the files beside it."""
    # The name is not the file's own, which may be that of a module that is imported already.
    name = re.sub(r"\W", "_", str(path.resolve()))
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec
        assert spec.loader
        sys.path.append(str(path.resolve().parent))
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        cloudpickle.register_pickle_by_value(module)  # as no worker could import that name
        spec.loader.exec_module(module)
    return sys.modules[name]


def load(source: str) -> ModuleType:
    """Import a .py file, or a module, which may be in the working folder."""
    is_file = source.endswith(".py")
    if is_file and not Path(source).is_file():
        raise FileNotFoundError(f"there is no file {source}")
    sys.path.append("")
    with reporting(f"importing {source}"):
        return import_file(Path(source)) if is_file else importlib.import_module(source)
