"""Checks that Ray contacts only loopback addresses, in each way that the project starts it.

Ray runs under strace, in a network namespace with no other interface, so even a failing test sends
nothing.
"""

import ipaddress
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

import manual
from support import ROOT

ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-ec", 'ip link set lo up; "$@"', "sh"]
TRACED = ["strace", "-f", "--seccomp-bpf", "-qq", "--trace=connect,sendto,sendmsg,sendmmsg"]
LINGER = "import time; time.sleep(3)"  # Ray makes its requests just after it has started


@pytest.fixture
def check_quiet(tmp_path):
    def check(*command):
        log = tmp_path / "trace"
        # A new folder hides any running cluster, and its path is short enough for Unix sockets.
        with tempfile.TemporaryDirectory() as folder:
            own = os.environ | {"RAY_TMPDIR": folder, "PYTHONUNBUFFERED": "1"}
            subprocess.run([*ISOLATED, *TRACED, "-o", log, *command], cwd=ROOT, env=own, check=True)
        found = re.findall(r'(?:inet_addr\(|AF_INET6, )"(?:::ffff:)?([^"]+)"', log.read_text())
        assert found
        assert {text for text in found if not ipaddress.ip_address(text).is_loopback} == set()
        assert "htons(53)" not in log.read_text()  # a local resolver would forward a DNS query

    return check


def test_the_ray_that_shoal_starts_for_the_manuals_example(check_quiet, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("RAY_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    check_quiet(sys.executable, "-c", "\n".join([*manual.blocks("docs/ray.md", "python"), LINGER]))


def test_the_benchmarks_ray(check_quiet, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "bench:scripts")
    check_quiet(sys.executable, "-c", f"import sharded; sharded.start_ray(); {LINGER}")


def test_the_tests_cluster(check_quiet):
    test = "tests/test_ray.py::test_a_death_that_only_ray_reports"
    check_quiet(sys.executable, "-m", "pytest", "-q", test)


def test_ray_start_with_the_manuals_settings(check_quiet, quiet_ray):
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
