"""`shoal.Snapshot`, and its header and checksum on disk. docs/implementation.md has the format."""

from __future__ import annotations

import math
import struct
import zlib
from typing import Any, final

from shoal import _core

MAGIC, NEWEST_FORMAT = b"SHOALSNP", 2

# The header and trailer are the same in every format, to tell a newer snapshot from a corrupt one.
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

    @property
    def shape(self) -> tuple[int, ...]:
        """The env axes of what was saved. A pool has one."""
        return self._shape

    def to_bytes(self) -> bytes:
        """Return the snapshot in a form that every later release of Shoal opens."""
        axes = struct.pack(f"<B{len(self.shape)}Q", len(self.shape), *self.shape)
        version = _core.inspect_snapshot(self._body)["format"]
        head = HEAD.pack(MAGIC, version, HEAD.size + len(axes) + len(self._body) + TAIL.size) + axes
        return b"".join([head, self._body, TAIL.pack(zlib.crc32(self._body, zlib.crc32(head)))])

    @staticmethod
    def from_bytes(data: bytes | bytearray | memoryview) -> Snapshot:
        """Open what `to_bytes` gave. A ValueError says if it is truncated, corrupt or newer."""
        version, contents = unwrap(memoryview(data).cast("B"))
        axes = struct.Struct(f"<B{contents[0] if contents else 0}Q")
        body = bytes(contents[axes.size :])
        header = _core.inspect_snapshot(body)
        num_envs, shape = header["num_envs"], axes.unpack_from(contents)[1:]
        if header["format"] != version:
            raise ValueError(f"the snapshot is corrupt: its contents are not of format {version}")
        if math.prod(shape) != num_envs:
            raise ValueError(f"the snapshot is corrupt: {num_envs} envs cannot have shape {shape}")
        return wrap_body(body, shape)

    def __reduce__(self) -> tuple[Any, ...]:
        return object.__new__, (Snapshot,), self.to_bytes()

    def __setstate__(self, data: bytes) -> None:
        opened = Snapshot.from_bytes(data)
        self._body, self._shape = body_of(opened), opened.shape

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Snapshot):
            return False
        return self.shape == other.shape and self._body == body_of(other)

    def __hash__(self) -> int:
        return hash(self._body)

    def __repr__(self) -> str:
        name = _core.inspect_snapshot(self._body)["env_name"].decode(errors="replace")
        return f"<Snapshot of {name}, shape {self.shape}>"


def unwrap(data: memoryview) -> tuple[int, memoryview]:
    """Check the header and the checksum, and return the format and the bytes between them."""
    if not MAGIC.startswith(data[: len(MAGIC)]):
        raise ValueError("this is not a Shoal snapshot: it does not start as one does")
    if len(data) < HEAD.size + TAIL.size:
        raise ValueError(f"the snapshot is truncated: it has only {len(data)} bytes")
    _, version, size = HEAD.unpack_from(data)
    contents, (checksum,) = data[HEAD.size : -TAIL.size], TAIL.unpack(data[-TAIL.size :])

    # a checksum that fits the actual length means a corrupt size field, not a truncated file
    is_whole = checksum == zlib.crc32(contents, zlib.crc32(HEAD.pack(MAGIC, version, len(data))))
    if len(data) < size and not is_whole:
        raise ValueError(f"the snapshot is truncated: it has {len(data)} of its {size} bytes")
    if len(data) != size or not is_whole or version < 1:
        raise ValueError("the snapshot is corrupt: its size or its checksum is wrong")
    if version > NEWEST_FORMAT:
        raise ValueError(
            f"the snapshot has format {version}, from a newer Shoal; upgrade to open it"
        )
    return version, contents


def wrap_body(body: bytes, shape: tuple[int, ...]) -> Snapshot:
    """Return a Snapshot of the bytes that the engine wrote, for envs with the axes `shape`."""
    saved = object.__new__(Snapshot)
    saved._body, saved._shape = body, shape
    return saved


def body_of(saved: Snapshot) -> bytes:
    """Return the bytes that the engine restores from."""
    if not isinstance(saved, Snapshot):
        raise TypeError(
            f"restore takes a Snapshot, not {type(saved).__name__}; for bytes, use "
            "shoal.Snapshot.from_bytes"
        )
    return saved._body  # noqa: SLF001
