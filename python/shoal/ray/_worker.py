"""What runs in a Ray actor: one shard's pool."""

from __future__ import annotations

import contextlib
import warnings
from typing import Any, NamedTuple, TypeAlias

import ray

import shoal
from shoal.ray import _line, _parcel

Call: TypeAlias = tuple[str, tuple[Any, ...]]  # a method of _core.Pool, and its arguments


class Plan(NamedTuple):
    id: str
    parcel: _parcel.Parcel | None  # for an env that is not built in
    num_envs: int
    options: dict[str, Any]

    def make(self) -> shoal.Pool:
        if self.parcel:
            _parcel.load(self.parcel, self.id)
        return shoal.Pool(self.id, self.num_envs, **self.options)


class Reply(NamedTuple):
    result: Any
    warnings: list[str]
    saved: bytes | None  # the state afterwards, if that was asked for


class Worker:
    def open(self, plan: Plan, saved: bytes | None) -> bytes:
        """Return the state that it starts from, which for new envs is not the same twice."""
        pool = plan.make()
        self.core = pool._core
        self.core.adapt(pool._arrange, None)  # actions come packed
        if saved:
            self.core.restore(saved, None)
        return saved or self.core.snapshot(None)

    def run(self, calls: list[Call], saves: bool) -> Reply:
        """Make some calls, and reply to the last."""
        for method, arguments in calls:
            with warnings.catch_warnings(record=True, action="always") as caught:
                result = getattr(self.core, method)(*arguments)
        told = [str(warning.message) for warning in caught or ()]
        return Reply(result, told, self.core.snapshot(None) if saves else None)

    def listen(self) -> _line.Offer:
        self.server, self.offer = _line.listen(ray.util.get_node_ip_address())  # type: ignore[no-untyped-call]
        return self.offer

    def serve(self) -> None:
        """Take calls from the driver's line for as long as it lasts."""
        line = _line.answer(self.server, self.offer)
        with contextlib.suppress(_line.LineLostError):
            while line:
                line.send(self.try_to_run(*line.receive()))

    def try_to_run(self, calls: list[Call], saves: bool) -> Reply | Exception:
        try:
            return self.run(calls, saves)
        except Exception as error:
            return error
