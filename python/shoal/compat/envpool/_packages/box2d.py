"""EnvPool's Box2D ids, from Gymnasium."""

from shoal._hosted.factory import FromSpec
from shoal.compat.envpool._form import Form
from shoal.compat.envpool._packages.source import Source, find_spec

# The ids, each with its options. EnvPool runs the same env under a v2 id as under the v3 one.
OPTIONS: dict[str, dict[str, object]] = {
    "BipedalWalker-v3": {"hardcore": False},
    "BipedalWalkerHardcore-v3": {"hardcore": True},
    "CarRacing-v2": {"lap_complete_percent": 0.95},
    "CarRacing-v3": {"lap_complete_percent": 0.95},
    "LunarLander-v2": {},
    "LunarLander-v3": {},
    "LunarLanderContinuous-v2": {},
    "LunarLanderContinuous-v3": {},
}


def task(task_id: str) -> Source:
    if task_id not in OPTIONS:
        raise ValueError(f"EnvPool has no {task_id}; its Box2D ids are {', '.join(OPTIONS)}")
    spec = find_spec(task_id, task_id.replace("-v2", "-v3"), "Gymnasium")
    form = Form({name: (name, default) for name, default in OPTIONS[task_id].items()})
    return Source(FromSpec(spec, ""), spec.max_episode_steps, spec.reward_threshold, form)
