"""The addresses and offsets that src/physics/libmujoco/binding.h needs to step a model."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import hashlib
import re
import struct
import warnings
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shoal import _core, _extras, _forks
from shoal._engine.files import Pinned
from shoal._libmujoco import carried_state

OLDEST = 3, 3

FUNCTIONS = (
    "copyModel deleteModel makeData deleteData name2id id2name getState setState objectVelocity"
)
STAGES = "resetData step step2 forward rnePostConstraint kinematics comPos comVel subtreeVel"
CALLBACKS = "time control passive sensor act_dyn act_gain act_bias contactfilter"
ENUMS = "Obj Joint Sensor Stage DisableBit EnableBit Integrator Solver"
ENUMS += " Geom Texture TextureRole ColorSpace Wrap Trn"
SYMBOLS = [
    *(f"mj_{name}" for name in f"{FUNCTIONS} {STAGES} sensorPos sensorVel camlight tendon".split()),
    *(f"mjcb_{name}" for name in CALLBACKS.split()),
    *(f"_mjPRIVATE__{do}_tls_{what}_fn" for do in ("get", "set") for what in ("error", "warning")),
    "_mjPRIVATE_setTlsLogHandler",
]


class Description(Pinned):
    """The text that the engine parses. It has the model's address, so it keeps the model alive."""

    model: Any

    def as_options(self) -> dict[str, Any]:
        """Return the options with which the engine opens this model."""
        # the env keys of exported programs have these first 48 bits of the digest
        return {"_description": self, "_identity": int(self.digest[:12], 16)}


def model_in(options: Mapping[str, Any]) -> Any:
    """Return the MjModel, from options that include those of `Description.as_options`."""
    return options["_description"].model


def load_mujoco() -> Any:
    """Import the `mujoco` package, and check its version."""
    mujoco: Any = _extras.require("mujoco", extra="mujoco")
    if tuple(map(int, re.findall(r"\d+", mujoco.__version__)[:2])) < OLDEST:
        raise RuntimeError(
            f"MuJoCo {mujoco.__version__} is not supported; Shoal needs {OLDEST[0]}.{OLDEST[1]} or "
            "later: pip install --upgrade mujoco"
        )
    return mujoco


def state_parts(mujoco: Any) -> int:
    """Return the mjtState flags of what the "physics" column holds."""
    return int(mujoco.mjtState.mjSTATE_FULLPHYSICS) | int(mujoco.mjtState.mjSTATE_WARMSTART)


def fuses_dots() -> bool:
    """Return whether NumPy's dot product uses fused multiply-add on this processor.

    The references compute norms with it, so the engine must round in the same way.
    """
    small = 2.0**-30  # its square survives only a fused multiply-add
    return bool(np.dot([1, 1 + small], [-1, 1 - small]))


@functools.cache
def describe_library() -> dict[str, object]:
    """Return the addresses of the library's symbols, and the values of its enums."""
    mujoco = load_mujoco()
    library = ctypes.CDLL(mujoco._functions.__file__)  # noqa: SLF001 (this module links MuJoCo)
    items: dict[str, object] = {
        name: ctypes.cast(library[name], ctypes.c_void_p).value
        for name in SYMBOLS
        if hasattr(library, name)
    }
    for enum in filter(None, (getattr(mujoco, f"mjt{name}", None) for name in ENUMS.split())):
        items |= {name: int(value) for name, value in enum.__members__.items()}
    items["version"] = mujoco.mj_version()
    return items | {"state_parts": state_parts(mujoco), "fuses_dots": int(fuses_dots())}


def as_text(items: Mapping[str, object]) -> str:
    """Return some items in the form that the engine parses."""
    return "".join(f" {name}={value}" for name, value in items.items())


