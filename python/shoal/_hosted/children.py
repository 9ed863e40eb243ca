"""A pool's worker processes: starting, replacing and stopping them.

Each is a new interpreter that runs `worker.main`, in a session of its own. So it inherits no thread
and no CUDA context, runs none of the user's script, gets no Ctrl-C from the terminal, and can be
killed along with any process that its envs have started.
"""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import time
import weakref
from typing import TYPE_CHECKING, Any, NamedTuple

from shoal import _core
from shoal._hosted.failures import Failure
from shoal._hosted.notes import REQUEST, START
from shoal._system import native

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from shoal._hosted.factory import Blueprint, Factory
    from shoal._hosted.notes import Notes

GRACE_SECONDS = 5  # for a worker to close its envs, before it is killed
START_SECONDS = 60  # for a worker to start, on top of a timeout for each of its envs
MAX_DEATHS = 3  # at one command; an env that crashes there would do so for ever

THREAD_VARIABLES = "OMP OPENBLAS MKL BLIS NUMEXPR NUMBA"
ENVIRONMENT = {f"{name}_NUM_THREADS": "1" for name in THREAD_VARIABLES.split()} | {
    "VECLIB_MAXIMUM_THREADS": "1",
    "CUDA_VISIBLE_DEVICES": "",
    "JAX_PLATFORMS": "cpu",
    "PYTHONFAULTHANDLER": "1",
    "PYTHONUNBUFFERED": "1",
}
BOOTSTRAP = (
    "import json, sys; sys.path[:], arguments = json.loads(sys.argv.pop()); "
    "from shoal._hosted import worker; worker.main(*arguments)"
)


class Order(NamedTuple):
    """What every worker is told first."""

    factory: Factory
    options: Mapping[str, Any]


