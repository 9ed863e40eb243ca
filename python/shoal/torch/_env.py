"""`shoal.torch.Env`, a pool with tensors in place of its arrays."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import numpy as np
import torch

from shoal._engine import arguments, trees
from shoal._env_base import describe
from shoal._pool import Pool, hosted_of, log_of
from shoal.torch import _layout, _operator, _transfer

if TYPE_CHECKING:
    from gymnasium import Space

    from shoal._engine.arguments import Seed

    TimeStep = tuple[Any, torch.Tensor, torch.Tensor, torch.Tensor, dict[str, Any]]

Function = TypeVar("Function", bound=Callable[..., Any])


def never_traced(function: Function) -> Function:
    """Keep `torch.compile` out of a function, as it would take NumPy's work for its own."""
    return cast("Function", torch.compiler.disable(function))


def as_operand(value: Any) -> torch.Tensor:
    """Return an argument as a tensor with no gradient, in the dtype that a pool would read."""
    return value.detach() if isinstance(value, torch.Tensor) else torch.as_tensor(np.asarray(value))


class Env:
    """A batch of envs that takes and returns tensors. `make` returns one.

    Args:
        pool: The pool to wrap, whose results it gives.
        device: Where the results go.
        keep_float64: Whether float64 observations and infos stay so, or become float32.
    """

    __module__ = "shoal.torch"  # pickles keep this name

    def __init__(
        self, pool: Pool, *, device: torch.device | str | int = "cpu", keep_float64: bool = False
    ) -> None:
        if not isinstance(pool, Pool):
            raise TypeError(f"Env takes a shoal.Pool, not {pool!r}; for an id, use make")
        spec = describe(pool)
        self._pool, self._keep_float64 = pool, keep_float64
        self._device = torch.empty(0, device=device).device  # checks it, and fills in its index
        self._num_envs, self._batch_size = spec.num_envs, spec.batch_size
        self._observation_space = _layout.observation_space(spec, keep_float64)
        self._observation_form = trees.observation_outline(spec.outputs)
        self._action_names = tuple(field.name for field in spec.actions) or ("action",)
        self._action_form = trees.outline(self._action_names) if spec.actions else "action"
        self._layout = _layout.of_timestep(spec, log_of(pool).keys, keep_float64)
        self._handle = _operator.new_handle(self._step_flat)

    @property
    def pool(self) -> Pool:
        """The pool, for snapshots, named state and async steps. It takes arrays or CPU tensors."""
        return self._pool

    @property
    def device(self) -> torch.device:
        """The device that the results go to."""
        return self._device

    @property
    def num_envs(self) -> int:
        """The number of envs."""
        return self._num_envs

    @property
    def single_observation_space(self) -> Space[Any]:
        """Gymnasium's space for one env's observation, with the dtypes of the tensors."""
        return self._observation_space

    @property
    def single_action_space(self) -> Space[Any]:
        """Gymnasium's space for one env's action."""
        return self._pool.single_action_space

    @never_traced
    def reset(
        self, *, seed: Seed = None, options: Mapping[str, Any] | None = None, env_id: Any = None
    ) -> tuple[Any, dict[str, Any]]:
        """Reset as `Pool.reset` does, and return (obs, info). Any array may be a tensor."""
        as_array = _transfer.as_array
        if isinstance(options, Mapping):
            options = {name: as_array(value) for name, value in options.items()}
        obs, info = self._pool.reset(seed=as_array(seed), options=options, env_id=as_array(env_id))
        return self._convert(obs), self._convert(info)

    def step(self, actions: Any, env_id: Any = None) -> TimeStep:
        """Step as `Pool.step` does, and return (obs, reward, terminated, truncated, info).

        The actions may be on any device. The results are new, and no gradient flows through them.
        """
        leaves = trees.flatten(self._action_form, actions)
        if not torch.compiler.is_compiling():
            return self._step(leaves, env_id)  # the operator would cost more than a cheap step

        operands = [as_operand(leaves[name]) for name in self._action_names]
        ids = None if env_id is None else as_operand(env_id)
        rows, (form, names, types) = self._count_rows(ids), self._layout
        flat = _operator.step(self._handle, operands, ids, rows, types, self._device)
        timestep: TimeStep = trees.fill(form, dict(zip(names, flat, strict=True)))
        return timestep

    @never_traced
    def as_tensors(self, arrays: Any) -> Any:
        """Convert what a call on `pool` returned, as `step` converts its results."""
        return self._convert(arrays)

    def close(self) -> None:
        """Free the envs. Tensors that they returned stay valid."""
        self._pool.close()

    def _convert(self, arrays: Any) -> Any:
        device, keep_float64 = self._device, self._keep_float64

        def convert(array: Any) -> Any:
            is_numeric = array.dtype.kind in "biufc"  # a Python env's info may hold anything
            return _transfer.as_tensor(array, device, keep_float64) if is_numeric else array

        return trees.apply(convert, arrays)

    def _count_rows(self, env_id: Any) -> int:
        """Return how many envs' results a step gives."""
        if env_id is None or self._batch_size < self._num_envs:
            return self._batch_size
        return env_id.numel() if isinstance(env_id, torch.Tensor) else np.size(env_id)

    @never_traced
    def _step(self, leaves: Mapping[str, Any], env_id: Any) -> TimeStep:
        arrays = {name: _transfer.as_array(leaf) for name, leaf in leaves.items()}
        actions, ids = trees.fill(self._action_form, arrays), _transfer.as_array(env_id)
        if _transfer.is_staged(self._device):
            return self._step_staged(actions, ids)
        timestep: TimeStep = self._convert(self._pool.step(actions, ids))
        return timestep

    def _step_staged(self, actions: Any, env_id: Any) -> TimeStep:
        """Step, with the engine writing straight into pinned memory what needs no narrowing."""
        rows, form = self._count_rows(env_id), self._observation_form
        buffers = {
            field.name: (
                _transfer.staging_buffer((rows, *field.shape), getattr(torch, field.dtype))
                if field.dtype == _layout.returned_dtype(field.dtype, self._keep_float64)
                else None
            )
            for field in describe(self._pool).outputs
            if not field.is_info
        }
        out = trees.fill(form, buffers), None, None, None
        obs, *others = self._pool.step(actions, env_id, out=out)
        tensors = {
            name: self._convert(array)
            if buffers[name] is None
            else _transfer.upload(buffers[name], self._device)
            for name, array in trees.flatten(form, obs).items()
        }
        return trees.fill(form, tensors), *self._convert(tuple(others))

    def _step_flat(
        self, actions: list[torch.Tensor], env_id: torch.Tensor | None
    ) -> list[torch.Tensor]:
        """Step for the operator, which has lists in place of trees."""
        timestep = self._step(dict(zip(self._action_names, actions, strict=True)), env_id)
        form = self._layout.form  # of a Python env's infos, it has only the numeric ones
        leaves = trees.flatten(form, trees.select(form, timestep), "timestep").values()
        if not hosted_of(self._pool):
            return list(leaves)
        dtypes = (getattr(torch, dtype) for dtype, _ in json.loads(self._layout.types))
        return [leaf.to(dtype) for leaf, dtype in zip(leaves, dtypes, strict=True)]

    def __getstate__(self) -> dict[str, Any]:
        options = {"device": str(self._device), "keep_float64": self._keep_float64}
        return {"format": arguments.PICKLE_FORMAT, "pool": self._pool, "options": options}

    def __setstate__(self, state: dict[str, Any]) -> None:
        arguments.check_pickle(state)
        Env.__init__(self, state["pool"], **state["options"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Env({self._pool!r}, device={str(self._device)!r})"


@never_traced
def make(
    id: str,
    num_envs: int = 1,
    *,
    device: torch.device | str | int = "cpu",
    keep_float64: bool = False,
    **options: Any,
) -> Env:
    """Return a batch of envs that takes and returns tensors.

    Args:
        id: One of `shoal.list_envs()`.
        num_envs: How many envs there are.
        device: Where the results go. The envs themselves run on the CPU.
        keep_float64: Whether float64 observations and infos stay so, or become float32.
        **options: Those of `shoal.Pool`, such as `autoreset`, `wrappers` and the env's own.
    """
    return Env(Pool(id, num_envs, **options), device=device, keep_float64=keep_float64)
