"""Loading of MuJoCo models from the installed Gymnasium and dm_control, or from a user's file."""

from __future__ import annotations

import functools
import pickle
import warnings
import zlib
from pathlib import Path
from typing import Any

import gymnasium

from shoal import _extras, _forks
from shoal._engine import files
from shoal._libmujoco.binding import Description, describe, isolated, load_mujoco
from shoal._toolchain import inputs

ASSETS = Path(gymnasium.__file__).parent / "envs/mujoco/assets"
LOCK = _forks.Lock()


def from_file(path: Path) -> Description:
    """Compile an XML file, and report the compiler's remarks as Python warnings."""
    if not path.is_file():
        raise FileNotFoundError(f"the xml_file {path} does not exist")

    # without a handler, MuJoCo would write its compiler's warnings to a file
    mujoco, remarks = load_mujoco(), list[str]()
    with LOCK.held(), isolated():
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


class ModelFile(files.Pinned):
    """A user's `xml_file` with its compiled model, which has every include, mesh and texture."""

    path: Path  # absolute
    description: Description

    def __reduce__(self) -> tuple[Any, ...]:
        # pickled apart, as only this version of MuJoCo may open it
        compiled = load_mujoco().__version__, zlib.compress(pickle.dumps(self.description.model), 1)
        return reload_model, (str(self), str(self.path), self.digest, *compiled)


def make_model_file(name: str, path: Path, digest: str, description: Description) -> ModelFile:
    file = ModelFile(name)
    file.path, file.digest, file.description = path, digest, description
    return file


def reload_model(name: str, path: str, digest: str, version: str, compiled: bytes) -> ModelFile:
    """Open a pickled `ModelFile`. Stored pickles call this function by its name."""
    if version == load_mujoco().__version__:
        with LOCK.held():
            description = describe(pickle.loads(zlib.decompress(compiled)))
        return make_model_file(name, Path(path), digest, description)

    problem = f"this pickle's model was compiled by MuJoCo {version}, so {path} is read again"
    if inputs.checksum(path) != digest:
        raise ValueError(f"{problem}, but it has changed or is gone")
    warnings.warn(f"{problem}, with its includes and assets as they are now", stacklevel=2)
    return make_model_file(name, Path(path), digest, from_file(Path(path)))


def pin(xml_file: str, is_path: bool) -> str:
    """Compile a user's `xml_file`, or return as it is the name of one of Gymnasium's.

    As in Gymnasium, a string that starts with none of . / ~ is sought among its files first.
    """
    is_users = is_path and Path(xml_file).is_file()
    if not is_users and not xml_file.startswith((".", "/", "~")) and (ASSETS / xml_file).is_file():
        return xml_file
    path = Path(xml_file) if is_users else Path(xml_file).expanduser()
    digest = inputs.checksum(path)
    return make_model_file(xml_file, path.absolute(), digest, from_file(path))


def of_gymnasium(xml_file: Any) -> Description:
    """Return the model of what `pin` returned, or of one of Gymnasium's files."""
    if not isinstance(xml_file, str):
        raise TypeError(f"option xml_file must be a path, not {xml_file!r}")
    if isinstance(xml_file, ModelFile):
        return xml_file.description
    return from_assets(ASSETS / xml_file)


@functools.lru_cache(maxsize=4)  # a model with its textures takes 12 MB or more
def of_dm_control(task: str) -> tuple[Description, int]:
    """Return a task's model, and its number of physics steps in one step."""
    _extras.require("dm_control", extra="dm-control")  # first, as that extra brings MuJoCo too
    load_mujoco()
    with warnings.catch_warnings(action="ignore"):  # GLFW's, where there is no display
        suite = _extras.require("dm_control.suite", extra="dm-control")
    with isolated():
        env = suite.load(*task.split(), task_kwargs={"random": 0})
    return describe(env.physics.model.ptr), round(env.control_timestep() / env.physics.timestep())
