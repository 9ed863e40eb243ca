"""Reads and amends the bytes of a shared library, if it is 64-bit little-endian ELF."""

import struct

MAGIC = b"\x7fELF\x02\x01"
HEADER = struct.Struct("<40xQ10xHH")  # of the section table: its start, an entry's size, a count
SECTION = struct.Struct("<4xI16xQQ24x")  # a section's type, start and size
SYMBOL_BYTES, SYMBOL_INFO = 24, 4  # the info byte has the binding above the type
SHT_DYNSYM, STB_WEAK, STB_GNU_UNIQUE = 11, 2, 10


def section_table(content: bytes) -> range:
    """Return the offset of each entry in the section header table."""
    if not content.startswith(MAGIC) or len(content) < HEADER.size:
        return range(0)
    start, entry_bytes, entries = HEADER.unpack_from(content)
    return range(start, start + entry_bytes * entries, SECTION.size)


def is_truncated(content: bytes) -> bool:
    """Return whether a library is cut short, in which case loading it would crash.

    The section header table comes last, so a whole file reaches to the end of that.
    """
    return section_table(content).stop > len(content)


def without_unique_symbols(content: bytes) -> bytes:
    """Return a library with its unique symbols made weak, as GCC's -fno-gnu-unique has them.

    GCC marks C++'s inline and static member variables as unique. The first library to define one
    then keeps it for the whole process, so a rebuilt library would use the old one's values.
    """
    amended = bytearray(content)
    for entry in section_table(content):
        if entry + SECTION.size > len(content):
            break
        kind, start, size = SECTION.unpack_from(content, entry)
        end = min(start + size, len(content)) if kind == SHT_DYNSYM else 0
        for info in range(start + SYMBOL_INFO, end, SYMBOL_BYTES):
            if content[info] >> 4 == STB_GNU_UNIQUE:
                amended[info] = STB_WEAK << 4 | content[info] & 15
    return bytes(amended)
