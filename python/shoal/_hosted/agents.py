"""Several agents' observations or actions as one value, with a leading axis of players.

The arrays of a Dict or a Tuple get that axis one by one. A shorter 1-D Box is padded at its end
with zeros, whose bounds are both 0, and Discretes become one MultiDiscrete. Spaces that differ in
any other way are not stacked, and make a Dict by the agents' names.
"""

from __future__ import annotations

import dataclasses
import functools
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from gymnasium import spaces

from shoal._engine.spaces import parts_of

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence

    from numpy.typing import NDArray

Space: TypeAlias = spaces.Space[Any]
ARRAYS = spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary


def map_leaves(function: Callable[..., Any], space: Space, *values: Any) -> Any:
    """Return a tree like a space's values, with `function(leaf space, *leaves)` at each leaf."""
    parts = parts_of(space)
    if parts is None:
        return function(space, *values)
    mapped = {
        key: map_leaves(function, part, *(value[key] for value in values))
        for key, part in parts.items()
    }
    return tuple(mapped.values()) if isinstance(space, spaces.Tuple) else mapped


# ---------------------------------------------- values --------------------------------------------


def blank_leaf(space: Space) -> Any:
    """Return the value of a space that is nearest to zero."""
    if isinstance(space, spaces.Box):
        return np.zeros(space.shape, space.dtype).clip(space.low, space.high)
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        choices = space.n if isinstance(space, spaces.Discrete) else space.nvec
        return np.clip(0, space.start, space.start + choices - 1).astype(space.dtype)
    if isinstance(space, spaces.MultiBinary):
        return np.zeros(space.shape, space.dtype)
    return min(space.character_set) * space.min_length if isinstance(space, spaces.Text) else ""


def read_leaf(space: Space, value: Any) -> Any:
    """Return a value as an array of its space's shape. Text stays as it is."""
    if not isinstance(space, ARRAYS):
        return value
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{value!r:.100} does not hold numbers")
    if array.shape != space.shape:
        raise ValueError(f"an array has the shape {array.shape}, and not {space.shape}")
    return array


