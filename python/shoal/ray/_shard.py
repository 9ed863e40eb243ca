"""One shard, as the driver sees it: an actor, and all that it takes to build that again."""

from __future__ import annotations

import contextlib
import os
import socket
import time
from typing import TYPE_CHECKING, Any

import ray
from ray import exceptions

from shoal.ray import _line
from shoal.ray._worker import Call, Plan, Reply, Worker

if TYPE_CHECKING:
    from collections.abc import Sequence

CALLS_BETWEEN_SNAPSHOTS = 1024  # one costs as much as ten steps of Atari
MOST_DEATHS = 3  # in one call; an env that crashes would crash again on every replay
# Whether to take the worker to be on this machine, in the order of trying.
NEARNESSES = (True, False) if hasattr(os, "memfd_create") else (False,)

# The actor is gone, or its line, or the node that held its reply.
LOSSES = (
    exceptions.RayActorError,
    exceptions.ObjectLostError,
    exceptions.OutOfMemoryError,
    exceptions.WorkerCrashedError,
    _line.LineLostError,
)
Actor: Any = ray.remote(Worker)


def wants_lines() -> bool:
    """A line is not encrypted, so there is none where Ray's own traffic is."""
    is_encrypted = os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true")
    return os.environ.get("SHOAL_RAY_DIRECT") != "0" and not is_encrypted


def is_pending(call: Any) -> bool:
    return not ray.wait([call], timeout=0)[0]


class Shard:
    """Calls go by a line. An actor's first goes through Ray, and all do if no line can be had."""

    def __init__(self, plan: Plan, first: int, timeout: float) -> None:
        self.plan, self.first, self.timeout = plan, first, timeout
        self.saved: bytes | None = None
        self.calls: list[Call] = []  # since that snapshot, with any that is under way
        self.newer_saved: bytes | None = None  # after those calls
        self.reply: Any = None  # to come, while a call through Ray is under way
        self.line: _line.Line | None = None
        self.hire()

    def __str__(self) -> str:
        return f"the worker of envs {self.first} to {self.first + self.plan.num_envs - 1}"

    def hire(self) -> None:
        self.deadline = time.monotonic() + self.timeout
        cpus = self.plan.options["num_threads"]
        self.actor = Actor.options(num_cpus=cpus, scheduling_strategy="SPREAD").remote()
        self.opening = self.actor.open.remote(self.plan, self.saved)
        self.line, self.may_dial = None, wants_lines()

    def wait_until_open(self) -> None:
        try:
            self.saved = ray.get(self.opening, timeout=max(0, self.deadline - time.monotonic()))
        except exceptions.GetTimeoutError:
            raise RuntimeError(
                f"{self} did not start within the timeout of {self.timeout:g} s; it needs "
                f"{self.plan.options['num_threads']} of the cluster's CPUs, on one node"
            ) from None

    def dial(self, is_near: bool) -> None:
        try:
            offer = ray.get(self.actor.listen.remote(is_near))
            self.line = _line.Line(socket.socket(offer.family))
            self.line.socket.connect(offer.address)
            self.line.write(offer.drivers_word)
            serving = self.actor.serve.remote()
            self.line.socket.settimeout(self.timeout)  # it is within reach, but may be busy
            self.line.expect(offer.workers_word)
            self.line.start("send", lambda: is_pending(serving))
        except (OSError, *LOSSES):  # a firewall, say; the next call will meet any death
            self.hang_up()

    def hang_up(self) -> None:
        line, self.line = self.line, None
        if line:
            line.close()

    def begin(self, call: Call) -> None:
        # only now, so that a finish that Ctrl-C interrupts at its very end can be done again
        if self.newer_saved:
            self.saved, self.calls, self.newer_saved = self.newer_saved, [], None
        self.reply, self.begun = None, time.monotonic()
        self.calls.append(call)
        if self.line:
            with contextlib.suppress(_line.LineLostError):  # which finish will meet
                self.line.send(([call], self.is_due_for_snapshot()))
        else:
            self.reply = self.actor.run.remote([call], self.is_due_for_snapshot())

    def is_due_for_snapshot(self) -> bool:
        return len(self.calls) >= CALLS_BETWEEN_SNAPSHOTS or self.calls[-1][0] == "restore"

    def rebuild(self) -> None:
        self.dismiss()
        self.hire()
        self.reply = self.actor.run.remote(self.calls, self.is_due_for_snapshot())

    def is_ready(self) -> bool:
        """Return whether the reply has come, or else the worker needs looking after."""
        if not self.line:
            return bool(self.opening) or not self.reply or not is_pending(self.reply)
        is_late = time.monotonic() > self.begun + _line.PATIENCE_SECONDS
        return _line.wait_for_any([self.line], 0) or (
            is_late and not self.line.is_other_end_alive()
        )

    def receive(self, place: _line.Placer) -> Reply | Exception:
        if not self.line and not self.reply:
            raise _line.LineLostError("Ctrl-C kept the call from being sent")
        reply: Reply | Exception = self.line.receive(place) if self.line else ray.get(self.reply)
        return reply

    def finish(self, place: _line.Placer = _line.anywhere) -> Reply:
        """Wait for the call that is under way, on as many actors as that takes."""
        for deaths in range(1, MOST_DEATHS + 1):
            try:
                if self.opening:
                    self.wait_until_open()
                    self.opening = None
                reply = self.receive(place)
                break
            except LOSSES as error:
                if deaths == MOST_DEATHS:
                    raise RuntimeError(f"{self} died {deaths} times in one call: {error}") from None
                self.rebuild()
        if isinstance(reply, Exception):
            raise reply
        *_, self.newer_saved = reply
        if self.may_dial:
            self.may_dial = False
            for is_near in NEARNESSES:
                if not self.line:
                    self.dial(is_near)
        return reply

    def dismiss(self) -> None:
        self.hang_up()
        if ray.is_initialized():
            ray.kill(self.actor)


def first_ready(shards: Sequence[Shard]) -> Shard:
    """Wait for one of the calls that are under way."""
    lines = [shard.line for shard in shards if shard.line]
    replies = [shard.reply for shard in shards if not shard.line]
    while not (ready := next(filter(Shard.is_ready, shards), None)):
        if lines:  # no one wait can take both kinds
            _line.wait_for_any(lines, 0.001 if replies else _line.PATIENCE_SECONDS)
        else:
            ray.wait(replies, timeout=_line.PATIENCE_SECONDS)
    return ready
