"""Measure everything, or one part, and rewrite its figures in the docs.

A part is a family, or a report that covers several. Each family names its report, a module of this
folder, in `tests/envs/<family>/family.py`.
"""

import argparse
import subprocess
import sys
import time

from declarations import FAMILIES
from processes import run_apart

# The parts that are not families, and their modules.
OTHER_PARTS = {"grids": "grids", "plain": "plain", "pure": "pure", "ray": "sharded"}
OTHER_PARTS |= {"fast": "fast_physics", "accuracy": "fast_accuracy", "learning": "fast_learning"}
OTHER_PARTS |= {"one": "one_env", "wrappers": "wrapped", "python": "hosted"}
OTHER_PARTS |= {"pixels": "pixel_speed", "pictures": "pixel_errors", "keyed": "keyed"}
OTHER_PARTS |= {"games": "games"}


def report_of(part: str) -> tuple[str, ...]:
    """Return the module that measures a part, and the arguments of its `main`."""
    module = OTHER_PARTS.get(part) or FAMILIES[part].bench.report
    return (module, part) if module == "generic" else (module,)


def measure(module: str, *arguments: str) -> bool:
    """Run a report. A failure is printed, and does not cost the hours of the other reports."""
    title, start = " ".join([module, *arguments]), time.perf_counter()
    try:
        run_apart(f"{module}:main", *arguments)
    except subprocess.CalledProcessError as error:
        print(f"{title} failed with status {error.returncode}.", flush=True)
        return False
    print(f"{title} took {time.perf_counter() - start:.0f} s.", flush=True)
    return True


def main() -> None:
    parts = [*FAMILIES, *OTHER_PARTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    chosen = parser.parse_args().part
    reports = dict.fromkeys(map(report_of, [chosen] if chosen else parts))
    if failed := [" ".join(report) for report in reports if not measure(*report)]:
        sys.exit(f"These reports failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
