"""What can be compiled and lowered for CUDA with no GPU."""

import ast
import functools
import importlib.util
import re
import subprocess
from pathlib import Path

import jax
import numpy as np
import pytest

import shoal
from op.sources import AXPY, twice_with
from shoal._toolchain import images, nvrtc
from shoal.jax import _resident
from shoal.op import _nvcc
from support import PORTABLE_IDS, ROOT, assert_same, compile_c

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


@pytest.mark.parametrize("env_id", PORTABLE_IDS)
def test_every_resident_kernel_compiles_and_rounds_each_operation(env_id):
    source = shoal.jax.make(env_id, max_episode_steps=30)._kernel_source
    for call, has_params in ("reset", False), ("step", False), ("step", True), ("observe", False):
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


def test_each_card_gets_its_own_code_and_a_later_one_the_latest():
    packed = nvrtc.build_images(AXPY.encode(), Path("/axpy.cu"), [], (75, 90, 990))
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
