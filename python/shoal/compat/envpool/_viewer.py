"""EnvPool's `render` method and its options."""

import operator
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shoal import _core
from shoal._engine import arguments
from shoal._engine.rendering import Renderer
from shoal._env_base import family_of
from shoal._pool import Pool
from shoal._render import make_renderer, view_of

MODES = ["rgb_array", "human"]
DEFAULT_CAMERA = -1


class Viewer:
    """Renders a pool in one mode and size. It makes each camera's renderer on first use."""

    default_camera = DEFAULT_CAMERA  # for pickles from before it was an attribute

    def __init__(self, pool: Pool, options: Mapping[str, Any]) -> None:
        self.pool = pool
        self.renderers: dict[int, Renderer] = {}
        self.mode: str | None = options["render_mode"]
        self.default_env_id = options["render_env_id"]
        self.default_camera = options["render_camera_id"]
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
        ids = np.atleast_1d(self.default_env_id if env_ids is None else env_ids)
        if self.mode == "human" and len(ids) != 1:
            raise ValueError(f"render_mode='human' shows one env at a time, not {len(ids)}")

        renderer = self.renderer_for(self.default_camera if camera_id is None else camera_id)
        if self.mode == "human":
            renderer.show(ids)
            return None
        return resize(np.stack(renderer.frames(ids)), *self.size)

    def renderer_for(self, camera: int) -> Renderer:
        """Return a camera's renderer. As in EnvPool, an env with one view ignores the camera."""
        view = view_of(self.pool)
        family = family_of(self.pool)
        if "camera_id" not in family.python_options(view.description.id):
            camera = DEFAULT_CAMERA
        if camera == DEFAULT_CAMERA and camera not in self.renderers:
            self.renderers[camera] = make_renderer(self.pool)
        elif camera not in self.renderers:
            given = {**view.description.given_options, "camera_id": operator.index(camera)}
            view = replace(view, description=replace(view.description, given_options=given))
            self.renderers[camera] = family.make_renderer(view)
        return self.renderers[camera]

    def close(self) -> None:
        while self.renderers:
            self.renderers.popitem()[1].close()

    # A renderer holds windows and graphics contexts, so a copy makes its own.
    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"renderers": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, renderers={})
        vars(self).pop("renderer", None)  # Shoal 0.1.0 stored its renderer


def resize(frames: NDArray[np.uint8], height: int, width: int) -> NDArray[np.uint8]:
    """Resize frames by nearest-neighbour sampling. A size of zero leaves that axis as it is."""
    for axis, size in ((1, height), (2, width)):
        if size:
            nearest = (2 * np.arange(size) + 1) * frames.shape[axis] // (2 * size)
            frames = frames.take(nearest, axis)
    return frames
