import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from shoal._families.traits import EnvPoolForm, Family

ENVPOOL_FORMS = {
    "Acrobot-v1": EnvPoolForm(fixed={"_report_angles": True}, info={"state": "angles"}),
    "CartPole-v0": EnvPoolForm(aliases={"phys2d/CartPole-v0": {}}),
    "CartPole-v1": EnvPoolForm(aliases={"phys2d/CartPole-v1": {}}),
    "Pendulum-v1": EnvPoolForm(
        options={"version": ("_version", 1)},
        aliases={"Pendulum-v0": {"version": 0}, "phys2d/Pendulum-v0": {"version": 0}},
    ),
}


def pose(reference: Any, state: dict[str, Any]) -> None:
    state.pop("is_float32", None)
    torque = state.pop("last_torque", math.nan)
    reference.last_u = None if math.isnan(torque) else np.float32(torque)
    reference.state = np.array(list(state.values()))


def gymnax_vectors(env_id: str) -> dict[str, list[str]]:
    torques = ["torque_0", "torque_1", "torque_2"]
    return {"available_torque": torques} if env_id == "Acrobot-v1" else {}


def gymnax_derived(params: Mapping[str, float]) -> dict[str, float]:
    if "masspole" not in params:
        return {}
    return {
        "total_mass": params["masspole"] + params["masscart"],
        "polemass_length": params["masspole"] * params["length"],
    }


FAMILY = Family(
    envpool=lambda env_id, _: ENVPOOL_FORMS.get(env_id, EnvPoolForm()),
    pose=pose,
    gymnax_vectors=gymnax_vectors,
    gymnax_derived=gymnax_derived,
)
