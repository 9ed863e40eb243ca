"""A stack of wrappers, and its form as the options that the engine plans it from."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import gymnasium


@dataclasses.dataclass(frozen=True)
class Wrapper:
    """The arguments of one of `shoal.wrappers`. The engine checks them when an env is made."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, gymnasium.Env | gymnasium.vector.VectorEnv):
                raise TypeError(
                    f"{type(self).__name__} takes no env; give it to one in wrappers=[...]"
                )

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
        if isinstance(wrapper, type) and issubclass(wrapper, Wrapper):
            raise TypeError(f"{wrapper.__name__} is a class; call it, as in {wrapper.__name__}()")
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


def as_plain(wrappers: Any) -> list[tuple[str, dict[str, Any]]]:
    """Return each wrapper's name and arguments, which JSON can hold."""
    return [
        (
            engine_name(each),
            {field.name: getattr(each, field.name) for field in dataclasses.fields(each)},
        )
        for each in read(wrappers)
    ]


def from_plain(wrappers: Sequence[tuple[str, dict[str, Any]]]) -> list[Wrapper]:
    classes = {each.__name__: each for each in Wrapper.__subclasses__()}
    return [classes[name](**arguments) for name, arguments in wrappers]
