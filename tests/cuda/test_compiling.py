"""What can be compiled and lowered for CUDA with no GPU."""

import ast
import ctypes
import functools
import importlib.util
import re
import subprocess
from pathlib import Path

import jax
import numpy as np
import pytest

import shoal
from op.sources import AXPY, TWICE, twice_with, write
from shoal._toolchain import images, nvrtc, sources
from shoal.jax import _resident
from shoal.op import _nvcc
from support import (
    ONE_ID_PER_FAMILY,
    PORTABLE_IDS,
    ROOT,
    assert_same,
    compile_c,
    import_example,
    long_but,
)

FIRST_IDS = [env_id for env_id in PORTABLE_IDS if env_id in ONE_ID_PER_FAMILY]
OTHER_IDS = [env_id for env_id in PORTABLE_IDS if env_id not in FIRST_IDS]

# Triton brings its own part of a toolkit, which is older than that of NVIDIA's wheels.
TRITONS = Path(importlib.util.find_spec("triton").origin).with_name("backends") / "nvidia"
NVIDIAS = Path(*importlib.util.find_spec("nvidia.cu13").submodule_search_locations)
TOOLKITS = [TRITONS, NVIDIAS]


def test_our_prototypes_match_cuda_h():
    for toolkit in TOOLKITS:
        compile_c("-fsyntax-only", f"-I{toolkit}/include", ROOT / "tests/cuda/driver_check.c")


@pytest.mark.parametrize("arch", [75, 90, 120])
@pytest.mark.parametrize("name", ["batched_copy.c", "capture.c"])
def test_our_own_ptx_assembles(name, arch, tmp_path):
    lines = re.findall(r'^ +(".*\\n");?$', (ROOT / "src/cuda" / name).read_text(), re.M)
    (tmp_path / "own.ptx").write_text("".join(map(ast.literal_eval, lines)))
    for toolkit in TOOLKITS:
        command = [toolkit / "bin/ptxas", f"-arch=sm_{arch}", "--warning-as-error", "own.ptx"]
        subprocess.run(command, cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    "env_id", long_but(["CartPole-v1"], FIRST_IDS) + long_but([], OTHER_IDS, in_ci=False)
)
def test_every_resident_kernel_compiles_and_rounds_each_operation(env_id):
    source = shoal.jax.make(env_id, max_episode_steps=30)._kernel_source
    kernels = [("step", True), ("step", False), ("reset", False), ("observe", False)]
    for call, has_params in (
        kernels if env_id == "CartPole-v1" else kernels[:1]
    ):  # it has all the code
        attributes = _resident.compiled(source, call, has_params, (80,))
        cubin, ptx = images.unpack(attributes["_images"])
        assert cubin.code.startswith(b"\x7fELF")
        assert attributes["_kernels"] == f"shoal_{call}_{has_params:d}/1"
        # the assembler may fuse an operation that does not name its rounding
        assert not re.findall(
            rb"\b(?:fma\.|(?:add|sub|mul|div)\.f|\S*\.(?:approx|ftz))\S*", ptx.code
        )


def rollout(env):
    return jax.jit(lambda actions: jax.lax.scan(env.step, env.reset(seed=[0, 1])[0], actions)[1])


def called_for_cuda(env):
    lowered = rollout(env).trace(np.ones((5, 2), int)).lower(lowering_platforms=("cuda",))
    return set(re.findall(r"custom_call @shoal_(\w+)_v1", lowered.as_text()))


def test_which_envs_are_resident(for_a_card, monkeypatch):
    on_host = {"pure_reset", "pure_step"}
    assert called_for_cuda(shoal.jax.make("CartPole-v1")) == {"resident_reset", "resident_step"}
    assert called_for_cuda(shoal.jax.make("CartPole-v1", resident=False)) == on_host
    assert called_for_cuda(shoal.jax.make("Pong-v5")) == on_host
    with pytest.raises(ValueError, match="Pong-v5 cannot be resident"):
        shoal.jax.make("Pong-v5", resident=True)
    with pytest.raises(TypeError, match="resident must be True, False or None"):
        shoal.jax.make("CartPole-v1", resident="no")

    monkeypatch.setenv("SHOAL_CUDA_ARCHS", "sm_90")
    with pytest.raises(ValueError, match="SHOAL_CUDA_ARCHS must be like 90"):
        called_for_cuda(shoal.jax.make("CartPole-v1"))
    monkeypatch.delenv("SHOAL_CUDA_ARCHS")
    assert called_for_cuda(shoal.jax.make("CartPole-v1")) == on_host


def test_a_resident_program_also_runs_on_the_cpu(for_a_card):
    envs = [shoal.jax.make("CartPole-v1", resident=resident) for resident in (True, False)]
    assert envs[0] != envs[1]
    assert_same(*(tuple(rollout(env)(np.ones((30, 2), int))) for env in envs))


