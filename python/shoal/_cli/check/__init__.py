"""`shoal check`. The env runs in a child process, so that a crash or a hang is a finding too."""

from __future__ import annotations

import json
import os
import queue
import signal
import subprocess
import sys
import threading
from typing import IO, Any


def forward(stream: IO[str], lines: queue.Queue[str]) -> None:
    for line in stream:
        lines.put(line)
    lines.put("")


def describe_end(code: int) -> str:
    if code >= 0:
        return "The process was ended, by the env itself or over the error above."
    if -code in (signal.SIGILL, signal.SIGTRAP):
        return "The env stopped at a trap, most likely over an index that is out of bounds."
    crash = f"The env crashed: {signal.strsignal(-code)}."
    return f"{crash} It may read or write out of bounds." if -code == signal.SIGSEGV else crash


def follow(child: subprocess.Popen[bytes], lines: queue.Queue[str], seconds: float) -> int:
    """Print each (event, text) that the child tells of, and return the exit code."""
    title = "loads"
    while True:
        try:
            line = lines.get(timeout=seconds)
        except queue.Empty:
            line = json.dumps(["fault", f"The env seems to hang: this took over {seconds:g} s."])
        event, text = json.loads(line) if line else ("fault", describe_end(child.wait()))
        if event == "begin":
            title = text
        elif event == "passed":
            print(f"ok    {title}", flush=True)
        elif event == "fault":
            print(f"FAIL  {title}\n\n{text}")
            return 1
        else:
            print(f"\n{text}")
            return 0


def check(path: str, flags: list[str], options: dict[str, Any], seconds: float) -> int:
    # findings have a pipe of their own, as the env may print
    reader, writer = os.pipe()
    request = json.dumps([writer, path, flags, options])
    command = [sys.executable, "-P", "-m", "shoal._cli.check.child", request]
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[writer], process_group=0)
    os.close(writer)
    lines: queue.Queue[str] = queue.Queue()
    threading.Thread(target=forward, args=(os.fdopen(reader), lines), daemon=True).start()
    try:
        return follow(child, lines, seconds)
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
