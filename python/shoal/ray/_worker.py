"""The Ray actor that holds one shard's envs, and the types of the messages that it exchanges."""

from __future__ import annotations

import contextlib
import warnings
from typing import TYPE_CHECKING, Any, TypeAlias

import ray
from gymnasium.spaces import Box

from shoal._engine.description import PHASE
from shoal._pool import backend_of, take_packed_actions
from shoal.ray import _channel

if TYPE_CHECKING:
    from shoal._engine.fields import SetParams
    from shoal.ray._config import PoolConfig
    from shoal.ray._shared_buffer import SharedBuffer

Call: TypeAlias = tuple[str, tuple[Any, ...]]  # a method of _core.Pool, and its arguments
# A call's result, its warnings, every env's phase if autoreset is disabled, and a snapshot if one
# was asked for. This is a plain tuple because a class is slow to pickle.
Reply: TypeAlias = tuple[Any, list[str], bytes | None, bytes | None]

STEP_METHODS = ("step", "gymnasium_step")
# The methods that no validator has checked. A refusal is their result, and leaves the pool open.
REFUSABLE_METHODS = ("get", "check_set")


class Worker:
    """Runs the driver's calls on a local pool. They arrive as actor calls or over a channel."""

    def open(self, config: PoolConfig, checkpoint: bytes | None, params: SetParams) -> bytes:
        """Make the pool, restore any checkpoint, and return a snapshot of the starting state.

        The driver needs that snapshot for a rebuild, because unseeded envs start differently each
        time.
        """
        pool = config.make()
        self.warnings: list[str] = []
        self.core = backend_of(pool)
        self.reports_phases = pool.autoreset == "disabled"
        take_packed_actions(pool)  # the driver has packed the actions already
        space = pool.single_observation_space
        self.obs_row = (space.dtype, space.shape) if isinstance(space, Box) else None
        warnings.simplefilter("always", RuntimeWarning)
        warnings.showwarning = self.record_warning
        params.repeat(self.core)
        if checkpoint:
            self.core.restore(checkpoint, None)
        return checkpoint or self.core.snapshot(None)

    def run(self, calls: list[Call], wants_checkpoint: bool) -> Reply:
        """Run the calls in order, and return the reply to the last. A replay has several."""
        for method, arguments in calls:
            self.warnings = []
            try:
                result = getattr(self.core, method)(*arguments)
            except (ValueError, TypeError, RuntimeError) as error:
                if method not in REFUSABLE_METHODS:
                    raise
                result = error
        phases = self.core.column(PHASE, None).tobytes() if self.reports_phases else None
        return result, self.warnings, phases, self.core.snapshot(None) if wants_checkpoint else None

    def record_warning(self, message: Warning | str, *_: Any, **__: Any) -> None:
        self.warnings.append(str(message))

    def listen(self, transport: str) -> _channel.Endpoint:
        is_local = transport == "unix"
        host = None if is_local else ray.util.get_node_ip_address()  # type: ignore[no-untyped-call]
        self.server, self.endpoint = _channel.listen(host)
        return self.endpoint

    def serve(self) -> None:
        """Accept the driver's channel, and answer its calls until the channel is lost."""
        channel = _channel.accept(self.server, self.endpoint)
        with contextlib.suppress(_channel.ChannelLostError):
            while channel:
                calls, wants_checkpoint = channel.receive()
                if channel.shared_buffer:
                    calls = [self.bind_output(channel.shared_buffer, call) for call in calls]
                channel.send(self.try_to_run(calls, wants_checkpoint))

    def bind_output(self, shared_buffer: SharedBuffer, call: Call) -> Call:
        """Make a step write a `Box` observation straight into the shared buffer, to save a copy."""
        method, arguments = call
        if method not in STEP_METHODS or not self.obs_row:
            return call
        actions, ids, _ = arguments
        if not len(ids):
            return call
        dtype, shape = self.obs_row
        (obs,) = shared_buffer.views([(dtype, (len(ids), *shape))])
        return method, (actions, ids, {"obs": {"obs": obs}})

    def try_to_run(self, calls: list[Call], wants_checkpoint: bool) -> Reply | Exception:
        """As `run`, but return any exception, for the driver to raise."""
        try:
            return self.run(calls, wants_checkpoint)
        except Exception as error:
            return error