@contextlib.contextmanager
def isolated() -> Iterator[None]:
    """Keep the user's global callbacks, and other threads' forks, out of Python's calls to MuJoCo.

    Even the compiler takes a step, and it has mutexes that a fork would leave locked.
    """
    with _forks.delayed():
        _core.skip_mujoco_callbacks(as_text(describe_library()))
        try:
            yield
        finally:
            _core.resume_mujoco_callbacks()


def address_of(owner: Any) -> int:
    """Return the address of the C struct behind an MjModel or an MjData."""
    return int(owner._address)  # noqa: SLF001


def members_of(owner: Any) -> dict[str, Any]:
    """Return the members of one of MuJoCo's structs, by name."""
    members = {}
    for name in dir(owner):
        with contextlib.suppress(Exception):  # removed members raise when they are read
            members[name] = getattr(owner, name)
    return members


def arrays_of(owner: Any) -> dict[str, Any]:
    """Return the arrays of an mjModel or an mjData, by name."""
    return {name: own for name, own in members_of(owner).items() if isinstance(own, np.ndarray)}


def least_size(owner: Any) -> int:
    """Return a size in bytes that an mjModel or an mjData is sure to have, or 0 if none is known.

    Python is not told the true size. But each struct is a header, of whose last array Python has a
    view, and then a pointer for each array in its buffer.
    """
    is_model = hasattr(owner, "qpos0")
    start = (owner.qpos0 if is_model else owner.qpos).ctypes.data
    addresses = {array.ctypes.data for array in arrays_of(owner).values() if array.size}
    in_buffer = [address for address in addresses if 0 <= address - start < owner.nbuffer]
    last, again = (owner.stat.center if is_model else owner.energy for _ in range(2))
    if last.ctypes.data != again.ctypes.data:  # copies, which say nothing of the struct
        return 0
    header = last.ctypes.data + last.nbytes - address_of(owner)
    return int(header + len(in_buffer) * struct.calcsize("P"))


def offset_of(owner: Any, value: bytes) -> int:
    """Return the offset of the first aligned occurrence of `value` in a struct."""
    for offset in range(0, least_size(owner) - len(value) + 1, len(value)):
        if ctypes.string_at(address_of(owner) + offset, len(value)) == value:
            return offset
    raise RuntimeError("this version of MuJoCo is not supported: its structs are not as expected")


def offset_by_marking(owner: Any, holder: Any, name: str, code: str) -> int:
    """Return the offset of a scalar member, by setting it to a rare value and searching for it."""
    mark, before = 0x5EA5_0A15, getattr(holder, name)
    setattr(holder, name, mark)
    try:
        return offset_of(owner, struct.pack(code, mark))
    finally:
        setattr(holder, name, before)


def stores_subtree_mass(mujoco: Any, model: Any) -> bool:
    """Return whether a centre of mass is divided by body_subtreemass, trying it on one body."""
    model.body_pos[1] = 1
    model.body_subtreemass[1] *= 2
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    mujoco.mj_comPos(model, data)
    return bool(data.subtree_com[1, 0] < 0.75)


def clips_parallels(mujoco: Any) -> bool:
    """Return whether two capsules that are only nearly parallel touch at two points."""
    model = mujoco.MjModel.from_xml_string(
        "<mujoco><worldbody><geom type='capsule' size='1 1'/><body pos='1 0 0' euler='0 .001 0'>"
        "<freejoint/><geom type='capsule' size='1 1'/></body></worldbody></mujoco>"
    )
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    return bool(data.ncon == 2)


