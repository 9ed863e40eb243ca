"""A load gives the code that its files have now, and later changes do not reach what is loaded."""

import ctypes
import os
import pickle
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import jax
import numpy as np
import pytest

import shoal
from op.sources import COUNTING_CC, TWICE
from shoal._toolchain import build, cache, loader
from support import ROOT, compile_c, long_but, run_python, started
from user_envs.sources import STARTER


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch, forget_loaded_envs):
    (tmp_path / "my work").mkdir()
    monkeypatch.chdir(tmp_path / "my work")
    monkeypatch.setenv("SHOAL_CACHE_DIR", str(tmp_path / "cache"))


def put(name, text):
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def script(name, text):
    put(name, text).chmod(0o700)
    return f"'{Path(name).absolute()}'"


def header(name):
    return lambda value: put(name, f"#define V {value}\n")


def compiled(name, *flags):
    def make(value):
        Path(name).parent.mkdir(exist_ok=True)
        compile_c("-fPIC", *flags, put("v.c", f"int v(void) {{ return {value}; }}"), "-o", name)

    return make


def archive(name, mode="rcs"):
    def make(value):
        compiled("v.o", "-c")(value)
        Path(name).parent.mkdir(exist_ok=True)
        subprocess.run(["ar", mode, name, "v.o"], check=True)

    return make


def in_turn(*makers):
    """Make the first value in one way, and the second in another."""
    return lambda value: makers[value - 1](value)


def response(name):
    return lambda value: (put("outer", f"'@{name}'"), put(name, f"-DV={value}"))


def run(source, flags=()):
    library = build.library(source, flags)
    return ctypes.CDLL(library.path).value(), library.digest


CFG, LINKED = "#include <cfg.h>", "int v(void);\n#define V v()"
OPTIONAL = "#if __has_include(<cfg.h>)\n#include <cfg.h>\n#else\n#define V 1\n#endif"
EMBEDDED = r"""__asm__(".data\nbyte: .incbin \"a.bin\"\n.text");
__attribute__((visibility("hidden"))) extern char byte;
#define V (byte - '0')"""
SHADOWED = in_turn(header("late/cfg.h"), header("ear ly/cfg.h"))
LIB = ["-Lli b", "-lv"]

# For each input of a build: the start of the source, the flags, the environment variables, and a
# function that makes the source's V a given value.
INPUTS = {
    "an archive": (LINKED, LIB, {}, archive("li b/libv.a")),
    "a thin archive": (LINKED, LIB, {}, archive("li b/libv.a", "rcsT")),
    "an archive, with gold": (LINKED, [*LIB, "-fuse-ld=gold"], {}, archive("li b/libv.a", "rcsT")),
    "an archive in -Wl": (LINKED, ["-Wl,-L,.,-l:v.a"], {}, archive("v.a")),
    "LIBRARY_PATH": (LINKED, ["-lv"], {"LIBRARY_PATH": "li b"}, archive("li b/libv.a")),
    "a new archive in front": (
        LINKED,
        ["-L", "first", *LIB],
        {},
        in_turn(archive("li b/libv.a"), archive("first/libv.a")),
    ),
    "an object in -Wl": (LINKED, ["-Wl,v.o"], {}, compiled("v.o", "-c")),
    "a response file": ("", ["@outer"], {}, response("in ner")),
    "-include": ("", ["-Ii", "-includecfg.h"], {}, header("i/cfg.h")),
    "-idirafter": (CFG, ["-idirafter", "a$b #c"], {}, header("a$b #c/cfg.h")),
    "-isystem, with -MMD": (CFG, ["-Wp,-isystem,i", "-MMD", "-MF", "d"], {}, header("i/cfg.h")),
    "CPATH": (CFG, [], {"CPATH": ":"}, header("cfg.h")),
    "C_INCLUDE_PATH": (CFG, [], {"C_INCLUDE_PATH": "in c"}, header("in c/cfg.h")),
    "a new header in front": (CFG, [], {"C_INCLUDE_PATH": "ear ly:late"}, SHADOWED),
    "a new header before the system's": (
        "#include <sysexits.h>\n#ifndef V\n#define V 1\n#endif",
        [],
        {"C_INCLUDE_PATH": "i"},
        in_turn(id, header("i/sysexits.h")),
    ),
    "__has_include": (OPTIONAL, [], {"C_INCLUDE_PATH": "i"}, in_turn(id, header("i/cfg.h"))),
    "a computed include": ("#include NAME", ['-DNAME="d/v.inc"'], {}, header("d/v.inc")),
    ".incbin": (EMBEDDED, [], {}, lambda value: put("a.bin", str(value))),
}
CASES = [f"{compiler}, {name}" for compiler in ("gcc", "clang-14") for name in INPUTS]
QUICK = "gcc, an archive", "gcc, a response file", "gcc, a new header in front"


