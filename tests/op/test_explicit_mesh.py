"""Runs check_explicit_mesh.py on four CPU devices, which takes a new process."""

import pytest

from support import run_pytest

FILE = "tests/op/check_explicit_mesh.py"
DEVICES = {"XLA_FLAGS": "--xla_force_host_platform_device_count=4", "JAX_PLATFORMS": "cpu"}


@pytest.mark.long
def test_ops_handlers_and_kernels_keep_the_sharding():
    run_pytest(FILE, **DEVICES)
