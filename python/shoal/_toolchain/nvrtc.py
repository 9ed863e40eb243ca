"""Compiles CUDA source with NVRTC, NVIDIA's run-time compiler, which needs no GPU."""

from __future__ import annotations

import ctypes
import functools
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from shoal import _core, _forks
from shoal._system import native
from shoal._toolchain import build, cache, images, inputs, sources
from shoal._toolchain import flags as flag_parser

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

INSTALL = "pip install nvidia-cuda-nvrtc (for CUDA 12, nvidia-cuda-nvrtc-cu12)"

# The flags with which NVRTC accepts C, and rounds as the CPU does (no fused multiply-add).
AS_C = ["-default-device", "--fmad=false", "--device-int128", "-std=c++20", "-diag-suppress=177"]
# NVRTC has no C library, so cuda/libc.h is served under each of these names.
C_HEADERS = "math", "stdalign", "stdarg", "stdbool", "stddef", "stdint", "stdio", "stdlib", "string"


class Nvrtc:
    """A loaded libnvrtc."""

    def __init__(self, path: str) -> None:
        self.path = path
        # NVRTC loads its builtins library by bare name, so load that from the same folder first.
        for pattern in native.NVRTC_BUILTINS_PATTERNS if "/" in path else ():
            for builtins in Path(path).parent.glob(pattern):
                ctypes.CDLL(str(builtins))
        self.library = ctypes.CDLL(path)
        self.library.nvrtcGetErrorString.restype = ctypes.c_char_p
        major, minor, count = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
        self.call("Version", ctypes.byref(major), ctypes.byref(minor))
        self.version = major.value, minor.value
        self.call("GetNumSupportedArchs", ctypes.byref(count))
        archs = (ctypes.c_int * count.value)()
        self.call("GetSupportedArchs", archs)
        self.archs: list[int] = list(archs)

    def call(self, name: str, *arguments: object) -> None:
        """Call `nvrtc<name>`, and raise RuntimeError if it fails."""
        if code := self.library[f"nvrtc{name}"](*arguments):
            raise RuntimeError(f"nvrtc{name}: {self.library.nvrtcGetErrorString(code).decode()}")

    def fetch(self, program: ctypes.c_void_p, what: str) -> bytes:
        """Return one of a program's outputs: its CUBIN, PTX or ProgramLog."""
        size = ctypes.c_size_t()
        self.call(f"Get{what}Size", program, ctypes.byref(size))
        content = ctypes.create_string_buffer(size.value)
        self.call(f"Get{what}", program, content)
        return content.raw

    def compile(
        self, source: bytes, path: Path, flags: Sequence[str], arch: int
    ) -> list[images.Image]:
        """Return a cubin for the card, and PTX, which a driver can compile for any later one."""
        arch = max(known for known in self.archs if known <= arch)
        names = [f"{name}.h" for name in C_HEADERS]
        headers = [(build.SOURCES / "cuda/libc.h").read_bytes()] * len(names)
        options = [f"-arch=sm_{arch}", f"-I{path.parent}", *flags]
        program = ctypes.c_void_p()
        # NVRTC searches the folder of the program's name. The directive keeps it out of the code.
        given = (
            first_line(path) + source,
            os.fsencode(path),
            len(names),
            c_strings(headers),
            c_strings(names),
        )
        self.call("CreateProgram", ctypes.byref(program), *given)
        try:
            if self.library.nvrtcCompileProgram(program, len(options), c_strings(options)):
                log = self.fetch(program, "ProgramLog").rstrip(b"\0").decode(errors="replace")
                raise build.CompileError(f"NVRTC could not compile {path.name}:\n{log}")
            return [
                images.Image(arch, False, 0, self.fetch(program, "CUBIN")),
                images.Image(arch, True, 0, self.fetch(program, "PTX")),
            ]
        finally:
            self.call("DestroyProgram", ctypes.byref(program))


