"""Runs some of check_explicit_mesh.py, which needs a new process with four CPU devices."""

import pytest

from support import run_pytest


@pytest.mark.long
def test_ops_and_kernels_keep_the_sharding():
    some = "(both_axes and (batches or vmap_twice) and not handler) or kernel or by_name"
    run_pytest("tests/op/check_explicit_mesh.py", "-k", some, JAX_NUM_CPU_DEVICES="4")
