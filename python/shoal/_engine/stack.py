"""A stack of wrappers, and its form as the options that the engine plans it from."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any


@dataclasses.dataclass(frozen=True)
class Wrapper:
    """The arguments of one of `shoal.wrappers`. The engine checks them when an env is made."""

    def _options(self) -> Iterator[tuple[str, Any]]:
        """Yield the arguments as the engine takes them."""
        for field in dataclasses.fields(self):
            yield field.name, getattr(self, field.name)


def read(wrappers: Any) -> tuple[Wrapper, ...]:
    """Check the option `wrappers`, and return a copy that its caller cannot change."""
    if wrappers is None:
        return ()
    if not isinstance(wrappers, Sequence):
        raise TypeError(f"wrappers must be a list, not {wrappers!r}")
    for wrapper in wrappers:
        if not isinstance(wrapper, Wrapper):
            raise TypeError(
                f"{wrapper!r} is not one of Shoal's wrappers, such as shoal.wrappers.ClipAction()"
            )
    return copy.deepcopy(tuple(wrappers))


def engine_name(wrapper: Wrapper) -> str:
    """Return the name of a wrapper's class, or of the one that a user's subclass derives from."""
    return next(base.__name__ for base in type(wrapper).__mro__ if Wrapper in base.__bases__)


def as_options(wrappers: Sequence[Wrapper]) -> list[tuple[str, Any]]:
    return [
        option
        for wrapper in wrappers
        for option in (("wrapper", engine_name(wrapper)), *wrapper._options())  # noqa: SLF001
    ]
