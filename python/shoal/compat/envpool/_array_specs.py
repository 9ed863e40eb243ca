"""EnvPool's `ArraySpec`, in which it describes the arrays that its C++ code takes and returns."""

import dataclasses
from typing import Any

import numpy as np

from shoal._engine import trees
from shoal.compat.envpool._plan import Plan
from shoal.compat.envpool._players import PREFIX

PLAYERS = -1  # in a shape: an axis with a row for each player


@dataclasses.dataclass(eq=False)
class ArraySpec:
    """One env's part of an array."""

    dtype: Any
    shape: list[int]
    minimum: Any
    maximum: Any
    is_discrete: bool = False


def any_int32(*shape: int) -> ArraySpec:
    return ArraySpec(np.dtype(np.int32), list(shape), -(2**31), 2**31 - 1)


def from_dm(spec: Any, shape: tuple[int, ...]) -> ArraySpec:
    low, high = (b if b.ndim else b.item() for b in (spec.minimum, spec.maximum))
    return ArraySpec(spec.dtype, list(shape), low, high)


def state_specs(plan: Plan, observation_spec: Any) -> dict[str, ArraySpec]:
    """Return the specs of a timestep's arrays, given dm_env's specs of the observation."""
    float32, flag = np.finfo(np.float32), ArraySpec(np.dtype(bool), [], False, True)
    specs = {
        "info:env_id": any_int32(),
        "info:players.env_id": any_int32(PLAYERS),
        "elapsed_step": any_int32(),
        "done": flag,
        "reward": ArraySpec(float32.dtype, [PLAYERS], float(float32.tiny), float(float32.max)),
        "discount": ArraySpec(float32.dtype, [PLAYERS], 0.0, 1.0),
        "step_type": any_int32(),
        "trunc": flag,
    }
    scalar = () if plan.form.is_dm_control else (PLAYERS,)
    derived = [field.name for field in plan.derived_fields()]
    players = observation_spec.players._asdict()
    for name, spec in list(observation_spec._asdict().items())[2:]:  # after the two kinds of id
        if spec.name in derived:
            specs[f"info:{spec.name}"] = from_dm(spec, spec.shape)
            continue
        key = name if name == "obs" else f"{'info' if name in plan.info_keys else 'obs'}:{name}"
        if "id" not in players:
            specs[key] = from_dm(spec, spec.shape or scalar)
        else:
            specs[key] = from_dm(spec, (PLAYERS, *spec.shape) if key[:3] == "obs" else spec.shape)
    for name, spec in list(players.items())[1:]:
        specs[f"info:{PREFIX}{name}"] = from_dm(spec, (PLAYERS, *spec.shape))
    in_order = {f"info:{name}": specs.pop(f"info:{name}") for name in derived}
    return specs | in_order


def action_specs(plan: Plan, action_spec: Any) -> dict[str, ArraySpec]:
    """Return the specs of the arrays that `send` takes, given dm_env's spec of the action."""
    action = trees.apply(lambda spec: from_dm(spec, (PLAYERS, *spec.shape)), action_spec)
    return {"env_id": any_int32(), "players.env_id": any_int32(PLAYERS), plan.action_key: action}
