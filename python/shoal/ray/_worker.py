"""What runs in a Ray actor: one shard's pool."""

from __future__ import annotations

import contextlib
import warnings
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import ray
from gymnasium.spaces import Box

import shoal
from shoal.ray import _line, _parcel

if TYPE_CHECKING:
    from shoal.ray._window import Window

Call: TypeAlias = tuple[str, tuple[Any, ...]]  # a method of _core.Pool, and its arguments
# The result, the warnings, and the state afterwards if asked for. A class is slow to pickle.
Reply: TypeAlias = tuple[Any, list[str], bytes | None]


class Plan(NamedTuple):
    id: str
    parcel: _parcel.Parcel | None  # for an env that is not built in
    num_envs: int
    options: dict[str, Any]

    def make(self) -> shoal.Pool:
        if self.parcel:
            _parcel.load(self.parcel, self.id)
        return shoal.Pool(self.id, self.num_envs, **self.options)


class Worker:
    def open(self, plan: Plan, saved: bytes | None) -> bytes:
        """Return the state that it starts from, which for new envs is not the same twice."""
        pool = plan.make()
        self.told: list[str] = []
        self.core = pool._core
        self.core.adapt(pool._arrange, None)  # actions come packed
        space = pool.single_observation_space
        self.obs_row = (space.dtype, space.shape) if isinstance(space, Box) else None
        warnings.simplefilter("always", RuntimeWarning)
        warnings.showwarning = self.note_warning
        if saved:
            self.core.restore(saved, None)
        return saved or self.core.snapshot(None)

    def run(self, calls: list[Call], saves: bool) -> Reply:
        """Make some calls, and reply to the last."""
        for method, arguments in calls:
            self.told = []
            result = getattr(self.core, method)(*arguments)
        return result, self.told, self.core.snapshot(None) if saves else None

    def note_warning(self, message: Warning | str, *_: Any, **__: Any) -> None:
        self.told.append(str(message))

    def listen(self, is_near: bool) -> _line.Offer:
        host = None if is_near else ray.util.get_node_ip_address()  # type: ignore[no-untyped-call]
        self.server, self.offer = _line.listen(host)
        return self.offer

    def serve(self) -> None:
        """Take calls from the driver's line for as long as it lasts."""
        line = _line.answer(self.server, self.offer)
        with contextlib.suppress(_line.LineLostError):
            while line:
                calls, saves = line.receive()
                if line.window:
                    calls = [self.aim_at(line.window, call) for call in calls]
                line.send(self.try_to_run(calls, saves))

    def aim_at(self, window: Window, call: Call) -> Call:
        """Have a step write a lone observation array where the line would copy it to."""
        method, arguments = call
        if method != "step" or not self.obs_row or not len(arguments[1]):
            return call
        actions, ids, for_gymnasium, _ = arguments
        dtype, shape = self.obs_row
        (obs,) = window.rooms_for([(dtype, (len(ids), *shape))])
        return method, (actions, ids, for_gymnasium, (None, None, None, obs))

    def try_to_run(self, calls: list[Call], saves: bool) -> Reply | Exception:
        try:
            return self.run(calls, saves)
        except Exception as error:
            return error
