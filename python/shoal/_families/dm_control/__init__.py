"""The tasks of dm_control's suite, whose models come from the installed dm_control."""

import re
from collections.abc import Mapping

from shoal._engine.rendering import PoolView, Renderer
from shoal._families import Family, Options
from shoal._libmujoco import models, renderer, views
from shoal._libmujoco.binding import model_in

RENDER_DEFAULTS = {"width": 320, "height": 240, "camera_id": 0}


def letters_and_digits(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


class DmControl(Family):
    reference = "dm_control's suite"

    def python_options(self, env_id: str) -> tuple[str, ...]:
        return views.OPTIONS

    def explain_missing(self, env_id: str, ids: Mapping[str, Options]) -> str | None:
        """Recognise a domain and a task, as in "cheetah-run" or "dm_control/cheetah-run-v0"."""
        name = letters_and_digits(env_id.removeprefix("dm_control/").removesuffix("-v0"))
        for own_id, implied in ids.items():
            if name == letters_and_digits(implied["_task"]):
                return f"{env_id} goes by EnvPool's name for that dm_control task: use {own_id}"
        return None

    def resolve_options(self, implied: Options, given: Options) -> Options:
        """Load the task's model, and take the default `frame_skip` from dm_control."""
        views.check(given)
        model, frame_skip = models.of_dm_control(given.get("_task", implied["_task"]))
        return {"frame_skip": frame_skip, **given, **model.as_options()}

    def pixel_options(self, env_id: str, resolved: Options) -> Options:
        model, options = model_in(resolved), views.with_defaults(views.PIXELS, resolved)
        camera = views.find_camera(model, options) or 0
        return views.describe(options, camera, views.models_orbit(model))

    def render_fps(self, view: PoolView) -> int:
        return renderer.frame_rate(view)

    def make_renderer(self, view: PoolView) -> Renderer:
        return renderer.make(view, RENDER_DEFAULTS)


FAMILY = DmControl()
