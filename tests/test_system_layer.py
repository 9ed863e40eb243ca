"""Python's system layer, and the check that keeps every system's peculiarities inside it."""

import inspect
import subprocess
import sys

import numpy as np
import pytest

import shoal
from shoal._system import linux, macos
from shoal._toolchain import build, loader
from support import ROOT, assert_same, started


def check(root, path, text):
    """Return what scripts/check_system_layer.py says of a tree with one file."""
    (root / path).parent.mkdir(parents=True)
    (root / path).write_text(text)
    command = [sys.executable, "-S", ROOT / "scripts/check_system_layer.py", root]
    done = subprocess.run(command, capture_output=True, text=True)
    assert bool(done.returncode) == bool(done.stderr)
    return done.stderr.splitlines()


C_ASSUMPTIONS = """\
#include <sys/mman.h>
#ifdef __linux__
FILE* maps = fopen("/proc/self/maps", "r");
void* library = dlopen("//opt/libm.so.6", RTLD_NOW);
int file = memfd_create("a", 0);
int failed = sched_getaffinity(0, size, cores);
"""
PYTHON_ASSUMPTIONS = """\
is_linux = sys.platform == "linux"
is_arm = platform.machine() == "arm64"
name = f"#{key}.so"
flags = ["-Wl,--no-undefined"]
flags = ["-Xlinker", "-t"]
connection.send(b"", socket.MSG_NOSIGNAL)
folders = os.environ["LD_LIBRARY_PATH"]
"""


@pytest.mark.parametrize(
    ("outside", "inside", "text"),
    [
        ("src/base/arena.c", "src/base/system_files.c", C_ASSUMPTIONS),
        ("python/shoal/_pool.py", "python/shoal/_system/linux.py", PYTHON_ASSUMPTIONS),
    ],
    ids=["C", "Python"],
)
def test_each_assumption_is_named_unless_it_is_in_the_layer(outside, inside, text, tmp_path):
    places = [message.partition(": ")[0] for message in check(tmp_path / "a", outside, text)]
    assert places == [f"{outside}:{number}" for number in range(1, text.count("\n") + 1)]
    assert check(tmp_path / "b", inside, text) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("src/a.c", "#include <sched.h>  // not futex\n/* /proc\n a.so */ int MAP_SIZE, HELD_BOW;"),
        ("python/a.py", '"""Loads a.so,\nfrom /proc."""\nsorted(self.source)  # no memfd\n'),
    ],
)
def test_comments_and_similar_words_pass(path, text, tmp_path):
    assert check(tmp_path, path, text) == []


def test_macos_has_a_form_of_all_that_linux_has():
    def members(module):
        return {
            name: inspect.signature(value) if inspect.isfunction(value) else None
            for name, value in vars(module).items()
            if name.isupper() or inspect.isfunction(value)
        }

    assert members(linux).items() <= members(macos).items()


@pytest.mark.long
@pytest.mark.usefixtures("forget_loaded_envs")
def test_an_env_plays_the_same_from_a_copy_of_the_cached_library_as_on_macos(monkeypatch):
    source = ROOT / "examples/starter.c"
    actions = np.zeros(4, int)
    expected = started(shoal.load_env(source)).step(actions)
    for name in "IGNORES_APPENDED_BYTES", "LIBRARY_SUFFIX", "TRACE_LINK", "lasting_name":
        monkeypatch.setattr(linux, name, getattr(macos, name))
    for _ in "built", "cached":
        monkeypatch.setattr(loader, "LOADED", {})
        library = build.library(source, ["-DAS_ON_MACOS"])
        assert (library.path.suffix, library.path.exists()) == (".dylib", False)
        assert_same(
            started(shoal.load_env(source, flags=["-DAS_ON_MACOS"])).step(actions), expected
        )
