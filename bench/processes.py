"""Runs a measurement in a new process, with the newest EnvPool that can run it.

A new process has compiled nothing, and has no threads or heap left from another measurement.
"""

import os
import pickle
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import shoal
from figures import ROOT

NEWER_ENVPOOL = str(ROOT / "build/newer-envpool")
# The settings under which glibc reuses large blocks. By default it returns some to the system after
# each step, and the page faults of the next step slow EnvPool by an amount that varies.
KEEP_HEAP = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**32)}


def has_newer_envpool(*env_ids: str) -> bool:
    """Say whether the newer EnvPool runs these ids. Its dm_control models are not on PyPI."""
    return set(env_ids).isdisjoint(shoal.list_envs("dm_control"))


def run_apart(
    function: str, *arguments: Any, newer_envpool: bool = True, keeps_heap: bool = False
) -> Any:
    """Return the result of the function "module:name", which is called in a new process."""
    folders = [path for path in os.environ["PYTHONPATH"].split(os.pathsep) if path != NEWER_ENVPOOL]
    folders += [NEWER_ENVPOOL] if newer_envpool else []
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(folders)}
    environment |= KEEP_HEAP if keeps_heap else {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "call.pickle")
        path.write_bytes(pickle.dumps((function, arguments)))
        subprocess.run([sys.executable, __file__, path], env=environment, check=True)
        return pickle.loads(path.read_bytes())


def answer(path: Path) -> None:
    function, arguments = pickle.loads(path.read_bytes())
    path.write_bytes(pickle.dumps(pkgutil.resolve_name(function)(*arguments)))


if __name__ == "__main__":
    answer(Path(sys.argv[1]))
