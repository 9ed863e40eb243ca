"""EnvPool's classes for each kind of env, such as `AtariEnvSpec` and `AtariDMEnvPool`.

Each is a subclass of a general class that adds little but its name, and is made on first use.
"""

import collections
import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shoal import _extras
from shoal._engine.arguments import NO_LIMIT
from shoal.compat.envpool import _config
from shoal.compat.envpool._gym import GymnasiumEnvPool
from shoal.compat.envpool._spec import EnvSpec, tasks

PACKAGE = "shoal.compat.envpool"
PIXEL = "Pixel"  # ends the class path of the envs with `from_pixels`
SUFFIXES = ("EnvSpec", "DMEnvPool", "GymnasiumEnvPool")


def decode_mission(mission: ArrayLike) -> Any:
    """Return the text of one Minigrid mission, or an array of those of a batch."""
    rows = np.asarray(mission, np.uint8)
    if rows.ndim > 1:
        return np.array([decode_mission(row) for row in rows], object)
    return rows.tobytes().partition(b"\0")[0].decode()


def general_class(suffix: str) -> Any:
    """Return the class that is named by one of `SUFFIXES`."""
    if suffix != "DMEnvPool":
        return EnvSpec if suffix == "EnvSpec" else GymnasiumEnvPool
    _extras.require("dm_env", extra="dm")
    from shoal.compat.envpool._dm import DMEnvPool

    return DMEnvPool


def first_ids() -> dict[str, str]:
    """Return the first id of each `Form.class_path`, and of each that it has with pixels."""
    return {
        task.form.class_path + kind: task_id
        for task_id, task in reversed(tasks().items())
        for kind in ([""] if task.form.default_camera is None else ["", PIXEL])
    }


def with_pixels(class_path: str, from_pixels: object) -> str:
    """Return the class path of the same envs with `from_pixels`, if that is set and exists."""
    return class_path + PIXEL if from_pixels and class_path + PIXEL in first_ids() else class_path


def spec_members(class_path: str) -> dict[str, Any]:
    """Return what a spec's class needs for EnvPool's `Spec(Spec.gen_config(...))`."""
    task_id, has_pixels = first_ids()[class_path], class_path.endswith(PIXEL)
    entry, form, _ = tasks()[task_id]
    defaults = _config.default_config(entry, form) | dict(form.class_defaults)
    defaults["max_episode_steps"] = NO_LIMIT
    defaults |= _config.PIXEL_CONFIG if has_pixels else {}
    fixed = {"from_pixels": True} if has_pixels else {}

    def init(self: EnvSpec, config: Any, **options: Any) -> None:
        if isinstance(config, str):
            EnvSpec.__init__(self, config, **options | fixed)
        else:
            EnvSpec.__init__(self, task_id, **dict(zip(defaults, config, strict=True)) | fixed)

    gen_config = collections.namedtuple("Config", defaults, defaults=defaults.values())  # type: ignore[misc]
    return {"__init__": init, "gen_config": gen_config}


@functools.cache
def class_of(class_path: str, suffix: str) -> Any:
    """Return one kind of env's class. Users' envs, which have no path, get the general one."""
    base = general_class(suffix)
    if not class_path:
        return base
    module, _, name = class_path.rpartition(".")
    members = spec_members(class_path) if base is EnvSpec else {}
    if module == "minigrid":
        members["decode_mission"] = staticmethod(decode_mission)
    return type(name + suffix, (base,), {"__module__": f"{PACKAGE}.{module}", **members})


def classes_in(module: str) -> dict[str, tuple[str, str]]:
    """Return the names of a module's classes, each with the arguments of `class_of`."""
    return {
        path.rpartition(".")[2] + suffix: (path, suffix)
        for path in first_ids()
        if path.rpartition(".")[0] == module
        for suffix in SUFFIXES
    }