@pytest.mark.parametrize("case", long_but(QUICK, CASES))
def test_a_changed_input_gives_new_code_and_a_new_digest(case, monkeypatch):
    compiler, name = case.split(", ", 1)
    start, flags, variables, make = INPUTS[name]
    for variable, value in (variables | {"CC": compiler}).items():
        monkeypatch.setenv(variable, value)
    source, digests = put("a.c", f"{start}\nint value(void) {{ return V; }}\n"), set()
    for value in 1, 2:
        make(value)
        got, digest = run(source, flags)
        assert got == value
        digests.add(digest)
        with monkeypatch.context() as patch:
            patch.delattr(subprocess, "run")
            assert run(source, flags) == (value, digest)
    assert len(digests) == 2


def test_an_op_and_an_env_follow_their_archive():
    linked = "int v(void);\n"
    op = put("op.c", f"{linked}#define FACTOR v()\n{TWICE}")
    env = put("env.c", linked + STARTER.replace("call->terminated ? 1 : -0.01", "v()"))
    ops, envs = [], []
    for value in 1, 2, 2:
        archive("libv.a")(value)
        ops.append(shoal.op.load(op, flags=["-L.", "-lv"]))
        envs.append(shoal.jax.make(shoal.load_env(env, flags=["-L.", "-lv"])))
    assert [op(1.0) for op in ops] == [1, 2, 2]
    assert ops[1] is ops[2]
    assert [env.step(env.reset(seed=0)[0], 0)[1].reward for env in envs] == [1, 2, 2]


def test_a_changed_compiler_gives_a_new_op(monkeypatch):
    source = put("op.c", f"{TWICE}// built by a wrapper\n")
    monkeypatch.setenv("CC", f"env {script('wrapper', '')}")
    for factor in 3, 4:
        script("wrapper", f'#!/bin/sh\nexec cc -DFACTOR={factor} "$@"\n')
        assert shoal.op.load(source)(1.0) == factor


def test_a_program_of_the_first_release_finds_an_op_that_links_an_archive():
    archive("libv.a")(5)
    text, flags = f"int v(void);\n#define FACTOR v()\n{TWICE}// exported\n", ["-L.", "-lv"]
    shoal.op.load(put("op.c", text), flags=flags)
    name = cache.digest(cache.digest(flags, text.encode()))  # as that release computed it
    call = jax.ffi.ffi_call("shoal_op_v1", jax.ShapeDtypeStruct((), np.float32))
    assert call(np.float32(1), _op=name, _name="twice", _gradient=np.int64(0)) == 5


@pytest.mark.parametrize(
    "flags",
    [["-MMD", "-MF", "out"], ["-Wp,-MD,out"], ["-Xlinker", "-Map", "-Xlinker", "out"]],
    ids=" ".join,
)
def test_a_file_that_the_build_writes_is_no_input(flags, monkeypatch):
    monkeypatch.setenv("CC", script("cc", COUNTING_CC.format(runs="runs")))
    source = put("a.c", "int value(void) { return 1; }")
    assert len({run(source, flags) for _ in range(3)}) == 1
    assert Path("out").read_text()
    assert len(Path("runs").read_text()) == 1


