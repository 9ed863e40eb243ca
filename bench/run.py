"""Measure everything, or one part, and rewrite its figures in the docs.

A part is a family, or a report that covers several. Each family names its report, a module of this
folder, in `tests/envs/<family>/family.py`.
"""

import argparse
import functools
import importlib
from collections.abc import Callable

import generic
from declarations import FAMILIES

# The parts that are not families, and their modules.
OTHER_PARTS = {"grids": "grids", "plain": "plain", "pure": "pure", "ray": "sharded"}
OTHER_PARTS |= {"fast": "fast_physics", "accuracy": "fast_accuracy", "learning": "fast_learning"}
OTHER_PARTS |= {"one": "one_env", "wrappers": "wrapped", "python": "hosted"}
OTHER_PARTS |= {"pixels": "pixel_speed", "pictures": "pixel_errors", "keyed": "keyed"}
OTHER_PARTS |= {"games": "games"}


def report_of(part: str) -> Callable[[], None]:
    """Return what measures a part. Only then is its module imported, with the peers it needs."""
    module = OTHER_PARTS.get(part) or FAMILIES[part].bench.report
    if module == "generic":
        return functools.partial(generic.main, part)
    return importlib.import_module(module).main


def main() -> None:
    parts = [*FAMILIES, *OTHER_PARTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    chosen = parser.parse_args().part
    for measure in dict.fromkeys(map(report_of, [chosen] if chosen else parts)):
        measure()


if __name__ == "__main__":
    main()
