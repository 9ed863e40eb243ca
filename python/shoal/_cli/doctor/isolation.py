"""Runs one of the checks of `probes.py` in a child process, which may crash or hang."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

TIMEOUT_SECONDS = 60.0
SECONDS_TO_DIE = 2  # a process that is stuck in a driver may outlive SIGKILL
MAX_LINES = 8  # of a failed child's output


class Outcome(NamedTuple):
    has_failed: bool
    text: str


def wait_for(child: subprocess.Popen[bytes]) -> str:
    """Wait for a child, or kill it at the timeout. Return how it went wrong, or ""."""
    try:
        code = child.wait(TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return f"The check hung, and was stopped after {TIMEOUT_SECONDS:g} s."
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(SECONDS_TO_DIE)
    if code < 0:
        return f"The check crashed: {signal.strsignal(-code)}."
    return f"The check ended with status {code}." if code else ""


def run(name: str) -> Outcome:
    """Return a probe's line of the report, or else the end of its output and how it ended."""
    # The child writes to files, as a process that it starts could hold a pipe open for ever.
    with tempfile.TemporaryDirectory() as folder:
        result, log = Path(folder, "result"), Path(folder, "log")
        command = [sys.executable, "-P", "-m", "shoal._cli.doctor.probes", name, str(result)]
        with log.open("wb") as output:
            child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, process_group=0
            )
        failure = wait_for(child)
        if not failure and result.exists():
            return Outcome(False, result.read_text())
        lines = log.read_text(errors="replace").splitlines()[-MAX_LINES:]
    return Outcome(True, "\n".join([*lines, failure or "The check ended with no result."]))
