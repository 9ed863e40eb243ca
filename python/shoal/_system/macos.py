"""macOS's form of the system layer: Mach-O libraries, Apple's linker, and dyld.

`linux` documents each name. docs/checks.md says how little of this has run.
"""

import ctypes
import os
import re
import socket
from collections.abc import Iterator
from pathlib import Path

from shoal._system import mach_o

# ------------------------------------------- linking ----------------------------------------------

LIBRARY_SUFFIX = ".dylib"
LIBRARY_SUFFIXES: tuple[str, ...] = ".dylib", ".so"  # Python's extension modules end in .so
LINKED_SUFFIXES: tuple[str, ...] = ".tbd", ".dylib", ".so", ".a"
SHARED_LIBRARY = re.compile(r"\.(tbd|dylib|so)$")

TRACE_LINK: tuple[str, ...] = ("-t",)  # the compiler passes it on
TRACE_LINE = re.compile(r"\.(o|a|tbd|dylib|so)\)?$")
BUILD_VARIABLES: tuple[str, ...] = "DEVELOPER_DIR", "SDKROOT", "MACOSX_DEPLOYMENT_TARGET"

# ------------------------------------------- loading ----------------------------------------------

LOCATES_ITSELF = re.compile(rb"@loader_path|\0_dladdr\0")
IGNORES_APPENDED_BYTES = False  # a library's code signature must come last

# NVIDIA has no CUDA for macOS.
NVRTC_PATTERNS: tuple[str, ...] = ()
NVRTC_BUILTINS_PATTERNS: tuple[str, ...] = ()
NVRTC_NAMES: tuple[str, ...] = ()


def is_truncated(content: bytes) -> bool:
    return mach_o.is_truncated(content)


def with_own_symbols(content: bytes) -> bytes:
    return content  # dyld keeps a library that is opened with RTLD_LOCAL from sharing any


def lasting_name(path: Path) -> Path:
    return path.resolve()  # dyld notes the real path, and the temporary folder is behind a link


def images() -> Iterator[tuple[Path, int]]:
    """Yield the path and the address of each loaded library, in the order of their loading."""
    dyld = ctypes.CDLL(None)
    name_of, address_of = dyld["_dyld_get_image_name"], dyld["_dyld_get_image_header"]
    name_of.restype, address_of.restype = ctypes.c_char_p, ctypes.c_void_p
    for index in range(dyld["_dyld_image_count"]()):
        name, address = name_of(index), address_of(index)
        if name and address:  # or another thread has just unloaded it
            yield Path(os.fsdecode(name)), address


def name_if_loaded(path: Path, content: bytes) -> Path | None:
    # dyld matches by path, so compare the load commands too, which have the build's UUID.
    real = path.resolve()
    for name, address in images():
        if name.resolve() == real:
            size = mach_o.commands_end(ctypes.string_at(address, mach_o.HEADER.size))
            return name if ctypes.string_at(address, size) in content else None
    return None


def loaded_after(path: Path, handle: int) -> Iterator[Path]:
    real, is_later = path.resolve(), False
    for name, _ in images():
        if is_later:
            yield name
        is_later = is_later or name == real


# ------------------------------------------- sockets ----------------------------------------------

ABSTRACT_SOCKET_PREFIX: str | None = None
SO_NOSIGPIPE = 0x1022  # from sys/socket.h; Python has no name for it


def send_without_sigpipe(connection: socket.socket, data: bytes) -> None:
    try:
        connection.setsockopt(socket.SOL_SOCKET, SO_NOSIGPIPE, 1)
    except OSError as error:  # macOS refuses every option once the peer is gone
        raise BrokenPipeError(*error.args) from None
    connection.send(data)


# -------------------------------------------- OpenGL ----------------------------------------------

RENDERS_ON_ANY_THREAD = False


def headless_gl_backend() -> str | None:
    return None  # there is neither EGL nor OSMesa
