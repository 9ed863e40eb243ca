"""`shoal check`: tests a user's env against the contract that the engine relies on.

The env runs in a child process (`child.py`), so that a crash or a hang is reported like any other
failure. The child runs the checks of `contract.py`, and sends its progress here as lines of JSON.
"""

from __future__ import annotations

import json
import os
import queue
import signal
import subprocess
import sys
import threading
from typing import IO, Any


def enqueue_lines(stream: IO[str], lines: queue.Queue[str]) -> None:
    """Copy lines to a queue, which can be read with a timeout. An empty line marks the end."""
    for line in stream:
        lines.put(line)
    lines.put("")


def describe_exit(code: int) -> str:
    """Explain the return code of a child that ended before it had a verdict."""
    if code >= 0:
        return "The process was ended, by the env itself or over the error above."
    if -code in (signal.SIGILL, signal.SIGTRAP):
        return "The env stopped at a trap, most likely over an index that is out of bounds."
    crash = f"The env crashed: {signal.strsignal(-code)}."
    return f"{crash} It may read or write out of bounds." if -code == signal.SIGSEGV else crash


def print_events(child: subprocess.Popen[bytes], lines: queue.Queue[str], seconds: float) -> int:
    """Print the child's (event, text) pairs until the last, and return the exit status."""
    title = "loads"
    while True:
        try:
            line = lines.get(timeout=seconds)
        except queue.Empty:
            line = json.dumps(["failed", f"The env seems to hang: this took over {seconds:g} s."])
        event, text = json.loads(line) if line else ("failed", describe_exit(child.wait()))
        if event == "begin":
            title = text
        elif event == "passed":
            print(f"ok    {title}", flush=True)
        elif event == "warned":
            print(f"WARN  {title}\n\n{text}", flush=True)
        elif event == "failed":
            print(f"FAIL  {title}\n\n{text}")
            return 1
        else:
            print(f"\n{text}")
            return 0


def check(path: str, flags: list[str], options: dict[str, Any], seconds: float) -> int:
    """Check the env in a file, allowing `seconds` for each check, and return the exit status."""
    # Events have their own pipe, because the env may print to stdout.
    reader, writer = os.pipe()
    request = json.dumps([writer, path, flags, options])
    command = [sys.executable, "-P", "-m", "shoal._cli.check.child", request]
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[writer], process_group=0)
    os.close(writer)
    lines: queue.Queue[str] = queue.Queue()
    threading.Thread(target=enqueue_lines, args=(os.fdopen(reader), lines), daemon=True).start()
    try:
        return print_events(child, lines, seconds)
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
