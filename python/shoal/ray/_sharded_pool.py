"""The driver's side of a pool on Ray: all its shards, behind the methods of `_core.Pool`.

A call takes four stages. A local pool of validators, which are envs that check their arguments and
do no work, raises the engine's own errors, so a refused call reaches no shard. The `Router` splits
the rows by shard. Each `Shard` sends its part to its `Worker`, over a `Channel` or as an actor
call, and rebuilds the worker if it dies. The `ResultAssembler` joins the replies.
"""

from __future__ import annotations

import contextlib
import os
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from shoal._engine import trees
from shoal._engine.description import PHASE, Field
from shoal._pool import backend_of
from shoal.ray import _channel
from shoal.ray._assembler import ResultAssembler
from shoal.ray._fair_lock import FairLock
from shoal.ray._router import Router
from shoal.ray._shard import first_ready

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from numpy.typing import NDArray

    from shoal import _core
    from shoal._engine.fields import SetParams
    from shoal.ray._config import PoolConfig
    from shoal.ray._router import Partition, ShardRows
    from shoal.ray._shard import Shard
    from shoal.ray._worker import Call


RUNNING, ENDED, UNSTARTED = range(3)  # the values of the phase column


def read_phases(pool: _core.Pool, env_id: Any) -> NDArray[np.uint8]:
    return pool.column(PHASE, env_id)


def refuse_out(out: object) -> None:
    if out is not None:
        raise ValueError("envs on Ray cannot step into the caller's buffers")


