"""What an `EnvSpec` has worked out, from which pools and dm_env's specs are made."""

import collections
import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from shoal._engine import arguments, stack
from shoal._engine.description import Field
from shoal._pool import Pool
from shoal.compat.envpool._form import AUTO_RESET, FRAME_STACK, Form
from shoal.compat.envpool._players import Players, plain_info
from shoal.wrappers import FrameStackObservation


@functools.cache
def record_type(name: str, fields: tuple[str, ...]) -> Any:
    """Return a named tuple type. Pools share it, so that JAX sees one tree structure."""

    def reduce(record: Any) -> tuple[Any, ...]:
        return make_record, (name, record._asdict())

    bases = (collections.namedtuple(name, fields),)
    return type(name, bases, {"__slots__": (), "__reduce__": reduce})


def make_record(name: str, values: dict[str, Any]) -> Any:
    """Return a named tuple with these fields. Stored pickles call this function by its name."""
    return record_type(name, tuple(values))(**values)


@dataclasses.dataclass(frozen=True)
class ChannelsFirst(stack.Wrapper):
    """Puts the channels of every frame on the first axis. Stored pickles have this class's name."""


@dataclasses.dataclass(frozen=True)
class Plan:
    """Shoal's side of one of EnvPool's specs."""

    id: str  # Shoal's
    form: Form
    own_options: Mapping[str, Any]  # those that are not in EnvPool's config, and pinned files
    render_options: Mapping[str, Any]
    outputs: tuple[Field, ...]
    action: Field
    actions: tuple[Field, ...] = ()  # the leaves of a Tuple or Dict action
    players: Players | None = None  # with them, the fields above are those of one player's row

    @property
    def action_key(self) -> str:
        """EnvPool's name for the action."""
        return "players.action" if self.players and not self.players.takes_turns else "action"

    @property
    def has_pixels(self) -> bool:
        return bool(self.render_options["from_pixels"])

    @property
    def info_keys(self) -> Mapping[str, str]:
        """EnvPool's info keys, each with the name of Shoal's output."""
        if self.form.info is not None:
            return self.form.info
        return {field.name: field.name for field in self.outputs if field.is_info}

    def derived_fields(self) -> list[Field]:
        """Return the infos that the form derives, which are learnt from a row of zeros."""
        if not self.form.derive_info:
            return []
        zeros = {field.name: np.zeros((1, *field.shape), field.dtype) for field in self.outputs}
        zeros["env_id"] = zeros["elapsed_step"] = np.zeros(1, np.int32)
        if players := self.players:
            obs = np.zeros((1, players.count, *self.outputs[0].shape), self.outputs[0].dtype)
            *_, zeros = players.as_rows(obs, np.zeros(obs.shape[:2], np.float32), None, None, zeros)
        ranges = self.form.derived_ranges or {}
        return [
            plain_info(self.outputs[0], name, rows, ranges.get(name, (0, 0)))
            for name, rows in self.form.derive_info(zeros, np.zeros(1, bool)).items()
        ]


def translate(config: Any, form: Form) -> dict[str, Any]:
    """Return Shoal's options for a config. A range is open at an end that EnvPool cannot set."""
    options: dict[str, Any] = {}
    for theirs, (ours, _) in form.options.items():
        name, _, end = str(ours).partition("[")
        if end:
            options.setdefault(name, [-np.inf, np.inf])[int(end[0])] = getattr(config, theirs)
        elif ours and not form.is_unset(theirs, getattr(config, theirs)):
            options[name] = getattr(config, theirs)
    return options


def pixel_options(config: Any, form: Form) -> dict[str, Any]:
    """Return Shoal's options for the frames that a config asks for."""
    names = "width", "height"
    size = {n: arguments.read_size(f"render_{n}", getattr(config, f"render_{n}")) for n in names}
    is_default = config.render_camera_id == -1
    camera = form.default_camera if is_default else {"camera_id": config.render_camera_id}
    return {"from_pixels": True, **size, **(camera or {})}


def make_pool(env_id: str, form: Form, config: Any, options: Mapping[str, Any]) -> Pool:
    """Make the pool that EnvPool's `config` describes, with some more of Shoal's `options`."""
    options = {**translate(config, form), **options}
    size = arguments.read_size("frame_stack", options.pop(FRAME_STACK, 1))
    wrappers: list[stack.Wrapper] = [FrameStackObservation(size)] if size > 1 else []
    if arguments.read_flag("auto_reset", options.pop(AUTO_RESET, False)):
        options["autoreset"] = "same_step"
    if "render_camera_id" in config._fields:
        options |= pixel_options(config, form)
        wrappers.append(ChannelsFirst())
    if wrappers:
        options["wrappers"] = *wrappers, *stack.read(options.get("wrappers"))

    # where EnvPool's default limit is 0, that stands for the env's own
    _, default_limit = form.options.get("max_episode_steps", (None, None))
    has_own_limit = config.max_episode_steps == default_limit == 0
    return Pool(
        env_id,
        config.num_envs,
        config.batch_size,
        num_threads=config.num_threads or None,
        max_episode_steps=None if has_own_limit else config.max_episode_steps,
        **options,
        **form.fixed,
    )
