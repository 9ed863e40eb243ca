"""Users' kernels, in CUDA and in Triton."""

import functools

import jax
import numpy as np
import pytest
import triton
import triton.language as tl

import shoal
from gpu.programs import check_beside_envs, pallas_policy
from op.sources import AXPY, write
from support import assert_same, import_example

X = np.arange(300, dtype=np.float32)
LIKE_X = jax.ShapeDtypeStruct(X.shape, X.dtype)
SIZES = {"grid": 3, "block": 128}
axpy = shoal.op.kernel(AXPY)


def test_an_array_in_place_is_still_a_value():
    def twice(x, y):
        first = axpy(2, x, y, len(x), in_place=[2], **SIZES)
        return first, axpy(np.float32(0.5), x, first, np.int8(100), in_place=[2], **SIZES), y

    assert_same(jax.jit(twice)(X, X + 1), (3 * X + 1, 3 * X + 1 + (X < 100) * X / 2, X + 1))
    assert_same(jax.vmap(twice, (0, None))(np.stack([X, -X]), X)[0], np.stack([3 * X, -X]))
    assert_same(axpy(2, X, X, 300, in_place=[2], grid=(3, 0), block=128), X)


def test_a_file_with_a_header_several_kernels_and_every_kind_of_number(tmp_path):
    source = """
        #include <stdint.h>
        #include "own.h"
        struct opaque;
        extern "C" __global__ void unused(const void* a, opaque* b,
                                          const volatile float* __restrict__ c) {}
        extern "C" __global__ void mix(int32_t* places, bool flag, int16_t small, unsigned large,
                                       double fine, float* numbers) {
          places[(blockIdx.z * 2 + blockIdx.y) * 3 + threadIdx.y] = blockIdx.z + SHIFT + MORE;
          numbers[0] = flag, numbers[1] = small, numbers[2] = large - 4000000000U;
          numbers[3] = (fine - 1) * 0x1p40;
        }
    """
    outputs = jax.ShapeDtypeStruct((2, 6), np.int32), jax.ShapeDtypeStruct((4,), np.float32)
    for shift in (10, 20):
        write(tmp_path, f"#define SHIFT {shift}\n", "own.h")
        mix = shoal.op.kernel(write(tmp_path, source, "my kernel.cu"), "mix", flags=["-DMORE=1"])
        numbers = True, -3, 4000000007, 1 + 2**-40
        results = mix(outputs[0], *numbers, outputs[1], grid=(1, 2, 2), block=(1, 3))
        places = np.int32([[shift + 1] * 6, [shift + 2] * 6])
        assert_same(results, (places, np.float32([1, -3, 7, 1])))

    unused = shoal.op.kernel(tmp_path / "my kernel.cu", "unused", flags=["-DMORE=1"])
    assert_same(unused(X > 0, X, X, in_place=[2], **SIZES), X)
    for name, match in (None, "choose one with name="), ("mux", "the nearest: 'mix'"):
        with pytest.raises(ValueError, match=match):
            shoal.op.kernel(tmp_path / "my kernel.cu", name, flags=["-DMORE=1"])(LIKE_X, **SIZES)


@pytest.mark.parametrize(
    ("arguments", "options", "match"),
    [
        ((2, X, LIKE_X), SIZES, "takes 4 parameters, but was given 3"),
        (
            (X, X, LIKE_X, 3),
            SIZES,
            "parameter 0 of axpy has the type f32, and cannot take the array",
        ),
        ((2, X, LIKE_X, 2**64), SIZES, "parameter 3 of axpy"),
        ((2, X, LIKE_X, "3"), SIZES, "parameter 3 of axpy"),
        ((2, 5, LIKE_X, 3), SIZES, "parameter 1 of axpy"),
        ((2, X, LIKE_X, 3.5), SIZES, "parameter 3 of axpy"),
        ((2, X, LIKE_X, X[:1]), SIZES, "parameter 3 of axpy"),
        ((2, X.astype(int), LIKE_X, 3), SIZES, r"type \*f32, and cannot take the array int32"),
        ((2, X, X, 3), SIZES, "has no output"),
        ((2, X, X, 3), SIZES | {"in_place": [0]}, "not the position of an array"),
        ((2, X, X, 3), SIZES | {"in_place": ["y"]}, "lists 'y', .* passed by position"),
        ((2, X, LIKE_X, 3), {"grid": 3}, "needs block="),
        ((2, X, LIKE_X, 3), SIZES | {"grid": -1}, "grid must be one to three integers"),
        ((2, X, LIKE_X, 3), SIZES | {"block": (64, 32)}, "CUDA allows at most"),
        (
            (2, X, LIKE_X, 3),
            SIZES | {"shared_bytes": 10**6},
            "bytes of shared memory, but this card",
        ),
    ],
)
def test_a_wrong_launch(arguments, options, match):
    with pytest.raises(Exception, match=match):
        jax.block_until_ready(axpy(*arguments, **options))


