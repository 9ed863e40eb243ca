"""Ray on three hosts, which are network namespaces that reach only each other. Needs root."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import shoal
from support import assert_same, draw_actions

RAY = Path(sys.executable).with_name("ray")
DRIVER, *WORKERS = HOSTS = (1, 2, 3)
PORT = 6379
TIMEOUT = 20
DOCUMENTED_PONG_BYTES = 28_400


def name(host):
    return f"shoal-{os.getpid()}-{host}"


def address(host):
    return f"10.77.0.{host}"


def ip(command):
    return subprocess.check_output(["ip", *command.split()], text=True)


def destroy(host):
    for pid in ip(f"netns pids {name(host)}").split():
        with contextlib.suppress(ProcessLookupError):
            os.kill(int(pid), signal.SIGKILL)
    ip(f"netns delete {name(host)}")


def start_node(host, options):
    common = f"--node-ip-address={address(host)} --object-store-memory={2**27}"
    command = ["ip", "netns", "exec", name(host), RAY, "start", *f"{common} {options}".split()]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture
def network():
    """Join the workers' hosts by veth pairs to a bridge on the driver's, and enter that one."""
    with contextlib.ExitStack() as stack:
        for host in HOSTS:
            ip(f"netns add {name(host)}")
            stack.callback(destroy, host)
            ip(f"-n {name(host)} link set lo up")
        ip(f"-n {name(DRIVER)} link add eth0 type bridge")
        for host in WORKERS:
            ip(f"-n {name(DRIVER)} link add cable{host} type veth peer eth0 netns {name(host)}")
            ip(f"-n {name(DRIVER)} link set cable{host} master eth0 up")
        for host in HOSTS:
            ip(f"-n {name(host)} address add {address(host)}/24 dev eth0")
            ip(f"-n {name(host)} link set eth0 up")
        stack.callback(os.setns, stack.enter_context(Path("/proc/self/ns/net").open()))
        os.setns(stack.enter_context(Path("/run/netns", name(DRIVER)).open()))
        yield


@pytest.fixture
def cluster(network, quiet_ray, monkeypatch):
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "1")  # or Ray binds only loopback
    import ray

    head = f"{address(DRIVER)}:{PORT}"
    start_node(DRIVER, f"--head --port={PORT} --num-cpus=0 --include-dashboard=false")
    for host in WORKERS:
        start_node(host, f"--address={head} --num-cpus=2")
    ray.init(address=head, _node_ip_address=address(DRIVER), log_to_driver=False)
    yield
    ray.shutdown()


def peers(envs):
    return sorted(shard.channel.socket.getpeername()[0] for shard in envs.pool._link.shards)


def bytes_received():
    links = json.loads(ip(f"-n {name(DRIVER)} -json -stats link show type veth"))
    return sum(link["stats64"]["rx"]["bytes"] for link in links)


def pull_cable(host):
    """Drop a host's packets without closing any connection, and return the time."""
    ip(f"-n {name(DRIVER)} link set cable{host} nomaster")
    return time.monotonic()


def test_episodes_cross_the_network_and_outlast_a_pulled_cable(cluster):
    envs, local = shoal.ray.make("Pong-v5", 64, 2, timeout=TIMEOUT), shoal.make("Pong-v5", 64)
    actions = draw_actions(local, 200)

    def play():
        for row in actions:
            assert_same(envs.step(row), local.step(row))

    assert_same(envs.reset(seed=0), local.reset(seed=0))
    assert peers(envs) == [address(host) for host in WORKERS]
    before = bytes_received()
    play()
    per_step = (bytes_received() - before) / actions.size
    assert per_step == pytest.approx(DOCUMENTED_PONG_BYTES, rel=0.02)

    pulled = pull_cable(WORKERS[0])
    assert_same(envs.step(actions[0]), local.step(actions[0]))
    print(f"\n{per_step:.0f} bytes a step; rebuilt in {time.monotonic() - pulled:.0f} s")
    assert peers(envs) == [address(WORKERS[1])] * 2
    play()

    pulled = pull_cable(WORKERS[1])
    with pytest.raises(RuntimeError, match=f"did not start within the timeout of {TIMEOUT} s"):
        envs.step(actions[0])
    print(f"with no host left, the error came in {time.monotonic() - pulled:.0f} s")
