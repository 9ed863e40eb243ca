"""The registry of env ids: those of the C catalog, and those that users have added."""

from __future__ import annotations

import copy
import dataclasses
import math
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec, VectorizeMode

from shoal import _core, _families, _forks
from shoal._engine import arguments
from shoal._engine.files import Pinned
from shoal._engine.origin import Origin
from shoal._families import absent
from shoal._hosted.factory import Factory

USER_FAMILY, PYTHON_FAMILY = "user", "python"
ID = re.compile(r"([\w-]+/)?[\w.-]+")
MAX_ID_BYTES = 127
LOCK = _forks.Lock()  # held to add an id that must not replace another
MODES_OF_SINGLE_ENVS = ("sync", "async", VectorizeMode.SYNC, VectorizeMode.ASYNC)


@dataclasses.dataclass(frozen=True)
class Entry:
    """What is known of an id before any env is made."""

    id: str
    family: str
    max_episode_steps: int | None
    reward_threshold: float | None
    option_names: tuple[str, ...]
    address: int | None = None  # of the `shoal_env` struct, for an env that is not built in
    # The options that the id stands for, where several ids share an env, such as an Atari game.
    implied: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    # The option names that each preset takes.
    presets: Mapping[str, tuple[str, ...]] = dataclasses.field(default_factory=dict)
    param_names: tuple[str, ...] = ()  # the options that may differ between envs
    text_names: tuple[str, ...] = ()  # the options that take any text
    # The options that are arrays, each with the number of axes that it has for one env.
    array_ranks: Mapping[str, int] = dataclasses.field(default_factory=dict)
    origin: Origin | None = None
    library: tuple[Any, ...] = ()  # a loaded env's shared library: its path, and a description
    factory: Factory | None = None  # of an env that is written in Python

    @property
    def pinned_id(self) -> str:
        """The id in a form that `find` answers with this entry, even after it has been replaced."""
        if not self.origin and not self.factory:
            return self.id
        pinned = LoadedId(self.id) if self.origin else PythonId(self.id)
        pinned.entry = self
        pinned.digest = self.origin.digest if self.origin else ""
        return pinned

    @property
    def python_family(self) -> _families.Family:
        """The Python side of the id's family."""
        return _families.find(self.family)

    def option_names_with(self, options: Mapping[str, Any]) -> tuple[str, ...]:
        """Return the names that the env takes, which depend on any preset among `options`."""
        if self.factory:  # it takes any that Shoal does not
            return tuple(name for name in options if name not in arguments.BORROWED_OPTIONS)
        preset = options.get("preset")
        if preset is None or not self.presets:
            return self.option_names + self.python_family.python_options(self.id)
        if not isinstance(preset, str) or preset not in self.presets:
            _core.fail_unknown("preset", str(preset), list(self.presets))
        return self.presets[preset]

    def per_env_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Return those of `options` that have a value for each env, along their first axis."""
        ranks = dict.fromkeys(self.param_names, 0) | dict(self.array_ranks)
        return {k: v for k, v in options.items() if k in ranks and arguments.rank(k, v) > ranks[k]}

    def check_option_names(self, options: Mapping[str, Any], others: Iterable[str]) -> None:
        """Refuse options that the env lacks, and suggest near names among its own and `others`."""
        own = self.option_names_with(options)
        for name in options:
            if name == "seed":
                raise ValueError("unknown option 'seed'; pass it to reset instead")
            if name not in (*own, *arguments.BORROWED_OPTIONS):
                common = (*arguments.COMMON_OPTIONS, "wrappers", "from_pixels")
                known = [*arguments.public(own), *common, *others]
                _core.fail_unknown("option", name, known)


class LoadedId(Pinned):
    """The id of a user's env, with the code that it had. `_user_envs` pickles it."""

    entry: Entry


class PythonId(LoadedId):
    """The id of a Python env, with the function that it had. `_python_envs` pickles it."""


def check_new_id(env_id: str) -> None:
    if not ID.fullmatch(env_id) or len(env_id.encode()) > MAX_ID_BYTES:
        raise ValueError(
            f"{env_id!r} cannot be an id, which is letters, digits, '_', '-', '.' and one '/' at "
            f"most, in {MAX_ID_BYTES} bytes"
        )


def read_listing(listing: _core.Listing) -> Entry:
    """Convert one item of the C catalog."""
    threshold = listing["reward_threshold"]
    return Entry(
        id=listing["id"],
        family=listing["family"],
        max_episode_steps=listing["max_episode_steps"] or None,
        reward_threshold=None if math.isnan(threshold) else threshold,
        option_names=tuple(listing["option_names"]),
        implied=listing["implied"],
        presets={name: tuple(options) for name, options in listing["presets"].items()},
        param_names=tuple(listing["param_names"]),
        text_names=tuple(listing["text_names"]),
        array_ranks=listing["array_ranks"],
    )


def gymnasium_id(env_id: str) -> str:
    """Return the id under which Gymnasium has one of Shoal's. Its ids have only one namespace."""
    return f"shoal/{env_id.replace('/', '-')}"


