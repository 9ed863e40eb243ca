"""Saved envs, and the envelope in which they are stored. docs/snapshots.md has the format."""

from __future__ import annotations

import math
import struct
import zlib
from typing import Any, final

from shoal import _core

MAGIC, FORMAT = b"SHOALSNP", 1

# Every format has this head and this tail, so that a newer snapshot is told from a broken one.
HEAD = struct.Struct("<8sIQ")  # the magic, the format, and the size of the whole
TAIL = struct.Struct("<I")  # the CRC-32 of all before it


@final
class Snapshot:
    """The saved state of some envs, from a pool or a pure env, for either to restore."""

    __module__ = "shoal"  # pickles keep this name
    __slots__ = ("_body", "_shape")
    _body: bytes
    _shape: tuple[int, ...]

    def __init__(self) -> None:
        raise TypeError("a Snapshot comes from snapshot(), or from Snapshot.from_bytes()")

    @staticmethod
    def _of(body: bytes, shape: tuple[int, ...]) -> Snapshot:
        saved = object.__new__(Snapshot)
        saved._body, saved._shape = body, shape
        return saved

    @property
    def shape(self) -> tuple[int, ...]:
        """The env axes of what was saved. A pool has one."""
        return self._shape

    def to_bytes(self) -> bytes:
        """Return the snapshot in a form that every later release of Shoal opens."""
        axes = struct.pack(f"<B{len(self.shape)}Q", len(self.shape), *self.shape)
        head = HEAD.pack(MAGIC, FORMAT, HEAD.size + len(axes) + len(self._body) + TAIL.size) + axes
        return b"".join([head, self._body, TAIL.pack(zlib.crc32(self._body, zlib.crc32(head)))])

    @staticmethod
    def from_bytes(data: bytes | bytearray | memoryview) -> Snapshot:
        """Open what `to_bytes` gave. A ValueError says if it is truncated, corrupt or newer."""
        contents = unwrap(memoryview(data).cast("B"))
        axes = struct.Struct(f"<B{contents[0] if contents else 0}Q")
        body = bytes(contents[axes.size :])
        _, num_envs = _core.inspect_snapshot(body)
        shape = axes.unpack_from(contents)[1:]
        if math.prod(shape) != num_envs:
            raise ValueError(f"the snapshot is corrupt: {num_envs} envs cannot have shape {shape}")
        return Snapshot._of(body, shape)

    def __reduce__(self) -> tuple[Any, ...]:
        return object.__new__, (Snapshot,), self.to_bytes()

    def __setstate__(self, data: bytes) -> None:
        opened = Snapshot.from_bytes(data)
        self._body, self._shape = opened._body, opened._shape

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and (self.shape, self._body) == (
            other.shape,
            other._body,
        )

    def __hash__(self) -> int:
        return hash(self._body)

    def __repr__(self) -> str:
        name = _core.inspect_snapshot(self._body)[0].decode(errors="replace")
        return f"<Snapshot of {name}, shape {self.shape}>"


def unwrap(data: memoryview) -> memoryview:
    """Check the head and the tail, and return what lies between."""
    if not MAGIC.startswith(data[: len(MAGIC)]):
        raise ValueError("this is not a Shoal snapshot: it does not start as one does")
    if len(data) < HEAD.size + TAIL.size:
        raise ValueError(f"the snapshot is truncated: it has only {len(data)} bytes")
    _, version, size = HEAD.unpack_from(data)
    contents, (checksum,) = data[HEAD.size : -TAIL.size], TAIL.unpack(data[-TAIL.size :])

    # if the checksum holds for the true size, no more than the stated size is wrong
    is_whole = checksum == zlib.crc32(contents, zlib.crc32(HEAD.pack(MAGIC, version, len(data))))
    if len(data) < size and not is_whole:
        raise ValueError(f"the snapshot is truncated: it has {len(data)} of its {size} bytes")
    if len(data) != size or not is_whole or version < 1:
        raise ValueError("the snapshot is corrupt: its size or its checksum is wrong")
    if version > FORMAT:
        raise ValueError(
            f"the snapshot has format {version}, from a newer Shoal; upgrade to open it"
        )
    return contents


def body_of(saved: Snapshot) -> bytes:
    if not isinstance(saved, Snapshot):
        raise TypeError(
            f"restore takes a Snapshot, not {type(saved).__name__}; for bytes, use "
            "shoal.Snapshot.from_bytes"
        )
    return saved._body
