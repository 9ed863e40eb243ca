"""Several devices and processes. JAX fixes its devices at start-up, so these use subprocesses."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import run_pytest, run_python


@pytest.mark.long
def test_on_two_devices():
    run_pytest("tests/xla/check_two_devices.py", JAX_NUM_CPU_DEVICES="2")


def test_two_processes_step_their_own_envs_and_share_the_total():
    code = """
        import sys, jax, numpy as np, shoal.jax
        from jax.sharding import PartitionSpec as P
        address, index = sys.argv[1], int(sys.argv[2])
        jax.distributed.initialize(address, 2, index, cluster_detection_method="deactivate",
                                   coordinator_bind_address=address)
        env = shoal.jax.make("Pendulum-v1")

        def score(seeds):
            actions = np.ones((20, len(seeds), 1), np.float32)
            return jax.lax.scan(env.step, env.reset(seed=seeds)[0], actions)[1].reward.sum(0)

        def own(_):
            seeds = 3 * jax.lax.axis_index("d") + np.arange(3, dtype=np.int32)
            return jax.lax.psum(score(seeds), "d")

        mesh = jax.sharding.Mesh(np.array(jax.devices()), ["d"])
        total = jax.jit(jax.shard_map(own, mesh=mesh, in_specs=P(), out_specs=P()))(0)
        expected = np.asarray(score(np.arange(6))).reshape(2, 3).sum(0)
        print(jax.device_count(), (np.asarray(total.addressable_data(0)) == expected).all())
    """
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with ThreadPoolExecutor() as threads:
        for printed in threads.map(lambda index: run_python(code, address, index), "01"):
            assert printed.endswith("2 True\n")
