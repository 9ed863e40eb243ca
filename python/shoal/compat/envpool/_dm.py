"""The flavour that returns a batched dm_env.TimeStep."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import dm_env
import numpy as np
from dm_env import specs

from shoal._engine import spaces, trees
from shoal.compat.envpool._pool import EnvPool
from shoal.compat.envpool._spec import EnvSpec, record_type

if TYPE_CHECKING:
    from shoal._engine.description import Field

Players = record_type("players", ("env_id",))


def as_state(env_id: Any, players_env_id: Any, obs: Any, info: dict[str, Any]) -> Any:
    """Gather the ids, the observation and the env's own info in one named tuple."""
    parts = {"env_id": env_id, "players": Players(players_env_id)}
    parts |= obs if isinstance(obs, dict) else {"obs": obs}
    parts |= info
    return record_type("State", tuple(parts))(*parts.values())


def bounded(name: str, dtype: str, shape: tuple[int, ...], low: Any, high: Any) -> Any:
    low, high = (b.flat[0] if (b == b.flat[0]).all() else b for b in map(np.asarray, (low, high)))
    return specs.BoundedArray(shape, dtype, low, high, name)


def field_spec(name: str, field: Field) -> Any:
    dtype, shape = field.dtype, field.shape
    if field.choices and not shape:
        return specs.DiscreteArray(field.choices, dtype, name)
    if field.choices:
        return bounded(name, dtype, shape, 0, spaces.choices(field) - 1)

    # These are EnvPool's defaults, although for floats the minimum is the least positive number.
    if np.dtype(dtype).kind == "f":
        widest: tuple[Any, Any] = np.finfo(dtype).tiny, np.finfo(dtype).max
    else:
        widest = spaces.whole_range(dtype)
    return bounded(name, dtype, shape, *spaces.bounds(field, widest))


def obs_spec(field: Field, spec: EnvSpec) -> Any:
    has_bounds = field.low is not None or any(field.range)
    if field.dtype == "float64" and not has_bounds and not spec._form.is_dm_control:
        return bounded(field.name, "float64", field.shape, -np.inf, np.inf)
    return field_spec(field.name, field)


def observation_spec(spec: EnvSpec) -> Any:
    fields = spec._layout.outputs
    obs, _ = trees.nest(fields, [obs_spec(field, spec) for field in fields])
    by_name = {field.name: field for field in fields}
    info = {theirs: field_spec(theirs, by_name[ours]) for theirs, ours in spec._info.items()}
    env_id = bounded("env_id", "int32", (), *spaces.whole_range("int32"))
    return as_state(env_id, env_id, obs, info)


class DMEnvPool(EnvPool, dm_env.Environment):  # type: ignore[misc]
    _is_dm = True

    def __init__(self, spec: EnvSpec) -> None:
        super().__init__(spec)
        self._keeps_discount = spec._form.is_dm_control

    def observation_spec(self) -> Any:
        return self.spec.observation_spec()

    def action_spec(self) -> Any:
        return self.spec.action_spec()

    def _as_step(self, obs: Any, reward: Any, terminated: Any, truncated: Any, info: Any) -> Any:
        own_info = {theirs: info[ours] for theirs, ours in self._info_keys}
        state = as_state(info["env_id"], info["env_id"].copy(), obs, own_info)

        # FIRST, MID and LAST are 0, 1 and 2. As in EnvPool, a time limit zeroes the discount too,
        # but for dm_control's tasks.
        is_last = terminated | truncated
        is_first = info["_is_first"] if "_is_first" in info else info["elapsed_step"] == 0
        step_type = (~is_first).astype(np.int32) + is_last
        discount = (~terminated if self._keeps_discount else ~is_last).astype(np.float32)
        if "_discount" in info:
            discount = discount * info["_discount"]
        return dm_env.TimeStep(step_type, reward, discount, state)