def test_without_nvrtc_an_env_is_stepped_on_the_host(for_a_card, monkeypatch):
    monkeypatch.setattr(nvrtc, "candidates", lambda: ["libnothing.so"])
    monkeypatch.setattr(nvrtc, "find", nvrtc.find.__wrapped__)
    with pytest.warns(UserWarning, match="stepped on the host.*pip install nvidia-cuda-nvrtc"):
        assert "pure_step" in called_for_cuda(shoal.jax.make("CartPole-v1"))
    with pytest.raises(FileNotFoundError, match="NVRTC was not found"):
        called_for_cuda(shoal.jax.make("CartPole-v1", resident=True))


def launch_axpy():
    x = np.ones(4, np.float32)
    return shoal.op.kernel(AXPY)(2, x, x, 4, in_place=[2], grid=1, block=32)


def test_a_kernel_says_that_it_needs_a_gpu(monkeypatch):
    with pytest.raises(RuntimeError, match=r"JAX has none; .* set SHOAL_CUDA_ARCHS"):
        launch_axpy()
    monkeypatch.setenv("SHOAL_CUDA_ARCHS", "80")
    with pytest.raises(Exception, match="runs only on CUDA, but this program is for the CPU"):
        launch_axpy()


def test_a_card_that_is_too_old(monkeypatch):
    monkeypatch.setenv("SHOAL_CUDA_ARCHS", "35,80")
    with pytest.raises(
        ValueError, match="SHOAL_CUDA_ARCHS has compute capability 35, which is too"
    ):
        launch_axpy()
    monkeypatch.setenv("SHOAL_CUDA_ARCHS", "60")
    monkeypatch.setattr(nvrtc, "candidates", lambda: map(str, NVIDIAS.glob("lib/libnvrtc.so.13")))
    with pytest.raises(FileNotFoundError, match=r"60 is too old for the installed NVRTC.* 75"):
        launch_axpy()
    monkeypatch.setenv("CUDACXX", f"{NVIDIAS}/bin/nvcc")
    with pytest.raises(ValueError, match="60, which is too old for this nvcc, whose oldest is 75"):
        shoal.op.load(ROOT / "tests/gpu/add_one.cu")


def test_a_kernel_is_not_launched_as_tritons_is():
    with pytest.raises(TypeError, match=r"not launched as kernel\[grid\].*grid=grid"):
        import_example("triton_kernel").balance[1,]


def test_triton_compiles_with_no_home(for_a_card, monkeypatch):
    monkeypatch.setenv("TRITON_HOME", "/dev/null")
    monkeypatch.delenv("TRITON_CACHE_DIR", raising=False)
    policy = import_example("triton_kernel").policy
    assert "shoal_kernel" in str(jax.make_jaxpr(policy)(np.ones((4, 4), np.float32)))


FILL = 'extern "C" __global__ void fill(int* y) { *y = VALUE; }\n'
# For each way to reach the header that defines VALUE: its path, the source's start, and the flags.
HEADERS = {
    "beside the source": ("a b/value.h", '#include "value.h"', []),
    "-I": ("in c/value.h", "#include <value.h>", ["-Iin c"]),
    "--include-path": ("inc/value.h", "#include <value.h>", ["--include-path=inc"]),
    "--pre-include": ("inc/value.h", "", ["--pre-include=inc/value.h"]),
    "the working folder": ("value.h", '#include "value.h"', []),
    "a macro": ("a b/deep/value.inc", "#include NAME", ['-DNAME="deep/value.inc"']),
    "an absolute path": ("far/value.h", '#include "FOLDER/far/value.h"', []),
    "a parent folder": ("far/value.h", '#include "../far/value.h"', []),
}


def compiled_value(function):
    """Return the six-digit constant in the PTX that a traced function carries."""
    text = str(jax.make_jaxpr(function)())
    (value,) = set(re.findall(r"\b7770\d\d\b", text))
    return int(value)


@pytest.mark.parametrize("way", long_but(["beside the source", "--pre-include"], HEADERS))
def test_a_kernel_keeps_the_headers_that_it_was_made_with(way, tmp_path, monkeypatch, for_a_card):
    name, start, flags = HEADERS[way]
    for folder in tmp_path / "a b", (tmp_path / name).parent:
        folder.mkdir(parents=True, exist_ok=True)
    source = write(tmp_path, f"{start}\n{FILL}".replace("FOLDER", str(tmp_path)), "a b/fill.cu")
    monkeypatch.chdir(tmp_path)
    kernels = []
    for value in 777001, 777002:
        header = write(tmp_path, f"#define VALUE {value}", name)
        kernels.append(shoal.op.kernel(source, flags=flags))
    header.unlink(), source.unlink(), monkeypatch.chdir("/")
    out = jax.ShapeDtypeStruct((), np.int32)
    launches = (functools.partial(kernel, out, grid=1, block=1) for kernel in kernels)
    assert list(map(compiled_value, launches)) == [777001, 777002]


