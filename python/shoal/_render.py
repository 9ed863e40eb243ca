"""Pictures of our state, drawn by the reference env's renderer."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import load_env_creator
from numpy.typing import ArrayLike, NDArray

from shoal import _extras, _registry
from shoal._pool import Pool


def reference_class(env_id: str) -> Any:
    return load_env_creator(str(gymnasium.spec(env_id).entry_point))


def metadata(env_id: str) -> dict[str, Any]:
    if _registry.find(env_id).traits.pose is None:
        return {"render_modes": []}
    fps = reference_class(env_id).metadata["render_fps"]
    return {"render_modes": ["rgb_array"], "render_fps": fps}


class Renderer:
    """In "human" mode the reference draws into its own window, and each frame is None."""

    def __init__(self, pool: Pool, mode: str) -> None:
        pose = _registry.find(pool.id).traits.pose
        if pose is None:
            raise ValueError(f"render_mode must be None, as {pool.id} has no renderer")
        _extras.require("pygame", extra="render")
        self.pool = pool
        self.pose = pose
        self.reference = reference_class(pool.id)(render_mode=mode)

    def frames(self, env_id: ArrayLike | None = None) -> tuple[NDArray[np.uint8], ...]:
        names = [field["name"] for field in self.pool._spec["state"]]
        columns = [self.pool._core.column(index, env_id) for index in range(len(names))]
        frames = []
        for state in zip(*columns, strict=True):
            self.pose(self.reference, dict(zip(names, state, strict=True)))
            frames.append(self.reference.render())
        return tuple(frames)
