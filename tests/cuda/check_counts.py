"""What only the stand-in driver can show. test_stand_in.py runs this."""

import jax
import numpy as np
import pytest
from jax.sharding import Mesh, PartitionSpec

import shoal
from cuda.as_cuda import driver
from shoal._cli import main
from support import ROOT, assert_same, started


def count(function, *arguments):
    """Return the driver's counts for a second run, which is given the first one's first result."""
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
    counts = driver.stand_in_count()
    assert (counts.copies, counts.waits, counts.launches) == (2, 2, 2 * (1 + 3))
    assert driver.stand_in_live() == live + 4
    sampler.close()
    assert driver.stand_in_live() == live


def test_the_doctor_sees_the_gpu_and_its_faults(capsys):
    assert main(["doctor"]) == 0
    printed = capsys.readouterr().out
    assert "CUDA driver  for CUDA 13.0" in printed
    assert "GPU kernels  ok, on sm_80, with NVRTC" in printed
    driver.stand_in_fail_call(1)
    assert main(["doctor"]) == 1
    assert "cuCtxGetCurrent failed" in capsys.readouterr().out
