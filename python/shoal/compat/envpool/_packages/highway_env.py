"""EnvPool's Highway ids, from highway-env."""

import functools
import re
from typing import Any

import gymnasium
import numpy as np

from shoal._hosted.factory import Env, FromSpec
from shoal.compat.envpool._form import Form
from shoal.compat.envpool._packages.source import (
    GOAL_KEYS,
    Source,
    find_spec,
    unbounded,
    with_spaces,
)

# EnvPool's time limits. The first name that starts an id counts.
LIMITS = {
    "exit": 18,
    "highway-fast": 30,
    "highway": 40,
    "intersection": 13,
    "lane-keeping": 200,
    "merge": 200,
    "parking-ActionRepeat": 20,
    "parking": 500,
    "racetrack": 1500,
    "roundabout-generic": 17,
    "roundabout": 11,
    "two-way": 15,
    "u-turn": 10,
}

# EnvPool's options that mean the same in highway-env's config. An id takes those that it has there.
OPTIONS = (
    *("duration", "simulation_frequency", "policy_frequency", "spawn_probability"),
    *("lanes_count", "vehicles_count", "vehicles_density", "ego_spacing", "offroad_terminal"),
    *("collision_reward", "right_lane_reward", "high_speed_reward", "lane_change_reward"),
    *("normalize_reward", "neighbour_vehicles_connected_lanes", "state_noise", "derivative_noise"),
    *("screen_width", "screen_height", "scaling", "render_agent"),
)
KEYS = (*GOAL_KEYS, "state", "derivative", "reference_state")


def make(from_spec: FromSpec, render_mode: str | None = None, **config: Any) -> Env:
    # some of the envs' constructors take no config, and lane-keeping's takes no render_mode
    env = from_spec()
    env.unwrapped.render_mode = render_mode
    config |= {"offscreen_rendering": True} if render_mode else {}
    if config:
        env.reset(options={"config": config})
    if isinstance(env.observation_space, gymnasium.spaces.Dict):
        return with_spaces(env, unbounded(env.observation_space, np.float64, KEYS))
    return env


def task(task_id: str) -> Source:
    name = re.sub(r"(?<=[A-Za-z])(?=[A-Z])", "-", task_id).lower()  # from EnvPool's CamelCase
    name = name.replace("action-repeat", "ActionRepeat")
    spec = find_spec(task_id, name, "highway-env")
    if "multi-agent" in name:
        raise ValueError(
            f"{task_id} has a row for each player in EnvPool, and highway-env has one for each "
            f"env; for tuples of players, use shoal.register_env('highway_env:{name}')"
        )
    env_class: Any = gymnasium.envs.registration.load_env_creator(str(spec.entry_point))
    form = Form(added_options=[key for key in OPTIONS if key in env_class.default_config()])
    limit = next(limit for start, limit in LIMITS.items() if name.startswith(start))
    return Source(functools.partial(make, FromSpec(spec, "highway_env")), limit, None, form)
