"""Checks that Ray contacts only loopback addresses, in each way that the project starts it.

Ray runs in a network namespace with no other interface, so even a failing test sends nothing. The
kernel counts each attempt there to connect or send to another address. strace would name the
address, but it can die when a traced process is killed while starting a thread.
"""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

import manual
from support import ROOT

# A datagram to a closed port counts too, as a query does that a local resolver would forward.
ATTEMPTS = ["IpOutNoRoutes", "Ip6OutNoRoutes", "UdpNoPorts", "Udp6NoPorts"]
ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-ec"]
COUNTED = 'ip link set lo up; "$@"; nstat --json --ignore --noupdate >"$COUNTS"'
LINGER = "import time; time.sleep(3)"  # Ray makes its requests just after it has started


def network_counts(*command):
    """Run a command in a new namespace, and return the kernel's counters that are not zero."""
    # A new folder hides any running cluster, and its path is short enough for Unix sockets.
    with tempfile.TemporaryDirectory() as folder:
        counts = Path(folder, "counts.json")
        own = os.environ | {"RAY_TMPDIR": folder, "PYTHONUNBUFFERED": "1", "COUNTS": str(counts)}
        subprocess.run([*ISOLATED, COUNTED, "sh", *command], cwd=ROOT, env=own, check=True)
        return json.loads(counts.read_text())["kernel"]


def check_quiet(*command):
    counts = network_counts(*command)
    assert counts["TcpActiveOpens"] > 0
    assert {name: counts[name] for name in ATTEMPTS if name in counts} == {}


@pytest.mark.parametrize(
    ("attempt", "counter"),
    [
        ("socket().connect(('192.0.2.1', 80))", "IpOutNoRoutes"),
        ("socket(AF_INET, SOCK_DGRAM).connect(('192.0.2.1', 80))", "IpOutNoRoutes"),
        ("socket(AF_INET, SOCK_DGRAM).sendto(b'x', ('192.0.2.1', 80))", "IpOutNoRoutes"),
        ("socket(AF_INET6).connect(('::ffff:192.0.2.1', 80))", "IpOutNoRoutes"),
        ("socket(AF_INET6).connect(('2001:db8::1', 80))", "Ip6OutNoRoutes"),
        ("socket(AF_INET6, SOCK_DGRAM).sendto(b'x', ('2001:db8::1', 80))", "Ip6OutNoRoutes"),
        ("socket(AF_INET, SOCK_DGRAM).sendto(b'x', ('127.0.0.53', 53))", "UdpNoPorts"),
        ("socket(AF_INET6, SOCK_DGRAM).sendto(b'x', ('::1', 53))", "Udp6NoPorts"),
    ],
)
def test_each_kind_of_attempt_is_counted(attempt, counter):
    script = f"from socket import *\ntry: {attempt}\nexcept OSError: pass"
    assert counter in ATTEMPTS
    assert network_counts(sys.executable, "-c", script)[counter] > 0


def test_the_ray_that_shoal_starts_for_the_manuals_example(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("RAY_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    check_quiet(sys.executable, "-c", "\n".join([*manual.blocks("docs/ray.md", "python"), LINGER]))


def test_the_benchmarks_ray(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "bench:scripts")
    check_quiet(sys.executable, "-c", f"import sharded; sharded.start_ray(); {LINGER}")


def test_the_tests_cluster():
    test = "tests/test_ray.py::test_a_death_that_only_ray_reports"
    check_quiet(sys.executable, "-m", "pytest", "-q", test)


def test_ray_start_with_the_manuals_settings(quiet_ray):
    ray = Path(sys.executable).with_name("ray")
    script = f"""
        import subprocess, sys
        command = "start --head --block --include-dashboard=false --object-store-memory={2**27}"
        head = subprocess.Popen([sys.argv[1], *command.split()], stdout=subprocess.PIPE, text=True)
        assert any("Ray runtime started" in line for line in head.stdout)
        {LINGER}
        head.terminate()
        head.communicate()
    """
    check_quiet(sys.executable, "-c", textwrap.dedent(script), ray)


def test_a_ray_that_cannot_be_kept_quiet_gets_a_warning(monkeypatch):
    import ray

    from shoal.ray import _start

    asked = []
    monkeypatch.setattr(ray, "init", lambda **options: asked.append(options))  # so none is started
    monkeypatch.delattr("ray._private.node.Node.start_api_server")
    with pytest.warns(UserWarning, match="cloud metadata servers"):
        _start.start()
    assert asked == [{"include_dashboard": False}]
