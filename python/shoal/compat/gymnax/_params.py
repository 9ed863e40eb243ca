"""gymnax's EnvParams: a frozen dataclass for each kind of env, whose fields are pytree leaves."""

from __future__ import annotations

import dataclasses
import functools
import math
from typing import TYPE_CHECKING, Any

import jax
import numpy as np

from shoal import _registry
from shoal._env_base import describe
from shoal._xla import ffi
from shoal.compat.gymnax._tables import find_table
from shoal.jax import _operands

if TYPE_CHECKING:
    from shoal.jax import Env

LIMIT = "max_steps_in_episode"


def make_params(values: dict[str, Any]) -> Any:
    """Return an EnvParams with these fields. Stored pickles call this function by its name."""
    return params_type(tuple(values))(**values)


@functools.cache
def params_type(names: tuple[str, ...]) -> type:
    methods = {
        "replace": dataclasses.replace,
        "__reduce__": lambda self: (make_params, (vars(self),)),
    }
    made = dataclasses.make_dataclass("EnvParams", names, frozen=True, namespace=methods)
    return jax.tree_util.register_dataclass(made, names, ())


class Translator:
    """Converts between gymnax's params and those of one pure env."""

    def __init__(self, env: Env) -> None:
        table = find_table(_registry.find(env.id))
        self.vectors = table.vectors
        own = {name: option.number for name, option in describe(env).params.items()}
        self.values: dict[str, Any] = {
            k: table.derived[k](own) if math.isnan(v) else v for k, v in own.items()
        }
        self.limit = env.max_episode_steps

    def defaults(self) -> Any:
        values = dict(self.values)
        for name, elements in self.vectors.items():
            values[name] = np.array([values.pop(element) for element in elements])
        return make_params({LIMIT: self.limit} | values)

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
        limit = getattr(params, LIMIT)
        return changes if is_known_to_be(limit, self.limit) else changes | {_operands.LIMIT: limit}


def is_known_to_be(value: Any, number: float) -> bool:
    """Return whether `value` is concrete, and equal to `number`."""
    return not ffi.is_traced(value) and bool(np.all(np.asarray(value) == number))