def test_an_edit_during_the_build_is_not_lost(monkeypatch):
    edit = 'case "$*" in *" -o "*) [ -e new.h ] && mv new.h i/cfg.h;; esac'
    monkeypatch.setenv("CC", script("cc.sh", f'#!/bin/sh\ncc "$@" || exit\n{edit}\nexit 0'))
    monkeypatch.setenv("C_INCLUDE_PATH", "i")
    header("i/cfg.h")(1), header("new.h")(2)
    assert run(put("a.c", f"{CFG}\nint value(void) {{ return V; }}"))[0] == 2


def test_a_build_ends_though_its_header_never_stops_changing(monkeypatch):
    monkeypatch.setenv("CC", script("cc.sh", '#!/bin/sh\necho >> cfg.h\nexec cc "$@"'))
    header("cfg.h")(1)
    assert run(put("a.c", '#include "cfg.h"\nint value(void) { return V; }'))[0] == 1
    assert not cache.find("*")


def test_a_build_ends_though_links_give_a_header_endless_paths():
    put("cfg.h", '#ifndef V\n#define V 1\n#include "a/cfg.h"\n#include "b/cfg.h"\n#endif')
    for name in "ab":
        Path(name).symlink_to(".")
    assert run(put("a.c", '#include "cfg.h"\nint value(void) { return V; }'))[0] == 1


def test_the_cache_may_be_removed_at_any_time(monkeypatch):
    source = put("op.c", f"#define FACTOR 11\n{TWICE}")
    op = shoal.op.load(source)
    shutil.rmtree(cache.cache_folder())
    assert shoal.op.load(source) is op
    monkeypatch.setenv("CC", script("cc.sh", '#!/bin/sh\ncc "$@"\nrm -rf "$SHOAL_CACHE_DIR"'))
    assert shoal.op.load(put("op.c", f"#define FACTOR 12\n{TWICE}"))(1.0) == 12

    store = cache.store
    monkeypatch.setattr(
        cache, "store", lambda *a: (store(*a), shutil.rmtree(cache.cache_folder()))[0]
    )
    assert (shoal.op.load(put("op.c", f"#define FACTOR 13\n{TWICE}"))(1.0), op(1.0)) == (13, 11)


