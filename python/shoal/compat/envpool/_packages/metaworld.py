"""EnvPool's MetaWorld ids, from metaworld."""

import functools
import re
from typing import Any

import gymnasium
import numpy as np
from metaworld.env_dict import ALL_V3_ENVIRONMENTS

from shoal.compat.envpool._form import Form
from shoal.compat.envpool._packages.source import STACKED, Source, unbounded


class RandomGoals(gymnasium.Wrapper[Any, Any, Any, Any]):
    """A task that draws its objects and its goal at every reset, as in EnvPool.

    The package's benchmarks fix them with `set_task`, and it has no public way not to.
    """

    def __init__(
        self, name: str, partially_observable: bool, render_mode: str | None = None
    ) -> None:
        self.task = ALL_V3_ENVIRONMENTS[name](render_mode=render_mode)
        vars(self.task).update(
            _set_task_called=True,
            _freeze_rand_vec=False,
            seeded_rand_vec=True,
            _partially_observable=partially_observable,
            max_path_length=np.inf,  # the pool has the time limit
        )
        vars(self.task).pop("sawyer_observation_space", None)  # a cached bound on the goal
        super().__init__(self.task)
        self.observation_space = unbounded(self.task.observation_space, np.float64)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        if seed is not None:
            self.task.seed(seed)  # its reset ignores a seed
        return self.task.reset(options=options)


def task(task_id: str) -> Source:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", task_id.partition("/")[2]).lower()
    if name not in ALL_V3_ENVIRONMENTS:
        raise ValueError(f"{task_id} has no counterpart in the installed metaworld")
    form = Form({**STACKED, "partially_observable": ("partially_observable", True)})
    return Source(functools.partial(RandomGoals, name), 500, 10.0, form)
