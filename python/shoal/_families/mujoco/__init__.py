"""Gymnasium's MuJoCo tasks."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium

from shoal import _core
from shoal._families.mujoco import envpool
from shoal._families.traits import Family
from shoal._libmujoco import models, painter

if TYPE_CHECKING:
    from shoal._pool import Pool

NEED_MUJOCO_PY = {
    "v2": [*envpool.TASKS],
    "v3": ["Ant", "HalfCheetah", "Hopper", "Humanoid", "Swimmer", "Walker2d"],
}
RETIRED = {
    f"{task}-{version}": f"it needs mujoco-py; use {task}-{'v5' if task == 'Pusher' else 'v4'}"
    for version, tasks in NEED_MUJOCO_PY.items()
    for task in tasks
} | {"Pusher-v4": "it needs MuJoCo 2; use Pusher-v5"}


def add_model(xml_file: str | None, options: dict[str, Any]) -> dict[str, Any]:
    description = models.of_gymnasium(options.get("xml_file", xml_file))
    options = options | {"_description": description, "_identity": description.identity}
    if isinstance(name := options.get("main_body"), str):
        bodies = [description.model.body(i).name for i in range(description.model.nbody)]
        if name not in bodies:
            _core.fail_unknown("main_body", name, bodies)
        options["main_body"] = bodies.index(name)
    return options


def make_painter(pool: Pool, model: Any) -> painter.Painter:
    module = importlib.import_module(str(gymnasium.spec(pool.id).entry_point).partition(":")[0])
    camera = getattr(module, "DEFAULT_CAMERA_CONFIG", None)
    return painter.Painter(
        pool, model, {"width": 480, "height": 480, "default_camera_config": camera}
    )


FAMILY = Family(
    add_model,
    envpool.form,
    render_fps=painter.frame_rate,
    painter=lambda pool: make_painter(pool, pool._completed["_description"].model),
    python_options=tuple(painter.OPTIONS),
    retired=RETIRED,
)
