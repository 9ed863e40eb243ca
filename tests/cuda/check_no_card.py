"""Real programs, compiled by JAX's real CUDA plugin for an H100 that is not there.

That covers registration, the version check, the instantiate stage, the calls that are left after
the passes, and the choice of what goes in a command buffer.
`make test-cuda` runs it, without the stand-in driver.
"""

import functools
import os
import re

os.environ |= {"JAX_PLATFORMS": "cpu", "SHOAL_CUDA_ARCHS": "90"}

import jax
import numpy as np
import pytest
from jax.experimental import topologies
from jax.sharding import Mesh, NamedSharding, PartitionSpec

import shoal
import shoal.jax  # these register before the plugin has started; pools and handlers do after
import shoal.op
from gpu import programs
from op.sources import AXPY, write
from shoal._toolchain import images
from shoal._xla import ffi
from support import ROOT, import_example

# XLA's description of the target. Without driver and runtime versions it captures no custom call.
H100 = """
    platform_name: "CUDA" device_description_str: "NVIDIA H100"
    gpu_device_info {
      cuda_compute_capability { major: 9 } driver_version: "13.0.0" runtime_version: "13.0.0"
      core_count: 132 fpus_per_core: 128 clock_rate_ghz: 1.98
      threads_per_warp: 32 threads_per_block_limit: 1024 threads_per_core_limit: 2048
      block_dim_limit_x: 2147483647 block_dim_limit_y: 65535 block_dim_limit_z: 65535
      registers_per_core_limit: 65536 registers_per_block_limit: 65536
      shared_memory_per_block: 49152 shared_memory_per_block_optin: 232448
      shared_memory_per_core: 233472 l2_cache_size: 52428800
      device_memory_size: 80000000000 memory_bandwidth: 3350000000000
    }
"""
pytestmark = pytest.mark.skipif(
    jax.__version_info__ < (0, 10), reason="this JAX cannot compile for a card that is not there"
)
ACTIONS, X = np.ones((9, 64), np.int32), np.ones(64, np.float32)


@functools.cache
def mesh_of(count):
    jax.devices()
    found = topologies.get_topology_desc(
        platform="cuda", target_config=H100, topology=f"1x1x{count}"
    )
    return Mesh(np.array(found.devices), ["d"])


@pytest.fixture
def captured(tmp_path_factory):
    """Compile a function. Return, for each custom call in turn, whether a command buffer has it."""

    def compile_it(function, *arguments, devices=1):
        sharding = NamedSharding(mesh_of(devices), PartitionSpec(*["d"] * (devices > 1)))
        types = jax.tree.map(
            lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=sharding), arguments
        )
        folder = tmp_path_factory.mktemp("dump")
        jax.jit(function).lower(*types).compile(
            programs.EAGER_TO_CAPTURE | {"xla_dump_to": str(folder)}
        )

        # the dump shows what is inside a thunk by indenting it
        dump = max(
            folder.glob("*thunk_sequence*.txt")
        )  # the dump after the passes, if there is one
        around, found = {}, []
        for indent, kind in re.findall(r"^( *)\d+: (k\w+)", dump.read_text(), re.M):
            around = {depth: k for depth, k in around.items() if depth < len(indent)} | {
                len(indent): kind
            }
            if kind == "kCustomCall":
                found.append("kCommandBuffer" in around.values())
        return found

    return compile_it


def test_the_backend_is_served():
    ffi.check_backend(mesh_of(1).devices[0])


def test_a_target_for_the_cpu_alone_fails_as_the_doctor_expects(captured):
    from shoal._cli.doctor import REMEDIES

    jax.ffi.register_ffi_target("only_cpu", ffi.own_stages("absent")[0], platform="cpu")
    with pytest.raises(Exception, match="only_cpu") as raised:
        captured(jax.ffi.ffi_call("only_cpu", jax.ShapeDtypeStruct((), np.int32)), X)
    remedy = next(
        text for pattern, text in REMEDIES.items() if re.search(pattern, str(raised.value))
    )
    assert "XLA lacks Shoal's handlers" in remedy


