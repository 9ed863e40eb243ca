"""The tests of `make test-gpu`, with the stand-in driver in the place of a GPU."""

import pytest

from support import on_the_stand_in


@pytest.mark.parametrize(
    "tests",
    [
        "tests/gpu/check_host_stepped.py tests/gpu/check_devices.py tests/cuda/check_counts.py",
        pytest.param("tests/gpu/check_resident.py", marks=pytest.mark.long),
        pytest.param("tests/gpu/check_kernels.py tests/op/test_ops.py", marks=pytest.mark.long),
    ],
    ids=["host", "resident", "ops"],
)
def test_on_the_stand_in(tests):
    on_the_stand_in(*tests.split())
