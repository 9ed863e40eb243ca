from __future__ import annotations

import dataclasses
import itertools
import math
import numbers
from typing import TYPE_CHECKING, Any

import numpy as np
import ray

import shoal
from shoal import _core, _registry, _vector_env
from shoal._engine import arguments as _arguments
from shoal.ray import _parcel, _start
from shoal.ray._crew import Crew
from shoal.ray._shard import Shard
from shoal.ray._worker import Plan

if TYPE_CHECKING:
    from collections.abc import Mapping

    from gymnasium.vector import AutoresetMode

    from shoal._engine.arguments import Autoreset
    from shoal._xla.handle import Interface


def share_of(options: Mapping[str, Any], params: set[str], envs: slice) -> dict[str, Any]:
    """Return the options of some envs. A param may have a value for each."""
    return {k: v[envs] if k in params and np.ndim(v) else v for k, v in options.items()}


class Pool(shoal.Pool):
    """A pool whose envs are dealt out, in consecutive shards, to Ray actors.

    It has the calls of `shoal.Pool`, but for `xla`. Each shard takes one `send` at a time, and
    `recv` returns the envs of the first shard to finish.

    Args:
        num_workers: How many actors there are.
        num_threads: The threads of each actor, which reserves as many of the cluster's CPUs.
        timeout: The seconds that an actor may take to start, or to start again after it died.
        **options: As for `shoal.Pool`.
    """

    __module__ = "shoal.ray"  # pickles keep this name

    def __init__(
        self,
        id: str,
        num_envs: int,
        num_workers: int,
        *,
        num_threads: int | None = 1,
        timeout: float = 60,
        autoreset: Autoreset | AutoresetMode = "next_step",
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        size = _arguments.read_size
        num_envs, num_workers = size("num_envs", num_envs), size("num_workers", num_workers)
        threads = size("num_threads", num_threads) or 1
        if not 1 <= num_workers <= num_envs:
            raise ValueError(f"num_workers must be from 1 to num_envs, not {num_workers}")
        if not isinstance(timeout, numbers.Real) or not 0 < timeout < math.inf:
            raise ValueError(f"timeout must be a positive number of seconds, not {timeout!r}")
        _arguments.check_option_names(_registry.find(id), options, ("num_workers", "timeout"))

        # one local env checks the options, and describes the rest
        params = set(_registry.find(id).param_names)
        for name in (name for name in params & set(options) if np.ndim(options[name])):
            if len(options[name]) != num_envs:
                raise ValueError(
                    f"option {name} has {len(options[name])} values for {num_envs} envs"
                )
        common: dict[str, Any] = {"autoreset": autoreset, "max_episode_steps": max_episode_steps}
        super().__init__(id, **common, **share_of(options, params, slice(1)))
        self._options |= {
            name: np.asarray(v).tolist() for name, v in options.items() if name in params
        }
        self._options["num_threads"] = threads
        self._timeout: float = timeout
        self._sample = self._core
        validator = _core.Pool(self._sample.validator(), num_envs, 0, 1, 0, 0, {})
        validator.adapt(None, self._pack)
        self._spec = dataclasses.replace(
            self._spec, num_envs=num_envs, batch_size=num_envs, num_threads=threads
        )

        if not ray.is_initialized():
            _start.start()
        parcel = self._origin and _parcel.wrap(self._origin)
        ends = [num_envs * index // num_workers for index in range(num_workers + 1)]
        shards = [
            Shard(
                Plan(id, parcel, end - first, share_of(self._options, params, slice(first, end))),
                first,
                timeout,
            )
            for first, end in itertools.pairwise(ends)
        ]
        self._crew: Crew = Crew(
            shards, self._sample, validator, Plan(id, None, num_envs, self._options)
        )
        self._core = self._crew

    @property
    def num_workers(self) -> int:
        return len(self._crew.shards)

    def xla(self) -> Interface:
        raise RuntimeError("envs on Ray cannot be stepped inside jax.jit; use shoal.make for that")

    def __getstate__(self) -> dict[str, Any]:
        arguments = self.id, self.num_envs, self.num_workers
        return super().__getstate__() | {"arguments": arguments, "timeout": self._timeout}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._read_pickle_head(state)
        Pool.__init__(self, *state["arguments"], timeout=state["timeout"], **state["options"])
        self.restore(state["snapshot"])

    def __repr__(self) -> str:
        sizes = f"num_envs={self.num_envs}, num_workers={self.num_workers}"
        return f"shoal.ray.Pool({self.id!r}, {sizes})"


def make(
    id: str, num_envs: int, num_workers: int, *, render_mode: str | None = None, **options: Any
) -> shoal.VectorEnv:
    """Make the vector env that `shoal.make` would, on Ray actors. `Pool` explains the options."""
    pool = Pool(id, num_envs, num_workers, **options)
    return _vector_env.around(
        pool, render_mode, "shoal.ray:make", options | {"num_workers": num_workers}
    )
