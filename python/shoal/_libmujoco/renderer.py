"""Frames from MuJoCo's renderer. Gymnasium's wrapper of it sets up OpenGL and the camera."""

import copy
import ctypes.util
import functools
import importlib
import os
import sys
from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from shoal import _extras
from shoal._engine.rendering import Frame, PoolView, Renderer
from shoal._libmujoco import gl_thread
from shoal._libmujoco.binding import isolated, load_mujoco, model_in, state_parts

# Gymnasium's options, and the names that its renderer has for them.
OPTIONS = {name: name for name in ("width", "height", "camera_id", "camera_name", "max_geom")}
OPTIONS |= {"visual_options": "visual_options", "default_camera_config": "default_cam_config"}


def frame_rate(view: PoolView) -> int:
    """Return the steps per second of simulated time."""
    timestep = model_in(view.resolved_options).opt.timestep
    return max(1, round(1 / float(timestep * view.description.options["frame_skip"].number)))


class MujocoRenderer(Renderer):
    """Draws each env on a private copy of the model. `defaults` has values for `OPTIONS`."""

    def __init__(self, view: PoolView, defaults: Mapping[str, Any]) -> None:
        super().__init__(view)
        self.mujoco, given = load_mujoco(), view.description.given_options
        _extras.require("imageio", extra="mujoco")
        rendering = importlib.import_module("gymnasium.envs.mujoco.mujoco_rendering")
        options = {**defaults, **{k: v for k, v in given.items() if k in OPTIONS}}
        if options.get("camera_name") is not None and "camera_id" not in given:
            options.pop("camera_id", None)

        self.model = copy.copy(model_in(view.resolved_options))
        self.data = self.mujoco.MjData(self.model)
        screen = self.model.vis.global_
        screen.offwidth = max(screen.offwidth, options["width"])
        screen.offheight = max(screen.offheight, options["height"])
        with isolated():
            self.mujoco.mj_forward(self.model, self.data)
        named = {OPTIONS[name]: value for name, value in options.items()}
        self.renderer = rendering.MujocoRenderer(self.model, self.data, **named)

    def frames(self, env_id: ArrayLike | None = None) -> tuple[Frame, ...]:
        # a column with the name of one of the model's arrays is an env's own copy of it
        columns = [field.name for field in self.view.description.state]
        names = [name for name in columns if name == "physics" or hasattr(self.model, name)]
        states = list(self.view.states(names, env_id))

        # a camera may track the centre of mass, and `visual_options` may show inertias or forces
        params = self.view.description.array_params
        arrays = {field.name: self.view.get(field.name, env_id) for field in params}
        return tuple(
            gl_thread.call(self.draw, state | {name: own[row] for name, own in arrays.items()})
            for row, state in enumerate(states)
        )

    @isolated()
    def draw(self, state: dict[str, Any]) -> Any:
        if self.renderer.viewer is None:
            self.open_context()
        mujoco, model = self.mujoco, self.model
        mujoco.mj_setState(model, self.data, state.pop("physics"), state_parts(mujoco))
        for name, values in state.items():
            getattr(model.opt if name == "gravity" else model, name).flat = values
        mujoco.mj_forward(model, self.data)

        self.renderer.viewer.make_context_current()
        if "hfield_data" in state:
            mujoco.mjr_uploadHField(model, self.renderer.viewer.con, 0)
        return self.renderer.render("rgb_array").copy()

    def open_context(self) -> None:
        """Create the OpenGL context. With no display, use EGL or OSMesa, as GLFW would fail."""
        settings = "MUJOCO_GL", "DISPLAY", "WAYLAND_DISPLAY"
        is_headless = sys.platform == "linux" and not any(map(os.environ.get, settings))
        if is_headless:
            os.environ["MUJOCO_GL"] = "egl" if ctypes.util.find_library("EGL") else "osmesa"
        try:
            self.renderer.render("rgb_array")
        except Exception as error:
            raise RuntimeError(
                f"MuJoCo's renderer could not start ({error}). Without a display, it needs EGL or "
                "OSMesa, such as Debian's libegl1 and libgl1-mesa-dri, and MUJOCO_GL=egl or osmesa"
            ) from error
        finally:
            if is_headless:
                del os.environ["MUJOCO_GL"]
            if self.renderer.viewer is not None:
                gl_thread.free_with(self, functools.partial(free_context, self.renderer.viewer))


def free_context(viewer: Any) -> None:
    """Free a viewer's OpenGL objects, which its destructors would do in any current context."""
    viewer.make_context_current()
    viewer.con.free()
    viewer.free()
