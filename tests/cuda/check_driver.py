"""Tests that need the stand-in driver: call counts, injected failures, other cards and drivers."""

import ctypes
import functools
import os
import re

import jax
import numpy as np
import pytest
from jax.sharding import Mesh, PartitionSpec

import shoal
from gpu import programs
from shoal._cli import main
from shoal._xla import barriers
from support import ROOT, assert_same, run_pytest, run_python, started


class Counts(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_size_t)
        for name in (
            *("calls", "waits", "copies", "pageable_copies", "launches"),
            *("bytes_down", "bytes_up", "allocations", "sleeping_events", "captured"),
        )
    ]


driver = ctypes.CDLL("libcuda.so.1")
driver.stand_in_count.restype = Counts
driver.stand_in_fail_call.restype = ctypes.c_char_p


def count(function, *arguments):
    """Run a function twice, passing on its first result, and return the second run's counts."""
    first = jax.block_until_ready(function(*arguments))
    driver.stand_in_count()
    jax.block_until_ready(function(first[0], *arguments[1:]))
    return driver.stand_in_count()


@pytest.mark.parametrize("batch_size", [12, 10], ids=["sync", "async"])
def test_a_handles_step_waits_once_and_crosses_three_times(batch_size):
    pool = shoal.Pool("Pong-v5", 12, batch_size, autoreset="same_step")
    ids = np.arange(12)
    if batch_size == 12:
        pool.reset(seed=0)
    else:
        pool.async_reset(seed=0)
        ids = pool.recv()[4]["env_id"]
    handle, _, _, step = pool.xla()

    @jax.jit
    def rollout(carry):
        def turn(carry, _):
            handle, (*_, info) = step(carry[0], carry[1] % 6, carry[1])
            return (handle, info["env_id"]), None

        return jax.lax.scan(turn, carry, length=4)

    counts = count(rollout, (handle, ids.astype(np.int32)))
    assert (counts.waits, counts.launches, counts.copies) == (4, 8, 4)
    assert (counts.pageable_copies, counts.allocations) == (0, 0)
    assert counts.bytes_down == 4 * (8 + 2 * 4 * batch_size)


def test_a_pure_games_state_stays_off_the_bus():
    env, envs, steps = shoal.jax.make("Pong-v5", autoreset="next_step"), 26, 2
    state, timestep = env.reset(seed=np.arange(envs))
    rollout = jax.jit(lambda state: jax.lax.scan(env.step, state, np.ones((steps, envs), int)))
    counts = count(rollout, rollout(state)[0])
    state_bytes = sum(leaf.nbytes for leaf in state.values())
    assert counts.waits == steps
    assert counts.bytes_down / steps < state_bytes / 1000
    assert counts.bytes_up / steps - timestep.obs.nbytes < state_bytes / 8


def test_a_resident_env_only_launches():
    env = shoal.jax.make("CartPole-v1")
    counts = count(jax.jit(env.step), env.reset(seed=np.arange(300))[0], np.ones(300, int))
    assert (counts.launches, counts.waits, counts.copies) == (1, 0, 0)
    assert (counts.bytes_down, counts.bytes_up) == (0, 0)


@pytest.mark.parametrize("resident", [True, False])
def test_a_scans_call_is_in_a_graph_only_if_it_is_resident(resident):
    env, steps = shoal.jax.make("CartPole-v1", resident=resident), 20
    state = jax.block_until_ready(env.reset(seed=np.arange(256))[0])
    options = programs.EAGER_TO_CAPTURE if jax.__version_info__ < (0, 10) else {}
    rollout = jax.jit(functools.partial(jax.lax.scan, env.step), compiler_options=options)
    driver.stand_in_count()
    for _ in range(3):
        jax.block_until_ready(rollout(state, np.ones((steps, 256), int)))
    counts = driver.stand_in_count()
    if resident:
        assert 0 < counts.captured <= counts.launches < 3 * steps
    else:
        assert (counts.captured, counts.launches) == (0, 2 * 3 * steps)


def test_an_error_of_cuda_becomes_pythons():
    pool = started()
    handle, _, _, step = pool.xla()
    step, actions = jax.jit(step), np.zeros(4, int)
    for nth in range(1, count(step, handle, actions).calls + 1):
        driver.stand_in_fail_call(nth)
        with pytest.raises(Exception, match="failed with CUDA_ERROR_UNKNOWN") as raised:
            jax.block_until_ready(step(handle, actions))
        assert driver.stand_in_fail_call(0).decode() in str(raised.value)
        jax.block_until_ready(step(handle, actions))


