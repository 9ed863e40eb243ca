"""The envs' pickles in a snapshot, as one more field ahead of the engine's.

Each row is padded with zeros, which unpickling never reaches. See docs/implementation.md.
"""

import struct
from collections.abc import Sequence

NAME_SIZE = struct.Struct("<H")
HEADER = struct.Struct("<IQQI")  # what follows the env's name; it ends with the number of fields
FIELD = b"\x06\x00pickle\x00\x00\x03\x01"  # its name, no part, uint8, and one axis
LENGTH = struct.Struct("<i")  # of that axis


def read_header(body: bytes, added_fields: int) -> tuple[bytes, int, int]:
    """Return a snapshot's header with more fields, its size, and its number of envs."""
    start = NAME_SIZE.size + NAME_SIZE.unpack_from(body)[0]
    *first, num_envs, num_fields = HEADER.unpack_from(body, start)
    header = body[:start] + HEADER.pack(*first, num_envs, max(0, num_fields + added_fields))
    return header, len(header), num_envs


def add(body: bytes, pickles: Sequence[bytes]) -> bytes:
    header, end, _ = read_header(body, 1)
    length = max(map(len, pickles), default=1)
    rows = (each.ljust(length, b"\0") for each in pickles)
    return b"".join([header, FIELD, LENGTH.pack(length), *rows, body[end:]])


def remove(body: bytes) -> tuple[bytes, list[bytes] | None]:
    """Return the engine's part of a whole snapshot, and the pickles unless it has none."""
    header, end, num_envs = read_header(body, -1)
    if not body.startswith(FIELD, end):
        return body, None
    (length,) = LENGTH.unpack_from(body, end + len(FIELD))
    first = end + len(FIELD) + LENGTH.size
    last = first + num_envs * length
    return header + body[last:], [body[at : at + length] for at in range(first, last, length)]