def first_line(path: Path) -> bytes:
    """Return a #line directive that starts a file, under its bare name."""
    return f"#line 1 {json.dumps(path.name, ensure_ascii=False)}\n".encode(errors="replace")


def c_strings(items: Sequence[str | bytes]) -> ctypes.Array[ctypes.c_char_p]:
    return (ctypes.c_char_p * len(items))(*map(os.fsencode, items))


def candidates() -> Iterator[str]:
    """Yield the places to look for libnvrtc: pip's packages, a toolkit, then the system's path."""
    folders = [Path(entry, "nvidia", sub) for entry in sys.path for sub in ("cu13", "cuda_nvrtc")]
    toolkits = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda"]
    for folder in (*folders, *map(Path, filter(None, toolkits))):
        for pattern in native.NVRTC_PATTERNS:
            yield from map(str, sorted(folder.glob(pattern), reverse=True))
    yield from native.NVRTC_NAMES


@functools.cache
def find(oldest_arch: int) -> Nvrtc:
    """Return an NVRTC that supports `oldest_arch` and is no newer than any installed driver."""
    try:
        driver = _core.cuda_driver_version() // 1000
    except RuntimeError:
        driver = sys.maxsize
    rejected, oldest = "", []
    for path in candidates():
        try:
            nvrtc = Nvrtc(path)
        except (OSError, AttributeError):
            continue
        if min(nvrtc.archs) <= oldest_arch and 12 <= nvrtc.version[0] <= driver:
            return nvrtc
        oldest.append(min(nvrtc.archs))
        rejected += f" ({path} does not suit this driver or card)"
    if oldest and oldest_arch < min(oldest):
        raise FileNotFoundError(
            f"compute capability {oldest_arch} is too old for the installed NVRTC, whose oldest is "
            f"{min(oldest)}; check SHOAL_CUDA_ARCHS if it is set. CUDA 12's NVRTC goes back to 50: "
            "pip install nvidia-cuda-nvrtc-cu12"
        )
    raise FileNotFoundError(f"NVRTC was not found{rejected}; install it with: {INSTALL}")


@_forks.delayed()
def build_images(
    source: bytes, snapshot: sources.Snapshot, flags: Sequence[str], archs: Sequence[int]
) -> bytes:
    """Return packed images for `archs`.

    The snapshot names the source in errors, and has all the user's headers and include folders.
    """
    nvrtc = find(min(archs))
    source = source.removeprefix(b"\xef\xbb\xbf")
    installed = [build.INCLUDE, build.SOURCES]
    for home in Path(nvrtc.path).parents[1:2]:  # for cuda_fp16.h and the like
        installed += [home / "include", home.parent / "cuda_runtime/include"]

    # Hash everything that NVRTC can read: the snapshot, and what that includes of the rest.
    libc = build.SOURCES / "cuda/libc.h"
    forced = flag_parser.values(flags, flag_parser.FORCED_INCLUDE)
    texts = [source, libc.read_bytes(), *(text for _, text in snapshot.headers)]
    texts += [os.fsencode(f"#include <{name}>") for name in forced]
    rest = sources.reachable([(libc, b"\n".join(texts))], installed).values()
    compiler = nvrtc.version, inputs.stamp(nvrtc.path)
    name = f"{cache.digest(compiler, archs, flags, snapshot, *rest)}.images"
    if packed := cache.read(cache.cache_folder() / name):
        return packed

    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        sources.lay_out(snapshot, root)
        options = [*flags, *(f"--pre-include={sources.relocate(f, root)}" for f in snapshot.forced)]
        options += [f"-I{sources.relocate(f, root)}" for f in snapshot.folders]
        options += [f"-I{f}" for f in installed]
        given = sources.relocate_includes(source, root), sources.relocate(snapshot.path, root)
        try:
            packed = images.pack(i for arch in archs for i in nvrtc.compile(*given, options, arch))
        except build.CompileError as error:
            raise build.CompileError(str(error).replace(folder, "")) from None
    cache.store(name, packed)
    return packed
