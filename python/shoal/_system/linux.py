"""Linux's form of the system layer: ELF libraries, the GNU linkers' flags, and `link_map`."""

import ctypes
import ctypes.util
import os
import re
import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path

from shoal._system import elf

# ------------------------------------------- linking ----------------------------------------------

LIBRARY_SUFFIX = ".so"  # of the libraries that Shoal builds
LIBRARY_SUFFIXES: tuple[str, ...] = (".so",)  # of those that users may give it
LINKED_SUFFIXES: tuple[str, ...] = ".so", ".a"  # that the linker tries for -l, in order
SHARED_LIBRARY = re.compile(r"\.so(\.[\d.]+)?$")  # finds the end of a shared library's path

# The flags that make the linker list its inputs. The second -t adds the members of thin archives.
TRACE_LINK: tuple[str, ...] = "-Xlinker", "-t", "-Xlinker", "-t"
TRACE_LINE = re.compile(r"\.(o|a|so[.\d]*)\)?$")  # finds the end of a line of that list
# The environment variables that change a build on this system alone.
BUILD_VARIABLES: tuple[str, ...] = ("LD_RUN_PATH",)

# ------------------------------------------- loading ----------------------------------------------

# Finds the signs, in a library's bytes, that it looks for other files beside its own.
LOCATES_ITSELF = re.compile(rb"\$\{?ORIGIN|\0dladdr\0")
IGNORES_APPENDED_BYTES = True  # whether `dlopen` takes a library with more bytes after its end

# The patterns of NVRTC's files in a CUDA toolkit, and its names on the system's search path.
NVRTC_PATTERNS: tuple[str, ...] = ("lib*/libnvrtc.so.[0-9][0-9]",)
NVRTC_BUILTINS_PATTERNS: tuple[str, ...] = ("libnvrtc-builtins.so.*",)
NVRTC_NAMES: tuple[str, ...] = "libnvrtc.so.13", "libnvrtc.so.12"


class LinkMap(ctypes.Structure):
    """The start of `struct link_map` in link.h, to which a handle from `dlopen` points."""

    _fields_ = (
        ("address", ctypes.c_void_p),
        ("name", ctypes.c_char_p),
        ("dynamic", ctypes.c_void_p),
        ("next", ctypes.c_void_p),
    )


def is_truncated(content: bytes) -> bool:
    """Return whether a library is cut short, in which case loading it would crash."""
    return elf.is_truncated(content)


def with_own_symbols(content: bytes) -> bytes:
    """Return a library that will share no variable with an earlier build of itself."""
    return elf.without_unique_symbols(content)


def lasting_name(path: Path) -> Path:
    """Return the name by which `dlopen` still finds a loaded library once its file is removed."""
    return path


def name_if_loaded(path: Path, content: bytes) -> Path | None:
    """Return a name for `dlopen` if this very build of a library is loaded, or else None.

    The name is new, so `dlopen` matches it by the file's inode, and never to an older build that
    had the same path.
    """
    try:
        with tempfile.TemporaryDirectory() as folder:
            link = Path(folder, path.name)
            link.symlink_to(path)
            ctypes.CDLL(str(link), os.RTLD_NOLOAD)
            return link
    except OSError:
        return None


def loaded_after(path: Path, handle: int) -> Iterator[Path]:
    """Yield the paths of the libraries that were loaded later than one."""
    entry = LinkMap.from_address(handle)
    while entry.next:
        entry = LinkMap.from_address(entry.next)
        yield Path(os.fsdecode(entry.name)).absolute()


# ------------------------------------------- sockets ----------------------------------------------

# The prefix of a Unix socket's address that leaves no file behind, or None if there is no such.
ABSTRACT_SOCKET_PREFIX: str | None = "\0"


def send_without_sigpipe(connection: socket.socket, data: bytes) -> None:
    """Send some bytes. If the peer is gone, raise `ConnectionError`, and never get SIGPIPE."""
    connection.send(data, socket.MSG_NOSIGNAL)


# -------------------------------------------- OpenGL ----------------------------------------------

RENDERS_ON_ANY_THREAD = True  # whether a thread other than the main one may make a window


def headless_gl_backend() -> str | None:
    """Return the value of MUJOCO_GL that works with no display, or None if there is a display."""
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return None
    return "egl" if ctypes.util.find_library("EGL") else "osmesa"
