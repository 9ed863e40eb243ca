"""The families' declarations in `tests/envs/<family>/family.py`, for scripts and benchmarks."""

import importlib
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

FAMILIES = importlib.import_module("families").FAMILIES
