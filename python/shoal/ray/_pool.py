"""`shoal.ray.Pool` and `shoal.ray.make`: a pool whose backend is shards on Ray."""

from __future__ import annotations

import dataclasses
import math
import numbers
from typing import TYPE_CHECKING, Any

import ray

from shoal import _core, _pool, _registry, _render, _vector_env
from shoal._engine import arguments
from shoal._hosted import opening
from shoal._hosted.children import envs_of
from shoal.ray import _placement, _start
from shoal.ray._config import PoolConfig
from shoal.ray._link import DRIVER, Link
from shoal.ray._shard import Shard

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode

    from shoal._engine.arguments import Autoreset


class Pool(_pool.Pool):
    """A pool whose envs are split into consecutive shards, one for each Ray actor.

    It has the methods of `shoal.Pool`. With no `batch_size` and no count, `recv` returns the envs
    of the first shard to finish.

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
        batch_size: int | None = None,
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

        self._link: Link = Link()
        self._num_workers: int = num_workers
        self._timeout: float = timeout
        common: dict[str, Any] = {"autoreset": autoreset, "max_episode_steps": max_episode_steps}
        super().__init__(id, num_envs, batch_size, num_threads=1, **common, **options)
        self._options["num_threads"] = threads
        self._spec = dataclasses.replace(self._spec, num_threads=threads)
        try:
            self._start_shards()
        except BaseException:
            self.close()
            raise

    def _open_core(self, entry: _registry.Entry, settings: _core.Settings) -> _core.Pool:
        backend = DRIVER, self._num_workers, -1, self._link
        if entry.factory:
            return opening.open_driver(entry.id, entry.factory, self._resolved, backend, settings)
        return _core.Pool(entry.address or entry.id, backend, **settings)

    def _start_shards(self) -> None:
        if hosted := _pool.hosted_of(self):
            self._link.notes = hosted.host.notes
        if not ray.is_initialized():
            _start.start()
        for index, own in enumerate(_placement.choose(self.num_workers, self.num_threads)):
            envs, options = envs_of(index, self.num_workers, self.num_envs), dict(self._options)
            if hosted:
                shard = hosted.host.blueprint, envs.start
                options |= {"num_workers": 0, opening.SHARD_OPTION: shard}
            config = PoolConfig(self._spec.id, self.num_envs, options)
            self._link.shards.append(Shard(config, envs, not hosted, own, self._timeout))
        self._link.open()

    @property
    def num_workers(self) -> int:
        """The number of Ray actors."""
        return self._num_workers

    def recv(self, count: int | None = None, *, out: _pool.Out = None) -> _pool.TimeStep:
        """Return the first `count` envs to finish: by default `batch_size`, or else one shard's."""
        with self._link.recv_lock.held():  # so that no other thread takes the counted shard
            if count is None and self.batch_size == self.num_envs:
                count = self._core.await_shard()
            return super().recv(count, out=out)

    def close(self) -> None:
        """Free the envs, and stop the actors."""
        try:
            super().close()
        finally:
            self._link.close()
        for shard in self._link.shards:
            shard.result = None  # only now, as the engine may have been reading it

    def __getstate__(self) -> dict[str, Any]:
        positional = self._spec.id, self.num_envs, self.num_workers
        state = super().__getstate__()
        state |= {"arguments": positional, "timeout": self._timeout}
        if self.batch_size < self.num_envs:
            state["options"] = state["options"] | {"batch_size": self.batch_size}
        return state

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
    if options.pop("batch_size", None) not in (None, 0, num_envs):
        raise ValueError("a vector env steps every env; for a batch_size, use shoal.ray.Pool")
    pool = Pool(id, num_envs, num_workers, **options, **_render.render_options(id, render_mode))
    return _vector_env.wrap_pool(
        pool, render_mode, "shoal.ray:make", options | {"num_workers": num_workers}
    )