@pytest.mark.parametrize("env_id", ["CartPole-v1", "Pong-v5"])
def test_a_handles_calls_are_never_captured(captured, env_id, x64):
    handle, recv, send, step = shoal.Pool(env_id, 64).xla()
    assert captured(functools.partial(jax.lax.scan, step), handle, ACTIONS) == [False]
    assert captured(lambda handle, row: recv(send(handle, row)), handle, ACTIONS[0]) == [False] * 2


@pytest.mark.parametrize(
    ("env_id", "options", "is_captured"),
    [
        ("Acrobot-v1", {}, True),
        ("CartPole-v1", {}, True),
        ("CartPole-v1", {"resident": False}, False),
        ("Pong-v5", {}, False),
    ],
)
def test_a_pure_env_is_captured_only_if_it_is_resident(captured, env_id, options, is_captured):
    env = shoal.jax.make(env_id, **options)

    def rollout(seeds, actions):
        state, timesteps = jax.lax.scan(env.step, env.reset(seed=seeds)[0], actions)
        return env.observe(state), timesteps

    assert captured(rollout, ACTIONS[0], ACTIONS) == [is_captured] * 3


def test_two_gpus(captured):
    handle, _, _, step = shoal.Pool("Pong-v5", 32).xla()
    env = shoal.jax.make("CartPole-v1")

    def on_one(handle, actions):
        reward = (
            step(handle, actions)[1][1] + env.step(env.reset(seed=actions)[0], actions)[1].reward
        )
        return jax.lax.psum(reward, "d")

    both = jax.shard_map(
        on_one, mesh=mesh_of(2), in_specs=PartitionSpec("d"), out_specs=PartitionSpec()
    )
    assert sorted(captured(both, np.tile(handle, 2), ACTIONS[0], devices=2)) == [False, True, True]


def test_an_op_is_captured_only_if_it_says_so(captured, tmp_path):
    advantages = import_example("advantages").advantages
    gradient = jax.grad(lambda x: (advantages(x[1:], x, jax.lax.stop_gradient(x[1:])) ** 2).sum())
    assert captured(gradient, X.reshape(8, 8)) == [True, True]
    assert captured(shoal.op.load(write(tmp_path)), X) == [False]
    assert captured(
        shoal.op.load(ROOT / "examples/ops/sampler.c", constants={"weights": X}), X
    ) == [False]


def test_kernels_are_captured(captured):
    axpy = shoal.op.kernel(AXPY)
    assert captured(lambda x: axpy(2, x, x, 64, in_place=[2], grid=1, block=64), X) == [True]
    assert captured(import_example("triton_kernel").count_falls, ACTIONS[0]) == [True] * 3
    assert captured(programs.multiply, *np.ones((2, 128, 128), np.float16)) == [True]


def test_instantiate_runs_and_gets_every_byte_of_the_code(captured, monkeypatch):
    attributes = images.attributes
    monkeypatch.setattr(
        images,
        "attributes",
        lambda packed: attributes(packed) | {"_images": packed[:99] + b"?" + packed[100:]},
    )
    with pytest.raises(Exception, match="GPU code is damaged"):
        captured(lambda x: shoal.op.kernel(AXPY)(2, x, x, 64, in_place=[2], grid=1, block=64), X)


def test_a_handler_for_the_cpu_alone_says_so(captured):
    scale = shoal.op.load_handler(ROOT / "tests/op/scale.cc", cpu="Scale")
    with pytest.raises(Exception, match=r"is for CUDA, but .* no cuda= handler"):
        captured(lambda x: scale(x, out=x, factor=np.float32(2)), X)


@programs.needs_nvcc
def test_an_op_and_a_handler_from_nvcc(captured):
    assert captured(programs.add_two_by_nvcc(), X) == [False, False]


@programs.pallas_is_deprecated
def test_compiled_pallas_and_an_env_in_one_scan(captured):
    env, policy = (
        shoal.jax.make("CartPole-v1"),
        functools.partial(programs.pallas_policy, interpret=False),
    )

    def rollout(seeds):
        state, timestep = env.reset(seed=seeds)
        return programs.act(policy, env.step, state, timestep.obs)

    with jax.sharding.use_abstract_mesh(mesh_of(1).abstract_mesh):
        seeds = np.arange(128, dtype=np.int32)  # a Mosaic kernel takes an element in each thread
        assert captured(rollout, seeds)[:2] == [True, True]
