"""One shard, as the driver sees it: an actor, and all that it takes to build that again."""

from __future__ import annotations

import time
from typing import Any

import ray
from ray import exceptions

from shoal.ray._worker import Call, Plan, Reply, Worker

CALLS_BETWEEN_SNAPSHOTS = 256
MOST_DEATHS = 3  # in one call; an env that crashes would crash again on every replay

# The actor is gone, or the node that held its reply.
LOSSES = (
    exceptions.RayActorError,
    exceptions.ObjectLostError,
    exceptions.OutOfMemoryError,
    exceptions.WorkerCrashedError,
)
Actor: Any = ray.remote(Worker)


class Shard:
    def __init__(self, plan: Plan, first: int, timeout: float) -> None:
        self.plan, self.first, self.timeout = plan, first, timeout
        self.saved: bytes | None = None
        self.calls: list[Call] = []  # since that snapshot, with any that is under way
        self.reply: Any = None  # to come, while a call is under way
        self.hire()

    def __str__(self) -> str:
        return f"the worker of envs {self.first} to {self.first + self.plan.num_envs - 1}"

    def hire(self) -> None:
        self.deadline = time.monotonic() + self.timeout
        cpus = self.plan.options["num_threads"]
        self.actor = Actor.options(num_cpus=cpus, scheduling_strategy="SPREAD").remote()
        self.opening = self.actor.open.remote(self.plan, self.saved)

    def wait_until_open(self) -> None:
        try:
            self.saved = ray.get(self.opening, timeout=max(0, self.deadline - time.monotonic()))
        except exceptions.GetTimeoutError:
            raise RuntimeError(
                f"{self} did not start within the timeout of {self.timeout:g} s; it needs "
                f"{self.plan.options['num_threads']} of the cluster's CPUs, on one node"
            ) from None

    def begin(self, call: Call) -> None:
        self.calls.append(call)
        self.reply = self.actor.run.remote([call], self.is_due_for_snapshot())

    def is_due_for_snapshot(self) -> bool:
        return len(self.calls) >= CALLS_BETWEEN_SNAPSHOTS or self.calls[-1][0] == "restore"

    def rebuild(self) -> None:
        self.dismiss()
        self.hire()
        self.reply = self.actor.run.remote(self.calls, self.is_due_for_snapshot())

    def finish(self) -> Reply:
        """Wait for the call that is under way, on as many actors as that takes."""
        for deaths in range(1, MOST_DEATHS + 1):
            try:
                if self.opening:
                    self.wait_until_open()
                    self.opening = None
                reply: Reply = ray.get(self.reply)
                break
            except LOSSES as error:
                if deaths == MOST_DEATHS:
                    raise RuntimeError(f"{self} died {deaths} times in one call: {error}") from None
                self.rebuild()
        if reply.saved:
            self.saved, self.calls = reply.saved, []
        self.reply = None
        return reply

    def dismiss(self) -> None:
        if ray.is_initialized():
            ray.kill(self.actor)
