"""The process in which `shoal check` loads an env and holds it to the contract."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from typing import Any

import shoal
from shoal._cli.check.contract import CHECKS
from shoal._cli.check.subject import Subject

# These catch an index that leaves its array but not the state. The first is GCC's, and names the
# line; the second needs no library.
BOUNDS_CHECKS = [
    ["-fsanitize=bounds-strict", "-fno-sanitize-recover=all"],
    ["-fsanitize=bounds", "-fsanitize-undefined-trap-on-error"],
]


def load(path: str, flags: list[str]) -> str:
    for checks in BOUNDS_CHECKS:
        with contextlib.suppress(shoal.CompileError, OSError):
            return shoal.load_env(path, flags=[*flags, *checks])
    return shoal.load_env(path, flags=flags)


def main(descriptor: int, path: str, flags: list[str], options: dict[str, Any]) -> None:
    def tell(event: str, text: str = "") -> None:
        os.write(descriptor, json.dumps([event, text]).encode() + b"\n")

    try:
        subject = Subject(load(path, flags), options)
        tell("passed")
        for title, check in CHECKS.items():
            tell("begin", title)
            check(subject)
            tell("passed")
        tell("done", subject.summary())
    except Exception as error:
        tell("fault", str(error))


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
