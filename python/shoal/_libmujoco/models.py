"""Loading of MuJoCo models from the installed Gymnasium and dm_control, or from a user's file."""

from __future__ import annotations

import functools
import warnings
from pathlib import Path
from typing import Any

import gymnasium

from shoal import _extras, _forks
from shoal._libmujoco.binding import Description, describe, load_mujoco

ASSETS = Path(gymnasium.__file__).parent / "envs/mujoco/assets"
LOCK = _forks.Lock()


def from_file(path: Path) -> Description:
    """Compile an XML file, and report the compiler's remarks as Python warnings."""
    if not path.is_file():
        raise FileNotFoundError(f"the xml_file {path} does not exist")

    # without a handler, MuJoCo would write its compiler's warnings to a file
    mujoco, remarks = load_mujoco(), list[str]()
    with LOCK.held():
        has_handler = mujoco.get_mju_user_warning() is not None
        if not has_handler:
            mujoco.set_mju_user_warning(remarks.append)
        try:
            model = mujoco.MjModel.from_xml_path(str(path))
        except ValueError as error:
            raise ValueError(f"MuJoCo cannot load {path}: {error}") from None
        finally:
            if not has_handler:
                mujoco.set_mju_user_warning(None)
    for remark in remarks if path.parent != ASSETS else ():
        warnings.warn(f"{path}: {remark}", stacklevel=2)
    return describe(model)


from_assets = functools.cache(from_file)


def of_gymnasium(xml_file: Any) -> Description:
    """Load an `xml_file`. One that starts with none of . / ~ is sought among Gymnasium's first."""
    if not isinstance(xml_file, str):
        raise TypeError(f"option xml_file must be a path, not {xml_file!r}")
    if not xml_file.startswith((".", "/", "~")) and (ASSETS / xml_file).is_file():
        return from_assets(ASSETS / xml_file)
    return from_file(Path(xml_file).expanduser())


@functools.lru_cache(maxsize=4)  # a model with its textures takes 12 MB or more
@_forks.delayed()  # MuJoCo's compiler has mutexes of its own
def of_dm_control(task: str) -> tuple[Description, int]:
    """Return a task's model, and its number of physics steps in one step."""
    _extras.require("dm_control", extra="dm-control")  # first, as that extra brings MuJoCo too
    load_mujoco()
    with warnings.catch_warnings(action="ignore"):  # GLFW's, where there is no display
        suite = _extras.require("dm_control.suite", extra="dm-control")
    env = suite.load(*task.split(), task_kwargs={"random": 0})
    return describe(env.physics.model.ptr), round(env.control_timestep() / env.physics.timestep())
