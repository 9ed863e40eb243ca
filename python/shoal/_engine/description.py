"""A typed, read-only description of an open env: its sizes, arrays and options."""

from __future__ import annotations

import dataclasses
import types
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    import numpy as np
    from numpy.typing import NDArray

# The engine's own state column that says whether each env is running, has ended or was never reset.
PHASE = "_phase"


@dataclasses.dataclass(frozen=True, slots=True, eq=False)
class Field:
    """One env's part of an array. `shoal_field` in shoal/types.h explains the members."""

    name: str
    dtype: str
    shape: tuple[int, ...]
    choices: int
    each_choices: NDArray[np.int32] | None
    range: tuple[float, float]
    low: NDArray[np.float64] | None
    high: NDArray[np.float64] | None
    is_info: bool
    is_step_only: bool
    is_binary: bool
    is_text: bool

    @classmethod
    def read(cls, members: Mapping[str, Any]) -> Self:
        return cls(**{**members, "shape": tuple(members["shape"])})


@dataclasses.dataclass(frozen=True, slots=True)
class Option:
    """An option that the env declares, with the value that it was opened with."""

    name: str
    index: int  # among the env's options
    number: float  # NaN for None, and for a word its index
    second: float  # of a pair, and otherwise `number` again
    is_flag: bool
    is_text: bool  # the engine does not keep the text
    is_param: bool  # each env may have its own value
    words: tuple[str, ...]  # if there are any, it takes only these


def read_options(options: Iterable[Mapping[str, Any]]) -> Mapping[str, Option]:
    return types.MappingProxyType(
        {each["name"]: Option(**{**each, "words": tuple(each["words"])}) for each in options}
    )


@dataclasses.dataclass(frozen=True, slots=True, eq=False)
class Description:
    """What a pool or a pure env turned out to be, with every default filled in."""

    num_envs: int
    batch_size: int
    num_threads: int
    max_episode_steps: int
    isa: str
    step_nanos: float  # roughly what one step of one env costs
    can_fail: bool
    can_render: bool  # the engine draws its frames
    state: tuple[Field, ...]  # the engine's own columns start with an underscore
    outputs: tuple[Field, ...]
    action: Field
    actions: tuple[Field, ...]  # of a Tuple or a Dict; `action` is then the row that packs them
    options: Mapping[str, Option]
    reset_options: Mapping[str, Option]

    @classmethod
    def read(cls, members: Mapping[str, Any]) -> Self:
        """Convert what the extension module's `describe` returns."""
        own: dict[str, Any] = {"action": Field.read(members["action"])}
        own |= {
            key: tuple(map(Field.read, members[key])) for key in ("state", "outputs", "actions")
        }
        own |= {key: read_options(members[key]) for key in ("options", "reset_options")}
        return cls(**{**members, **own})

    @property
    def params(self) -> dict[str, Option]:
        """The options that may differ between envs."""
        return {name: option for name, option in self.options.items() if option.is_param}

    def column_index(self, name: str) -> int:
        """Return where a column is in `state`."""
        return [field.name for field in self.state].index(name)
