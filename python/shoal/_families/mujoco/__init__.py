"""Gymnasium's MuJoCo tasks, whose models are Gymnasium's XML files or the user's."""

import importlib
import inspect

from shoal import _core
from shoal._engine import references
from shoal._engine.rendering import PoolView, Renderer
from shoal._families import Family, Options
from shoal._libmujoco import models, renderer, views
from shoal._libmujoco.binding import model_in

TASKS_WITH_V3 = ["Ant", "HalfCheetah", "Hopper", "Humanoid", "Swimmer", "Walker2d"]
OTHER_TASKS = ["HumanoidStandup", "InvertedDoublePendulum", "InvertedPendulum", "Pusher", "Reacher"]
NEED_MUJOCO_PY = {"v2": TASKS_WITH_V3 + OTHER_TASKS, "v3": TASKS_WITH_V3}
RETIRED_IDS = {
    f"{task}-{version}": f"it needs mujoco-py; use {task}-{'v5' if task == 'Pusher' else 'v4'}"
    for version, tasks in NEED_MUJOCO_PY.items()
    for task in tasks
} | {"Pusher-v4": "it needs MuJoCo 2; use Pusher-v5"}


def task_defaults(env_id: str) -> Options:
    """Return the free camera that the task's class in Gymnasium sets up, as an option."""
    views.import_gymnasiums()  # which names the extra to install, where the task's module would not
    path, _, name = str(references.spec(env_id).entry_point).partition(":")
    module = importlib.import_module(path)
    option = inspect.signature(getattr(module, name)).parameters.get("default_camera_config")
    camera = option.default if option else getattr(module, "DEFAULT_CAMERA_CONFIG", None)
    return {"default_camera_config": camera}


class Mujoco(Family):
    reference = "Gymnasium"
    retired_ids = RETIRED_IDS

    def python_options(self, env_id: str) -> tuple[str, ...]:
        return views.OPTIONS

    def pin_text(self, name: str, text: str, is_path: bool) -> str:
        return models.pin(text, is_path) if name == "xml_file" else text

    def resolve_options(self, implied: Options, given: Options) -> Options:
        """Load the model, and replace a `main_body` that is a name by its index."""
        views.check(given)
        options = dict(given)
        description = models.of_gymnasium(options.pop("xml_file", implied["xml_file"]))
        options |= description.as_options()
        if isinstance(name := options.get("main_body"), str):
            bodies = [description.model.body(i).name for i in range(description.model.nbody)]
            if name not in bodies:
                _core.fail_unknown("main_body", name, bodies)
            options["main_body"] = bodies.index(name)
        return options

    def pixel_options(self, env_id: str, resolved: Options) -> Options:
        model = model_in(resolved)
        options = views.with_defaults({**views.PIXELS, **task_defaults(env_id)}, resolved)
        camera = views.find_camera(model, options)
        if camera is None:
            camera = views.gymnasiums_camera(model, options)
        return views.describe(options, camera, views.gymnasiums_orbit(model))

    def render_fps(self, view: PoolView) -> int:
        return renderer.frame_rate(view)

    def make_renderer(self, view: PoolView) -> Renderer:
        size = {"width": 480, "height": 480}
        return renderer.make(view, {**size, **task_defaults(view.description.id)})


FAMILY = Mujoco()
