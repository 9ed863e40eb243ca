"""A pytest plugin that skips the tests which the stand-in driver cannot run."""

import os

import jax
import pytest

BEYOND = {
    "test_a_triton_kernel_with_much_shared_memory": "it uses the tensor cores",
    "test_an_op_and_a_handler_from_nvcc": "NVIDIA's runtime needs undocumented parts of the driver",
}
if jax.__version_info__ >= (0, 12, 1):
    BEYOND["test_a_switch_in_a_graph"] = "XLA steers it with a kernel that comes as machine code"

# These do run on one device.
BEYOND_ON_TWO_DEVICES = {
    "test_a_pool_for_each_device_with_a_collective_in_the_loop": "a collective needs NCCL",
    "test_the_gradient_of_an_input_that_the_devices_share": "a collective needs NCCL",
}


def pytest_collection_modifyitems(items):
    reasons = BEYOND | (BEYOND_ON_TWO_DEVICES if os.getenv("STAND_IN_DEVICES") == "2" else {})
    for item in items:
        if reason := reasons.get(item.originalname):
            item.add_marker(pytest.mark.skip(f"{item.name} is beyond the stand-in: {reason}"))
