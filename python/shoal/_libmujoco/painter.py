"""Frames from MuJoCo's renderer, by way of Gymnasium's choice of an OpenGL context and a camera."""

from __future__ import annotations

import copy
import ctypes.util
import importlib
import os
import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from shoal import _extras
from shoal._libmujoco.binding import load_mujoco, state_parts

if TYPE_CHECKING:
    from collections.abc import Mapping

    from numpy.typing import ArrayLike, NDArray

    from shoal._pool import Pool

# Gymnasium's options, and the names that its renderer has for them.
OPTIONS = {name: name for name in ("width", "height", "camera_id", "camera_name", "max_geom")}
OPTIONS |= {"visual_options": "visual_options", "default_camera_config": "default_cam_config"}


def frame_rate(pool: Pool) -> int:
    seconds = (
        pool._completed["_description"].model.opt.timestep * pool._spec.options["frame_skip"].number
    )
    return max(1, round(1 / float(seconds)))


class Painter:
    def __init__(self, pool: Pool, model: Any, defaults: Mapping[str, Any]) -> None:
        self.pool, self.mujoco = pool, load_mujoco()
        _extras.require("imageio", extra="mujoco")
        rendering = importlib.import_module("gymnasium.envs.mujoco.mujoco_rendering")
        options = {**defaults, **{k: v for k, v in pool._options.items() if k in OPTIONS}}
        if options.get("camera_name") is not None and "camera_id" not in pool._options:
            options.pop("camera_id", None)

        self.model = copy.copy(model)
        self.data = self.mujoco.MjData(self.model)
        screen = self.model.vis.global_
        screen.offwidth = max(screen.offwidth, options["width"])
        screen.offheight = max(screen.offheight, options["height"])
        self.mujoco.mj_forward(self.model, self.data)
        named = {OPTIONS[name]: value for name, value in options.items()}
        self.renderer = rendering.MujocoRenderer(self.model, self.data, **named)

    def __call__(self, env_id: ArrayLike | None) -> NDArray[np.uint8]:
        # a column with the name of one of the model's arrays is an env's own copy of it
        columns = {
            field.name: self.pool._core.column(index, env_id)
            for index, field in enumerate(self.pool._spec.state)
            if field.name == "physics" or hasattr(self.model, field.name)
        }
        rows = zip(*columns.values(), strict=True)
        return np.stack([self.paint(dict(zip(columns, row, strict=True))) for row in rows])

    def paint(self, state: dict[str, Any]) -> Any:
        if self.renderer.viewer is None:
            self.open_context()
        mujoco, model = self.mujoco, self.model
        mujoco.mj_setState(model, self.data, state.pop("physics"), state_parts(mujoco))
        for name, values in state.items():
            getattr(model, name).flat = values
        mujoco.mj_forward(model, self.data)

        self.renderer.viewer.make_context_current()
        if "hfield_data" in state:
            mujoco.mjr_uploadHField(model, self.renderer.viewer.con, 0)
        return self.renderer.render("rgb_array")

    def open_context(self) -> None:
        """Gymnasium would take GLFW even with no display, unless MUJOCO_GL names another."""
        settings = "MUJOCO_GL", "DISPLAY", "WAYLAND_DISPLAY"
        chooses = sys.platform == "linux" and not any(map(os.environ.get, settings))
        if chooses:
            os.environ["MUJOCO_GL"] = "egl" if ctypes.util.find_library("EGL") else "osmesa"
        try:
            self.renderer.render("rgb_array")
        except Exception as error:
            raise RuntimeError(
                f"MuJoCo's renderer could not start ({error}). Without a display, it needs EGL or "
                "OSMesa, such as Debian's libegl1 and libgl1-mesa-dri, and MUJOCO_GL=egl or osmesa"
            ) from error
        finally:
            if chooses:
                del os.environ["MUJOCO_GL"]
