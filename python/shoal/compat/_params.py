"""The EnvParams of JAX libraries: frozen dataclasses whose fields are pytree leaves."""

import dataclasses
import functools
from typing import Any

import jax
import numpy as np

from shoal import _extras
from shoal._xla import ffi


class EnvParams:
    """The base of every env's params, whose fields are its constants and its time limit."""

    __module__ = "shoal.compat.gymnax"

    def replace(self, **changes: Any) -> Any:
        """Return a copy with other values in some fields."""
        return type(self)(**vars(self) | changes)

    def __reduce__(self) -> tuple[Any, ...]:
        return make_params, (vars(self),)


def make_params(values: dict[str, Any]) -> Any:
    """Return an EnvParams with these fields. Stored pickles call this function by its name."""
    return params_type(tuple(values))(**values)


@functools.cache
def params_type(names: tuple[str, ...]) -> type:
    fields = [(name, Any, None) for name in names]
    made = dataclasses.make_dataclass("EnvParams", fields, bases=(EnvParams,), frozen=True)
    if flax := _extras.import_if_present("flax"):
        register_with_flax(made, flax.serialization)
    return jax.tree_util.register_dataclass(made, names, ())


def register_with_flax(kind: type, serialization: Any) -> None:
    """Make flax serialise params as a dict of their fields, as it does gymnax's own."""

    def save(params: Any) -> Any:
        return serialization.to_state_dict(vars(params))

    def restore(params: Any, saved: Any) -> Any:
        unset = {name: None for name, value in vars(params).items() if value is None}
        return kind(**serialization.from_state_dict(vars(params), unset | saved))

    serialization.register_serialization_state(kind, save, restore)


def is_known_to_be(value: Any, number: float) -> bool:
    """Return whether `value` is concrete, and equal to `number`."""
    return not ffi.is_traced(value) and bool(np.all(np.asarray(value) == number))