def test_a_kernel_must_be_extern_c():
    with pytest.raises(ValueError, match='no kernel that is declared extern "C"'):
        shoal.op.kernel(AXPY.replace('extern "C"', ""))(2, X, LIKE_X, 3, **SIZES)


def test_nvrtcs_errors_come_whole():
    with pytest.raises(shoal.CompileError, match=r'(?s)kernel\.cu\(4\).*"b" is undefined.*1 error'):
        shoal.op.kernel(AXPY.replace("a * x", "b * x"))(2, X, LIKE_X, 3, **SIZES)


@triton.jit
def affine(x, bias, y, scale, count, negated: tl.constexpr = False, block: tl.constexpr = 256):
    places = tl.program_id(0) * block + tl.arange(0, block)
    values = tl.load(x + places, places < count) * scale
    if bias is not None:
        values += tl.load(bias)
    tl.store(y + places, -values if negated else values, places < count)


@pytest.mark.parametrize("count", [300, 288], ids=["ragged", "vectorised"])
def test_a_triton_kernel(count):
    launch = functools.partial(shoal.op.kernel(affine), grid=2, num_warps=2)
    y = jax.ShapeDtypeStruct((count,), np.float32)
    assert_same(jax.jit(lambda x: launch(x, None, y, 0.5, count))(X), X[:count] / 2)
    assert_same(launch(X, X[3:4], y=y, count=count, scale=2, negated=True), -(2 * X[:count] + 3))


def test_mistakes_with_triton():
    launch = functools.partial(shoal.op.kernel(affine), X, None, LIKE_X, 1.0, grid=1)
    with pytest.raises(TypeError, match="count"):
        launch()
    with pytest.raises(ValueError, match="the nearest: 'num_warps'"):
        launch(300, num_warp=4)
    with pytest.raises(shoal.CompileError, match="power of 2"):
        launch(300, block=100)
    with pytest.raises(TypeError, match="block is a constexpr"):
        jax.jit(lambda block: launch(300, block=block))(256)
    with pytest.raises(ValueError, match="needs launch_cooperative_grid"):
        launch(300, launch_cooperative_grid=True)
    with pytest.raises(TypeError, match="without autotune"):
        shoal.op.kernel(triton.heuristics({})(affine))
    with pytest.raises(TypeError, match=r"CUDA source or a triton\.jit function"):
        shoal.op.kernel(affine.fn)


def test_triton_and_envs_in_one_scan():
    check_beside_envs(import_example("triton_kernel").policy)


def test_interpreted_pallas_and_envs_in_one_scan():
    check_beside_envs(functools.partial(pallas_policy, interpret=True))


def test_a_cuda_kernel_with_more_shared_memory_than_it_has_without_asking():
    reverse = shoal.op.kernel("""
        extern "C" __global__ void reverse(const float* x, float* y, int count) {
          extern __shared__ float kept[];
          for (int i = threadIdx.x; i < count; i += blockDim.x) kept[i] = x[i];
          __syncthreads();
          for (int i = threadIdx.x; i < count; i += blockDim.x) y[i] = kept[count - 1 - i];
        }
    """)
    x = np.arange(15000, dtype=np.float32)
    y = jax.ShapeDtypeStruct(x.shape, x.dtype)
    assert_same(reverse(x, y, len(x), grid=1, block=256, shared_bytes=x.nbytes), x[::-1])


def gather(x, y, stride, block: tl.constexpr = 512):
    places = tl.arange(0, block)
    tl.store(y + places, tl.load(x + places * stride))


@triton.jit
def gather_far(x, y, stride, block: tl.constexpr = 512):
    places = tl.arange(0, block)
    tl.store(y + places, tl.load(x + places * stride.to(tl.int64)))


@pytest.mark.parametrize(
    ("function", "stride", "is_vectorised"),
    [
        (triton.jit(gather), 1, True),
        (triton.jit(gather), 2, False),
        (triton.jit(gather, do_not_specialize=["stride"]), 1, False),
        (gather_far, 1, None),  # a constant may lack .to
    ],
)
def test_a_stride_of_1_is_a_constant_as_in_tritons_launcher(function, stride, is_vectorised):
    x, y = np.arange(1024, dtype=np.float32), jax.ShapeDtypeStruct((512,), np.float32)
    launch = jax.jit(lambda x: shoal.op.kernel(function)(x, y, stride, grid=1))
    assert_same(launch(x), x[::stride][:512])
    assert is_vectorised in (None, "ld.global.v4" in launch.lower(x).as_text())
