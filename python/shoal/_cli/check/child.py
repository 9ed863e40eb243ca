"""The child process of `shoal check`, which loads the env and runs each check on it."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from typing import Any

import shoal
from shoal._cli.check.contract import CHECKS, ContractWarning
from shoal._cli.check.harness import Harness

# Compiler flags that catch an index which overruns its array but stays inside the state, where no
# canary can see it. The first set is GCC's, and names the line. The second needs no runtime
# library.
BOUNDS_CHECKS = [
    ["-fsanitize=bounds-strict", "-fno-sanitize-recover=all"],
    ["-fsanitize=bounds", "-fsanitize-undefined-trap-on-error"],
]


def load(path: str, flags: list[str]) -> str:
    """Load the env with the first bounds checks that work here, or with none, and return its id."""
    for checks in BOUNDS_CHECKS:
        with contextlib.suppress(shoal.CompileError, OSError):
            return shoal.load_env(path, flags=[*flags, *checks])
    return shoal.load_env(path, flags=flags)


def main(descriptor: int, path: str, flags: list[str], options: dict[str, Any]) -> None:
    def send_event(event: str, text: str = "") -> None:
        os.write(descriptor, json.dumps([event, text]).encode() + b"\n")

    try:
        harness = Harness(load(path, flags), options)
        send_event("passed")
        for title, check in CHECKS.items():
            send_event("begin", title)
            try:
                check(harness)
                send_event("passed")
            except ContractWarning as warning:
                send_event("warned", str(warning))
        send_event("done", harness.summary())
    except Exception as error:
        send_event("failed", str(error))


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
