"""What Zig has linked for macOS on arm64. `make test-macos` builds it, and names Zig in ZIG."""

import os
import re
import shlex
import struct
from pathlib import Path

import pytest

from shoal import _user_envs
from shoal._system import mach_o, macos
from shoal._toolchain import build, inputs

ROOT = Path(__file__).parents[2]
BUILT = ROOT / "build/macos"
ARM64, EXECUTABLE, DYLIB = 0x0100000C, 2, 6
LC_SYMTAB, LC_LOAD_DYLIB = 0x2, 0xC
LIBSYSTEM, DYNAMIC_LOOKUP = 1, 0  # the library of an undefined symbol, as Zig numbers it


class Binary:
    """A Mach-O file's type, libraries and external symbols, the last without their underscore."""

    def __init__(self, content):
        assert content.startswith(mach_o.MAGIC)
        processor, self.kind, num_commands = struct.unpack_from("<4xI4xII", content)
        assert processor == ARM64
        self.content, self.libraries, self.exports, self.imports = content, [], set(), {}
        command = mach_o.HEADER.size
        for _ in range(num_commands):
            kind, size, *words = struct.unpack_from("<5I", content, command)
            if kind == LC_LOAD_DYLIB:
                self.libraries.append(self.text_at(command + words[0]))
            elif kind == LC_SYMTAB:
                self.read_symbols(*words)
            command += size

    def text_at(self, start):
        return self.content[start : self.content.index(0, start)].decode()

    def read_symbols(self, start, count, names):
        table = self.content[start : start + 16 * count]
        for name, kind, _, description, _ in struct.iter_unpack("<IBBHQ", table):
            symbol = self.text_at(names + name).removeprefix("_")
            if kind == 0x01:  # external and undefined
                self.imports.setdefault(description >> 8, set()).add(symbol)
            elif kind == 0x0F and not re.match("_(mh_|_dso_)", symbol):  # less the linker's own
                self.exports.add(symbol)


@pytest.fixture
def link(monkeypatch):
    """Return a function that builds a user's file as Shoal does on macOS, with Zig as `cc`."""
    monkeypatch.setenv("CC", f"{shlex.quote(os.environ['ZIG'])} cc -target aarch64-macos.11.0")
    for module in build, inputs:
        monkeypatch.setattr(module, "native", macos)
    return lambda source, tuning=(): build.Build(source, [], [], tuning).compile()[0]


def test_every_program_needs_only_libsystem():
    programs = [BUILT / "tests/cartpole", *(BUILT / "tests").glob("test_*")]
    assert len(programs) > 10
    for program in programs:
        binary = Binary(program.read_bytes())
        assert (binary.kind, binary.libraries) == (EXECUTABLE, ["/usr/lib/libSystem.B.dylib"])
        assert set(binary.imports) == {LIBSYSTEM}, program


def test_the_extension_leaves_only_pythons_symbols_undefined():
    binary = Binary((BUILT / "_core.abi3.so").read_bytes())
    assert binary.exports == {"PyInit__core"}
    assert set(binary.imports) == {LIBSYSTEM, DYNAMIC_LOOKUP}
    assert [name for name in binary.imports[DYNAMIC_LOOKUP] if not re.match("_?Py", name)] == []


@pytest.mark.parametrize(
    ("source", "tuning", "exports"),
    [
        ("examples/starter.c", _user_envs.TUNING, {"shoal_env_", "shoal_env_abi_"}),
        ("examples/ops/advantages.c", (), {"shoal_op_v1"}),
    ],
    ids=["env", "op"],
)
def test_a_users_file_links(link, source, tuning, exports):
    binary = Binary(link(ROOT / source, tuning))
    assert (binary.kind, binary.exports) == (DYLIB, exports)
    assert set(binary.imports) <= {LIBSYSTEM}


def test_an_undefined_symbol_is_an_error(link, tmp_path):
    (tmp_path / "a.c").write_text("int gettid(void); int call(void) { return gettid(); }")
    with pytest.raises(build.CompileError, match="undefined symbol: _gettid"):
        link(tmp_path / "a.c")


def test_a_library_that_is_cut_short_is_recognised(link):
    whole = link(ROOT / "examples/starter.c", _user_envs.TUNING)
    entry = struct.pack(">6I", 1, ARM64, 0, 2**14, len(whole), 14)
    universal = (mach_o.UNIVERSAL_MAGIC + entry).ljust(2**14, b"\0") + whole
    for content in whole, universal:
        assert not macos.is_truncated(content)
        sizes = [*range(4, 4096), len(content) // 2, len(content) - 1]
        assert [size for size in sizes if not macos.is_truncated(content[:size])] == []
