"""Pictures of our state, drawn by the reference env's renderer."""

import math
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import load_env_creator
from numpy.typing import NDArray

from shoal import _extras, _registry
from shoal._pool import Pool


def pose_classic_control(reference: Any, state: dict[str, Any]) -> None:
    state.pop("is_float32", None)
    torque = state.pop("last_torque", math.nan)
    reference.last_u = None if math.isnan(torque) else np.float32(torque)
    reference.state = np.array(list(state.values()))


# By family: puts one env's state, given by column name, into the reference env.
POSERS: dict[str, Callable[[Any, dict[str, Any]], None]] = {"classic_control": pose_classic_control}


def reference_class(env_id: str) -> Any:
    return load_env_creator(str(gymnasium.spec(env_id).entry_point))


def metadata(env_id: str) -> dict[str, Any]:
    if _registry.find(env_id).family not in POSERS:
        return {"render_modes": []}
    fps = reference_class(env_id).metadata["render_fps"]
    return {"render_modes": ["rgb_array"], "render_fps": fps}


class Renderer:
    def __init__(self, pool: Pool) -> None:
        _extras.require("pygame", extra="render")
        self.pool = pool
        self.pose = POSERS[_registry.find(pool.id).family]
        self.reference = reference_class(pool.id)(render_mode="rgb_array")

    def frames(self) -> tuple[NDArray[np.uint8], ...]:
        fields = self.pool._spec["state"]
        columns = {field["name"]: self.pool._core.column(i) for i, field in enumerate(fields)}
        frames = []
        for env in range(self.pool.num_envs):
            self.pose(self.reference, {name: column[env] for name, column in columns.items()})
            frames.append(self.reference.render())
        return tuple(frames)