def envs_of(index: int, num_workers: int, num_envs: int) -> range:
    """Return one worker's envs, as src/engine/backends/remote.h divides them."""
    return range(num_envs * index // num_workers, num_envs * (index + 1) // num_workers)


def describe_end(code: int) -> str:
    names = {each.value: each.name for each in signal.Signals}
    return (
        f"exited with status {code}"
        if code >= 0
        else f"was killed by {names.get(-code, f'signal {-code}')}"
    )


@contextlib.contextmanager
def ctrl_c_deferred() -> Iterator[None]:
    """Run Python's handler of SIGINT only after a block."""
    handler, calls = signal.getsignal(signal.SIGINT), []
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    try:
        signal.signal(signal.SIGINT, lambda *arguments: calls.append(arguments))
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if calls:
            handler(*calls[0])


class WorkerLostError(RuntimeError):
    """A worker ended or fell silent while it was starting."""


@dataclasses.dataclass
class Child:
    """One worker. It has no process before it starts and after it is killed."""

    envs: range
    process: subprocess.Popen[bytes] | None = None
    connection: socket.socket | None = None
    cause: str = ""  # of its last loss, until another has taken its place
    deaths: tuple[int, int] = (-1, 0)  # the command at which it was last lost, and how many times

    def __str__(self) -> str:
        first, last = self.envs[0], self.envs[-1]
        return (
            f"the worker of env {first}"
            if first == last
            else f"the worker of envs {first} to {last}"
        )

    def kill(self, seconds: float = 0) -> int:
        """Give the process some time to end, kill its group, and return its exit code."""
        process = self.process
        if not process:
            return 0
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(seconds)
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            code = process.wait()
            if self.connection:
                self.connection.close()
            self.process = self.connection = None
        return code


def stop(children: list[Child], file: int, owner: int) -> None:
    """Let the workers close their envs, and then kill what is left."""
    if os.getpid() != owner:
        os.close(file)
        return  # a forked process must not end its parent's workers
    try:
        os.close(file)
        for child in children:
            with contextlib.suppress(OSError):
                if child.connection:
                    child.connection.shutdown(socket.SHUT_WR)
        deadline = time.monotonic() + GRACE_SECONDS
        for child in children:
            child.kill(max(0, deadline - time.monotonic()))
    finally:
        for child in children:
            child.kill()


class Children:
    """The workers of one pool. `timeout` is for one reset or step, and 0 for none."""

    def __init__(
        self, order: Order, count: int, notes: Notes, timeout: float, restarts: bool
    ) -> None:
        self.notes, self.timeout, self.restarts = notes, timeout, restarts
        self.children = [Child(envs_of(index, count, notes.pool_row)) for index in range(count)]
        self.blueprint: Blueprint | None = None
        self.file = _core.anonymous_file()  # of the pool's columns
        self.close = weakref.finalize(self, stop, self.children, self.file, os.getpid())
        self.directory, self.environment = os.getcwd(), os.environ | ENVIRONMENT  # noqa: PTH109
        self.path = [os.fspath(each) for each in sys.path]
        try:
            notes.put(notes.pool_row, REQUEST, order)
        except Exception as error:
            error.add_note("Workers get the function and the options by cloudpickle.")
            raise

    def abort(self) -> None:
        for child in self.children:
            child.kill()
        self.close()

    @ctrl_c_deferred()  # or it could come before Popen has noted the process id
    def spawn(self, index: int) -> None:
        child = self.children[index]
        child.connection, theirs = socket.socketpair()
        with theirs:
            files = theirs.fileno(), self.notes.file, self.file
            probes = index == 0 and not self.blueprint
            sizes = len(self.children), self.notes.pool_row
            arguments = os.getpid(), index, sizes, probes, *files
            child.process = subprocess.Popen(
                [sys.executable, "-c", BOOTSTRAP, json.dumps([self.path, arguments])],
                stdin=subprocess.DEVNULL,
                pass_fds=files,
                cwd=self.directory,
                env=self.environment,
                start_new_session=True,
            )

    def await_envs(self, child: Child) -> None:
        """Wait until a new worker has made its envs, and check their spaces."""
        assert child.process
        assert child.connection
        seconds = START_SECONDS + self.timeout * (len(child.envs) + 2)
        deadline = time.monotonic() + seconds
        poll = select.poll()
        poll.register(child.connection, select.POLLIN)
        while not (has_news := poll.poll(100)) and child.process.poll() is None:
            if self.timeout and time.monotonic() > deadline:
                raise WorkerLostError(f"{child} did not make its envs within {seconds:g} s")
        if not has_news or not child.connection.recv(1):
            raise WorkerLostError(
                f"{child} {describe_end(child.kill(1))} while it made and tried its envs"
            )

        reply = self.notes.get(child.envs[0], START)
        if isinstance(reply, Failure):
            error = reply.rebuild()
            error.add_note(f"Raised in {child}, while it made and tried its envs.")
            raise error
        probed, spaces = reply
        self.blueprint = self.blueprint or probed
        for index, own in spaces.items():
            self.blueprint.check(own, index)

    def start(self) -> Blueprint:
        """Start the workers, and return the blueprint of their envs."""
        for index in range(len(self.children)):
            self.spawn(index)
        for child in self.children:
            self.await_envs(child)
        assert self.blueprint
        return self.blueprint

    def attach(self, name: str, settings: _core.Settings) -> None:
        """Have the workers open the pool that their parent has opened, and serve it."""
        self.notes.put(self.notes.pool_row, START, (name, self.blueprint, settings))
        for child in self.children:
            self.release(child)

    def release(self, child: Child) -> None:
        assert child.connection
        with contextlib.suppress(ConnectionError):  # the engine will find it dead
            native.send_without_sigpipe(child.connection, b"\0")

    # ------------------------------------- the engine's calls -------------------------------------

    def process(self, index: int) -> tuple[int, int]:
        child = self.children[index]
        assert child.process
        assert child.connection
        return child.process.pid, child.connection.fileno()

    def replace(
        self, index: int, is_late: int, env: int, num_done: int
    ) -> tuple[int, int, str] | str:
        child = self.children[index]
        if not self.close.alive:
            return "its workers have been stopped"
        code = child.kill(0 if is_late or child.cause else 1)
        if not child.cause:
            end = (
                f"passed the worker_timeout of {self.timeout:g} s"
                if is_late
                else describe_end(code)
            )
            child.cause = f"{child} {end}" + (f", in env {env}" if env >= 0 else "")
            last_done, count = child.deaths
            child.deaths = num_done, count + 1 if last_done == num_done else 1
        if failure := self.restart(index):
            self.abort()
            return f"{child.cause}{failure}"
        cause, child.cause = child.cause, ""
        return *self.process(index), f"{cause}, and was restarted"

    def restart(self, index: int) -> str:
        """Start a worker again. If that fails or is not wanted, return the rest of the message."""
        child = self.children[index]
        if not self.restarts:
            return "; to go on after that, make the pool with restart_workers=True"
        if child.deaths[1] >= MAX_DEATHS:
            return f", {MAX_DEATHS} times in a row"
        try:
            self.spawn(index)
            self.await_envs(child)
        except Exception as error:
            return f", and could not be restarted: {error!r}"
        self.release(child)
        return ""
