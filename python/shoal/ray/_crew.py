"""All the shards, behind the methods of the extension module's pool."""

from __future__ import annotations

import contextlib
import os
import threading
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

import shoal
from shoal import _registry
from shoal.ray import _line
from shoal.ray._dealing import Dealer
from shoal.ray._gathering import Gathering
from shoal.ray._shard import first_ready

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from numpy.typing import NDArray

    from shoal import _core
    from shoal.ray._dealing import Deal, Hand
    from shoal.ray._shard import Shard
    from shoal.ray._worker import Call, Plan


RUNNING, ENDED, UNSTARTED = range(3)


def read_phases(pool: _core.Pool, env_id: Any) -> NDArray[np.uint8]:
    return pool.column(len(pool.describe()["state"]) - 1, env_id)


def refuse_buffers(out: object) -> None:
    if out is not None:
        raise ValueError("envs on Ray cannot step into the caller's buffers")


class Crew:
    """A call goes to the validator first, so that a refused one reaches no shard."""

    def __init__(
        self, shards: list[Shard], sample: _core.Pool, validator: _core.Pool, whole: Plan
    ) -> None:
        self.shards, self.validator, self.whole = shards, validator, whole
        self.sample = sample  # which the validator's fields point into
        self.lock = threading.RLock()
        self.process = os.getpid()
        self.dealer = Dealer(shards)
        # the validator cannot know when an episode ends
        self.is_disabled = whole.options["autoreset"] == "disabled"
        self.is_finished = np.zeros(whole.num_envs, bool)
        self.under_way: dict[Shard, NDArray[np.int32]] = {}  # each one's env ids
        self.in_flight: list[Shard] = []  # those of them that recv is to return
        self.closure = ""  # why it is closed
        self.unstarted = validator.snapshot([0])
        with self.closing_on_failure():
            for shard in shards:
                shard.begin(("count_in_flight", ()))
            for shard in shards:
                shard.finish()

    # ------------------------------------------ plumbing ------------------------------------------

    @contextlib.contextmanager
    def closing_on_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.close(f"the pool is closed, as {error}")
            raise

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        if os.getpid() != self.process:
            raise RuntimeError("envs on Ray cannot be used in a forked process; make them there")
        with self.lock:
            if self.closure:
                raise RuntimeError(self.closure)
            # a call that Ctrl-C interrupted has taken effect all the same
            for shard in [shard for shard in self.under_way if shard not in self.in_flight]:
                self.finish(shard)
            yield

    def check_idle(self, shards: Iterable[Shard]) -> None:
        for shard in filter(self.under_way.__contains__, shards):
            raise RuntimeError(f"{shard} has envs in flight; recv them first")

    def begin(self, ids: NDArray[np.int32], make_call: Callable[[Hand], Call]) -> Deal:
        """Start a call on the shards that it concerns."""
        deal = self.dealer.deal(ids)
        self.check_idle(deal.hands)
        for shard, hand in deal.hands.items():
            shard.begin(make_call(hand))
            self.under_way[shard] = hand.ids
        return deal

    def finish(self, shard: Shard, place: _line.Placer = _line.anywhere) -> Any:
        method, _ = shard.calls[-1]
        with self.closing_on_failure():
            result, told, _ = shard.finish(place)
        ids = self.under_way.pop(shard)
        if method == "step" and self.is_disabled:
            self.is_finished[ids] = result[2] | result[3]
        if isinstance(result, tuple) and "env_id" in result[-1]:
            result[-1]["env_id"] = ids
        for text in told:
            warnings.warn(f"in {shard}, counting from 0: {text}", RuntimeWarning, stacklevel=2)
        return result

    def gather(self, deal: Deal) -> Any:
        gathering, parts = Gathering(deal.num_rows), dict.fromkeys(deal.hands)
        waiting = list(deal.hands)

        # take the replies as they come, while slower shards are still stepping
        while waiting:
            shard = first_ready(waiting) if len(waiting) > 1 else waiting[0]
            parts[shard] = self.finish(shard, gathering.placer(deal.hands[shard].start))
            waiting.remove(shard)
        return gathering.join(list(parts.values()), deal.order)

    def read_ids(self, env_id: Any) -> NDArray[np.int32]:
        read_phases(self.validator, env_id)  # which checks them
        return np.array(range(self.whole.num_envs) if env_id is None else env_id, np.int32)

    # -------------------------------------- resets and steps --------------------------------------

    def begin_reset(
        self, seed: Any, options: dict[str, Any], env_id: Any, mask: Any, for_gymnasium: bool
    ) -> Deal:
        ids = self.read_ids(env_id)
        if env_id is not None or mask is not None:
            self.check_idle(self.dealer.deal(ids).hands)
        self.validator.reset(seed, options, env_id, mask, False)
        while env_id is None and mask is None and self.in_flight:
            self.finish(self.in_flight.pop())

        def call(hand: Hand) -> Call:
            if isinstance(seed, tuple):
                seeds = tuple(seed[row] for row in hand.rows)
            else:
                seeds = tuple(None if seed is None else int(seed) + i for i in hand.ids.tolist())
            own_mask = None if mask is None else np.asarray(mask)[hand.rows]
            own_options = {name: np.asarray(value).tolist() for name, value in options.items()}
            return "reset", (seeds, own_options, hand.own_ids, own_mask, for_gymnasium)

        self.is_finished[ids if mask is None else ids[np.asarray(mask)]] = False
        return self.begin(ids, call)

    def begin_step(self, actions: Any, env_id: Any, for_gymnasium: bool) -> Deal:
        cast, *_, info = self.validator.step(actions, env_id, False, None)
        ids = info["env_id"]
        for env in ids[self.is_finished[ids]][:1] if self.is_disabled else ():
            raise RuntimeError(
                f"env {env} has finished its episode and autoreset is disabled; reset it first"
            )
        return self.begin(
            ids, lambda hand: ("step", (cast[hand.rows], hand.own_ids, for_gymnasium, None))
        )

    def reset(self, *arguments: Any) -> Any:
        with self.turn():
            return self.gather(self.begin_reset(*arguments))

    def async_reset(self, seed: Any, options: dict[str, Any], env_id: Any, mask: Any) -> None:
        with self.turn():
            self.in_flight += self.begin_reset(seed, options, env_id, mask, False).hands

    def step(self, actions: Any, env_id: Any, for_gymnasium: bool, out: object) -> Any:
        refuse_buffers(out)
        with self.turn():
            return self.gather(self.begin_step(actions, env_id, for_gymnasium))

    def send(self, actions: Any, env_id: Any) -> None:
        with self.turn():
            self.in_flight += self.begin_step(actions, env_id, False).hands

    def recv(self, count: int, out: object) -> Any:
        refuse_buffers(out)
        with self.turn():
            if count:
                raise ValueError("on Ray, recv returns one shard, and takes no count")
            if not self.in_flight:
                raise RuntimeError("no envs are in flight; send to some first")
            shard = first_ready(self.in_flight)
            result = self.gather(self.dealer.deal(self.under_way[shard]))
            self.in_flight.remove(shard)
        return result if len(result) > 2 else self.as_step(*result)

    def as_step(self, obs: Any, info: dict[str, Any]) -> Any:
        """Give a reset the form of the step that follows an episode's end."""
        if self.whole.options["autoreset"] == "same_step":
            own = {k: v for k, v in info.items() if k not in ("env_id", "elapsed_step")}
            info |= Gathering().join([{"final_obs": obs} | ({"final_info": own} if own else {})])
        reward = np.zeros(len(info["env_id"]), np.float32)
        return obs, reward, reward != 0, reward != 0, info

    # ------------------------------------------- state --------------------------------------------

    def local_pool(self, ids: NDArray[np.int32]) -> _core.Pool:
        """Return a pool here, to hold the state of these envs. It never resets one."""
        params = _registry.find(self.whole.id).param_names
        options = {k: v for k, v in self.whole.options.items() if k not in params}
        options["autoreset"] = "disabled"
        return shoal.Pool(self.whole.id, max(1, len(ids)), **options)._core

    def fetch(self, env_id: Any) -> tuple[_core.Pool, NDArray[np.intp]]:
        with self.turn():
            ids = self.read_ids(env_id)
            pool = self.local_pool(ids)
            deal = self.begin(ids, lambda hand: ("snapshot", (hand.own_ids,)))
            for shard, hand in deal.hands.items():
                pool.restore(self.finish(shard), hand.rows)
            return pool, np.arange(len(ids))

    def snapshot(self, env_id: Any) -> bytes:
        pool, rows = self.fetch(env_id)
        return pool.snapshot(rows)

    def column(self, index: int, env_id: Any) -> NDArray[Any]:
        pool, rows = self.fetch(env_id)
        return pool.column(index, rows)

    def render(self, env_id: Any) -> NDArray[np.uint8]:
        pool, rows = self.fetch(env_id)
        return pool.render(rows)

    def restore(self, body: bytes, env_id: Any) -> Any:
        with self.turn():
            ids = self.read_ids(env_id)
            pool = self.local_pool(ids)
            pool.restore(body, np.arange(len(ids)))
            deal = self.begin(
                ids, lambda hand: ("restore", (pool.snapshot(hand.rows), hand.own_ids))
            )
            phases = read_phases(pool, np.arange(len(ids)))
            self.validator.restore(self.unstarted, ids[phases == UNSTARTED])
            self.validator.reset(None, {}, ids[phases != UNSTARTED], None, False)
            self.is_finished[ids] = (phases == ENDED) & self.is_disabled
            return self.gather(deal)

    def close(self, reason: str = "the pool is closed") -> None:
        if os.getpid() != self.process:
            return  # the workers are the parent's
        with self.lock:
            if not self.closure:
                self.closure = reason
                for shard in self.shards:
                    shard.dismiss()
