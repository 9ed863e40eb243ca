"""A connection between the driver and one worker.

An actor call costs about as much as stepping fifty Atari envs, and Ray's object store copies each
observation twice more. On a line, large arrays are read straight into the caller's: from the
socket, or from a window if both ends are on one machine.
"""

from __future__ import annotations

import contextlib
import hmac
import io
import math
import os
import pickle
import secrets
import select
import socket
import time
import weakref
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from shoal.ray._window import Window

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from numpy.typing import NDArray

    # An array's dtype, its shape, and its content unless that follows the pickle.
    Form: TypeAlias = tuple[str, tuple[int, ...], bytes | None]
    # Gives the room for a message's nth large array, of this dtype and shape.
    Placer: TypeAlias = Callable[[int, str, tuple[int, ...]], NDArray[Any]]

GREETING_SECONDS = 2.0
PATIENCE_SECONDS = 0.5  # of silence, before the driver asks Ray whether the worker lives
LARGE_ROW_BYTES = 128
SIZE_BYTES = 8


class LineLostError(Exception):
    """The other end is gone, or a message was cut short."""


class Offer(NamedTuple):
    """It travels through Ray. Neither end unpickles a byte until the other has said its word."""

    family: socket.AddressFamily
    address: tuple[str, int] | str
    drivers_word: bytes
    workers_word: bytes


class Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=5)
        self.large: list[NDArray[Any]] = []

    def persistent_id(self, item: Any) -> Form | None:
        if type(item) is not np.ndarray or item.dtype.kind not in "biuf":
            return None
        if not item.size or item.itemsize * math.prod(item.shape[1:]) < LARGE_ROW_BYTES:
            return item.dtype.str, item.shape, item.tobytes()  # quicker than NumPy's own pickle
        self.large.append(np.ascontiguousarray(item))
        return item.dtype.str, item.shape, None


class Unpacker(pickle.Unpickler):
    def __init__(self, head: bytes | bytearray, place: Placer) -> None:
        super().__init__(io.BytesIO(head))
        self.place = place
        self.large: list[NDArray[Any]] = []

    def persistent_load(self, form: Form) -> NDArray[Any]:
        dtype, shape, content = form
        if content is not None:
            return np.ndarray(shape, dtype, content)
        self.large.append(self.place(len(self.large), dtype, shape))
        return self.large[-1]


def anywhere(_: int, dtype: str, shape: tuple[int, ...]) -> NDArray[Any]:
    return np.empty(shape, dtype)


def bytes_of(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def copy_all(targets: Iterable[NDArray[Any]], sources: Iterable[NDArray[Any]]) -> None:
    for target, source in zip(targets, sources, strict=True):
        target[...] = source


class Line:
    """The two ends take turns. An exception in mid-message, Ctrl-C included, loses the line."""

    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self.close_socket = weakref.finalize(self, connection.close)
        self.window: Window | None = None
        self.is_other_end_alive: Callable[[], bool] = lambda: False
        self.next_move: str | None = None  # "send" or "receive", unless the line is lost
        connection.settimeout(GREETING_SECONDS)

    def close(self) -> None:
        self.next_move = None
        self.close_socket()
        if self.window:
            self.window.close()

    def share_window(self, makes_it: bool) -> None:
        if makes_it:
            self.window = Window(os.memfd_create("shoal"))
            socket.send_fds(self.socket, [b"w"], [self.window.descriptor])
        elif descriptors := socket.recv_fds(self.socket, 1, 1)[1]:
            self.window = Window(descriptors[0])
            os.set_inheritable(descriptors[0], False)
        else:
            raise LineLostError("its window did not arrive")

    def start(self, first_move: str, is_other_end_alive: Callable[[], bool]) -> None:
        if self.socket.family == socket.AF_UNIX:
            self.share_window(makes_it=first_move == "receive")
        else:
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        self.socket.settimeout(PATIENCE_SECONDS)
        self.is_other_end_alive, self.next_move = is_other_end_alive, first_move

    def transfer(self, move: Callable[[memoryview], int], data: memoryview) -> None:
        while data:
            try:
                count = move(data)
            except OSError as error:
                # the socket's own timeout has no errno, and the kernel's giving up has one
                if isinstance(error, TimeoutError) and not error.errno:
                    if self.is_other_end_alive():
                        continue
                elif not error.errno:
                    raise  # a signal handler's
                raise LineLostError(f"its connection failed: {error}") from None
            if not count:
                raise LineLostError("its connection was closed")
            data = data[count:]

    def write(self, data: bytes | memoryview) -> None:
        self.transfer(self.socket.send, memoryview(data))

    def read(self, size: int) -> bytearray:
        data = bytearray(size)
        self.transfer(self.socket.recv_into, memoryview(data))
        return data

    def expect(self, word: bytes) -> None:
        if not hmac.compare_digest(self.read(len(word)), word):
            raise LineLostError("a stranger is at the other end")

    def acquire_lock(self, move: str) -> None:
        due, self.next_move = self.next_move, None
        if due != move:
            raise LineLostError("a message was cut short")

    def send(self, message: object) -> None:
        self.acquire_lock("send")
        head = io.BytesIO()
        packer = Packer(head)
        packer.dump(message)
        if self.window:
            copy_all(self.window.rooms_like(packer.large), packer.large)
        self.write(head.tell().to_bytes(SIZE_BYTES) + head.getvalue())
        for array in () if self.window else packer.large:
            self.write(bytes_of(array))
        self.next_move = "receive"

    def receive(self, place: Placer = anywhere) -> Any:
        # the wait takes nothing off the line, so Ctrl-C there does no harm
        while not wait_for_any([self], PATIENCE_SECONDS):
            if not self.is_other_end_alive():
                raise LineLostError("Ray reports its death")
        self.acquire_lock("receive")
        unpacker = Unpacker(self.read(int.from_bytes(self.read(SIZE_BYTES))), place)
        message = unpacker.load()
        if self.window:
            copy_all(unpacker.large, self.window.rooms_like(unpacker.large))
        for array in () if self.window else unpacker.large:
            self.transfer(self.socket.recv_into, bytes_of(array))
        self.next_move = "send"
        return message


def wait_for_any(lines: Iterable[Line], seconds: float) -> bool:
    """Return whether one of them has a message, or is lost."""
    poll = select.poll()
    for line in lines:
        if line.next_move != "receive":
            return True
        poll.register(line.socket, select.POLLIN)
    return bool(poll.poll(1000 * seconds))


def listen(host: str | None) -> tuple[socket.socket, Offer]:
    """With no host, only this machine can connect."""
    address: tuple[str, int] | str
    if host:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        server = socket.create_server((host, 0), family=family)
        address = host, server.getsockname()[1]
    else:
        address = f"\0shoal-{secrets.token_hex(16)}"  # which leaves no file behind
        server = socket.socket(socket.AF_UNIX)
        server.bind(address)
        server.listen()
    return server, Offer(server.family, address, secrets.token_bytes(), secrets.token_bytes())


def answer(server: socket.socket, offer: Offer) -> Line | None:
    """Wait briefly for the driver, and then stop listening."""
    deadline = time.monotonic() + GREETING_SECONDS
    with server, contextlib.suppress(OSError):
        while (left := deadline - time.monotonic()) > 0:
            server.settimeout(left)
            line = Line(server.accept()[0])
            with contextlib.suppress(LineLostError):
                line.expect(offer.drivers_word)
                line.write(offer.workers_word)
                line.start("receive", lambda: True)  # Ray ends a worker whose driver has died
                return line
            line.close()
    return None
