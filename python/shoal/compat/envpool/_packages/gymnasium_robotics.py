"""EnvPool's Gymnasium-Robotics ids, from gymnasium-robotics."""

import functools
import re
from typing import Any

import numpy as np

from shoal._hosted.factory import Env, FromSpec
from shoal.compat.envpool._form import Form
from shoal.compat.envpool._packages.source import (
    GOAL_KEYS,
    STACKED,
    Source,
    find_spec,
    unbounded,
    with_spaces,
)

# The ids that need mujoco-py in the package, each with the version that EnvPool runs under it.
NEWER = {r"(Fetch\w+)-v1": r"\1-v4", r"(HandReach\w*)-v0": r"\1-v3", r"(Hand\w+)-v0": r"\1-v1"}

# For the ids that start with each name, EnvPool's options that the package takes too. The first
# name counts.
OPTIONS = {
    "AdroitHand": ("reward_type",),
    "Fetch": ("reward_type",),
    "FrankaKitchen": (
        *("terminate_on_tasks_completed", "remove_task_when_completed"),
        *("robot_noise_ratio", "object_noise_ratio"),
    ),
    "HandManipulatePen": ("reward_type", "relative_control"),
    "Hand": ("reward_type", "relative_control", "distance_threshold"),
    "PointMaze": ("reward_type", "continuing_task", "reset_target"),
}
KITCHEN_KEYS = (
    *("observation", "desired_goal", "achieved_goal", "bottom burner", "top burner"),
    *("light switch", "slide cabinet", "hinge cabinet", "microwave", "kettle"),
)


def make(from_spec: FromSpec, **options: Any) -> Env:
    try:
        env = from_spec(**options)
    except AssertionError as error:
        error.add_note(
            "gymnasium-robotics 1.4.2 fails like this on MuJoCo 4; if you have that, run: "
            "pip install 'mujoco<3.12'"
        )
        raise
    keys = KITCHEN_KEYS if from_spec.spec.name == "FrankaKitchen" else GOAL_KEYS
    return with_spaces(env, unbounded(env.observation_space, np.float64, keys))


def task(task_id: str) -> Source:
    name = task_id
    for old, new in NEWER.items():
        name = re.sub(old, new, name)
    spec = find_spec(task_id, name, "gymnasium-robotics")
    options = next((keys for start, keys in OPTIONS.items() if name.startswith(start)), None)
    if options is None:
        raise ValueError(
            f"EnvPool has no {task_id}; use shoal.register_env('gymnasium_robotics:{name}')"
        )
    function = functools.partial(make, FromSpec(spec, "gymnasium_robotics"))
    return Source(function, spec.max_episode_steps, 0.0, Form(STACKED, added_options=options))
