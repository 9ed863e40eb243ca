"""Compiling, caching and loading users' files."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest

import shoal
from op.sources import COUNTING_CC, TWICE, twice_with, write
from shoal._toolchain import build
from support import ROOT, compile_c, run_python


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """Use an empty cache, and count the builds."""
    wrapper = write(tmp_path, COUNTING_CC.format(runs=tmp_path / "runs"), "my cc")
    wrapper.chmod(0o700)
    monkeypatch.setenv("CC", f"'{wrapper}' -g")
    monkeypatch.setenv("SHOAL_CACHE_DIR", str(tmp_path / "the cache"))
    return lambda: len((tmp_path / "runs").read_text())


def test_a_build_is_cached_by_its_content(tmp_path, builds):
    (tmp_path / "deep").mkdir()
    write(tmp_path, '#include "inner.h"\n', "deep/outer.h")
    inner = write(tmp_path, "#define FACTOR 3\n", "deep/inner.h")
    source = write(tmp_path, "#include <outer.h>\n" + TWICE)

    def load():
        return shoal.op.load(source, flags=["-I", tmp_path / "deep"])

    first = load()
    source.touch()
    assert (load(), first(1.0), builds()) == (first, 3, 1)

    times = inner.stat()
    inner.write_text("#define FACTOR 4\n")
    os.utime(inner, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert (load()(1.0), first(1.0), builds()) == (4, 3, 2)
    assert (tmp_path / "the cache").stat().st_mode & 0o777 == 0o700


def test_other_sources_and_computed_includes_count_too(tmp_path, builds):
    source = write(tmp_path, '#define NAME "own.h"\n#include NAME\nfloat factor(void);\n' + TWICE)
    for extra, linked in (0, 5), (0, 6), (10, 6):
        write(tmp_path, f"#define FACTOR (factor() + {extra})\n", "own.h")
        helper = write(tmp_path, f"float factor(void) {{ return {linked}; }}", "helper.c")
        assert shoal.op.load(source, flags=[helper])(1.0) == extra + linked


def test_a_damaged_product_is_built_again(tmp_path, builds):
    path = build.library(write(tmp_path), []).path
    write(tmp_path, "", "part").write_bytes(path.read_bytes()[:4000])
    (tmp_path / "part").replace(path)
    assert (shoal.op.load(tmp_path / "op.c")(1.0), builds()) == (2, 2)


def test_processes_build_at_once(tmp_path, builds):
    code = """
        import ctypes, pathlib, sys, time
        from shoal._toolchain import build
        folder = pathlib.Path(sys.argv[1])
        (folder / sys.argv[2]).touch()
        while len(list(folder.glob("ready*"))) < 4:
            time.sleep(0.001)
        print(hasattr(ctypes.CDLL(build.library(folder / "op.c", []).path), "shoal_op_v1"))
    """
    write(tmp_path)
    with ThreadPoolExecutor(4) as threads:
        printed = set(threads.map(lambda i: run_python(code, tmp_path, f"ready{i}"), range(4)))
    assert printed == {"True\n"}
    assert [path.suffix for path in (tmp_path / "the cache").iterdir()] == [".so"]


def test_no_path_or_flag_meets_a_shell(tmp_path, monkeypatch):
    folder = tmp_path / "-é $(touch planted) `touch planted`; 'x\""
    folder.mkdir()
    (folder / "-a b$.c").write_bytes(b"\xef\xbb\xbf" + TWICE.replace("\n", "\r\n").encode())
    monkeypatch.chdir(folder)
    op = shoal.op.load("-a b$.c", flags=['-DFACTOR=sizeof "$(touch planted);"'])
    assert op(1.0) == len("$(touch planted);") + 1
    assert not list(tmp_path.rglob("planted"))


def test_the_compilers_errors_come_whole(tmp_path):
    text = TWICE + "".join(f"int wrong_{i} = unknown_{i};\n" for i in range(15))
    with pytest.raises(shoal.CompileError) as raised:
        shoal.op.load(write(tmp_path, text))
    assert f"{tmp_path}/op.c:13:" in str(raised.value)
    assert all(f"unknown_{i}" in str(raised.value) for i in range(15))


def test_what_cannot_be_loaded(tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError, match=r"nothing\.c"):
        shoal.op.load(tmp_path / "nothing.c")
    with pytest.raises(ValueError, match=r"op\.txt must end in one of \.c, "):
        shoal.op.load(write(tmp_path, name="op.txt"))
    with pytest.raises(ValueError, match="does not define SHOAL_OP"):
        shoal.op.load(write(tmp_path, ""))
    with pytest.raises(OSError, match=r"op\.so could not be loaded"):
        shoal.op.load(write(tmp_path, name="op.so"))
    with pytest.raises(OSError, match="undefined symbol: absent"):
        twice_with(tmp_path, "return SHOAL_OK", "extern int absent(void); return absent()")
    with pytest.raises(TypeError, match="flags must be a list"):
        shoal.op.load(write(tmp_path), flags="-O3 -g")

    tmp_path.chmod(0o777)
    monkeypatch.setenv("SHOAL_CACHE_DIR", str(tmp_path))
    with pytest.raises(PermissionError, match="other users could plant code"):
        shoal.op.load(write(tmp_path))
    monkeypatch.setenv("SHOAL_CACHE_DIR", str(tmp_path / "op.c"))
    with pytest.raises(OSError, match="set SHOAL_CACHE_DIR"):
        shoal.op.load(write(tmp_path))
    monkeypatch.setenv("CC", "abacus")
    with pytest.raises(FileNotFoundError, match=r"needs the compiler 'abacus'.* in CC"):
        shoal.op.load(write(tmp_path))


GRADIENT = """.gradient = &(shoal_op){
    "back", {{"%s", SHOAL_FLOAT32}}, {{"%s", SHOAL_FLOAT32}}, .cpu = run}, .cpu"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"twice"', "NULL", "an op needs a name"),
        (".cpu = run", "", "twice: it needs a cpu or a cuda function"),
        ('{"y", SHOAL_FLOAT32, "..."}', "{0}", "it needs an output"),
        ('"y", SHOAL_FLOAT32', '"y", 0', "y [...] has no dtype"),
        ('"y"', '"x"', "uses the name x twice"),
        ('"..."}}, .cpu', '"... n"}}, .cpu', "has an axis that no input"),
        ('"..."}}, {', '"n"}}, {', "has ..., which no input has"),
        *(
            ('"..."', f'"{shape}"', "is not written like")
            for shape in ("a, b", "n*2", "n+", "-1", "n ...")
        ),
        (".cpu", ".has_kernels = true, .cpu", "has_kernels, but no cuda function"),
        (
            ".cpu",
            ".cuda = run, .is_capturable = true, .has_effects = true, .cpu",
            "cannot be capturable",
        ),
        (".cpu", '.attributes = {{"_op"}}, .cpu', "are Shoal's own"),
        (".cpu", '.constants = {{"c", SHOAL_BOOL}}, .cpu', "needs the constants ['c'], not []"),
        (
            ".cpu",
            GRADIENT % ("dy", "d_x"),
            "the input dy of the gradient back must be one of ['x', 'y', 'd_y']",
        ),
        (
            ".cpu",
            GRADIENT % ("d_y", "x"),
            "the output x of the gradient back must be one of ['d_x']",
        ),
    ],
)
def test_a_wrong_declaration(tmp_path, old, new, message):
    with pytest.raises(ValueError, match=r".") as raised:
        twice_with(tmp_path, old, new)
    assert message in str(raised.value)


