"""The env ids, and what Python needs to know about each before it makes a pool."""

import dataclasses
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from shoal import _core
from shoal._engine import arguments
from shoal._engine.origin import Origin
from shoal._families import FAMILIES, EnvPoolForm, Family


@dataclasses.dataclass(frozen=True)
class Entry:
    id: str
    family: str
    max_episode_steps: int | None
    reward_threshold: float | None
    option_names: tuple[str, ...]
    address: int | None = None  # of a shoal_env that is not built in
    task: str | None = None  # what the id stands for, where several share an env: a game's name
    presets: Mapping[str, tuple[str, ...]] = dataclasses.field(default_factory=dict)  # options
    param_names: tuple[str, ...] = ()  # the options that may differ between envs
    origin: Origin | None = None

    def option_names_with(self, options: Mapping[str, Any]) -> tuple[str, ...]:
        """Return the names that the env takes, which depend on any preset among `options`."""
        preset = options.get("preset")
        if preset is None or not self.presets:
            return self.option_names + self.traits.python_options
        if not isinstance(preset, str) or preset not in self.presets:
            _core.fail_unknown("preset", str(preset), list(self.presets))
        return self.presets[preset]

    def check_option_names(self, options: Mapping[str, Any], others: Iterable[str]) -> None:
        """Refuse options that the env lacks, and suggest near names among its own and `others`."""
        own = self.option_names_with(options)
        for name in options:
            if name == "seed":
                raise ValueError("unknown option 'seed'; pass it to reset instead")
            if name not in own:
                known = [*arguments.public(own), *arguments.COMMON_OPTIONS, *others]
                _core.fail_unknown("option", name, known)

    @property
    def traits(self) -> Family:
        return FAMILIES.get(self.family, Family())

    @property
    def envpool(self) -> EnvPoolForm | None:
        return self.traits.envpool(self.id, self.task)


def read_catalog() -> Iterator[Entry]:
    for env_id, family, goal, task, ((_, limit, options), *others), params in _core.catalog():
        threshold = None if math.isnan(goal) else goal
        presets = {str(name): tuple(names) for name, _, names in others}
        yield Entry(
            env_id,
            family,
            limit or None,
            threshold,
            tuple(options),
            None,
            task,
            presets,
            tuple(params),
        )


def gymnasium_spec(entry: Entry, limit: int | None, kwargs: dict[str, Any]) -> EnvSpec:
    return EnvSpec(
        f"shoal/{entry.id.replace('/', '-')}",  # an id has room for one namespace
        vector_entry_point="shoal:make",
        reward_threshold=entry.reward_threshold,
        max_episode_steps=limit,
        kwargs={"id": entry.id, **kwargs},
    )


def register(entry: Entry) -> None:
    spec = gymnasium_spec(entry, entry.max_episode_steps, {})
    ENTRIES[entry.id], gymnasium.registry[spec.id] = entry, spec


ENTRIES: dict[str, Entry] = {}
for built_in in read_catalog():
    register(built_in)


def check_retired(env_id: str) -> None:
    for family in FAMILIES.values():
        if env_id in family.retired:
            raise ValueError(f"{env_id} no longer runs in Gymnasium: {family.retired[env_id]}")


def find(env_id: str) -> Entry:
    if not isinstance(env_id, str):
        raise TypeError(f"an env id is a string such as 'CartPole-v1', not {env_id!r}")
    if env_id not in ENTRIES:
        check_retired(env_id)
        _core.fail_unknown("env id", env_id, list(ENTRIES))
    return ENTRIES[env_id]


def list_envs(family: str | None = None) -> list[str]:
    """Return every env id, or those of one family such as "atari"."""
    families = sorted({*FAMILIES, *(entry.family for entry in ENTRIES.values())})
    if family is not None and family not in families:
        _core.fail_unknown("family", str(family), families)
    return sorted(entry.id for entry in ENTRIES.values() if family in (None, entry.family))
