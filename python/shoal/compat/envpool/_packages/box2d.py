"""EnvPool's CarRacing, from Gymnasium. EnvPool runs the same env under v2 as under v3."""

from shoal._hosted.factory import FromSpec
from shoal.compat.envpool._form import Form
from shoal.compat.envpool._packages.source import Source, find_spec

IDS = "CarRacing-v2", "CarRacing-v3"


def task(task_id: str) -> Source:
    if task_id not in IDS:
        raise ValueError(f"EnvPool has no {task_id}; it has {' and '.join(IDS)}")
    spec = find_spec(task_id, "CarRacing-v3", "Gymnasium")
    form = Form({"lap_complete_percent": ("lap_complete_percent", 0.95)})
    return Source(FromSpec(spec, ""), spec.max_episode_steps, spec.reward_threshold, form)
