"""Conversions between the engine's arrays and tensors on a device.

Results reach a CUDA device through pinned memory, and nothing waits for those copies. Each has a
new buffer from PyTorch's pinned allocator, which records an event after a copy and recycles the
buffer only once that has passed. So no step can overwrite what a copy has yet to read.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import torch

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import NDArray


def as_array(value: Any) -> Any:
    """Return a tensor as an array, waiting for its device. Anything else is returned as it is."""
    if not isinstance(value, torch.Tensor):
        return value
    if value.is_floating_point() and value.itemsize < 4:  # NumPy lacks most of these dtypes
        value = value.float()
    return value.numpy(force=True)


def is_staged(device: torch.device) -> bool:
    """Return whether results go to this device through pinned memory."""
    return bool(device.type == "cuda")


def staging_buffer(shape: Sequence[int], dtype: torch.dtype) -> torch.Tensor:
    """Return pinned memory that no copy is reading."""
    return torch.empty(shape, dtype=dtype, device="cpu", pin_memory=True)


def upload(buffer: torch.Tensor, device: torch.device) -> torch.Tensor:
    """Start copying a staging buffer to a new tensor, on the device's current stream."""
    return buffer.to(device, non_blocking=True)


def as_tensor(array: NDArray[Any], device: torch.device, keep_float64: bool) -> torch.Tensor:
    """Return an array as a tensor on the device. On the CPU it may share the array's memory."""
    tensor = torch.from_numpy(array)
    dtype = torch.float32 if tensor.dtype == torch.float64 and not keep_float64 else tensor.dtype
    if is_staged(device):
        return upload(staging_buffer(tensor.shape, dtype).copy_(tensor), device)
    return tensor.to(device, dtype)