def stack_rows(rows: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Stack arrays of one shape, or 1-D ones with zeros after the shorter."""
    if rows[0].ndim != 1:
        return np.stack(rows)
    stacked = np.zeros((len(rows), max(map(len, rows))), np.result_type(*{r.dtype for r in rows}))
    for to, row in zip(stacked, rows, strict=True):
        to[: len(row)] = row
    return stacked


def take_row(index: int, space: Space, rows: Any) -> Any:
    """Return a copy of one row, without any padding beyond its own space."""
    is_scalar_box = isinstance(space, spaces.Box) and not space.shape  # whose values are arrays
    row = rows[index, ...] if is_scalar_box else rows[index]
    if not isinstance(row, np.ndarray):
        return row
    return (row[: space.shape[0]] if space.shape else row).copy()


def row_of(space: Space, stacked: Any, index: int) -> Any:
    """Return the value of `space` that is at an index of some stacked ones."""
    return map_leaves(functools.partial(take_row, index), space, stacked)


# ---------------------------------------------- spaces --------------------------------------------


def stack_array_spaces(own: Sequence[Any]) -> Space | None:
    first, shapes = own[0], {space.shape for space in own}
    if isinstance(first, spaces.Box):
        if len(shapes) > 1 and any(len(shape) != 1 for shape in shapes):
            return None
        low, high = stack_rows([s.low for s in own]), stack_rows([s.high for s in own])
        return spaces.Box(low, high, dtype=own[0].dtype)
    if len(shapes) > 1:
        return None
    if isinstance(first, spaces.MultiBinary):
        return spaces.MultiBinary((len(own), *first.shape))
    choices = [space.n if isinstance(space, spaces.Discrete) else space.nvec for space in own]
    starts = np.array([space.start for space in own])
    return spaces.MultiDiscrete(np.array(choices), first.dtype, start=starts)


def stack_spaces(own: Sequence[Space]) -> Space | None:
    """Return the space with a row for each of some spaces, or None if they have no such one."""
    first = own[0]
    if any(type(space) is not type(first) or space.dtype != first.dtype for space in own):
        return None
    if parts_of(first) is None:
        return stack_array_spaces(own) if isinstance(first, ARRAYS) else None
    parts = [parts_of(space) or {} for space in own]
    if any(each.keys() != parts[0].keys() for each in parts):
        return None
    stacked = {key: stack_spaces([each[key] for each in parts]) for key in parts[0]}
    found = [(key, space) for key, space in stacked.items() if space is not None]
    return with_parts(first, found) if len(found) == len(stacked) else None


def with_parts(like: Space, parts: list[tuple[Any, Space]]) -> Space:
    """Return a Tuple if `like` is one, and otherwise a Dict in the order of `parts`."""
    is_tuple = isinstance(like, spaces.Tuple)
    return spaces.Tuple(part for _, part in parts) if is_tuple else spaces.Dict(parts)


def unstack_box(space: spaces.Box, index: int) -> spaces.Box:
    low, high = space.low[index, ...], space.high[index, ...]
    if len(space.shape) == 2:
        is_used = (space.low != 0) | (space.high != 0)
        if is_used[:, -1].any():  # padding leaves at least one player's row full
            length = len(np.trim_zeros(is_used[index], "b"))
            low, high = low[:length], high[:length]
    return spaces.Box(low, high, dtype=low.dtype.type)


def unstack_space(space: Any, index: int, count: int) -> Space:
    """Return one player's own space, out of that of `count` players."""
    if (parts := parts_of(space)) is not None:
        return with_parts(space, [(k, unstack_space(v, index, count)) for k, v in parts.items()])
    if not isinstance(space, ARRAYS) or (space.shape or ())[:1] != (count,):
        raise ValueError(
            f"the space {space} has no leading axis of {count} players; if they take turns, the "
            "env needs an info named current_player"
        )
    if isinstance(space, spaces.Box):
        return unstack_box(space, index)
    if isinstance(space, spaces.MultiDiscrete):
        choices, start = space.nvec[index], space.start[index]
        if choices.ndim:
            return spaces.MultiDiscrete(choices, choices.dtype.type, start=start)
        return spaces.Discrete(choices, start=start)
    shape = (space.shape or ())[1:]
    return spaces.MultiBinary(shape) if shape else spaces.Discrete(2)


@dataclasses.dataclass(frozen=True)
class AgentSpaces:
    """Each agent's own space by name, and the one space that joins them."""

    own: dict[str, Space]
    joined: Space
    is_stacked: bool  # or else `joined` is a Dict of `own`

    @classmethod
    def of_agents(cls, own: dict[str, Space]) -> Self:
        stacked = stack_spaces(list(own.values()))
        if stacked is None:
            return cls(own, spaces.Dict(list(own.items())), is_stacked=False)
        return cls(own, stacked, is_stacked=True)

    @classmethod
    def of_stacked(cls, space: Space, names: Sequence[str]) -> Self:
        own = {name: unstack_space(space, index, len(names)) for index, name in enumerate(names)}
        return cls(own, space, is_stacked=True)

    def read(self, kind: str, name: str, value: Any, read: Callable[..., Any] = read_leaf) -> Any:
        """Pass each leaf of one agent's value through `read`, and name the agent in any error."""
        try:
            return map_leaves(read, self.own[name], value)
        except (LookupError, TypeError, ValueError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise ValueError(
                f"the {kind} of {name} does not fit its space, {self.own[name]}: {cause}"
            ) from None

    def join(self, values: Mapping[str, Any]) -> Any:
        """Join what `read` returned for some agents, with blank values for the others."""
        whole = {
            name: values[name] if name in values else map_leaves(blank_leaf, space)
            for name, space in self.own.items()
        }
        if not self.is_stacked:
            return whole
        return map_leaves(lambda _, *rows: stack_rows(rows), self.joined, *whole.values())

    def split(self, joined: Any, names: Iterable[str]) -> dict[str, Any]:
        """Return the own values of some agents."""
        if not self.is_stacked:
            return {name: joined[name] for name in names}
        indices = {name: index for index, name in enumerate(self.own)}
        return {name: row_of(self.own[name], joined, indices[name]) for name in names}
