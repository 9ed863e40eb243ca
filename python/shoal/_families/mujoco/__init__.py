"""Gymnasium's MuJoCo tasks, whose models are Gymnasium's XML files or the user's."""

import importlib

from shoal import _core
from shoal._engine import references
from shoal._engine.rendering import PoolView, Renderer
from shoal._families import Family, Options
from shoal._libmujoco import models, renderer

TASKS_WITH_V3 = ["Ant", "HalfCheetah", "Hopper", "Humanoid", "Swimmer", "Walker2d"]
OTHER_TASKS = ["HumanoidStandup", "InvertedDoublePendulum", "InvertedPendulum", "Pusher", "Reacher"]
NEED_MUJOCO_PY = {"v2": TASKS_WITH_V3 + OTHER_TASKS, "v3": TASKS_WITH_V3}
RETIRED_IDS = {
    f"{task}-{version}": f"it needs mujoco-py; use {task}-{'v5' if task == 'Pusher' else 'v4'}"
    for version, tasks in NEED_MUJOCO_PY.items()
    for task in tasks
} | {"Pusher-v4": "it needs MuJoCo 2; use Pusher-v5"}


class Mujoco(Family):
    python_options = tuple(renderer.OPTIONS)
    retired_ids = RETIRED_IDS

    def pin_text(self, name: str, text: str, is_path: bool) -> str:
        return models.pin(text, is_path) if name == "xml_file" else text

    def resolve_options(self, implied: Options, given: Options) -> Options:
        """Load the model, and replace a `main_body` that is a name by its index."""
        options = dict(given)
        description = models.of_gymnasium(options.pop("xml_file", implied["xml_file"]))
        options |= description.as_options()
        if isinstance(name := options.get("main_body"), str):
            bodies = [description.model.body(i).name for i in range(description.model.nbody)]
            if name not in bodies:
                _core.fail_unknown("main_body", name, bodies)
            options["main_body"] = bodies.index(name)
        return options

    def render_fps(self, view: PoolView) -> int:
        return renderer.frame_rate(view)

    def make_renderer(self, view: PoolView) -> Renderer:
        """Use the camera that the task's module in Gymnasium sets up."""
        module, _, _ = str(references.spec(view.description.id).entry_point).partition(":")
        camera = getattr(importlib.import_module(module), "DEFAULT_CAMERA_CONFIG", None)
        defaults = {"width": 480, "height": 480, "default_camera_config": camera}
        return renderer.MujocoRenderer(view, defaults)


FAMILY = Mujoco()
