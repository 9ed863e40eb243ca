"""The extension's pool, with what a caller in Python needs of Python envs: their own infos, their
exceptions, calls of their methods, and their pickles in snapshots."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any, Self

import cloudpickle
import numpy as np

from shoal import _core, _forks
from shoal._engine.description import PHASE
from shoal._hosted import infos, pickles
from shoal._hosted.failures import Failure, Misfit
from shoal._hosted.host import Host
from shoal._hosted.notes import REPLY, REQUEST, RESET, STEP
from shoal._hosted.parallel import AGENT_FLAGS

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from numpy.typing import ArrayLike, NDArray

    Infos = dict[int, dict[str, Any]]  # by row
    Failures = list[tuple[int, Failure]]  # each with its env

# The key under which a vector env gets the envs' own infos and final infos, joined already.
JOINED = "_joined"
RESULTS = "shoal_results"  # the attribute of an env's exception that has the call's results
INFOS, REQUESTS = 1, 2  # the kinds of notes that a call may write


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
        # a `Pool` gives the agents' flags for every row, even one that a masked reset passes over
        kept = AGENT_FLAGS if description["players"] else ()
        self.replaced_keys = set(self.dense_keys).difference(kept)
        self.lock, self.slots_in_use = _forks.PoolLock(), 0

    def locked(self, slots: int, call: Callable[[], Any]) -> Any:
        """Make a call that uses some kinds of notes. A signal handler may make one within it."""
        with self.lock.held():
            outer = self.slots_in_use
            if outer & slots:
                raise RuntimeError(
                    "this thread is in the middle of a call on the pool; let a signal handler set "
                    "a flag instead"
                )
            try:
                self.slots_in_use |= slots
                return call()
            finally:
                self.slots_in_use = outer

    def read_ids(self, env_id: ArrayLike | None) -> list[int]:
        """Check that some envs exist and have nothing left to do, and return their ids."""
        self.column(PHASE, env_id)
        ids: list[int] = (self.all_ids if env_id is None else np.asarray(env_id, int)).tolist()
        return ids

    def close(self) -> None:
        try:
            super().close()
        finally:
            if not self.lock.is_inherited():
                self.stop()
                self.host.notes.close()

    def handle(self, wait_for_jax: Callable[[], None], /) -> tuple[int, int]:
        if failure := self.host.blueprint.trial_error:
            warnings.warn(
                f"xla() may lack infos of {self.name}, as a trial env raised {failure}; give "
                "register_env an example of the info",
                stacklevel=4,
            )
        return super().handle(wait_for_jax)

    # ------------------------------------- infos and failures -------------------------------------

    def read_note(self, env: int, slot: int) -> Any:
        try:
            return self.host.notes.get(env, slot)
        except Exception as error:
            return Failure.of("unpickling what it returned", error)

    def read_notes(
        self, ids: NDArray[np.int32], slot: int, rows: NDArray[np.bool_], failures: Failures
    ) -> Infos:
        """Return the infos in one slot of some rows, and add any exceptions to `failures`."""
        notes, found = self.host.notes, {}
        for row in np.flatnonzero(rows).tolist():
            note = self.read_note(env := int(ids[row]), slot)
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
            vars(error)[RESULTS] = results
        raise error

    def for_pool(self, results: Any, mask: ArrayLike | None = None) -> Any:
        """Add the envs' own infos to a `Pool`'s results. The engine's keys come first."""
        info = results[-1]
        own, finals, failures = self.read_infos(info["env_id"], results, mask)
        for target, rows in (info, own), (info.get("final_info"), finals):
            for key, values in infos.join(rows, len(info["env_id"])).items() if rows else ():
                if key not in target or key in self.replaced_keys:
                    target[key] = values
        self.raise_first(failures, results)
        return results

    def for_vector_env(self, results: Any, mask: ArrayLike | None = None) -> Any:
        """Replace the numeric infos, which are for JAX, by the envs' own."""
        info = results[-1]
        own, finals, failures = self.read_infos(self.all_ids, results, mask)
        for key in self.dense_keys:
            del info[key]
        info.pop("final_info", None)
        if own or finals:
            info[JOINED] = infos.join(own, len(self.all_ids)), infos.join(finals, len(self.all_ids))
        self.raise_first(failures, results if len(results) > 2 else None)
        return results

    def for_one_env(self, results: Any, mask: None = None) -> Any:
        own, _, failures = self.read_infos(self.all_ids, results, mask)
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

    def reset_by(self, method: Callable[..., Any], convert: Callable[..., Any], *given: Any) -> Any:
        seed, options, env_id, mask = given
        only_observes = mask is not None and not options and not np.any(mask)
        return self.locked(
            0 if only_observes else INFOS | REQUESTS,
            lambda: convert(method(seed, self.send_options(options, env_id), env_id, mask), mask),
        )

    def reset(self, *arguments: Any) -> Any:
        return self.reset_by(super().reset, self.for_pool, *arguments)

    def gymnasium_reset(self, *arguments: Any) -> Any:
        return self.reset_by(super().gymnasium_reset, self.for_vector_env, *arguments)

    def reset_one(self, *arguments: Any) -> Any:
        return self.reset_by(super().reset_one, self.for_one_env, *arguments)

    def async_reset(self, *arguments: Any) -> None:
        self.reset_by(super().async_reset, lambda *_: None, *arguments)

    def step(self, *arguments: Any) -> Any:
        step = super().step
        return self.locked(INFOS, lambda: self.for_pool(step(*arguments)))

    def gymnasium_step(self, *arguments: Any) -> Any:
        step = super().gymnasium_step
        return self.locked(INFOS, lambda: self.for_vector_env(step(*arguments)))

    def step_one(self, action: object, /) -> Any:
        step = super().step_one
        return self.locked(INFOS, lambda: self.for_one_env(step(action)))

    def recv(self, *arguments: Any) -> Any:
        recv = super().recv
        return self.locked(INFOS, lambda: self.for_pool(recv(*arguments)))

    # -------------------------------------- the envs' objects -------------------------------------

    def leave_requests(
        self, ids: list[int], label: str, method: Callable[..., Any], rows: Iterable[Any]
    ) -> None:
        for env, arguments in zip(ids, rows, strict=True):
            self.host.notes.put(env, REQUEST, (label, method, arguments))

    def read_replies(self, ids: list[int]) -> list[Any]:
        replies = [self.read_note(env, REPLY) for env in ids]
        pairs = zip(ids, replies, strict=True)
        self.raise_first([(env, reply) for env, reply in pairs if isinstance(reply, Failure)])
        return [reply[0] for reply in replies]

    def run_requests(
        self, env_id: ArrayLike | None, label: str, method: Callable[..., Any], rows: Iterable[Any]
    ) -> list[Any]:
        ids = self.read_ids(env_id)
        self.leave_requests(ids, label, method, rows)
        self.call_host(env_id)
        return self.read_replies(ids)

    def ask_each(
        self, env_id: ArrayLike | None, label: str, method: Callable[..., Any], rows: Iterable[Any]
    ) -> list[Any]:
        """Call a method of `Host` for each listed env, with that env's row of arguments."""
        return list(self.locked(REQUESTS, lambda: self.run_requests(env_id, label, method, rows)))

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
        snapshot = super().snapshot

        def save() -> bytes:
            saved = self.ask(env_id, "pickling", Host.save)
            return pickles.add(snapshot(env_id), saved)

        return bytes(self.locked(0, save))

    def restore(self, body: bytes, env_id: ArrayLike | None, /) -> Any:
        restore, (own, saved) = super().restore, pickles.remove(body)
        found = _core.inspect_snapshot(body)["env_name"].decode(errors="replace")
        if found != self.name or saved is None:
            raise ValueError(f"the snapshot is of another env: {found}, not {self.name}")

        def load() -> Any:
            ids = self.read_ids(env_id)
            if len(saved) in (1, len(ids)):  # or else the engine refuses it
                rows = ((saved[row % len(saved)],) for row in range(len(ids)))
                self.run_requests(env_id, "unpickling", Host.stage, rows)
                self.leave_requests(ids, "restore", Host.commit, [()] * len(ids))
            results = restore(own, env_id)
            self.read_replies(ids)
            return results

        return self.locked(INFOS | REQUESTS, load)
