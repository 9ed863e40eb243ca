"""A direct socket connection between the driver and one worker, which bypasses Ray.

An actor call costs about as much as stepping fifty Atari envs, and Ray's object store copies each
observation twice more. On a channel, a message is a pickle and a body, which is the
engine's reply. The worker steps straight into that. If both ends are on one machine, the body is
in a `SharedBuffer`, and does not pass through the socket.
"""

from __future__ import annotations

import contextlib
import hmac
import os
import pickle
import secrets
import select
import socket
import struct
import time
import weakref
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from shoal import _core, _system
from shoal.ray._shared_buffer import SharedBuffer

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from numpy.typing import NDArray

HANDSHAKE_SECONDS = 2.0
LIVENESS_SECONDS = 0.5  # after this much silence, the driver asks Ray whether the worker is alive
SIZES = struct.Struct("<QQ")  # of a message's pickle and of its body


class ChannelLostError(Exception):
    """The peer is gone, or a message was cut short. The channel cannot be used again."""


class Endpoint(NamedTuple):
    """A worker's address and two random tokens, sent to the driver through Ray.

    Each side checks the other's token before it unpickles anything.
    """

    family: socket.AddressFamily
    address: tuple[str, int] | str
    driver_token: bytes
    worker_token: bytes


class Channel:
    """One end of a connection on which sends and receives strictly alternate.

    An exception in mid-message, Ctrl-C included, leaves the stream at an unknown position, so every
    later send or receive raises `ChannelLostError`.
    """

    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self.close_socket = weakref.finalize(self, connection.close)
        self.shared_buffer: SharedBuffer | None = None
        self.room = np.empty(0, np.uint64)  # for the body of each message in turn
        self.is_peer_alive: Callable[[], bool] = lambda: False
        self.next_operation: str | None = None  # "send" or "receive"; None if lost
        connection.settimeout(HANDSHAKE_SECONDS)

    def close(self) -> None:
        self.next_operation = None
        self.close_socket()
        self.room = np.empty(0, np.uint64)
        if self.shared_buffer:
            self.shared_buffer.close()

    def share_buffer(self, is_creator: bool) -> None:
        """Create the shared buffer and pass its descriptor to the peer, or receive the peer's."""
        if is_creator:
            self.shared_buffer = SharedBuffer(_core.anonymous_file())
            socket.send_fds(self.socket, [b"w"], [self.shared_buffer.descriptor])
        elif descriptors := socket.recv_fds(self.socket, 1, 1)[1]:
            self.shared_buffer = SharedBuffer(descriptors[0])
            os.set_inheritable(descriptors[0], False)
        else:
            raise ChannelLostError("its shared buffer did not arrive")

    def start(self, first_operation: str, is_peer_alive: Callable[[], bool]) -> None:
        """Finish setting up, once the tokens have been checked."""
        if self.socket.family == socket.AF_UNIX:
            self.share_buffer(is_creator=first_operation == "receive")
        else:
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        self.socket.settimeout(LIVENESS_SECONDS)
        self.is_peer_alive, self.next_operation = is_peer_alive, first_operation

    def transfer(self, io_call: Callable[[memoryview], int], data: memoryview) -> None:
        """Repeat the socket's `send` or `recv_into` until all of `data` has been transferred."""
        while data:
            try:
                count = io_call(data)
            except OSError as error:
                # Python's socket timeout has no errno, and only means a slow peer. The kernel's
                # ETIMEDOUT has one, and means a dead connection.
                if isinstance(error, TimeoutError) and not error.errno:
                    if self.is_peer_alive():
                        continue
                elif not error.errno:
                    raise  # raised by a signal handler, not by the socket
                raise ChannelLostError(f"its connection failed: {error}") from None
            if not count:
                raise ChannelLostError("its connection was closed")
            data = data[count:]

    def write(self, data: bytes | memoryview) -> None:
        self.transfer(self.socket.send, memoryview(data))

    def read(self, size: int) -> bytearray:
        data = bytearray(size)
        self.transfer(self.socket.recv_into, memoryview(data))
        return data

    def expect_token(self, token: bytes) -> None:
        if not hmac.compare_digest(self.read(len(token)), token):
            raise ChannelLostError("a stranger is at the other end")

    def begin_message(self, operation: str) -> None:
        """Check that `operation` is due, and mark the channel lost until the message is whole."""
        expected, self.next_operation = self.next_operation, None
        if expected != operation:
            raise ChannelLostError("a message was cut short")

    def body(self, size: int) -> NDArray[np.uint64]:
        """Return the body of the present message, which the next one overwrites."""
        if size > self.room.nbytes:
            shared = self.shared_buffer
            self.room = shared.map(size) if shared else np.empty(size // 8, np.uint64)
        return self.room[: size // 8]

    def send(self, message: object, body_size: int = 0) -> None:
        self.begin_message("send")
        pickled = pickle.dumps(message, protocol=5)
        self.write(SIZES.pack(len(pickled), body_size) + pickled)
        if body_size and not self.shared_buffer:
            self.write(self.body(body_size).data.cast("B"))
        self.next_operation = "receive"

    def receive(self) -> tuple[Any, NDArray[np.uint64]]:
        # Waiting consumes no bytes, so Ctrl-C here leaves the channel usable.
        while not wait_for_any([self], LIVENESS_SECONDS):
            if not self.is_peer_alive():
                raise ChannelLostError("Ray reports its death")
        self.begin_message("receive")
        size, body_size = SIZES.unpack(self.read(SIZES.size))
        message, body = pickle.loads(self.read(size)), self.body(body_size)
        if body_size and not self.shared_buffer:
            self.transfer(self.socket.recv_into, body.data.cast("B"))
        self.next_operation = "send"
        return message, body


def wait_for_any(channels: Iterable[Channel], seconds: float) -> bool:
    """Wait up to `seconds`, and return whether any channel has a message or is lost."""
    poll = select.poll()
    for channel in channels:
        if channel.next_operation != "receive":
            return True
        poll.register(channel.socket, select.POLLIN)
    return bool(poll.poll(1000 * seconds))


def listen(host: str | None) -> tuple[socket.socket, Endpoint]:
    """Listen on a free TCP port of `host`, or on a Unix socket if `host` is None."""
    address: tuple[str, int] | str
    if host:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        server = socket.create_server((host, 0), family=family)
        address = host, server.getsockname()[1]
    else:
        address = f"{_system.native.ABSTRACT_SOCKET_PREFIX}shoal-{secrets.token_hex(16)}"
        server = socket.socket(socket.AF_UNIX)
        server.bind(address)
        server.listen()
    return server, Endpoint(server.family, address, secrets.token_bytes(), secrets.token_bytes())


def accept(server: socket.socket, endpoint: Endpoint) -> Channel | None:
    """Return a channel to the first client that sends the driver's token, and close the server.

    Return None if none does within `HANDSHAKE_SECONDS`.
    """
    deadline = time.monotonic() + HANDSHAKE_SECONDS
    with server, contextlib.suppress(OSError):
        while (left := deadline - time.monotonic()) > 0:
            server.settimeout(left)
            channel = Channel(server.accept()[0])
            with contextlib.suppress(ChannelLostError):
                channel.expect_token(endpoint.driver_token)
                channel.write(endpoint.worker_token)
                channel.start("receive", lambda: True)  # Ray ends a worker whose driver has died
                return channel
            channel.close()
    return None