def test_wrong_constants():
    with pytest.raises(TypeError, match=r"weights must be float32\[choices\], but is float64\[3\]"):
        shoal.op.load(ROOT / "examples/ops/sampler.c", constants={"weights": np.ones(3)})
    with pytest.raises(TypeError, match=r"start must be int32\[\], but is int64"):
        shoal.op.load(ROOT / "tests/op/tally.c", constants={"start": 2**40})


def test_a_built_library_loads_and_may_be_built_anew(tmp_path):
    for factor in (7, 8):
        compile_c(
            "-shared", "-fPIC", f"-DFACTOR={factor}", write(tmp_path), "-o", tmp_path / "op.so"
        )
        assert shoal.op.load(tmp_path / "op.so")(1.0) == factor


@pytest.mark.parametrize("is_prebuilt", [False, pytest.param(True, marks=pytest.mark.long)])
def test_an_op_in_cxx_has_its_own_inline_variables(tmp_path, is_prebuilt):
    text = TWICE.replace("= call->inputs", "= (float*)call->inputs").replace(".cpu =", "{},")
    text = text.replace("= call->outputs", "= (float*)call->outputs")
    for factor in 2, 3:
        path = write(
            tmp_path, f"inline float factor = {factor};\n#define FACTOR factor{text}", "op.cc"
        )
        if is_prebuilt:
            flags = ["-std=c++17", "-shared", "-fPIC", f"-I{build.INCLUDE}"]
            subprocess.run(["c++", *flags, path, "-o", path := tmp_path / "op.so"], check=True)
        assert shoal.op.load(path)(1.0) == factor


def test_another_process_runs_an_export_and_tears_down_at_exit(tmp_path, monkeypatch):
    twice = shoal.op.load(write(tmp_path), flags=["-DFACTOR=9"])
    (tmp_path / "program").write_bytes(shoal.jax.export(jax.jit(twice))(np.float32(0)).serialize())
    shutil.move(tmp_path / "op.c", tmp_path / "moved.c")
    code = """
        import pathlib, sys, jax.export, numpy as np, shoal.op
        folder = pathlib.Path(sys.argv[1])
        program = jax.export.deserialize(bytearray((folder / "program").read_bytes()))
        try:
            program.call(np.float32(2))
        except Exception as error:
            print(error)
        shoal.op.load(folder / "moved.c", flags=["-DFACTOR=9"])
        print(program.call(np.float32(2)), shoal.op.load(sys.argv[2], constants={"start": 4})(1)[0])
    """
    printed = run_python(code, tmp_path, ROOT / "tests/op/tally.c", TALLY_LOG=str(tmp_path / "log"))
    assert "the op twice is closed, or this process has not loaded it" in printed
    assert printed.endswith("18.0 5\n")
    assert (tmp_path / "log").read_text() == "set_up 0 4\ntear_down 0 4\n"
