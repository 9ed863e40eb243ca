"""This process's use of memory, threads and file descriptors, as Linux and glibc report it."""

import ctypes
import gc
import re
import sys
from pathlib import Path

import numpy as np

LIBC = ctypes.CDLL(None)
MB = 10**6


class HeapFacts(ctypes.Structure):
    NAMES = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"
    _fields_ = [(name, ctypes.c_size_t) for name in NAMES.split()]


LIBC.mallinfo2.restype = HeapFacts


def status(name):
    number, unit = re.search(
        rf"{name}:\s*(\d+)(.*)", Path("/proc/self/status").read_text()
    ).groups()
    return int(number) * (1024 if unit else 1)


def heap_bytes():
    """Return the bytes allocated by malloc. Unlike RSS, this counts untouched pages and no gaps."""
    facts = LIBC.mallinfo2()
    return facts.uordblks + facts.hblkhd


def code_bytes():
    """Return the size of anonymous executable mappings, where Atari's translated code lives."""
    spans = re.findall(r"(?m)^(\w+)-(\w+) r.xp 0+ 00:00 ", Path("/proc/self/maps").read_text())
    return sum(int(end, 16) - int(begin, 16) for begin, end in spans)


def fill_small_caches():
    """Fill NumPy's and glibc's caches of small freed blocks, whose growth looks like a leak."""
    for size in range(1, 1040):
        blocks = [np.empty(size, np.uint8) for _ in range(16)]
        del blocks


def read_all():
    fill_small_caches()
    # the cache of attribute lookups keeps thousands of names alive
    (sys._clear_internal_caches if sys.version_info >= (3, 13) else sys._clear_type_cache)()
    gc.collect()
    LIBC.malloc_trim(0)
    return {
        "heap bytes": heap_bytes(),
        "resident bytes": status("VmRSS"),
        "code bytes": code_bytes(),
        "Python blocks": sys.getallocatedblocks(),
        "threads": status("Threads"),
        "descriptors": len(list(Path("/proc/self/fd").iterdir())),
    }


def take_spare_blocks():
    """Return objects that fill Python's free blocks, in which small growth would go unseen."""
    taken = []
    for size in range(2, 480, 16):
        before = status("VmRSS")
        while status("VmRSS") - before < MB / 2:
            taken.append([bytes(size) for _ in range(1000)])
    return taken


def peak_growth(function):
    """Call a function, and return how far above its start resident memory went."""
    LIBC.malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    function()
    return status("VmHWM") - before
