"""The driver's side of one shard: its actor, and what is needed to rebuild that after a crash."""

from __future__ import annotations

import contextlib
import os
import socket
import time
from typing import TYPE_CHECKING, Any

import numpy as np
import ray
from ray import exceptions

from shoal._system import native
from shoal.ray import _channel
from shoal.ray._worker import Call, Extras, Worker

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import NDArray

    from shoal._hosted.notes import Exported
    from shoal.ray._config import PoolConfig
    from shoal.ray._placement import Placement

CHECKPOINT_INTERVAL = 1024  # in calls; a checkpoint costs as much as ten steps of Atari
MIN_LOG_BYTES = 2**24  # a log that is larger than this and than its checkpoint is cut sooner
MAX_DEATHS = 3  # in one call; an env that crashes would crash again on every replay
PLACEMENT_SECONDS = 10  # the most that a worker may take to start, if it has another place to try
# The kinds of socket to try, in order. A Unix socket connects only to a worker on this machine, and
# needs an abstract address.
TRANSPORTS = ("unix", "tcp") if native.ABSTRACT_SOCKET_PREFIX else ("tcp",)

# The errors that mean that the actor, its channel or the node that held its reply is gone.
WORKER_LOST_ERRORS = (
    exceptions.RayActorError,
    exceptions.ObjectLostError,
    exceptions.OutOfMemoryError,
    exceptions.WorkerCrashedError,
    _channel.ChannelLostError,
)
Actor: Any = ray.remote(Worker)


class ShardFailedError(Exception):
    """A worker is lost for good, or could not carry out a request."""


def channels_enabled() -> bool:
    """Return whether to use channels. They are not encrypted, so they are off if Ray uses TLS."""
    is_encrypted = os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true")
    return os.environ.get("SHOAL_RAY_DIRECT") != "0" and not is_encrypted


def is_pending(call: Any) -> bool:
    """Return whether an actor call has neither finished nor failed."""
    return not ray.wait([call], timeout=0)[0]


