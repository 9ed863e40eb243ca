"""What the adapter must know of a game, beyond the description of its env."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class Member(NamedTuple):
    """Where one member of a craftax struct is, on the last axis of a field."""

    place: int | slice
    dtype: type | None = None  # if it is not the field's


@dataclass(frozen=True)
class Game:
    # The names in the info, in the order of the env's `achievements`.
    achievements: Sequence[str]
    # Whether the info has Crafter's `score`.
    has_score: bool
    # The params that are bools.
    flags: Sequence[str]
    # craftax's StaticEnvParams, which are fixed.
    static_params: Mapping[str, Any]
    # The fields that pack one of craftax's structs, each with its members.
    structs: Mapping[str, Mapping[str, Member]]
    # Returns whether an EnvState is terminal, time limit apart.
    is_over: Callable[[Any], Any]
