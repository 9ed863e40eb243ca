"""Kernels and loops that are both compiled for a GPU and run on one."""

import shutil

import jax
import numpy as np
import pytest
import triton
import triton.language as tl
from jax.experimental import pallas

import shoal
from support import ROOT

# Compiler options that make XLA capture all that it can in CUDA graphs.
EAGER_TO_CAPTURE = {
    "xla_gpu_graph_min_graph_size": 1,
    "xla_gpu_enable_command_buffer": "FUSION,CUSTOM_CALL,WHILE",
}

# JAX's own warning, which docs/ops.md passes on. Any other deprecation is an error.
pallas_is_deprecated = pytest.mark.filterwarnings(
    "error::DeprecationWarning", "ignore:.*Pallas Triton backend is deprecated"
)
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")


def add_two_by_nvcc():
    source = ROOT / "tests/gpu/add_one.cu"
    op = shoal.op.load(source)
    handler = shoal.op.load_handler(source, cuda="AddOne", flags=["-DAS_HANDLER"])
    return lambda x: handler(op(x), out=x)


@shoal.op.kernel
@triton.jit
def matmul(a, b, out, size: tl.constexpr):
    places = tl.arange(0, size)[:, None] * size + tl.arange(0, size)[None, :]
    tl.store(out + places, tl.dot(tl.load(a + places), tl.load(b + places)))


def multiply(a, b):
    """A matmul, which at 128 by 128 in float16 exceeds the default limit on shared memory."""
    out = jax.ShapeDtypeStruct(a.shape, np.float32)
    return matmul(a, b, out, size=len(a), grid=1, num_warps=8)


def pallas_policy(obs, interpret):
    def push(angle, spin, actions):
        actions[...] = (angle[...] + 0.5 * spin[...] > 0).astype(np.int32)

    actions = jax.ShapeDtypeStruct(obs.shape[:1], np.int32)
    if interpret:
        kernel = pallas.pallas_call(push, actions, interpret=True)
    elif jax.__version_info__ >= (0, 12, 2):  # which has no Triton backend
        from jax.experimental.pallas import mosaic_gpu

        kernel = mosaic_gpu.kernel(push, out_type=actions)
    else:
        from jax.experimental.pallas import triton as backend

        kernel = pallas.pallas_call(push, actions, compiler_params=backend.CompilerParams())
    return kernel(obs[:, 2], obs[:, 3])


def plain_policy(obs):
    return (obs[:, 2] + 0.5 * obs[:, 3] > 0).astype(np.int32)


def act(policy, step, carry, obs):
    """Return the observations of a scan that alternates a policy and a step."""

    def turn(both, _):
        carry, (obs, *_) = step(both[0], policy(both[1]))
        return (carry, obs), obs

    return jax.lax.scan(turn, (carry, obs), length=20)[1]


def check_beside_envs(policy):
    """Check that a policy acts as `plain_policy` does, with a handle and with a pure env."""
    twin, pool = (shoal.Pool("CartPole-v1", 128, autoreset="same_step") for _ in range(2))
    expected = [twin.reset(seed=0)[0]]
    for _ in range(20):
        expected.append(twin.step(plain_policy(expected[-1]))[0])

    pool.reset(seed=0)
    handle, _, _, step = pool.xla()
    env = shoal.jax.make("CartPole-v1")
    for own_step, carry in (step, handle), (env.step, env.reset(seed=np.arange(128))[0]):
        played = jax.jit(act, static_argnums=(0, 1))(policy, own_step, carry, expected[0])
        np.testing.assert_array_equal(played, expected[1:])
