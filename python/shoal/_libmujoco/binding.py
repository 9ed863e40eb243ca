"""Describes the installed MuJoCo and one model, as src/physics/libmujoco/binding.h asks."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import hashlib
import re
import struct
import warnings
import zlib
from typing import Any

import numpy as np

from shoal import _extras

OLDEST = 3, 3
MOST_WORDS = 2**20  # to look through in a struct; what is sought is always inside it

FUNCTIONS = "copyModel deleteModel makeData deleteData name2id getState setState objectVelocity"
STAGES = "resetData step step2 forward rnePostConstraint kinematics comPos comVel subtreeVel"
SYMBOLS = [
    *(f"mj_{name}" for name in f"{FUNCTIONS} {STAGES} sensorPos sensorVel".split()),
    *(f"mjcb_{name}" for name in ("time", "control", "passive", "contactfilter")),
    *(f"_mjPRIVATE__{do}_tls_{what}_fn" for do in ("get", "set") for what in ("error", "warning")),
    "_mjPRIVATE_setTlsLogHandler",
]


class Description(str):
    """The text, which keeps alive the model that it points to."""

    model: Any
    identity: int  # differs for any other model


def load_mujoco() -> Any:
    mujoco: Any = _extras.require("mujoco", extra="mujoco")
    if tuple(map(int, re.findall(r"\d+", mujoco.__version__)[:2])) < OLDEST:
        raise RuntimeError(
            f"MuJoCo {mujoco.__version__} is not supported; Shoal needs {OLDEST[0]}.{OLDEST[1]} or "
            "later: pip install --upgrade mujoco"
        )
    return mujoco


def state_parts(mujoco: Any) -> int:
    return int(mujoco.mjtState.mjSTATE_FULLPHYSICS) | int(mujoco.mjtState.mjSTATE_WARMSTART)


def fuses_dots() -> bool:
    """NumPy's BLAS picks its code by the processor, and the references' norms round with it."""
    small = 2.0**-30  # only a fused step keeps its square
    return bool(np.dot([1, 1 + small], [-1, 1 - small]))


@functools.cache
def describe_library() -> dict[str, object]:
    mujoco = load_mujoco()
    library = ctypes.CDLL(mujoco._functions.__file__)  # which links the library
    items: dict[str, object] = {
        name: ctypes.cast(library[name], ctypes.c_void_p).value
        for name in SYMBOLS
        if hasattr(library, name)
    }
    for enum in (mujoco.mjtObj, mujoco.mjtJoint, mujoco.mjtDisableBit, mujoco.mjtSensor):
        items |= {name: int(value) for name, value in enum.__members__.items()}
    return items | {"state_parts": state_parts(mujoco), "fuses_dots": int(fuses_dots())}


def offset_of(owner: Any, value: bytes) -> int:
    """Return where some bytes first are in a struct, reading no further than that."""
    for offset in range(0, MOST_WORDS * len(value), len(value)):
        if ctypes.string_at(owner._address + offset, len(value)) == value:
            return offset
    raise RuntimeError("this version of MuJoCo is not supported: its structs are not as expected")


def offset_by_marking(owner: Any, holder: Any, name: str, code: str) -> int:
    mark, before = 0x5EA5_0A15, getattr(holder, name)
    setattr(holder, name, mark)
    try:
        return offset_of(owner, struct.pack(code, mark))
    finally:
        setattr(holder, name, before)


@functools.cache
def describe_structs() -> dict[str, object]:
    mujoco = load_mujoco()
    xml = "<mujoco><worldbody><body><joint/><geom size='1'/></body></worldbody></mujoco>"
    model = mujoco.MjModel.from_xml_string(xml)
    data = mujoco.MjData(model)
    return {
        "model_anchor": offset_of(model, struct.pack("P", model.qpos0.ctypes.data)),
        "data_anchor": offset_of(data, struct.pack("P", data.qpos.ctypes.data)),
        "disabled_at": offset_by_marking(model, model.opt, "disableflags", "i"),
        "contacts_at": offset_by_marking(data, data, "ncon", "i"),
        "time_at": offset_by_marking(data, data, "time", "d"),
    }


def describe_arrays(prefix: str, owner: Any, first: Any) -> dict[str, object]:
    items: dict[str, object] = {}
    for name in dir(owner):
        with contextlib.suppress(Exception):  # some members exist only to say that they are gone
            if isinstance(array := getattr(owner, name), np.ndarray):
                offset = array.ctypes.data - first.ctypes.data if array.size else 0
                items[f"{prefix}.{name}"] = f"{offset},{array.size},{array.itemsize}"
    return items


def bits(number: float) -> int:
    return int(np.float64(number).view(np.int64))


def describe(model: Any) -> Description:
    mujoco = load_mujoco()
    if model.opt.enableflags & int(getattr(mujoco.mjtEnableBit, "mjENBL_SLEEP", 0)):
        raise ValueError("a model with sleep enabled has state that cannot be saved; disable it")
    data = mujoco.MjData(model)
    with warnings.catch_warnings(action="ignore"):
        items = describe_library() | describe_structs()
        items |= describe_arrays("model", model, model.qpos0)
        items |= describe_arrays("data", data, data.qpos)

    # snapshots must outlast MuJoCo's versions, whose compilers round differently, so this has no
    # physical quantity in it
    joints = [(model.joint(i).name, int(model.jnt_type[i])) for i in range(model.njnt)]
    bodies = [(model.body(i).name, int(model.body_parentid[i])) for i in range(model.nbody)]
    items["hash"] = zlib.crc32(repr((joints, bodies)).encode())
    items |= {
        "model": model._address,
        "state_size": mujoco.mj_stateSize(model, state_parts(mujoco)),
    }
    items |= {"timestep": bits(model.opt.timestep), "gravity": bits(-model.opt.gravity[2])}

    description = Description("".join(f" {name}={value}" for name, value in items.items()))
    description.model = model
    saved = np.zeros(mujoco.mj_sizeModel(model), np.uint8)
    mujoco.mj_saveModel(model, None, saved)
    description.identity = int.from_bytes(hashlib.sha256(saved.data).digest()[:6])
    return description
