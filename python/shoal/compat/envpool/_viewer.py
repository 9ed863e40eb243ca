"""EnvPool's render options."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shoal import _core
from shoal._engine import arguments
from shoal._pool import Pool
from shoal._render import Renderer, renderer

MODES = ["rgb_array", "human"]


class Viewer:
    def __init__(self, pool: Pool, options: dict[str, Any]) -> None:
        self.pool = pool
        self.renderer: Renderer | None = None
        self.mode: str | None = options["render_mode"]
        self.default_env_id = options["render_env_id"]
        if self.mode not in (None, *MODES):
            _core.fail_unknown("render_mode", str(self.mode), MODES)

        self.size = []
        for name in ("render_height", "render_width"):
            self.size.append(arguments.read_size(name, options[name] or None))
            if options[name] and self.mode == "human":
                raise ValueError(f"{name} is not supported with render_mode='human'")

    def render(self, env_ids: ArrayLike | None, camera_id: int | None) -> NDArray[np.uint8] | None:
        if self.mode is None:
            raise RuntimeError("render() needs a pool made with render_mode='rgb_array' or 'human'")
        if camera_id not in (None, -1):
            raise ValueError(f"camera_id={camera_id!r} is not supported: this env has one view")
        ids = np.atleast_1d(self.default_env_id if env_ids is None else env_ids)
        if self.mode == "human" and len(ids) != 1:
            raise ValueError(f"render_mode='human' shows one env at a time, not {len(ids)}")

        self.renderer = self.renderer or renderer(self.pool, self.mode)
        frames = self.renderer.frames(ids)
        return None if self.mode == "human" else resize(np.stack(frames), *self.size)

    def close(self) -> None:
        if self.renderer:
            self.renderer.close()
        self.renderer = None


def resize(frames: NDArray[np.uint8], height: int, width: int) -> NDArray[np.uint8]:
    """Pick the nearest pixels. Zero keeps that side as it is."""
    for axis, size in ((1, height), (2, width)):
        if size:
            nearest = (2 * np.arange(size) + 1) * frames.shape[axis] // (2 * size)
            frames = frames.take(nearest, axis)
    return frames