def test_an_ops_kernels_have_the_headers_and_flags_of_its_load(tmp_path, monkeypatch, for_a_card):
    host = TWICE.replace(".cpu = run", ".cpu = run, .cuda = run, .has_kernels = true")
    source = write(tmp_path, f"#ifdef __CUDACC__\n{FILL}#else\n{host}#endif\n")
    write(tmp_path, "-include value.h -DBASE=777000", "flags")
    monkeypatch.chdir(tmp_path)
    ops = []
    for value in 1, 2:
        header = write(tmp_path, f"#define VALUE (BASE + {value})", "value.h")
        ops.append(shoal.op.load(source, flags=["@flags"]))
    header.unlink(), source.unlink(), monkeypatch.chdir("/")
    assert [compiled_value(functools.partial(op, 1.0)) for op in ops] == [777001, 777002]


@pytest.mark.long
def test_nvcc_builds_again_for_a_new_header_or_archive(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDACXX", f"{NVIDIAS}/bin/nvcc -L{NVIDIAS}/lib")
    monkeypatch.setenv("SHOAL_CUDA_ARCHS", "80,90")
    monkeypatch.setenv("CPLUS_INCLUDE_PATH", "in c")
    monkeypatch.chdir(tmp_path)
    Path("in c").mkdir()
    text = '#include <tens.h>\nextern "C" { int ones(); int value() { return TENS + ones(); } }'
    source = write(tmp_path, text, "op.cu")
    for tens, ones in (10, 1), (20, 1), (20, 2):
        write(tmp_path, f"#define TENS {tens}", "in c/tens.h")
        compile_c("-c", write(tmp_path, f"int ones(void) {{ return {ones}; }}"), "-o", "ones.o")
        subprocess.run(["ar", "rcs", "libones.a", "ones.o"], check=True)
        library = _nvcc.library(source, ["-L.", "-lones"])
        assert ctypes.CDLL(library.path).value() == tens + ones
        assert library.path.is_file()  # it was cached


def test_each_card_gets_its_own_code_and_a_later_one_the_latest():
    source = sources.Snapshot(Path("/axpy.cu"), AXPY.encode())
    packed = nvrtc.build_images(source.text, source, [], (75, 90, 990))
    latest = max(nvrtc.find(75).archs)
    assert [image.arch for image in images.unpack(packed)] == [75, 75, 90, 90, latest, latest]


@pytest.mark.parametrize("name", ["handle", "pure", "op under vmap"])
def test_a_call_has_barriers_though_it_is_lowered_with_no_card(name, tmp_path):
    rows = np.ones((3, 64), np.float32)
    if name == "op under vmap":
        function = jax.vmap(twice_with(tmp_path, '"..."', '"n"'))
    elif name == "pure":
        env = shoal.jax.make("CartPole-v1")
        function = functools.partial(jax.lax.scan, env.step, env.reset(seed=np.arange(64))[0])
    else:
        handle, _, _, step = shoal.Pool("CartPole-v1", 64).xla()
        function = functools.partial(jax.lax.scan, step, handle)
    text = jax.jit(function).trace(rows).lower(lowering_platforms=("cuda",)).as_text()
    result, operands = re.search(r"(%\w+)\S* = \S+custom_call @shoal\w+\((.*?)\)", text).groups()
    for operand in operands.split(", "):
        assert f"{operand} = stablehlo.optimization_barrier" in text
    assert re.search(rf"optimization_barrier {result}\b", text)


@pytest.mark.long
@pytest.mark.parametrize(
    ("cards", "flags", "built"),
    [("80,90", [], [80, 90]), ("90", ["-arch=sm_86"], [86]), ("88,990", [], None)],
)
def test_nvcc_compiles_for_the_cards_unless_told_otherwise(cards, flags, built, monkeypatch):
    monkeypatch.setenv("CUDACXX", f"{NVIDIAS}/bin/nvcc -L{NVIDIAS}/lib")
    monkeypatch.setenv("SHOAL_CUDA_ARCHS", cards)
    library = _nvcc.library(ROOT / "tests/gpu/add_one.cu", flags).path
    listed = subprocess.check_output([TRITONS / "bin/cuobjdump", "--list-elf", library], text=True)
    archs = sorted({int(arch) for arch in re.findall(r"sm_(\d+)", listed)})
    assert archs == (built or [88, max(nvrtc.find(75).archs)])
