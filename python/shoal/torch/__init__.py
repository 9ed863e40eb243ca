"""Batches of envs that take and return PyTorch tensors, on any device.

`make` returns an `Env`, which is a `shoal.Pool` with tensors in place of its arrays. The envs run
on the CPU. `Env.step` also works inside `torch.compile`, with no graph break.
"""

from shoal import _extras

_extras.require("torch", extra="torch")

from shoal.torch._env import Env, make  # noqa: E402

__all__ = ["Env", "make"]