@pytest.mark.parametrize("home", [None, "/dev/null"])
def test_there_need_be_no_home(home, tmp_path, monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", home) if home else monkeypatch.delenv("HOME", raising=False)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert cache.cache_folder() == tmp_path / "cache"
    monkeypatch.delenv("SHOAL_CACHE_DIR")
    assert run(put("a.c", "int value(void) { return 1; }"))[0] == 1
    assert len(list(tmp_path.glob(f"shoal-cache-{os.geteuid()}/*.so"))) == 1


@pytest.fixture
def read_only(monkeypatch):
    """Return a list of folders in which no file can be written, which binds root too."""
    folders, write_bytes = [], Path.write_bytes

    def guarded(path, content):
        if path.parent in folders:
            raise PermissionError(13, "Permission denied", str(path))
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", guarded)
    return folders


def test_a_read_only_cache_and_folder(read_only):
    read_only += [cache.cache_folder(), Path.cwd()]
    assert run(put("a.c", "int value(void) { return 1; }"))[0] == 1
    assert not cache.find("*")
    compiled("libv.so", "-shared")(6)
    compile_c(
        "-shared", "-fPIC", put("a.c", CALLS_V), "-L.", "-lv", "-Wl,-rpath,$ORIGIN", "-o", "a.so"
    )
    assert run(Path("a.so").absolute())[0] == 6


CALLS_V = "int v(void);\nint value(void) { return v(); }"


def prebuild(text, name, *flags):
    """Build a library, and write it over the file `name` in place, as cp does."""
    compile_c("-shared", "-fPIC", put("built.c", text), *flags, "-o", "built.so")
    Path(name).parent.mkdir(exist_ok=True)
    return Path(shutil.copyfile("built.so", name)).absolute()


def test_a_prebuilt_op_and_env_outlast_their_files():
    ops, pools = [], []
    for value in 21, 22:
        ops.append(shoal.op.load(prebuild(TWICE, "op.so", f"-DFACTOR={value}")))
        text = STARTER.replace("call->terminated ? 1 : -0.01", str(value))
        pools.append(started(shoal.load_env(prebuild(text, "env.so")), 1))
    assert shoal.op.load("op.so") is ops[1]
    put("op.so", ""), Path("env.so").unlink()
    assert [op(1.0) for op in ops] == [pool.step([0])[1] for pool in pools] == [21, 22]
    assert not list(Path().glob(".*"))


def test_a_library_that_the_user_has_loaded_keeps_its_globals():
    path = prebuild("int v = 1;\nint value(void) { return v; }", "a.so")
    ctypes.c_int.in_dll(ctypes.CDLL(path), "v").value = 7
    assert run(path)[0] == 7
    assert ctypes.CDLL(build.library(path, [], instance="own").path).value() == 1
    path.unlink()
    assert run(prebuild("int value(void) { return 2; }", "a.so"))[0] == 2


def test_a_prebuilt_library_finds_its_dependencies_by_origin():
    for value in 1, 2:
        compiled(f"lib/libnear{value}.so", "-shared")(value)
        flags = "-Llib", f"-lnear{value}", "-Wl,-rpath,$ORIGIN/../lib"
        assert run(prebuild(CALLS_V, "bin/a.so", *flags))[0] == value


def test_a_shared_library_that_has_changed_is_not_silently_reused():
    source, flags = put("a.c", CALLS_V), ["-L.", "-lchanging", f"-Wl,-rpath,{Path.cwd()}"]
    for _ in range(2):
        compiled("libchanging.so", "-shared")(1)
        assert run(source, flags)[0] == 1
    compiled("libchanging.so", "-shared")(2)
    with pytest.raises(OSError, match=r"libchanging\.so, which has changed since this process"):
        run(source, flags)
    code = """
        import ctypes, pathlib, sys
        from shoal._toolchain import build
        print(ctypes.CDLL(build.library(pathlib.Path(sys.argv[1]), sys.argv[2:]).path).value())
    """
    assert run_python(code, source, *flags) == "2\n"


def test_each_instance_has_its_own_state(tmp_path, monkeypatch):
    monkeypatch.setenv("TALLY_LOG", str(tmp_path / "log"))

    def load(instance):
        return shoal.op.load(ROOT / "tests/op/tally.c", constants={"start": 70}, instance=instance)

    with load(None) as plain, load("") as first, load("b") as second:
        assert (load(None), load(""), load("b")) == (plain, first, second)
        totals = jax.jit(lambda: [op(n)[0] for n, op in enumerate([plain, first, second], 1)])
        assert [totals(), totals()] == [[71, 72, 73], [72, 74, 76]]
        first.close()
        assert (second(1)[0], load("")(1)[0]) == (77, 71)
        load("").close()
    with pytest.raises(TypeError, match="instance must be a string or None, not 1"):
        load(1)


def test_each_instance_has_its_own_globals():
    source = put("op.c", f"static int calls;\n#define FACTOR ++calls\n{TWICE}")
    first, second = (shoal.op.load(source, instance=name) for name in "ab")
    assert [float(op(1.0)) for op in (first, first, second)] == [1, 2, 1]


def test_a_pickle_is_never_built_from_other_files_than_its_env(monkeypatch):
    text = f"#include <cfg.h>\n{STARTER}".replace("call->terminated ? 1 : -0.01", "V")
    pickles = []
    for folder, flags in ("kept", ["@flags"]), ("lost", ["-Wp,-Ilost"]):
        header(f"{folder}/cfg.h")(5), put("flags", "-Ikept")
        pool = started(shoal.load_env(put("env.c", text), flags=flags), 1)
        pickles.append(pickle.dumps(pool))
        header(f"{folder}/cfg.h")(6)
    shutil.rmtree(cache.cache_folder())
    assert [pickle.loads(data).step([0])[1] for data in pickles] == [5, 5]
    monkeypatch.setattr(loader, "LOADED", {})  # as in another process
    assert pickle.loads(pickles[0]).step([0])[1] == 5
    with pytest.raises(RuntimeError, match=r"a file that .*env\.c was built from has changed"):
        pickle.loads(pickles[1])