@functools.cache
def describe_structs() -> dict[str, object]:
    """Return the offsets of the members of mjModel and mjData that the engine reads."""
    mujoco = load_mujoco()
    xml = "<mujoco><worldbody><body><joint/><geom size='1'/></body></worldbody></mujoco>"
    model = mujoco.MjModel.from_xml_string(xml)
    data = mujoco.MjData(model)
    solver = {"solver": "i", "iterations": "i", "ls_iterations": "i", "tolerance": "d"}
    return {
        **{
            f"{name}_at": offset_by_marking(model, model.opt, name, solver[name]) for name in solver
        },
        "gravity_at": model.opt.gravity.ctypes.data - address_of(model),
        "wind_at": model.opt.wind.ctypes.data - address_of(model),
        "stores_subtree_mass": int(stores_subtree_mass(mujoco, model)),
        "clips_parallels": int(clips_parallels(mujoco)),
        "model_anchor": offset_of(model, struct.pack("P", model.qpos0.ctypes.data)),
        "data_anchor": offset_of(data, struct.pack("P", data.qpos.ctypes.data)),
        "disabled_at": offset_by_marking(model, model.opt, "disableflags", "i"),
        "contacts_at": offset_by_marking(data, data, "ncon", "i"),
        "time_at": offset_by_marking(data, data, "time", "d"),
    }


def describe_arrays(prefix: str, owner: Any, first: Any) -> dict[str, object]:
    """Return "offset,size,itemsize" for each array of a struct, with offsets from `first`."""
    items: dict[str, object] = {}
    for name, array in arrays_of(owner).items():
        offset = array.ctypes.data - first.ctypes.data if array.size else 0
        items[f"{prefix}.{name}"] = f"{offset},{array.size},{array.itemsize}"
    return items


def bits(number: float) -> int:
    return int(np.float64(number).view(np.int64))


def reals(numbers: ArrayLike) -> str:
    """Return up to three floats as one item's value."""
    return ",".join(str(bits(number)) for number in np.ravel(numbers)[:3])


def describe_visuals(model: Any) -> dict[str, object]:
    """Return the members of `model.vis` and `model.stat` that a picture depends on."""
    vis, light = model.vis, model.vis.headlight
    groups = {"global": vis.global_, "quality": vis.quality, "map": vis.map, "headlight": light}
    items: dict[str, object] = {"stat.extent": bits(model.stat.extent)}
    for name, group in groups.items():
        items |= describe_numbers(f"vis.{name}", group)
    for name in ("ambient", "diffuse", "specular"):
        items[f"vis.headlight.{name}"] = reals(getattr(light, name))
    return items | {"vis.rgba.constraint": reals(vis.rgba.constraint)}


def describe_numbers(prefix: str, owner: Any) -> dict[str, object]:
    """Return the scalar members of a struct, with each float as its bits."""
    return {
        f"{prefix}.{name}": bits(value) if isinstance(value, float) else int(value)
        for name, value in members_of(owner).items()
        if isinstance(value, int | float)
    }


@isolated()
def describe(model: Any) -> Description:
    """Return all that the engine needs to step a model with the installed library."""
    mujoco = load_mujoco()
    carried_state.check(mujoco, model, state_parts(mujoco))
    data = mujoco.MjData(model)
    with warnings.catch_warnings(action="ignore"):
        items = describe_library() | describe_structs()
        items |= describe_arrays("model", model, model.qpos0)
        items |= describe_numbers("size", model) | describe_numbers("opt", model.opt)
        items |= describe_arrays("data", data, data.qpos) | describe_visuals(model)

    # Snapshots store this hash of the model's structure. It has no physical quantity, because
    # MuJoCo's versions round those differently when they compile a model.
    joints = [(model.joint(i).name, int(model.jnt_type[i])) for i in range(model.njnt)]
    bodies = [(model.body(i).name, int(model.body_parentid[i])) for i in range(model.nbody)]
    items["hash"] = zlib.crc32(repr((joints, bodies)).encode())
    items |= {
        "model": address_of(model),
        "state_size": mujoco.mj_stateSize(model, state_parts(mujoco)),
    }

    description = Description(as_text(items))
    description.model = model
    saved = np.zeros(mujoco.mj_sizeModel(model), np.uint8)
    mujoco.mj_saveModel(model, None, saved)
    description.digest = hashlib.sha256(saved.data).hexdigest()
    return description
