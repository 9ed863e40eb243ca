"""The base class of pools and pure envs, which opens an env in the engine and describes it."""

from __future__ import annotations

import copy
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from shoal import _core, _registry, _user_envs
from shoal._engine import arguments, files, spaces, stack
from shoal._engine.description import Description
from shoal._toolchain import cache

if TYPE_CHECKING:
    from collections.abc import Mapping

    from gymnasium.vector import AutoresetMode

    from shoal._engine.arguments import Autoreset
    from shoal._families import Family

Core = TypeVar("Core", _core.Pool, _core.Pure)


def pin_option(entry: _registry.Entry, name: str, value: Any) -> Any:
    """Return an option's value as it is now, with the content of any file that it names."""
    if entry.factory and name not in arguments.BORROWED_OPTIONS:
        return value  # it may be any object
    if isinstance(value, dict):
        return copy.deepcopy(value)
    if isinstance(value, files.Pinned):
        return value
    if not isinstance(value, str | os.PathLike):
        return entry.python_family.pin_object(value)
    text, is_path = os.fsdecode(value), isinstance(value, os.PathLike)
    return entry.python_family.pin_text(name, text, is_path) if name in entry.text_names else text


def as_plain(value: Any) -> Any:
    """Return an option's value as Python's own types, or pinned, so that nothing can change it."""
    try:
        return value if isinstance(value, files.Pinned) else np.asarray(value).tolist()
    except ValueError:  # its items differ in shape, as a map's rows may
        return [as_plain(item) for item in value]


def model_digest(entry: _registry.Entry, options: Mapping[str, Any]) -> str:
    """Hash what an env key cannot spell out: code, files and texts. Return "" if there are none."""
    code = entry.pinned_id
    parts: list[object] = [code.digest] if isinstance(code, files.Pinned) else []
    for name in entry.text_names:
        if not isinstance(text := options.get(name), str):
            continue
        if text == entry.implied.get(name) or (name == "preset" and entry.presets):
            continue  # the env's name in the key says this
        # a built-in env's file may be anywhere, but a user's env may make use of the name
        content = text.digest if isinstance(text, files.Pinned) else None
        parts.append((name, str(text) if entry.origin or not content else None, content))
    return cache.digest(*parts) if parts else ""


