"""The env ids, and what Python needs to know about each before it makes a pool."""

import dataclasses
import math

from shoal import _core
from shoal._families import FAMILIES, EnvPoolForm, Family


@dataclasses.dataclass(frozen=True)
class Entry:
    id: str
    family: str
    max_episode_steps: int | None
    reward_threshold: float | None
    option_names: tuple[str, ...]
    address: int | None = None  # of a shoal_env that is not built in

    @property
    def traits(self) -> Family:
        return FAMILIES.get(self.family, Family())

    @property
    def envpool(self) -> EnvPoolForm:
        return self.traits.envpool.get(self.id, EnvPoolForm())


ENTRIES = {
    env_id: Entry(env_id, family, limit, None if math.isnan(goal) else goal, tuple(options))
    for env_id, family, limit, goal, options in _core.catalog()
}


def find(env_id: str) -> Entry:
    if not isinstance(env_id, str):
        raise TypeError(f"an env id is a string such as 'CartPole-v1', not {env_id!r}")
    if env_id not in ENTRIES:
        _core.fail_unknown("env id", env_id, list(ENTRIES))
    return ENTRIES[env_id]


def list_envs(family: str | None = None) -> list[str]:
    """Return every env id, or those of one family such as "classic_control"."""
    families = sorted({entry.family for entry in ENTRIES.values()})
    if family is not None and family not in families:
        _core.fail_unknown("family", str(family), families)
    return sorted(entry.id for entry in ENTRIES.values() if family in (None, entry.family))
