"""EnvPool's `render` method and its options."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shoal import _core
from shoal._engine import arguments
from shoal._engine.rendering import Renderer
from shoal._pool import Pool
from shoal._render import make_renderer

MODES = ["rgb_array", "human"]


class Viewer:
    """Renders a pool in one mode and size. It makes its renderer on first use."""

    def __init__(self, pool: Pool, options: Mapping[str, Any]) -> None:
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

        self.renderer = self.renderer or make_renderer(self.pool)
        if self.mode == "human":
            self.renderer.show(ids)
            return None
        return resize(np.stack(self.renderer.frames(ids)), *self.size)

    def close(self) -> None:
        if self.renderer:
            self.renderer.close()
        self.renderer = None

    # A renderer holds windows and graphics contexts, so a copy makes its own.
    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"renderer": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, renderer=None)  # Shoal 0.1.0 stored its renderer


def resize(frames: NDArray[np.uint8], height: int, width: int) -> NDArray[np.uint8]:
    """Resize frames by nearest-neighbour sampling. A size of zero leaves that axis as it is."""
    for axis, size in ((1, height), (2, width)):
        if size:
            nearest = (2 * np.arange(size) + 1) * frames.shape[axis] // (2 * size)
            frames = frames.take(nearest, axis)
    return frames
