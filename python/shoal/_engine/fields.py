"""Named state: the arguments of `get` and `set`, and a record of the params that have been set."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from shoal import _core
from shoal._engine import arguments

if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator

    from numpy.typing import ArrayLike, NDArray

    from shoal._engine.description import Field


def find(fields: Mapping[str, Field], name: str) -> Field:
    if not isinstance(name, str):
        raise TypeError(f"a field's name is a string, not {name!r}")
    if name not in fields:
        if below := [each for each in fields if each.startswith(f"{name}/")]:
            raise TypeError(f"{name} takes a dict, as it stands for the fields {below}")
        _core.fail_unknown("field", name, arguments.public(fields))
    return fields[name]


def check_attribute(names: Collection[str], name: str) -> None:
    """Refuse an attribute that is no field, with the error that vector envs' callers catch."""
    if not any(each == name or each.startswith(f"{name}/") for each in names):
        raise AttributeError(f"these envs have no attribute {name!r}, only {list(names)}")


def each_row(rows: Any) -> list[Any]:
    """Split what `get` returned into each env's value."""
    if not isinstance(rows, dict):
        return list(rows)
    columns = map(each_row, rows.values())
    return [dict(zip(rows, own, strict=True)) for own in zip(*columns, strict=True)]


def join_rows(values: Any) -> Any:
    """Undo `each_row` for a list of dicts. Anything else is as `set` takes it already."""
    if not (isinstance(values, list | tuple) and values and isinstance(values[0], Mapping)):
        return values
    return {key: join_rows([own[key] for own in values]) for key in values[0]}


def gather(fields: Mapping[str, Field], name: str, read: Callable[[Field], Any]) -> Any:
    """Read one field, or a dict of the fields whose names start with `name` and a slash."""
    if isinstance(name, str) and name not in fields:
        below = (each.removeprefix(f"{name}/") for each in fields if each.startswith(f"{name}/"))
        if keys := dict.fromkeys(each.split("/")[0] for each in below):
            return {key: gather(fields, f"{name}/{key}", read) for key in keys}
    return read(find(fields, name))


def pair_up(
    fields: Mapping[str, Field], values: Mapping[str, Any], path: str = ""
) -> Iterator[tuple[Field, Any]]:
    """Yield each field that `values` sets, with its value. Dicts nest as `gather`'s do."""
    if not isinstance(values, Mapping):
        raise TypeError(f"set takes a dict of values by name, not {type(values).__name__}")
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from pair_up(fields, value, f"{path}{name}/")
        elif (field := find(fields, f"{path}{name}")).is_info:
            raise ValueError(f"the field {field.name} can only be read")
        else:
            yield field, np.nan if value is None else value


def check_shape(name: str, shape: tuple[int, ...], own: tuple[int, ...]) -> None:
    """Refuse a shape that does not end in one env's own, even if it would broadcast to that."""
    if own and shape[-len(own) :] != own:
        raise ValueError(f"{name} must have shape {own} after any env axes, not {shape}")


def read_rows(
    fields: Mapping[str, Field], values: Mapping[str, Any], count: int
) -> dict[str, NDArray[Any]]:
    """Return a new array with `count` rows for each field that `values` sets."""
    rows = {}
    for field, value in pair_up(fields, values):
        array = arguments.as_numbers(field.name, value)
        check_shape(field.name, array.shape, field.shape)
        axes = array.shape[: array.ndim - len(field.shape)]
        if axes not in ((), (1,), (count,)):
            raise ValueError(f"{field.name} has shape {axes} over envs, but is for {count} envs")
        rows[field.name] = np.broadcast_to(array, (count, *field.shape)).copy()
    return rows


class SetParams:
    """The params that `set` has given a pool's envs. No snapshot has them."""

    def __init__(self, params: Iterable[Field]) -> None:
        self.names = {field.name for field in params}
        self.given: dict[str, NDArray[np.bool_]] = {}  # by name, the envs that may have been set

    def note(self, names: Iterable[str], env_ids: ArrayLike | None, size: int) -> None:
        """Record a `set` that a pool of `size` envs has not refused."""
        envs = slice(None) if env_ids is None else np.asarray(env_ids, np.intp)
        for name in self.names.intersection(names):
            self.given.setdefault(name, np.zeros(size, bool))[envs] = True

    def repeat(
        self, pool: _core.Pool, params: Mapping[str, tuple[NDArray[np.bool_], NDArray[Any]]]
    ) -> None:
        """Give a new pool the params that `for_pickle` found."""
        numbers = {}  # these are set together, as one may bound another
        for name, (is_given, values) in params.items():
            self.given[name] = is_given.copy()
            if values.ndim > 1:
                pool.set({name: values[is_given]}, np.flatnonzero(is_given))
            else:
                numbers[name] = np.where(is_given, values, pool.get(name, None))
        if numbers:
            pool.set(numbers, None)

    def for_pickle(self, pool: _core.Pool) -> dict[str, Any]:
        """Return a pickle's further items, with a format that older releases refuse."""
        copies = {name: (envs.copy(), pool.get(name, None)) for name, envs in self.given.items()}
        return {"format": arguments.NEWEST_PICKLE_FORMAT, "params": copies} if copies else {}
