"""The tasks of dm_control's suite, whose models come from the installed dm_control."""

from shoal._engine.rendering import PoolView, Renderer
from shoal._families import Family, Options
from shoal._libmujoco import models, renderer

RENDER_DEFAULTS = {"width": 320, "height": 240, "camera_id": 0}


class DmControl(Family):
    python_options = tuple(renderer.OPTIONS)

    def resolve_options(self, implied: Options, given: Options) -> Options:
        """Load the task's model, and take the default `frame_skip` from dm_control."""
        model, frame_skip = models.of_dm_control(given.get("_task", implied["_task"]))
        return {"frame_skip": frame_skip, **given, **model.as_options()}

    def render_fps(self, view: PoolView) -> int:
        return renderer.frame_rate(view)

    def make_renderer(self, view: PoolView) -> Renderer:
        return renderer.MujocoRenderer(view, RENDER_DEFAULTS)


FAMILY = DmControl()