class EnvBase(Generic[Core]):
    """An open env. `_core` is its object in the extension module, and `_spec` describes it."""

    _DEFAULT_AUTORESET: Autoreset = "next_step"

    def _open_core(self, entry: _registry.Entry, settings: _core.Settings) -> Core:
        """Return the extension's object for an env."""
        raise NotImplementedError

    def _open(
        self,
        id: str,
        sizes: Mapping[str, int | None],
        num_threads: int | None,
        autoreset: Autoreset | AutoresetMode,
        max_episode_steps: int | None,
        options: Mapping[str, Any],
    ) -> None:
        """Open the env. `sizes` has a pool's num_envs and batch_size; a pure env's is empty."""
        entry = _registry.find(id)
        entry.check_option_names(options, sizes)
        own = {name: pin_option(entry, name, value) for name, value in options.items()}
        borrowed = {
            name: own.pop(name) for name in options if name not in entry.option_names_with(options)
        }
        self._id, self._origin = entry.id, entry.origin
        self._autoreset = arguments.read_borrowed(borrowed, autoreset, self._DEFAULT_AUTORESET)
        self._wrappers = stack.read(borrowed.get("wrappers"))
        family = self._family = entry.python_family
        from_pixels = arguments.read_flag("from_pixels", borrowed.get("from_pixels", False))
        own = {**family.read_environment(own), **own}
        self._resolved = family.resolve_options(entry.implied, own)
        python_options = family.python_options(entry.id)
        has_depth = "depth" in python_options and bool(own.get("depth"))
        if from_pixels:
            self._resolved = {**self._resolved, **family.pixel_options(entry.id, self._resolved)}
        elif has_depth:
            raise ValueError("depth=True needs from_pixels=True")
        drawing = [("wrapper", "from_pixels"), ("depth", has_depth)] if from_pixels else []
        size = arguments.read_size
        resolved = {} if entry.factory else self._resolved
        settings: _core.Settings = {
            "num_envs": size("num_envs", sizes.get("num_envs")),
            "batch_size": arguments.read_optional_size("batch_size", sizes.get("batch_size")),
            "num_threads": arguments.read_threads(num_threads),
            "max_episode_steps": (
                -1 if max_episode_steps == -1 else size("max_episode_steps", max_episode_steps)
            ),
            "autoreset": list(arguments.AUTORESET_MODES).index(self._autoreset),
            "options": {k: v for k, v in resolved.items() if k not in python_options},
            "paths": {k: v.locate() for k, v in resolved.items() if isinstance(v, files.File)},
            "digest": model_digest(entry, resolved),
            "wrappers": drawing + stack.as_options(self._wrappers),
        }
        self._core: Core = self._open_core(entry, settings)

        given = {"num_threads": num_threads, "max_episode_steps": max_episode_steps}
        self._options = {name: as_plain(value) for name, value in given.items()}
        self._options |= own if entry.factory else {k: as_plain(v) for k, v in own.items()}
        self._options["autoreset"] = self._autoreset
        if self._wrappers:
            self._options["wrappers"] = self._wrappers
        if from_pixels:
            self._options["from_pixels"] = True
        added = {
            "id": entry.pinned_id,
            "autoreset": self._autoreset,
            "origin": entry.origin,
            "given_options": self._options,  # shared, as subclasses add their own
        }
        self._spec: Description = Description.read(self._core.describe() | added)
        self._fields = self._spec.fields
        self._observation_space = spaces.observation_space(self._spec.outputs)
        self._action_space = spaces.action_space(self._spec)

    def _pickle_head(self) -> dict[str, Any]:
        """Return what every pickle has. Its id is that of `_spec`, which is pinned."""
        return {"format": arguments.PICKLE_FORMAT, "options": self._options}

    @staticmethod
    def _read_pickle_head(state: Mapping[str, Any]) -> None:
        """Check a pickle's format. Shoal 0.1.0's only name a user's file, which this loads."""
        arguments.check_pickle(state)
        env_id, path, flags = state.get("file", (None, None, None))
        if env_id and env_id not in _registry.ENTRIES:
            if not Path(path).is_file():
                raise FileNotFoundError(
                    f"this pickle's env came from {path}, which is not there; first load "
                    f"{env_id} with shoal.load_env"
                )
            _user_envs.load_env(path, id=env_id, flags=flags)

    @property
    def id(self) -> str:
        """The id of the env."""
        return self._id

    @property
    def autoreset(self) -> Autoreset:
        """The autoreset mode: "next_step", "same_step" or "disabled"."""
        return self._autoreset

    @property
    def max_episode_steps(self) -> int:
        """The time limit that the env was made with, in steps."""
        return self._spec.max_episode_steps

    @property
    def players(self) -> tuple[str, ...]:
        """The players' names, along the reward's last axis. An env with no such axis has none."""
        return self._spec.players

    @property
    def fields(self) -> tuple[str, ...]:
        """The names that `get` and `set` take. See [named state](state.md)."""
        return tuple(arguments.public(self._fields))


def describe(env: EnvBase[Any]) -> Description:
    """Return the description of a pool or a pure env, for adapters to read."""
    return env._spec  # noqa: SLF001


def family_of(env: EnvBase[Any]) -> Family:
    """Return the Python side of an env's family."""
    return env._family  # noqa: SLF001


def resolved_options(env: EnvBase[Any]) -> Mapping[str, Any]:
    """Return the options as the env's family resolved them.

    They may hold addresses in this process, which is why the description does not have them.
    """
    return env._resolved  # noqa: SLF001
