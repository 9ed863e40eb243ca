"""Runs starved.py with shortage.c preloaded. test_no_memory.c has the cases without Python."""

import os
import subprocess
import sys

from support import ROOT, compile_c


def test_each_allocation_under_python(tmp_path):
    library = tmp_path / "shortage.so"
    compile_c(
        "-shared", "-fPIC", "-O2", "-DPRELOADED", ROOT / "tests/soak/shortage.c", "-o", library
    )
    command = [sys.executable, "-m", "pytest", "-q", "-s", "tests/soak/starved.py"]
    subprocess.run(command, cwd=ROOT, env=os.environ | {"LD_PRELOAD": str(library)}, check=True)
