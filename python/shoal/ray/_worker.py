"""The Ray actor that holds one shard's envs, and the types of the messages that it exchanges."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import ray

from shoal._hosted.notes import REPLY, RESET, STEP, Exported
from shoal._pool import backend_of, hosted_of
from shoal.ray import _channel

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import NDArray

    from shoal.ray._config import PoolConfig

# These are plain tuples because a class is slow to pickle. A call is the engine's request, which
# may be empty, with its number, and for Python envs with their ids as int32 and their notes.
Call: TypeAlias = tuple[int, bytes, bytes, Exported]
# What comes beside the engine's reply: notes, and a checkpoint if one was asked for.
Extras: TypeAlias = tuple[Exported, bytes | None]


def allocate_new(size: int) -> NDArray[np.uint64]:
    return np.empty(size // 8, np.uint64)


class Worker:
    """Runs the driver's calls on a local pool. They arrive as actor calls or over a channel."""

    def open(self, config: PoolConfig, checkpoint: bytes | None) -> bytes | None:
        """Make the pool, load any checkpoint, and return one of the starting state.

        The driver needs that for a rebuild, because unseeded envs start differently each time.
        """
        pool = config.make()
        self.core, hosted = backend_of(pool), hosted_of(pool)
        self.notes = hosted.host.notes if hosted else None
        if checkpoint:
            self.core.serve_driver(checkpoint, allocate_new)
        return None if hosted else checkpoint or self.core.checkpoint()

    def run(
        self,
        calls: list[Call],
        wants_checkpoint: bool,
        allocate: Callable[[int], NDArray[Any]] = allocate_new,
    ) -> tuple[Extras, NDArray[Any]]:
        """Run the calls in order, and return the reply to the last. A replay has several."""
        for _, request, _, notes in calls:
            if self.notes:
                self.notes.load(notes)
            body = self.core.serve_driver(request, allocate) if request else allocate(0)
        notes = []
        if self.notes:
            envs = memoryview(calls[-1][2]).cast("i")
            notes = self.notes.export(envs, (STEP, RESET, REPLY))
            self.notes.sizes[list(envs), REPLY] = 0  # so that no later reply carries it again
        return (notes, self.core.checkpoint() if wants_checkpoint else None), body

    def listen(self, transport: str) -> _channel.Endpoint:
        is_local = transport == "unix"
        host = None if is_local else ray.util.get_node_ip_address()  # type: ignore[no-untyped-call]
        self.server, self.endpoint = _channel.listen(host)
        return self.endpoint

    def serve(self) -> None:
        """Accept the driver's channel, and answer its calls until the channel is lost."""
        channel = _channel.accept(self.server, self.endpoint)
        with contextlib.suppress(_channel.ChannelLostError):
            while channel:
                (call, wants_checkpoint), _ = channel.receive()
                try:
                    extras, body = self.run([call], wants_checkpoint, channel.body)
                except Exception as error:
                    channel.send(error)  # for the driver to raise
                else:
                    channel.send(extras, body.nbytes)
