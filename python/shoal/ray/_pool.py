"""`shoal.ray.Pool` and `shoal.ray.make`: the local pool's interface, over a `ShardedPool`."""

from __future__ import annotations

import dataclasses
import itertools
import math
import numbers
from typing import TYPE_CHECKING, Any

import numpy as np
import ray

from shoal import _core, _pool, _registry, _vector_env
from shoal._engine import arguments, episode_log, fields
from shoal.ray import _placement, _start
from shoal.ray._config import PoolConfig
from shoal.ray._shard import Shard
from shoal.ray._sharded_pool import ShardedPool

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode

    from shoal._engine.arguments import Autoreset
    from shoal._xla.handle import Interface


def read_params(env_id: str, num_envs: int, options: dict[str, Any]) -> dict[str, list[Any]]:
    """Check the options that have a value for each env, and return them as lists."""
    entry = _registry.find(env_id)
    params = entry.per_env_options(options)
    for name, values in params.items():
        rank = 1 + entry.array_ranks.get(name, 0)
        if np.ndim(values) != rank or np.asarray(values).dtype.kind in "cSU":
            raise TypeError(f"option {name} cannot be {values!r:.100}")
        if len(values) != num_envs:
            raise ValueError(f"option {name} has {len(values)} values for {num_envs} envs")
    return {name: np.asarray(values, float).tolist() for name, values in params.items()}


class Pool(_pool.Pool):
    """A pool whose envs are split into consecutive shards, one for each Ray actor.

    It has the methods of `shoal.Pool`, except `xla`. Each shard takes one `send` at a time, and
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
        size = arguments.read_size
        num_envs, num_workers = size("num_envs", num_envs), size("num_workers", num_workers)
        threads = arguments.read_threads(num_threads) or 1
        if not 1 <= num_workers <= num_envs:
            raise ValueError(f"num_workers must be from 1 to num_envs, not {num_workers}")
        if not isinstance(timeout, numbers.Real) or not 0 < timeout < math.inf:
            raise ValueError(f"timeout must be a positive number of seconds, not {timeout!r}")
        _registry.find(id).check_option_names(options, ("num_workers", "timeout"))

        # Open one env here, which checks the options and describes the envs on the workers.
        params = read_params(id, num_envs, options)
        sample = PoolConfig(id, num_envs, options | params).select([0])
        common: dict[str, Any] = {"autoreset": autoreset, "max_episode_steps": max_episode_steps}
        super().__init__(id, sample.num_envs, **common, **sample.options)
        if self._spec.shares_statistics:
            raise ValueError(
                "envs on Ray cannot share statistics; give the normalisers per_env=True"
            )
        self._log = episode_log.EpisodeLog(self._wrappers, num_envs)
        self._options |= params | {"num_threads": threads}
        self._timeout: float = timeout
        self._sample = self._core
        validator = _core.Pool(self._sample.validator(), num_envs=num_envs, num_threads=1)
        validator.adapt(None, self._pack)
        self._spec = dataclasses.replace(
            self._spec, num_envs=num_envs, batch_size=num_envs, num_threads=threads
        )

        # Start the workers, and put them in the place of the local pool.
        if not ray.is_initialized():
            _start.start()
        config = PoolConfig(self._spec.id, num_envs, self._options)
        ends = [num_envs * index // num_workers for index in range(num_workers + 1)]
        placements = _placement.choose(num_workers, threads)
        shards = [
            Shard(config, range(*bounds), fields.SetParams(self._spec.param_fields), own, timeout)
            for bounds, own in zip(itertools.pairwise(ends), placements, strict=True)
        ]
        self._sharded: ShardedPool = ShardedPool(
            shards, self._sample, validator, config, self._set_params
        )
        self._core = self._sharded

    @property
    def num_workers(self) -> int:
        return len(self._sharded.shards)

    def xla(self) -> Interface:
        raise RuntimeError("envs on Ray cannot be stepped inside jax.jit; use shoal.make for that")

    def __getstate__(self) -> dict[str, Any]:
        positional = self._spec.id, self.num_envs, self.num_workers
        return super().__getstate__() | {"arguments": positional, "timeout": self._timeout}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._read_pickle_head(state)
        Pool.__init__(self, *state["arguments"], timeout=state["timeout"], **state["options"])
        self._resume(state)

    def __repr__(self) -> str:
        sizes = f"num_envs={self.num_envs}, num_workers={self.num_workers}"
        return f"shoal.ray.Pool({self.id!r}, {sizes})"


def make(
    id: str, num_envs: int, num_workers: int, *, render_mode: str | None = None, **options: Any
) -> _vector_env.VectorEnv:
    """Make the vector env that `shoal.make` would, on Ray actors. `Pool` explains the options."""
    options = _vector_env.from_spec(options)
    pool = Pool(id, num_envs, num_workers, **options)
    return _vector_env.wrap_pool(
        pool, render_mode, "shoal.ray:make", options | {"num_workers": num_workers}
    )
