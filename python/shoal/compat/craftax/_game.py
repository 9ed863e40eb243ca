"""What the adapter must know of a game, beyond the description of its env."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Member(NamedTuple):
    """Where one array of craftax's state is, on the last axes of a field."""

    place: int | slice | tuple[int | slice, ...] = ()
    dtype: type | None = None  # if it is not the field's
    field: str | None = None  # if it does not have the attribute's name


@dataclass(frozen=True)
class Game:
    # The params that are bools.
    flags: Sequence[str]
    # craftax's StaticEnvParams, which are fixed.
    static_params: Mapping[str, Any]
    # The attributes that are structs, each with its members.
    structs: Mapping[str, Mapping[str, Member]]
    # Returns whether an EnvState is terminal, time limit apart.
    is_over: Callable[[Any], Any]
    # The other attributes that are only a part of a field.
    parts: Mapping[str, Member] = field(default_factory=dict)
    # The attributes that are computed from an EnvState's others, so that `replace` ignores them.
    derived: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