class ShardedPool:
    """A stand-in for `_core.Pool` that runs its calls on the shards.

    `sample` is a local pool of the real env, `validator` has a validator for every env, and
    `config` describes the whole pool. Its owner notes in `params` those that have been set since.
    """

    def __init__(
        self,
        shards: list[Shard],
        sample: _core.Pool,
        validator: _core.Pool,
        config: PoolConfig,
        params: SetParams,
    ) -> None:
        self.shards, self.validator, self.config = shards, validator, config
        self.sample = sample  # kept open, because the validator's fields point into it
        self.step_columns = [Field.read(each) for each in sample.describe()["step_columns"]]
        self.params = params
        self.lock = FairLock()
        self.pid = os.getpid()
        self.router = Router(shards)
        # The validator cannot know when an episode ends, so with autoreset disabled the workers
        # report which envs need a reset.
        self.is_autoreset_disabled = config.options["autoreset"] == "disabled"
        self.is_finished = np.zeros(config.num_envs, bool)
        self.pending: dict[Shard, NDArray[np.int32]] = {}  # env ids of unfinished calls
        self.in_flight: list[Shard] = []  # the pending shards whose results are for recv
        self.warnings: list[str] = []  # from the workers, and not yet issued
        self.closed_reason = ""  # empty while the pool is open
        self.unstarted_snapshot = validator.snapshot([0])

        # A harmless first call waits for every worker to start, and opens its channel.
        with self.closing_on_failure():
            for shard in shards:
                shard.begin(("count_in_flight", ()))
            for shard in shards:
                shard.finish()

    # ------------------------------------------ plumbing ------------------------------------------

    @contextlib.contextmanager
    def closing_on_failure(self) -> Iterator[None]:
        """Close the pool if a worker fails for good, since the shards may then be out of step."""
        try:
            yield
        except Exception as error:
            self.close(f"the pool is closed, as {error}")
            raise

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the lock for one call, having checked that the pool is usable.

        The workers' warnings come last, as a filter may turn one into an exception.
        """
        if os.getpid() != self.pid:
            raise RuntimeError("envs on Ray cannot be used in a forked process; make them there")
        with self.lock.held():
            if self.closed_reason:
                raise RuntimeError(self.closed_reason)
            # A call that Ctrl-C interrupted still takes effect, so collect its replies first.
            for shard in [shard for shard in self.pending if shard not in self.in_flight]:
                self.finish(shard)
            yield
            due, self.warnings = self.warnings, []
        for text in due:  # the level is that of whoever called the Pool or the VectorEnv
            warnings.warn(text, RuntimeWarning, stacklevel=5)

    def check_idle(self, shards: Iterable[Shard]) -> None:
        for shard in filter(self.pending.__contains__, shards):
            raise RuntimeError(f"{shard} has envs in flight; recv them first")

    def begin(self, ids: NDArray[np.int32], make_call: Callable[[ShardRows], Call]) -> Partition:
        """Start a call on each shard that has some of `ids`."""
        partition = self.router.partition(ids)
        self.check_idle(partition.parts)
        for shard, part in partition.parts.items():
            shard.begin(make_call(part))
            self.pending[shard] = part.ids
        return partition

    def finish(self, shard: Shard, allocate: _channel.Allocator = _channel.allocate_new) -> Any:
        """Wait for a shard's pending call, note its warnings, and return its result."""
        with self.closing_on_failure():
            result, worker_warnings, phases, _ = shard.finish(allocate)
        if phases:
            first, end = shard.envs.start, shard.envs.stop
            self.is_finished[first:end] = np.frombuffer(phases, np.uint8, end - first) == ENDED
        if shard in self.in_flight:
            self.in_flight.remove(shard)
        ids = self.pending.pop(shard)
        if isinstance(result, tuple):
            *_, info = result
            if "env_id" in info:
                info["env_id"] = ids  # the worker counts from its own first env
        self.warnings += (f"in {shard}, counting from 0: {text}" for text in worker_warnings)
        return result

    def leave_for_recv(self, partition: Partition) -> None:
        """Mark the shards of a call as in flight. A call with no envs leaves nothing to receive."""
        if partition.num_rows:
            self.in_flight += partition.parts

    def gather(self, partition: Partition) -> Any:
        """Wait for all the shards of a call, and join their results in the caller's order."""
        assembler, results = ResultAssembler(partition.num_rows), dict.fromkeys(partition.parts)
        waiting = list(partition.parts)

        # Read the replies as they arrive, while slower shards are still stepping.
        while waiting:
            shard = first_ready(waiting) if len(waiting) > 1 else waiting[0]
            results[shard] = self.finish(shard, assembler.allocator(partition.parts[shard].start))
            waiting.remove(shard)
        return assembler.join(list(results.values()), partition.order)

    def read_ids(self, env_id: Any) -> NDArray[np.int32]:
        """Check env ids and return them as an array. None means every env."""
        read_phases(self.validator, env_id)  # raises the engine's error for a bad id
        return np.array(range(self.config.num_envs) if env_id is None else env_id, np.int32)

    # -------------------------------------- resets and steps --------------------------------------

    def begin_reset(
        self, method: str, seed: Any, options: dict[str, Any], env_id: Any, mask: Any
    ) -> Partition:
        if self.in_flight and (env_id is not None or mask is not None):
            self.check_idle(self.router.partition(self.read_ids(env_id)).parts)
        self.validator.reset(seed, options, env_id, mask)
        ids = self.read_ids(env_id)
        # Resetting the whole pool discards the results in flight.
        while env_id is None and mask is None and self.in_flight:
            self.finish(self.in_flight[-1])

        def call(part: ShardRows) -> Call:
            if isinstance(seed, tuple):
                seeds = tuple(seed[row] for row in part.rows)
            else:
                seeds = tuple(None if seed is None else int(seed) + i for i in part.ids.tolist())
            own_mask = None if mask is None else np.asarray(mask)[part.rows]
            own_options = {name: np.asarray(value).tolist() for name, value in options.items()}
            return method, (seeds, own_options, part.local_ids, own_mask)

        return self.begin(ids, call)

    def validate_step(self, actions: Any, env_id: Any) -> Any:
        """Step the validators. Their observations are the actions, checked and cast."""
        with contextlib.suppress(ValueError):
            return self.validator.step(actions, env_id, None)

        # In next-step mode an env that has ended takes any action, so ask the workers which have.
        if self.config.options["autoreset"] == "next_step":
            ids = self.read_ids(env_id)
            phases = self.gather(self.begin(ids, lambda part: ("column", (PHASE, part.local_ids))))
            self.validator.restore(self.unstarted_snapshot, ids[phases == ENDED])
            self.validator.seed(0, {}, ids[phases == ENDED], None)  # which leaves them ended
        return self.validator.step(actions, env_id, None)

    def begin_step(self, method: str, actions: Any, env_id: Any) -> Partition:
        cast, was_float32, *_, info = self.validate_step(actions, env_id)
        if was_float32.any():
            cast = cast.astype(np.float32)
        ids = info["env_id"]
        for env in ids[self.is_finished[ids]][:1] if self.is_autoreset_disabled else ():
            self.check_idle(self.router.partition(ids).parts)  # a reset may be in flight
            raise RuntimeError(
                f"env {env} has finished its episode and autoreset is disabled; reset it first"
            )
        return self.begin(ids, lambda part: (method, (cast[part.rows], part.local_ids, None)))

    def reset(self, *arguments: Any) -> Any:
        with self.locked():
            return self.gather(self.begin_reset("reset", *arguments))

    def gymnasium_reset(self, *arguments: Any) -> Any:
        with self.locked():
            return self.gather(self.begin_reset("gymnasium_reset", *arguments))

    def async_reset(self, seed: Any, options: dict[str, Any], env_id: Any, mask: Any) -> None:
        with self.locked():
            self.leave_for_recv(self.begin_reset("reset", seed, options, env_id, mask))

    def step(self, actions: Any, env_id: Any, out: object) -> Any:
        refuse_out(out)
        with self.locked():
            return self.gather(self.begin_step("step", actions, env_id))

    def gymnasium_step(self, actions: Any) -> Any:
        with self.locked():
            return self.gather(self.begin_step("gymnasium_step", actions, None))

    def send(self, actions: Any, env_id: Any) -> None:
        with self.locked():
            self.leave_for_recv(self.begin_step("step", actions, env_id))

    def recv(self, count: int, out: object) -> Any:
        refuse_out(out)
        with self.locked():
            if count:
                raise ValueError("on Ray, recv returns one shard, and takes no count")
            if not self.in_flight:
                raise RuntimeError("no envs are in flight; send to some first")
            shard = first_ready(self.in_flight)
            is_reset = shard.last_method == "reset"
            result = self.gather(self.router.partition(self.pending[shard]))
        return self.as_step(*result) if is_reset else result

    def as_step(self, obs: Any, info: dict[str, Any]) -> Any:
        """Convert a reset's result to a timestep with no reward or flag, as `recv` returns it."""
        if self.config.options["autoreset"] == "same_step":
            own = {k: v for k, v in info.items() if k != "env_id"}
            info |= ResultAssembler().join([{"final_obs": obs, "final_info": own}])
        rows = len(info["env_id"])
        zeros = {
            field.name: np.zeros((rows, *field.shape), field.dtype) for field in self.step_columns
        }
        reward, terminated, truncated = (zeros.pop(field.name) for field in self.step_columns[:3])
        info |= trees.fill(trees.outline(list(zeros)), zeros) if zeros else {}
        return obs, reward.astype(np.float32), terminated, truncated, info

    # ------------------------------------------- state --------------------------------------------

    def local_pool(self, ids: NDArray[np.int32]) -> _core.Pool:
        """Return a pool in this process whose first envs are `ids`, to hold their state."""
        config = self.config.select(ids.tolist())
        pool = backend_of(config.make(autoreset="disabled"))
        self.params.select(ids, config.num_envs).repeat(pool)
        return pool

    def fetch(self, env_id: Any) -> tuple[_core.Pool, NDArray[np.intp]]:
        """Copy envs' state from the workers into a local pool, and return it with its rows."""
        with self.locked():
            ids = self.read_ids(env_id)
            pool = self.local_pool(ids)
            partition = self.begin(ids, lambda part: ("snapshot", (part.local_ids,)))
            for shard, part in partition.parts.items():
                pool.restore(self.finish(shard), part.rows)
            return pool, np.arange(len(ids))

    def snapshot(self, env_id: Any) -> bytes:
        pool, rows = self.fetch(env_id)
        return pool.snapshot(rows)

    def column(self, name: str, env_id: Any) -> NDArray[Any]:
        pool, rows = self.fetch(env_id)
        return pool.column(name, rows)

    def get(self, name: str, env_id: Any) -> Any:
        with self.locked():
            return self.ask(self.read_ids(env_id), lambda part: ("get", (name, part.local_ids)))

    def set(self, values: dict[str, NDArray[Any]], env_id: Any) -> None:
        def call(method: str) -> Callable[[ShardRows], Call]:
            return lambda part: (
                method,
                ({name: rows[part.rows] for name, rows in values.items()}, part.local_ids),
            )

        with self.locked():
            ids = self.read_ids(env_id)
            self.ask(ids, call("check_set"))
            self.ask(ids, call("set"))

    def ask(self, ids: NDArray[np.int32], make_call: Callable[[ShardRows], Call]) -> Any:
        """Make a call that the workers may refuse, and join any results."""
        partition = self.begin(ids, make_call)
        results = [self.finish(shard) for shard in partition.parts]
        for shard, result in zip(partition.parts, results, strict=True):
            if isinstance(result, Exception):
                raise type(result)(f"in {shard}, counting from 0: {result}")
        return None if results[0] is None else ResultAssembler().join(results, partition.order)

    def render(self, env_id: Any) -> NDArray[np.uint8]:
        pool, rows = self.fetch(env_id)
        return pool.render(rows)

    def restore(self, body: bytes, env_id: Any) -> Any:
        with self.locked():
            ids = self.read_ids(env_id)
            pool = self.local_pool(ids)
            pool.restore(body, np.arange(len(ids)))
            partition = self.begin(
                ids, lambda part: ("restore", (pool.snapshot(part.rows), part.local_ids))
            )

            # Give the validators the phases that were restored.
            phases = read_phases(pool, np.arange(len(ids)))
            self.validator.restore(self.unstarted_snapshot, ids[phases == UNSTARTED])
            self.validator.reset(None, {}, ids[phases != UNSTARTED], None)
            return self.gather(partition)

    def close(self, reason: str = "the pool is closed") -> None:
        if os.getpid() != self.pid:
            return  # a forked child must not kill its parent's workers
        with self.lock.held():
            if not self.closed_reason:
                self.closed_reason = reason
                for shard in self.shards:
                    shard.kill_actor()