class Shard:
    """Runs one call at a time on a worker, and replaces the worker if it dies.

    The shard keeps a checkpoint, which has its envs' state, and a log of the calls since. A new
    worker loads the checkpoint and replays the log, so no trajectory changes. Python envs cannot be
    replayed. An actor's first call goes through Ray. Later calls use a channel, if one could be
    opened. Ctrl-C may interrupt `begin` and `finish` anywhere, and they may then be repeated.
    """

    def __init__(
        self,
        whole: PoolConfig,
        envs: range,
        can_replay: bool,
        placements: list[Placement],
        timeout: float,
    ) -> None:
        self.config, self.envs = whole.select(envs), envs
        self.placements, self.timeout = placements, timeout
        self.checkpoint: bytes | None = None
        self.can_replay, self.is_closed = can_replay, False
        self.calls: list[Call] = []  # the log since the checkpoint, including any pending call
        self.next_checkpoint: bytes | None = None  # the state after the last logged call
        self.log_bytes = 0
        self.reply: Any = None  # the ObjectRef of a call that went through Ray
        self.result: tuple[NDArray[Any], Exported] | None = (
            None  # of the last call, once it has come
        )
        self.channel: _channel.Channel | None = None
        self.start_actor()

    def __str__(self) -> str:
        return f"the worker of envs {self.envs[0]} to {self.envs[-1]}"

    def start_actor(self) -> None:
        """Ask Ray for an actor that opens the envs from the checkpoint, and do not wait for it."""
        placement, *others = self.placements
        seconds = min(self.timeout, PLACEMENT_SECONDS) if others else self.timeout
        self.deadline = time.monotonic() + seconds
        self.actor = Actor.options(**placement).remote()
        self.opening = self.actor.open.remote(self.config, self.checkpoint)
        self.channel, self.should_connect = None, channels_enabled()

    def wait_until_open(self) -> None:
        try:
            self.checkpoint = ray.get(
                self.opening, timeout=max(0, self.deadline - time.monotonic())
            )
        except exceptions.GetTimeoutError:
            if len(self.placements) == 1:
                cpus = self.placements[0]["num_cpus"]
                raise ShardFailedError(
                    f"{self} did not start within the timeout of {self.timeout:g} s"
                    + (f"; it needs {cpus} of the cluster's CPUs, on one node" if cpus else "")
                ) from None
            del self.placements[0]
            self.rebuild()
            self.wait_until_open()

    def connect(self, transport: str) -> None:
        """Try to open a channel to the worker. On failure, `channel` is left as None."""
        try:
            endpoint = ray.get(self.actor.listen.remote(transport))
            self.channel = _channel.Channel(socket.socket(endpoint.family))
            self.channel.socket.connect(endpoint.address)
            self.channel.write(endpoint.driver_token)
            serving = self.actor.serve.remote()
            self.channel.socket.settimeout(self.timeout)  # it is reachable, but may be busy
            self.channel.expect_token(endpoint.worker_token)
            self.channel.start("send", lambda: is_pending(serving))
        except (OSError, *WORKER_LOST_ERRORS):
            # The cause may be a firewall. If the worker has died, the next call will find out.
            self.disconnect()

    def disconnect(self) -> None:
        channel, self.channel = self.channel, None
        if channel:
            channel.close()

    def begin(self, call: Call) -> None:
        """Log a call and send it, without waiting for the reply."""
        number, request, *_ = call
        if self.calls and self.calls[-1][0] == number:
            return
        # Adopt a new checkpoint here and not in `finish`, so that `finish` can be repeated if
        # Ctrl-C interrupts it at its very end.
        if self.next_checkpoint or not self.can_replay:
            self.checkpoint, self.calls, self.next_checkpoint = self.next_checkpoint, [], None
            self.log_bytes = 0
        self.reply, self.result, self.begin_time = None, None, time.monotonic()
        self.log_bytes += len(request)
        self.calls.append(call)
        if self.channel:
            with contextlib.suppress(_channel.ChannelLostError):  # `finish` will recover
                self.channel.send((call, self.is_checkpoint_due()))
        else:
            self.reply = self.actor.run.remote([call], self.is_checkpoint_due())

    def is_checkpoint_due(self) -> bool:
        is_large = self.log_bytes > max(MIN_LOG_BYTES, len(self.checkpoint or b""))
        return self.can_replay and (len(self.calls) >= CHECKPOINT_INTERVAL or is_large)

    def rebuild(self) -> None:
        """Replace the actor, and replay the log on the new one."""
        self.kill_actor()
        self.start_actor()
        self.reply = self.actor.run.remote(self.calls, self.is_checkpoint_due())

    def is_ready(self) -> bool:
        """Return whether `finish` is due: the reply has come, or the worker is new or lost."""
        if self.result:
            return True
        if not self.channel:
            return bool(self.opening) or not self.reply or not is_pending(self.reply)
        is_late = time.monotonic() > self.begin_time + _channel.LIVENESS_SECONDS
        return _channel.wait_for_any([self.channel], 0) or (
            is_late and not self.channel.is_peer_alive()
        )

    def receive(self) -> tuple[Extras, NDArray[Any]]:
        if self.opening:
            self.wait_until_open()
            self.opening = None
        if not self.channel and not self.reply:
            raise _channel.ChannelLostError("Ctrl-C kept the call from being sent")
        extras, body = self.channel.receive() if self.channel else ray.get(self.reply)
        if isinstance(extras, Exception):
            raise ShardFailedError(f"{self} failed: {extras!r}")
        return extras, np.require(body, requirements="A")

    def receive_or_rebuild(self) -> tuple[Extras, NDArray[Any]]:
        deaths = 0
        while True:
            try:
                return self.receive()
            except WORKER_LOST_ERRORS as error:
                deaths += 1
                if self.is_closed:  # by a signal handler
                    raise ShardFailedError("the pool is closed") from None
                if not self.can_replay:
                    raise ShardFailedError(
                        f"{self} was lost with its Python envs: {error}"
                    ) from None
                if deaths == MAX_DEATHS:
                    raise ShardFailedError(
                        f"{self} died {deaths} times in one call: {error}"
                    ) from None
                self.rebuild()
            except exceptions.RayTaskError as error:
                raise ShardFailedError(f"{self} failed: {error.cause!r}") from None

    def finish(self) -> tuple[NDArray[Any], Exported]:
        """Wait for the engine's reply to the last call, and return it with any notes."""
        if not self.result:
            (notes, self.next_checkpoint), body = self.receive_or_rebuild()
            self.result = body, notes
        if self.should_connect:
            self.should_connect = False
            for transport in TRANSPORTS:
                if not self.channel:
                    self.connect(transport)
        return self.result

    def kill_actor(self) -> None:
        self.disconnect()
        if ray.is_initialized():
            ray.kill(self.actor)


def first_ready(shards: Sequence[Shard], seconds: float) -> Shard | None:
    """Return one of these shards, which all have calls, if any is ready within `seconds`."""
    if ready := next(filter(Shard.is_ready, shards), None):
        return ready
    channels = [shard.channel for shard in shards if shard.channel]
    replies = [shard.reply for shard in shards if not shard.channel]
    if channels:  # no single wait covers sockets and ObjectRefs, so a mix is polled
        _channel.wait_for_any(channels, min(seconds, 0.001) if replies else seconds)
    else:
        ray.wait(replies, timeout=seconds)
    return next(filter(Shard.is_ready, shards), None)
