"""Conversion between gymnax's EnvParams and the params of a pure env."""

from __future__ import annotations

import math
import warnings
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
import numpy as np

from shoal._engine.arguments import NO_LIMIT
from shoal._env_base import describe
from shoal._xla import ffi
from shoal.compat._params import is_known_to_be, make_params  # older pickles find it here
from shoal.compat.gymnax._tables import find_table
from shoal.jax import _keys, _operands

if TYPE_CHECKING:
    from shoal.jax import Env

LIMIT = "max_steps_in_episode"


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
        self.takes_any_limit = _keys.has_step_key(describe(env))

    def defaults(self) -> Any:
        values = {k: self.table.types.get(k, float)(v) for k, v in self.values.items()}
        for name, elements in self.vectors.items():
            values[name] = np.array([values.pop(element) for element in elements])
        return make_params({LIMIT: self.limit} | values | dict.fromkeys(self.optional))

    def changes(self, params: Any) -> dict[str, Any]:
        """Return the params for the env's step: none if all are defaults, which is fastest."""
        if params is None:
            return {}
        for name, names in self.vectors.items():
            if (length := len(getattr(params, name))) > len(names):
                raise ValueError(f"the param {name} has {length} elements, but takes {len(names)}")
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
        if self.takes_any_limit:  # gymnax only compares the time with it
            arrays = jnp if isinstance(limit, jax.Array) else np
            limit = arrays.where(limit >= NO_LIMIT, -1, arrays.ceil(arrays.maximum(limit, 1)))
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
