"""What the adapters need to know about each family, as data. A family may leave out any of it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class EnvPoolForm:
    """How an id appears in `compat.envpool`. By default: as itself, with all its info."""

    # EnvPool's option names, in its order: our name for each, and EnvPool's default
    options: Mapping[str, tuple[str, Any]] = field(default_factory=dict)
    # our options that the adapter always sets
    fixed: Mapping[str, Any] = field(default_factory=dict)
    # EnvPool's info keys, in its order: our output for each
    info: Mapping[str, str] | None = None
    # EnvPool's other ids for this env: the defaults in which each differs
    aliases: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Family:
    # puts one env's state, given by column name, into the reference env, which then renders it
    pose: Callable[[Any, dict[str, Any]], None] | None = None
    envpool: Mapping[str, EnvPoolForm] = field(default_factory=dict)


def pose_classic_control(reference: Any, state: dict[str, Any]) -> None:
    state.pop("is_float32", None)
    torque = state.pop("last_torque", math.nan)
    reference.last_u = None if math.isnan(torque) else np.float32(torque)
    reference.state = np.array(list(state.values()))


FAMILIES = {
    "classic_control": Family(
        pose_classic_control,
        envpool={
            "Acrobot-v1": EnvPoolForm(fixed={"_report_angles": True}, info={"state": "angles"}),
            "CartPole-v0": EnvPoolForm(aliases={"phys2d/CartPole-v0": {}}),
            "CartPole-v1": EnvPoolForm(aliases={"phys2d/CartPole-v1": {}}),
            "Pendulum-v1": EnvPoolForm(
                options={"version": ("_version", 1)},
                aliases={"Pendulum-v0": {"version": 0}, "phys2d/Pendulum-v0": {"version": 0}},
            ),
        },
    ),
}
