"""dm_env's specs and observation tuples, as EnvPool makes them."""

from __future__ import annotations

import functools
import keyword
import re
from typing import TYPE_CHECKING, Any

import numpy as np
from dm_env import specs

from shoal._engine import spaces, trees
from shoal.compat.envpool._plan import Plan, record_type
from shoal.compat.envpool._players import PREFIX, pop_players

if TYPE_CHECKING:
    from shoal._engine.description import Field


def as_state(
    env_id: Any, players: dict[str, Any], obs: Any, info: dict[str, Any], has_pixels: bool
) -> Any:
    """Gather the ids, the observation and the env's own info in one named tuple."""
    parts = {"env_id": env_id, "players": record_type("players", tuple(players))(*players.values())}
    if isinstance(obs, dict):
        items = [*obs.items(), *info.items()]
    else:
        items = [*info.items(), ("pixels", obs)] if has_pixels else [("obs", obs), *info.items()]
    for key, value in items:
        name = attribute_name(key)
        while name in parts or keyword.iskeyword(name):
            name += "_"
        parts[name] = value
    return record_type("State", tuple(parts))(*parts.values())


@functools.cache
def attribute_name(key: Any) -> str:
    """Return a key as a named tuple's field. A Python env's may be any text, or a number."""
    name = re.sub(r"\W", "_", str(key))
    return name if name[:1].isalpha() else f"key_{name}"


def bounded(name: str, dtype: str, shape: tuple[int, ...], low: Any, high: Any) -> Any:
    """Return a BoundedArray, with a scalar for a bound that is the same for every element."""
    low, high = (b.flat[0] if (b == b.flat[0]).all() else b for b in map(np.asarray, (low, high)))
    return specs.BoundedArray(shape, dtype, low, high, name)


def field_spec(name: str, field: Field) -> Any:
    dtype, shape = field.dtype, field.shape
    if field.choices and not shape and field.starts is None:
        return specs.DiscreteArray(field.choices, dtype, name)
    if field.choices:
        low = 0 if field.starts is None else spaces.starts(field)
        return bounded(name, dtype, shape, low, low + spaces.choices(field) - 1)

    # These are EnvPool's defaults, although for floats the minimum is the least positive number.
    if np.dtype(dtype).kind == "f":
        widest: tuple[Any, Any] = np.finfo(dtype).tiny, np.finfo(dtype).max
    else:
        widest = spaces.whole_range(dtype)
    return bounded(name, dtype, shape, *(widest if 0 in shape else spaces.bounds(field, widest)))


def action_spec(plan: Plan) -> Any:
    if not plan.actions:
        return field_spec(plan.action_key, plan.action)
    leaves = {field.name: field_spec(field.name, field) for field in plan.actions}
    return trees.fill(trees.outline(list(leaves)), leaves)


def obs_spec(field: Field, plan: Plan) -> Any:
    has_bounds = field.low is not None or any(field.range)
    if field.dtype == "float64" and not has_bounds and not plan.form.is_dm_control:
        return bounded(field.name, "float64", field.shape, -np.inf, np.inf)
    return field_spec("pixels" if plan.has_pixels and field.name == "obs" else field.name, field)


def info_spec(key: str, field: Field) -> Any:
    return field_spec(key.removeprefix(PREFIX), field)


def observation_spec(plan: Plan) -> Any:
    fields = plan.outputs
    obs, _ = trees.nest(fields, [obs_spec(field, plan) for field in fields])
    by_name = {field.name: field for field in fields}
    info = {theirs: info_spec(theirs, by_name[ours]) for theirs, ours in plan.info_keys.items()}
    info |= {field.name: info_spec(field.name, field) for field in plan.derived_fields()}
    env_id = bounded("env_id", "int32", (), *spaces.whole_range("int32"))
    players = {"env_id": env_id} | (pop_players(info) if plan.players else {})
    return as_state(env_id, players, obs, info, plan.has_pixels)
