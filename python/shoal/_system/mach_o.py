"""Reads the bytes of a shared library, if it is 64-bit little-endian Mach-O or a universal file."""

import struct

MAGIC, UNIVERSAL_MAGIC = b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"
HEADER = struct.Struct("<16xII8x")  # the number of load commands, and their total size
COMMAND = struct.Struct("<II")  # a load command's type and size
SEGMENT = struct.Struct("<40xQQ")  # a segment's start and size in the file
UNIVERSAL_HEADER = struct.Struct(">4xI")  # the number of architectures
ARCHITECTURE = struct.Struct(">8xII4x")  # the start and size of one architecture's library
LC_SEGMENT_64 = 0x19


def commands_end(content: bytes) -> int:
    """Return the size of a library's header and its load commands, given at least the header."""
    return HEADER.size + int(HEADER.unpack_from(content)[1])


def extents(content: bytes) -> list[tuple[int, ...]]:
    """Return the start and the size of each segment, or of each library in a universal file."""
    if content.startswith(UNIVERSAL_MAGIC):
        (count,) = UNIVERSAL_HEADER.unpack_from(content)
        entries = range(UNIVERSAL_HEADER.size, len(content) + 1, ARCHITECTURE.size)[:count]
        return [ARCHITECTURE.unpack_from(content, entry) for entry in entries]
    segments, command = [], HEADER.size
    while content.startswith(MAGIC) and command < commands_end(content):
        kind, size = COMMAND.unpack_from(content, command)
        if kind == LC_SEGMENT_64:
            segments.append(SEGMENT.unpack_from(content, command))
        command += max(size, COMMAND.size)
    return segments


def is_truncated(content: bytes) -> bool:
    """Return whether a library ends before its load commands or one of its segments does."""
    try:
        return any(start + size > len(content) for start, size in extents(content))
    except struct.error:
        return True
