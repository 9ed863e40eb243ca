"""The extension's pool, with what a caller in Python needs of Python envs: their own infos, their
exceptions, calls of their methods, and their pickles in snapshots."""

from __future__ import annotations

import os
import threading
from typing import TYPE_CHECKING, Any, Self

import cloudpickle
import numpy as np

from shoal import _core
from shoal._engine.description import PHASE
from shoal._hosted import infos, pickles
from shoal._hosted.failures import Failure, Misfit
from shoal._hosted.host import Host
from shoal._hosted.notes import REPLY, REQUEST, RESET, STEP

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from numpy.typing import ArrayLike, NDArray

    Infos = dict[int, dict[str, Any]]  # by row
    Failures = list[tuple[int, Failure]]  # each with its env

# The key under which a vector env gets the envs' own infos and final infos, joined already.
JOINED = "_joined"


class HostedPool(_core.Pool):
    """A pool of a host's envs. `stop` ends whatever processes have them."""

    host: Host
    name: str
    stop: Callable[[], object]

    @classmethod
    def open(
        cls,
        name: str,
        host: Host,
        backend: _core.Backend | None,
        stop: Callable[[], object],
        settings: _core.Settings,
    ) -> Self:
        self = cls(host.as_engine_env(name), backend, **settings)
        self.name, self.host, self.stop = name, host, stop
        self.set_up()
        return self

    def set_up(self) -> None:
        description = self.describe()
        self.all_ids = np.arange(description["num_envs"], dtype=np.int32)
        self.dense_keys = [field["name"] for field in description["outputs"] if field["is_info"]]
        self.process, self.own_lock = os.getpid(), threading.RLock()

    @property
    def lock(self) -> threading.RLock:
        """Keeps a call together with its notes. In a fork, the engine refuses every call."""
        return self.own_lock if os.getpid() == self.process else threading.RLock()

    def read_ids(self, env_id: ArrayLike | None) -> list[int]:
        """Check that some envs exist and have nothing left to do, and return their ids."""
        self.column(PHASE, env_id)
        ids: list[int] = (self.all_ids if env_id is None else np.asarray(env_id, int)).tolist()
        return ids

    def close(self) -> None:
        try:
            super().close()
        finally:
            if os.getpid() == self.process:
                self.stop()
                self.host.notes.close()

    # ------------------------------------- infos and failures -------------------------------------

    def read_notes(
        self, ids: NDArray[np.int32], slot: int, rows: NDArray[np.bool_], failures: Failures
    ) -> Infos:
        """Return the infos in one slot of some rows, and add any exceptions to `failures`."""
        notes, found = self.host.notes, {}
        for row in np.flatnonzero(rows).tolist():
            note = notes.get(env := int(ids[row]), slot)
            if isinstance(note, Failure):
                failures.append((env, note))
                notes.write(env, slot, b"")
            else:
                found[row] = note.info if isinstance(note, Misfit) else note
        return found

    def read_infos(
        self, ids: NDArray[np.int32], results: Sequence[Any], mask: ArrayLike | None = None
    ) -> tuple[Infos, Infos, Failures]:
        """Return the infos of a call's rows, their final infos, and their exceptions."""
        failures: Failures = []
        sizes = self.host.notes.sizes[ids, : RESET + 1]
        has_note = sizes > 0
        if not np.count_nonzero(has_note):
            return {}, {}, failures
        if mask is not None:
            has_note[~np.asarray(mask, bool)] = False
        finals = {}
        if "final_obs" in results[-1]:
            ended = has_note[:, STEP] & (results[2] | results[3])
            finals = self.read_notes(ids, STEP, ended, failures)
        own = self.read_notes(ids, STEP, has_note[:, STEP] & (sizes[:, RESET] < 0), failures)
        own |= self.read_notes(ids, RESET, has_note[:, RESET], failures)
        return dict(sorted(own.items())), finals, failures

    def raise_first(self, failures: Failures, results: Sequence[Any] | None = None) -> None:
        """Raise the exception of the first env that had one."""
        if not failures:
            return
        env, failure = min(failures, key=lambda each: each[0])
        error = self.host.raised.pop((env, failure.method), None) or failure.rebuild()
        self.host.raised.clear()
        others = sorted({other for other, _ in failures} - {env})
        also = f" Envs {others} failed too." if others else ""
        error.add_note(f"Raised by env {env} of {self.name}, in {failure.method}.{also}")
        if results is not None:
            vars(error)["shoal_results"] = results
        raise error

    def for_pool(self, results: Any, mask: ArrayLike | None = None) -> Any:
        """Add the envs' own infos to a `Pool`'s results. The engine's keys come first."""
        info = results[-1]
        own, finals, failures = self.read_infos(info["env_id"], results, mask)
        for target, rows in (info, own), (info.get("final_info"), finals):
            for key, values in infos.join(rows, len(info["env_id"])).items() if rows else ():
                if key not in target or key in self.dense_keys:
                    target[key] = values
        self.raise_first(failures, results)
        return results

    def for_vector_env(self, results: Any, mask: ArrayLike | None = None) -> Any:
        """Replace the numeric infos, which are for JAX, by the envs' own."""
        info = results[-1]
        own, finals, failures = self.read_infos(self.all_ids, results, mask)
        self.raise_first(failures)
        for key in self.dense_keys:
            del info[key]
        info.pop("final_info", None)
        if own or finals:
            info[JOINED] = infos.join(own, len(self.all_ids)), infos.join(finals, len(self.all_ids))
        return results

    def for_one_env(self, results: Any) -> Any:
        own, _, failures = self.read_infos(self.all_ids, results)
        self.raise_first(failures)
        return *results[:-1], own.get(0, {})

    # -------------------------------------- resets and steps --------------------------------------

    def send_options(self, options: dict[str, Any], env_id: ArrayLike | None) -> dict[str, Any]:
        """Leave a reset's options for its envs, and return the engine's."""
        if not options:
            return {}
        self.count_in_flight()  # which first lets an interrupted call read its own
        pickled = cloudpickle.dumps(options)
        for env in self.all_ids.tolist() if env_id is None else self.read_ids(env_id):
            self.host.notes.write(env, REQUEST, pickled)
        return {"_has_options": True}

    def reset(self, seed: Any, options: dict[str, Any], env_id: Any, mask: Any, /) -> Any:
        with self.lock:
            own = self.send_options(options, env_id)
            return self.for_pool(super().reset(seed, own, env_id, mask), mask)

    def gymnasium_reset(self, seed: Any, options: dict[str, Any], env_id: Any, mask: Any, /) -> Any:
        with self.lock:
            own = self.send_options(options, env_id)
            return self.for_vector_env(super().gymnasium_reset(seed, own, env_id, mask), mask)

    def reset_one(self, seed: Any, options: dict[str, Any], env_id: None, mask: None, /) -> Any:
        with self.lock:
            own = self.send_options(options, env_id)
            return self.for_one_env(super().reset_one(seed, own, env_id, mask))

    def async_reset(self, seed: Any, options: dict[str, Any], env_id: Any, mask: Any, /) -> None:
        with self.lock:
            super().async_reset(seed, self.send_options(options, env_id), env_id, mask)

    def step(self, *arguments: Any) -> Any:
        with self.lock:
            return self.for_pool(super().step(*arguments))

    def gymnasium_step(self, *arguments: Any) -> Any:
        with self.lock:
            return self.for_vector_env(super().gymnasium_step(*arguments))

    def step_one(self, action: object, /) -> Any:
        with self.lock:
            return self.for_one_env(super().step_one(action))

    def recv(self, count: int, out: Any, /) -> Any:
        with self.lock:
            return self.for_pool(super().recv(count, out))

    # -------------------------------------- the envs' objects -------------------------------------

    def leave_requests(
        self, ids: list[int], label: str, method: Callable[..., Any], rows: Iterable[Any]
    ) -> None:
        for env, arguments in zip(ids, rows, strict=True):
            self.host.notes.put(env, REQUEST, (label, method, arguments))

    def read_replies(self, ids: list[int]) -> list[Any]:
        replies = [self.host.notes.get(env, REPLY) for env in ids]
        pairs = zip(ids, replies, strict=True)
        self.raise_first([(env, reply) for env, reply in pairs if isinstance(reply, Failure)])
        return [reply[0] for reply in replies]

    def ask_each(
        self, env_id: ArrayLike | None, label: str, method: Callable[..., Any], rows: Iterable[Any]
    ) -> list[Any]:
        """Call a method of `Host` for each listed env, with that env's row of arguments."""
        with self.lock:
            ids = self.read_ids(env_id)
            self.leave_requests(ids, label, method, rows)
            self.call_host(env_id)
            return self.read_replies(ids)

    def ask(
        self, env_id: ArrayLike | None, label: str, method: Callable[..., Any], *arguments: Any
    ) -> list[Any]:
        count = len(self.all_ids) if env_id is None else np.size(env_id)
        return self.ask_each(env_id, label, method, [arguments] * count)

    def call(self, env_id: ArrayLike | None, name: str, positional: Any, named: Any) -> list[Any]:
        if name in ("reset", "step", "close"):
            raise ValueError(f"the pool must know of every {name}; use its own method")
        return self.ask(env_id, name, Host.call_method, name, positional, named)

    def snapshot(self, env_id: ArrayLike | None, /) -> bytes:
        with self.lock:
            saved = self.ask(env_id, "pickling", Host.save)
            return pickles.add(super().snapshot(env_id), saved)

    def restore(self, body: bytes, env_id: ArrayLike | None, /) -> Any:
        own, saved = pickles.remove(body)
        found = _core.inspect_snapshot(body)["env_name"].decode(errors="replace")
        if found != self.name or saved is None:
            raise ValueError(f"the snapshot is of another env: {found}, not {self.name}")
        with self.lock:
            ids = self.read_ids(env_id)
            if len(saved) in (1, len(ids)):  # or else the engine refuses it
                rows = ((saved[row % len(saved)],) for row in range(len(ids)))
                self.ask_each(env_id, "unpickling", Host.stage, rows)
                self.leave_requests(ids, "restore", Host.commit, [()] * len(ids))
            results = super().restore(own, env_id)
            self.read_replies(ids)
            return results
