"""MPE2's tasks in EnvPool 1.2.9. Shoal plays MPE2's episodes, which start elsewhere."""

import dataclasses
import functools
from typing import Any, NamedTuple

import numpy as np

from shoal._engine import spaces, trees
from shoal._engine.description import Description, Field
from shoal._registry import Entry
from shoal.compat.envpool._form import Form
from shoal.compat.envpool._players import ID, OBS, REWARD

# Each task's version in EnvPool, and the counts that it takes.
TASKS: dict[str, tuple[int, dict[str, int]]] = {
    "collect_treasure": (1, {"num_collectors": 6, "num_deposits": 2, "num_treasures": 6}),
    "simple": (3, {}),
    "simple_adversary": (3, {"N": 2}),
    "simple_crypto": (3, {}),
    "simple_formation": (1, {"N": 4}),
    "simple_line": (1, {"N": 4}),
    "simple_push": (3, {}),
    "simple_reference": (3, {}),
    "simple_speaker_listener": (4, {}),
    "simple_spread": (3, {"N": 3}),
    "simple_tag": (3, {"num_good": 1, "num_adversaries": 3, "num_obstacles": 2}),
    "simple_world_comm": (
        3,
        {"num_good": 2, "num_adversaries": 4, "num_obstacles": 1, "num_food": 2, "num_forests": 2},
    ),
}
COUNTS = (
    *("N", "num_good", "num_adversaries", "num_obstacles", "num_food", "num_forests"),
    *("num_collectors", "num_deposits", "num_treasures"),
)
NEIGHBOURS = "num_agent_neighbors", "num_landmark_neighbors"
OTHER_OPTIONS = {
    "local_ratio": 0.5,
    "continuous_actions": False,
    "dynamic_rescaling": True,
    "benchmark_data": False,
    "curriculum": False,
    "terminate_on_success": False,
}
UNSET = dict.fromkeys([*COUNTS, *NEIGHBOURS], -1)


class Sizes(NamedTuple):
    """How much of each player's row is not padding."""

    obs: Any
    action: Any
    benchmark: Any
    state: Any  # the indices of the values that are not padding, in all players' rows joined


def is_used(field: Field) -> Any:
    """Say which of a field's elements are not padding, whose bounds are both 0."""
    return spaces.bounds(field, (-np.inf, np.inf))[1] != 0


def measure(env: Description) -> Sizes:
    obs, *benchmark = env.outputs
    action = spaces.choices(env.action) if env.action.choices else is_used(env.action).sum(axis=1)
    widths = np.full(len(env.players), np.prod(benchmark[0].shape[1:]) if benchmark else 0)
    if benchmark and "simple_adversary" in env.id:
        widths[0] = 1  # the adversary has only its distance from the goal
    sizes = (each.astype(np.int32) for each in (is_used(obs).sum(axis=1), action, widths))
    return Sizes._make([*sizes, np.flatnonzero(is_used(obs))])


def derive_info(sizes: Sizes, info: dict[str, Any], done: Any) -> dict[str, Any]:
    ids, obs = info[ID], info[OBS]
    arrays = trees.library_of(ids)
    obs_size, action_size, benchmark_size = (arrays.asarray(each)[ids] for each in sizes[:3])
    has_stepped = (info["elapsed_step"] > 0).repeat(len(sizes.obs))
    benchmark = info.get("benchmark_data", arrays.zeros(len(ids), float))
    return {
        "state": obs.reshape(len(done), len(sizes.obs) * obs.shape[1])[:, sizes.state],
        ID: ids,
        "players.obs_size": obs_size,
        "players.action_size": action_size,
        "players.action_mask": arrays.arange(sizes.action.max()) < action_size[:, None],
        REWARD: info[REWARD].astype(float),
        "players.benchmark": benchmark.reshape(len(ids), max(1, sizes.benchmark.max())),
        "players.benchmark_size": benchmark_size * has_stepped,
    }


def complete(form: Form, env: Description) -> Form:
    return dataclasses.replace(form, derive_info=functools.partial(derive_info, measure(env)))


def form(entry: Entry) -> Form | None:
    task = entry.id.removeprefix("mpe2/").rpartition("_v")[0]
    if task not in TASKS:
        return None
    version, counts = TASKS[task]
    defaults = dict.fromkeys(COUNTS, 0) | counts | dict.fromkeys(NEIGHBOURS, -1) | OTHER_OPTIONS
    lacked = [name for name in defaults if name not in entry.option_names]
    return Form(
        {
            "max_episode_steps": ("max_cycles", 25),
            "task": (None, task),
            **{name: (None if name in lacked else name, value) for name, value in defaults.items()},
        },
        task_id=f"MPE2/{task.title().replace('_', '')}-v{version}",
        aliases={f"mpe2/{task}_v{version}": {}},
        info={},
        complete=complete,
        ignored=lacked,
        selector="task",
        unset=UNSET,
        class_path="mpe2.MPE2",
        class_defaults={"task": "simple", **UNSET},
    )
