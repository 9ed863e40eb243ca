"""A typed, read-only description of an open env: its sizes, arrays and options."""

from __future__ import annotations

import dataclasses
import math
from typing import TYPE_CHECKING, Any, Self

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from numpy.typing import NDArray

    from shoal._engine.arguments import Autoreset
    from shoal._engine.origin import Origin

# The engine's own state column that says whether each env is running, has ended or was never reset.
PHASE = "_phase"
ELAPSED = "_elapsed"  # and the one that counts its steps
# The infos that have a meaning in an env with players.
CURRENT_PLAYER, MASK = "current_player", "legal_action_mask"
OBS_PER_PLAYER = "obs_per_player"  # the option that gives all the views of a turn-based env


@dataclasses.dataclass(frozen=True, slots=True)
class Part:
    """A member of the C struct that a state column holds. See shoal/types.h."""

    name: str
    dtype: str
    offset: int
    count: int
    stride: int  # 0 if the elements are contiguous

    @property
    def is_contiguous(self) -> bool:
        return self.count == 1 or self.stride in (0, np.dtype(self.dtype).itemsize)


@dataclasses.dataclass(frozen=True, slots=True, eq=False)
class Field:
    """The name, dtype, shape and bounds of an array, for one env. See shoal/types.h."""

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
    parts: tuple[Part, ...]
    is_converted: bool = False  # even if it is discrete, its space has its dtype
    starts: NDArray[np.float64] | None = None  # each element's first choice, if any is not 0
    is_carried: bool = False  # a state column through which an episode depends on earlier ones

    @classmethod
    def read(cls, members: Mapping[str, Any]) -> Self:
        """Convert one field of what the extension's `describe` returns."""
        parts = tuple(Part(**part) for part in members.get("parts", ()))
        return cls(**{**members, "shape": tuple(members["shape"]), "parts": parts})

    def as_records(self, rows: NDArray[Any]) -> NDArray[Any]:
        """View a column of structs as a structured array. Any other column is returned as it is.

        Members whose elements are not contiguous are left out, as NumPy has no dtype for them.
        """
        if not self.parts:
            return rows
        parts = [part for part in self.parts if part.is_contiguous]
        size = math.prod(self.shape)
        layout: Any = {
            "names": [part.name for part in parts],
            "formats": [(part.dtype, (part.count,) if part.count > 1 else ()) for part in parts],
            "offsets": [part.offset for part in parts],
            "itemsize": size * rows.itemsize,
        }
        records: NDArray[Any] = rows.reshape(len(rows), size).view(np.dtype(layout))
        return records[:, 0]


@dataclasses.dataclass(frozen=True, slots=True)
class Option:
    """An option that the env declares, with the value that it was opened with."""

    name: str
    index: int  # among the env's options
    number: float  # NaN stands for None; with `words`, the index of the chosen one
    second: float  # the second value of a pair; otherwise equal to `number`
    is_flag: bool
    is_text: bool  # it takes a string, whose value the engine does not keep
    is_param: bool  # each env may have its own value
    words: tuple[str, ...]  # the only values that it takes, if not empty
    range: tuple[float, float] = (0, 0)  # ends included; two zeros accept any finite number
    is_whole: bool = False
    takes_none: bool = False
    takes_pair: bool = False
    is_range: bool = False  # it takes only a pair, the lower first


def read_options(options: Iterable[Mapping[str, Any]]) -> Mapping[str, Option]:
    return {each["name"]: Option(**{**each, "words": tuple(each["words"])}) for each in options}


@dataclasses.dataclass(frozen=True, slots=True, eq=False)
class Description:
    """An open pool or pure env, with every default filled in. It can be copied and pickled."""

    id: str
    autoreset: Autoreset
    origin: Origin | None  # None for a built-in env
    # The keyword arguments that make this env again, as values that later releases can unpickle.
    given_options: Mapping[str, Any]
    num_envs: int
    batch_size: int
    num_threads: int
    max_episode_steps: int
    isa: str
    step_nanos: float  # roughly what one step of one env costs
    can_fail: bool
    can_render: bool  # whether the env draws its frames in C
    has_half_a_renderer: bool  # a `render` function or a frame, but not both
    takes_jax_keys: bool  # whether its seeds stand for JAX's keys
    state: tuple[Field, ...]  # the engine's own columns start with an underscore
    outputs: tuple[Field, ...]  # as any wrappers leave them
    step_columns: tuple[Field, ...]  # the reward, the two flags, and the infos that wrappers add
    shares_statistics: bool  # whether a normaliser does so between envs
    players: tuple[str, ...]  # their names; none if the reward has no axis of them
    takes_turns: bool
    action: Field
    actions: tuple[Field, ...]  # the leaves of a Tuple or Dict action, which `action` packs
    options: Mapping[str, Option]
    reset_options: Mapping[str, Option]
    array_params: tuple[Field, ...]  # the options that are arrays, for all envs or for each
    action_names: tuple[str, ...]  # the reference's name for each action, if it has any
    state_fields: tuple[Field, ...]  # what `get` and `set` take; one that `is_info` is only read
    param_fields: tuple[Field, ...]  # the further fields of a pool

    @classmethod
    def read(cls, members: Mapping[str, Any]) -> Self:
        """Convert what the extension's `describe` returns, plus the members that Python adds."""
        own: dict[str, Any] = {"action": Field.read(members["action"])}
        own |= {key: tuple(members[key]) for key in ("action_names", "players")}
        lists: tuple[str, ...] = "state", "outputs", "actions", "array_params", "step_columns"
        lists += "state_fields", "param_fields"
        own |= {key: tuple(map(Field.read, members[key])) for key in lists}
        own |= {key: read_options(members[key]) for key in ("options", "reset_options")}
        return cls(**{**members, **own})

    @property
    def params(self) -> dict[str, Option]:
        """The options that may differ between envs."""
        return {name: option for name, option in self.options.items() if option.is_param}

    @property
    def fields(self) -> dict[str, Field]:
        """The fields of named state. Those that start with an underscore are for adapters."""
        fields: dict[str, Field] = {}
        for field in self.state_fields + self.param_fields:
            fields.setdefault(field.name, field)  # a user's param may hide the engine's field
        return fields

    @property
    def has_mask(self) -> bool:
        """Whether the info says which actions are legal."""
        return bool(self.players) and any(f.is_info and f.name == MASK for f in self.outputs)

    def check_one_reward(self, interface: str) -> None:
        """Refuse an env with players, for an interface that has one reward for each env."""
        if self.players:
            raise ValueError(
                f"{self.id} has a reward for each player, and {interface} has one for each env; "
                "use shoal.make, shoal.jax.make or shoal.compat.pettingzoo"
            )

    def column(self, name: str) -> Field:
        """Return the state column with this name."""
        return {field.name: field for field in self.state}[name]