def test_set_up_runs_on_each_device_with_its_constants():
    sampler = shoal.op.load(ROOT / "examples/ops/sampler.c", constants={"weights": [1, 0, 3]})
    split = {"in_specs": PartitionSpec("d"), "out_specs": PartitionSpec("d")}
    draw = jax.jit(jax.shard_map(sampler, mesh=Mesh(np.array(jax.devices()), ["d"]), **split))
    fractions, live = np.float32([0.1, 0.3, 0.9, 0.2]), driver.stand_in_live()
    driver.stand_in_count()
    compiled = draw.lower(fractions).compile()
    assert driver.stand_in_count().calls == 0

    for _ in range(3):
        assert_same(compiled(fractions), np.int32([0, 2, 2, 0]))
    counts, devices = driver.stand_in_count(), jax.device_count()
    assert (counts.copies, counts.waits, counts.launches) == (devices, devices, devices * (1 + 3))
    assert driver.stand_in_live() == live + 3 * devices  # the constant, the state and an event
    sampler.close()
    assert driver.stand_in_live() == live


def test_two_devices():
    own = f"{__file__}::test_set_up_runs_on_each_device_with_its_constants"
    run_pytest("-p", "cuda.beyond", own, "tests/gpu/check_devices.py", STAND_IN_DEVICES="2")


# The doctor


def test_the_doctor_sees_the_gpu_and_its_faults(capsys):
    driver.stand_in_fail_call(1)
    assert main(["doctor"]) == 1
    assert "cuCtxGetCurrent failed" in capsys.readouterr().out
    assert main(["doctor"]) == 0
    printed = capsys.readouterr().out
    assert "CUDA driver  for CUDA 13." in printed
    assert "GPU kernels  ok, on sm_90, with NVRTC" in printed


def test_without_barriers_the_doctor_fails_where_xla_repeats_a_call(monkeypatch, capsys):
    monkeypatch.setattr(barriers, "barrier", list)
    repeats = jax.__version__ in ("0.11.1", "0.11.2")
    assert main(["doctor"]) == repeats
    assert ("counted its steps as [2, 4, 6]" in capsys.readouterr().out) == repeats


# Exports, and other cards and drivers


def test_an_export_from_the_oldest_jax_on_a_machine_with_no_card():
    code = """
        import pathlib, sys, jax.export, numpy as np
        sys.modules["triton"] = None
        import shoal.jax, shoal.op
        shoal._toolchain.nvrtc.find = None
        if hasattr(jax.config, "jax_export_deserialize_expired_versions"):  # after six months
            jax.config.update("jax_export_deserialize_expired_versions", True)
        program = jax.export.deserialize(bytearray(pathlib.Path(sys.argv[1]).read_bytes()))
        print(np.asarray(program.call(np.arange(64))).tobytes().hex())
    """
    printed = run_python(code, os.environ["EXPORTED"]).split()[-1]
    pool = shoal.Pool("CartPole-v1", 64)
    obs = pool.step(programs.plain_policy(pool.reset(seed=0)[0]))[0]
    assert_same(np.frombuffer(bytes.fromhex(printed), np.float32), 3 * obs.T.ravel())


@programs.needs_nvcc
def test_nvcc_finds_the_card_and_leaves_jax_unstarted():
    code = """
        import jax, pathlib, sys, shoal.op
        shoal.op.load(sys.argv[1])
        jax.config.update("jax_num_cpu_devices", 2)  # which JAX refuses once it has started
        print(*shoal.op._nvcc.arch_flags(pathlib.Path(sys.argv[1]), []))
    """
    source, folder = ROOT / "tests/gpu/add_one.cu", os.environ["STAND_IN_DIR"]
    printed = run_python(code, source, LD_LIBRARY_PATH=folder, STAND_IN_ARCH="89")
    assert printed == "-gencode=arch=compute_89,code=[sm_89,compute_89]\n"


def try_kernels(**environment):
    """Run a CUDA kernel and a Triton kernel in a new process; return their results or errors."""
    code = """
        import numpy as np, shoal
        from op.sources import AXPY
        from support import import_example
        x = np.ones(1, np.float32)
        for launch in (
            lambda: shoal.op.kernel(AXPY)(2, x, x, 1, in_place=[2], grid=1, block=1),
            lambda: import_example("triton_kernel").policy(np.float32([[0, 0, 1, 0]])),
        ):
            try:
                print("gave", np.asarray(launch()))
            except Exception as error:
                print("gave", str(error).replace("\\n", " "))
    """
    return re.findall("^gave (.*)", run_python(code, **environment), re.M)


def test_a_later_card_gets_nvrtcs_ptx_but_not_tritons():
    cuda, triton = try_kernels(SHOAL_CUDA_ARCHS="90", STAND_IN_ARCH="100")
    assert cuda == "[3.]"
    assert "no code for a card of compute capability 10.0" in triton


def test_triton_on_a_driver_for_cuda_12():
    import triton

    ptxas = triton.knobs.nvidia.ptxas.path  # CUDA 12's, which XLA needs too on such a driver
    old = {"STAND_IN_DRIVER_VERSION": "12090", "STAND_IN_REAL_PTXAS": ptxas}
    _, refused = try_kernels(**old)
    assert "compiled with CUDA 13, but the driver is for CUDA 12.9" in refused
    remedy = re.search(r"TRITON_\w+", refused)[0]
    assert try_kernels(**old, **{remedy: ptxas})[1] == "[1]"
