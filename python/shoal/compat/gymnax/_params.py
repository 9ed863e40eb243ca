"""gymnax's EnvParams: a frozen dataclass for each kind of env, whose fields are pytree leaves."""

from __future__ import annotations

import dataclasses
import functools
import math
import warnings
from typing import TYPE_CHECKING, Any

import jax
import numpy as np

from shoal import _extras
from shoal._env_base import describe
from shoal._xla import ffi
from shoal.compat.gymnax._tables import NO_LIMIT, find_table
from shoal.jax import _operands

if TYPE_CHECKING:
    from shoal.jax import Env

LIMIT = "max_steps_in_episode"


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


class Translator:
    """Converts between gymnax's params and those of one pure env."""

    def __init__(self, env: Env) -> None:
        table = self.table = find_table(describe(env))
        self.vectors = table.vectors
        own = {name: option.number for name, option in describe(env).params.items()}
        self.optional = [field.name for field in describe(env).array_params]
        if table.starts_as_none:
            self.optional, own = [*own, *self.optional], {}
        self.values: dict[str, Any] = {
            k: table.derived[k](own) if math.isnan(v) else v for k, v in own.items()
        }
        self.limit = min(env.max_episode_steps, table.own_limit)

    def defaults(self) -> Any:
        values = {k: self.table.types.get(k, float)(v) for k, v in self.values.items()}
        for name, elements in self.vectors.items():
            values[name] = np.array([values.pop(element) for element in elements])
        return make_params({LIMIT: self.limit} | values | dict.fromkeys(self.optional))

    def changes(self, params: Any) -> dict[str, Any]:
        """Return the params for the env's step: none if all are defaults, which is fastest."""
        if params is None:
            return {}
        elements = {
            element: getattr(params, name)[index]
            for name, names in self.vectors.items()
            for index, element in enumerate(names)
        }
        given = {k: elements[k] if k in elements else getattr(params, k) for k in self.values}
        # pass all or none, or else Shoal would derive a param again that gymnax keeps as it is
        changes = {} if all(map(is_known_to_be, given.values(), self.values.values())) else given
        # params that an earlier release pickled lack these fields
        changes |= {k: v for k in self.optional if (v := getattr(params, k, None)) is not None}
        limit = getattr(params, LIMIT)
        if is_known_to_be(limit, self.limit):
            return changes
        self.warn_if_out_of_reach(limit)
        return changes | {_operands.LIMIT: limit}

    def warn_if_out_of_reach(self, limit: Any) -> None:
        """Warn of a time limit that the env's own would come before."""
        own, option = self.table.own_limit, self.table.limit_option
        if option and not ffi.is_traced(limit) and own < np.max(limit) < NO_LIMIT:
            warnings.warn(
                f"this env truncates its episodes within {own} steps, whatever {LIMIT} is; "
                f"for longer ones, give {option} to make",
                stacklevel=2,
            )


def is_known_to_be(value: Any, number: float) -> bool:
    """Return whether `value` is concrete, and equal to `number`."""
    return not ffi.is_traced(value) and bool(np.all(np.asarray(value) == number))
