"""An env's exception, on its way to the pool's caller."""

from __future__ import annotations

import contextlib
import dataclasses
import pickle
import traceback
from typing import Any

import cloudpickle

XLA_MESSAGE_BYTES = 380  # of a traceback; the engine's errors have room for little more


class WorkerTraceback(Exception):  # noqa: N818
    """The cause of an exception from another process. Its message is the traceback there."""


@dataclasses.dataclass(frozen=True)
class Failure:
    """An exception, which a note holds in place of an info or a reply."""

    method: str
    pickled: bytes  # empty if the exception cannot be raised again
    summary: str
    traceback: str

    @classmethod
    def of(cls, method: str, error: BaseException) -> Failure:
        pickled = b""
        if isinstance(error, Exception):  # a worker's SystemExit must not end its parent
            with contextlib.suppress(Exception):
                pickled = cloudpickle.dumps(error)
        summary = "".join(traceback.format_exception_only(error)).strip()
        return cls(method, pickled, summary, "".join(traceback.format_exception(error)))

    def rebuild(self) -> BaseException:
        """Return the exception with its traceback as its cause, or a RuntimeError in its place."""
        error: BaseException = RuntimeError(self.summary)
        with contextlib.suppress(Exception):
            error = pickle.loads(self.pickled)
        error.__cause__ = WorkerTraceback(f"\n{self.traceback}")
        return error

    def in_brief(self, env: int) -> str:
        """Return a message that is short enough for XLA, with the end of the traceback."""
        lines = [line for line in self.traceback.splitlines() if line.startswith('  File "')]
        summary = self.summary[: XLA_MESSAGE_BYTES // 2]
        frames = "\n".join(lines[-3:])[len(summary) - XLA_MESSAGE_BYTES :]
        return f"env {env} raised an exception in {self.method}: {summary}\n{frames}"


@dataclasses.dataclass(frozen=True)
class Misfit:
    """An info with a number that does not fit its array. That is an error only under JAX."""

    info: dict[str, Any]
    cause: str

    def in_brief(self, env: int) -> str:
        return f"in env {env}, {self.cause}; give register_env an example of the info"
