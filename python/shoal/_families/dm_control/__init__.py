"""dm_control's suite."""

from __future__ import annotations

from typing import Any

from shoal._families.traits import EnvPoolForm, Family
from shoal._libmujoco import models, painter

VIEW = {"width": 320, "height": 240, "camera_id": 0}

# EnvPool's default frame_skip, where it is not 1.
FRAME_SKIPS = {"ball_in_cup": 10, "dog": 3, "finger": 2, "fish": 10, "hopper": 4, "humanoid": 5}
FRAME_SKIPS |= {"humanoid_CMU": 10, "manipulator": 10, "quadruped": 4, "stacker": 10}
FRAME_SKIPS |= {"swimmer": 15, "walker": 10}


def add_model(task: str | None, options: dict[str, Any]) -> dict[str, Any]:
    description, frame_skip = models.of_dm_control(options.get("_task", task))
    own = {"_description": description, "_identity": description.identity}
    return {"frame_skip": frame_skip} | options | own


def envpool_form(_: str, task: str | None) -> EnvPoolForm:
    domain, name = str(task).split()
    options = {
        "frame_skip": ("frame_skip", FRAME_SKIPS.get(domain, 1)),
        "frame_stack": (None, 1),
        "task_name": (None, name),
    }
    limit = {"max_episode_steps": 1000}
    return EnvPoolForm(options, {"_envpool": True}, defaults=limit, is_dm_control=True)


FAMILY = Family(
    add_model,
    envpool_form,
    render_fps=painter.frame_rate,
    painter=lambda pool: painter.Painter(pool, pool._completed["_description"].model, VIEW),
    python_options=tuple(painter.OPTIONS),
)