class SpecKwargs(dict[str, Any]):
    """The kwargs of a spec in Gymnasium's registry, which name the env as `shoal.make` takes it.

    In its "sync" and "async" modes, `make_vec` passes them on to `gymnasium.make`, which has an
    `id` of its own. It first pops the mode, with its own argument as the default. The id then
    becomes "_id", which `shoal.Env` takes too.
    """

    def pop(self, key: str, /, *default: Any) -> Any:
        value = super().pop(key, *default)
        if key == "vectorization_mode" and value in MODES_OF_SINGLE_ENVS:
            self["_id"] = super().pop("id")
        return value

    def __deepcopy__(self, memo: dict[int, Any]) -> SpecKwargs:
        return SpecKwargs(copy.deepcopy(dict(self), memo))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)  # so that no pickle names this class


def gymnasium_spec(entry: Entry, limit: int | None, kwargs: dict[str, Any]) -> EnvSpec:
    """Return the spec from which `gymnasium.make_vec` makes an id with these arguments."""
    return EnvSpec(
        gymnasium_id(entry.id),
        vector_entry_point="shoal:make",
        reward_threshold=entry.reward_threshold,
        max_episode_steps=limit,
        kwargs=kwargs,
    )


def register(entry: Entry) -> None:
    """Add or replace an id, here and in Gymnasium's registry."""
    spec = gymnasium_spec(entry, entry.max_episode_steps, SpecKwargs(id=entry.id))
    spec.entry_point = "shoal:Env"
    ENTRIES[entry.id], gymnasium.registry[spec.id] = entry, spec


def register_if_free(entry: Entry) -> str:
    """Add an unpickled id, unless this process has one of that name. Return it pinned."""
    with LOCK.held():
        if entry.id not in ENTRIES:
            register(entry)
    return entry.pinned_id


ENTRIES: dict[str, Entry] = {}
for built_in in _core.catalog():
    register(read_listing(built_in))

BUILT_IN_FAMILIES = tuple(dict.fromkeys(entry.family for entry in ENTRIES.values()))


def explain_missing(env_id: str) -> str | None:
    """Return the reason or the equivalent for an id that a reference has and Shoal lacks."""
    families = {name: _families.find(name) for name in BUILT_IN_FAMILIES}
    for family in families.values():
        if env_id in family.retired_ids:
            return f"{env_id} no longer runs in Gymnasium: {family.retired_ids[env_id]}"
    reason = absent.explain(env_id)  # before the families, as Tetris-v0 is Jumanji's and not ALE's
    for name, family in families.items():
        ids = {entry.id: entry.implied for entry in ENTRIES.values() if entry.family == name}
        reason = reason or family.explain_missing(env_id, ids)
    return reason


def check_id(env_id: str, known: Collection[str]) -> None:
    """Refuse an id that is not among `known`. Only one that no reference has gets the nearest."""
    if not isinstance(env_id, str):
        advice = "; shoal.register_env gives one to a Python env" if callable(env_id) else ""
        raise TypeError(f"an env id is a string such as 'CartPole-v1', not {env_id!r}{advice}")
    if env_id in known:
        return
    if env_id in ENTRIES:
        raise ValueError(f"this interface's library has no {env_id}; use shoal.make({env_id!r})")
    if env_id.startswith(f"{PYTHON_FAMILY}/"):
        raise ValueError(f"{env_id} is not registered in this process; call shoal.register_env")
    if reason := explain_missing(env_id):
        raise ValueError(reason)
    _core.fail_unknown("env id", env_id, list(known))


def with_version(name: str) -> str:
    """Return the id that Gymnasium takes a name without a version for, or else the name."""
    # Gymnasium has ale-py's ids only once that is imported. The newest of a bare "Pong" is v4.
    if f"ALE/{name}-v5" in ENTRIES:
        # "Blackjack" is a game too, but Gymnasium means its own env
        version = gymnasium.envs.registration.find_highest_version(None, name)
        return f"{name}-v{4 if version is None else version}"
    pattern = rf"{re.escape(name)}[-_]v(\d+)"  # PettingZoo's names have an underscore
    found = (re.fullmatch(pattern, id) for id in (*ENTRIES, *gymnasium.registry))
    versions = {int(match[1]): match[0] for match in found if match}
    return versions[max(versions)] if versions else name


def find(env_id: str) -> Entry:
    """Return an id's entry, or raise an error that says why there is none."""
    if isinstance(env_id, LoadedId):
        return env_id.entry
    if isinstance(env_id, str) and env_id not in ENTRIES:
        env_id = with_version(env_id)
    check_id(env_id, ENTRIES)
    return ENTRIES[env_id]


def list_envs(family: str | None = None) -> list[str]:
    """Return every env id, or those of one family such as "atari"."""
    families = sorted({USER_FAMILY, PYTHON_FAMILY, *(entry.family for entry in ENTRIES.values())})
    if family is not None and family not in families:
        _core.fail_unknown("family", str(family), families)
    return sorted(entry.id for entry in ENTRIES.values() if family in (None, entry.family))
