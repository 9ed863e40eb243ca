"""The frames of `render()`: from MuJoCo's renderer where OpenGL is there, and else from ours."""

import copy
import functools
import os
import traceback
from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from shoal._engine.rendering import Frame, PoolView, Renderer
from shoal._libmujoco import gl_thread, views
from shoal._libmujoco.binding import isolated, load_mujoco, model_in, state_parts
from shoal._system import native


class NoOpenGLError(RuntimeError):
    """MuJoCo's renderer could not start."""


def frame_rate(view: PoolView) -> int:
    """Return the steps per second of simulated time."""
    timestep = model_in(view.resolved_options).opt.timestep
    return max(1, round(1 / float(timestep * view.description.options["frame_skip"].number)))


def make(view: PoolView, defaults: Mapping[str, Any]) -> Renderer:
    """Return the renderer that a pool's options ask for. `defaults` has values for those."""
    options = views.with_defaults(defaults, view.description.given_options)
    kinds = {None: EitherRenderer, "opengl": OpenGLRenderer, "shoal": make_ours}
    return kinds["shoal" if options.get("legacy_floor") else options.get("renderer")](view, options)


def make_ours(view: PoolView, options: Mapping[str, Any]) -> Renderer:
    """Return Shoal's own renderer, with the camera that `OpenGLRenderer` would have."""
    model = model_in(view.resolved_options)
    orbit = views.gymnasiums_orbit(model) | dict(options.get("default_camera_config") or {})
    camera = {"camera_id": views.gymnasiums_camera(model, options), "camera_name": None}
    return view.draw_in_engine(
        {**options, **camera, "default_camera_config": orbit, "depth": False}
    )


class EitherRenderer(Renderer):
    """Draws with OpenGL, unless that turns out not to start."""

    def __init__(self, view: PoolView, options: Mapping[str, Any]) -> None:
        super().__init__(view)
        self.options = options
        self.chosen: Renderer = OpenGLRenderer(view, options)

    def frames(self, env_id: ArrayLike | None = None) -> tuple[Frame, ...]:
        try:
            return self.chosen.frames(env_id)
        except NoOpenGLError as failure:
            try:
                self.chosen = make_ours(self.view, self.options)
            except ValueError as refusal:
                raise NoOpenGLError(f"{failure}. {refusal}") from failure.__cause__
        return self.chosen.frames(env_id)


class OpenGLRenderer(Renderer):
    """Draws each env on a private copy of the model. Gymnasium sets up OpenGL and the camera."""

    def __init__(self, view: PoolView, options: Mapping[str, Any]) -> None:
        super().__init__(view)
        self.mujoco = load_mujoco()
        self.model = copy.copy(model_in(view.resolved_options))
        self.data = self.mujoco.MjData(self.model)
        screen = self.model.vis.global_
        screen.offwidth = max(screen.offwidth, options["width"])
        screen.offheight = max(screen.offheight, options["height"])
        with isolated():
            self.mujoco.mj_forward(self.model, self.data)
        named = {
            theirs: options[own] for own, theirs in views.OF_GYMNASIUM.items() if own in options
        }
        self.renderer = views.import_gymnasiums()(self.model, self.data, **named)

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
        backend = None if os.environ.get("MUJOCO_GL") else native.headless_gl_backend()
        if backend:
            os.environ["MUJOCO_GL"] = backend
        try:
            self.renderer.render("rgb_array")
        except Exception as error:
            silence_destructors(error)
            raise NoOpenGLError(
                f"MuJoCo's renderer could not start ({error}). Without a display, it needs EGL or "
                "OSMesa, such as Debian's libegl1 and libgl1-mesa-dri, and MUJOCO_GL=egl or osmesa"
            ) from error
        finally:
            if backend:
                del os.environ["MUJOCO_GL"]
            if self.renderer.viewer is not None:
                gl_thread.free_with(self, functools.partial(free_context, self.renderer.viewer))


def silence_destructors(error: Exception) -> None:
    """Keep a half-made viewer or context from printing another error when it is collected."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        unfinished: Any = frame.f_locals.get("self")
        if frame.f_code.co_name == "__init__" and hasattr(unfinished, "free"):
            unfinished.free = lambda: None


def free_context(viewer: Any) -> None:
    """Free a viewer's OpenGL objects, which its destructors would do in any current context."""
    viewer.make_context_current()
    viewer.con.free()
    viewer.free()
