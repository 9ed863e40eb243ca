"""EnvPool's MyoSuite ids, from myosuite."""

import functools
from typing import Any

import gymnasium
import numpy as np

from shoal._hosted.factory import Env, FromSpec
from shoal.compat.envpool._form import Form
from shoal.compat.envpool._packages.source import STACKED, Source, find_spec, unbounded, with_spaces


def excitations(action: Any) -> Any:
    """Map actions in [-1, 1] to muscles' excitations, by MyoSuite's sigmoid."""
    return 1 / (1 + np.exp(2.5 - 5 * np.clip(action, -1, 1)))


def make(from_spec: FromSpec, **options: Any) -> Env:
    env = from_spec(**options)
    space: Any = env.action_space
    if (
        not space.low.any()
    ):  # the walking tasks take excitations, and EnvPool's take what the rest do
        wider = gymnasium.spaces.Box(-1, 1, space.shape, np.float32)
        env = gymnasium.wrappers.TransformAction(env, excitations, wider)
    return with_spaces(env, unbounded(env.observation_space, np.float64))


def task(task_id: str) -> Source:
    spec = find_spec(task_id, task_id.removeprefix("MyoSuite/"), "myosuite")
    function = functools.partial(make, FromSpec(spec, "myosuite"))
    return Source(function, spec.max_episode_steps, None, Form(STACKED))
