"""The options of MuJoCo's pictures, and the text "_view" that src/physics/sim/scenery.h reads."""

import functools
import importlib
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from shoal import _core, _extras
from shoal._engine import arguments
from shoal._libmujoco.binding import as_text, isolated, load_mujoco, reals

# Gymnasium's options, and the names that its renderer has for them.
OF_GYMNASIUM = {name: name for name in ("width", "height", "camera_id", "camera_name", "max_geom")}
OF_GYMNASIUM |= {"visual_options": "visual_options", "default_camera_config": "default_cam_config"}
OPTIONS = (*OF_GYMNASIUM, "renderer", "legacy_floor", "depth")

FREE_CAMERA = -1
PIXELS = {"width": 84, "height": 84}
RENDERERS = ["opengl", "shoal"]


def check(options: Mapping[str, Any]) -> None:
    """Refuse bad values of Shoal's own options, whether or not a frame is ever drawn."""
    if options.get("renderer") not in (None, *RENDERERS):
        _core.fail_unknown("renderer", str(options["renderer"]), RENDERERS)
    for name in ("legacy_floor", "depth"):
        arguments.read_flag(name, options.get(name, False))
    if options.get("legacy_floor") and options.get("renderer") == "opengl":
        raise ValueError('legacy_floor=True needs Shoal\'s renderer, not renderer="opengl"')


def with_defaults(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of `OPTIONS` that are given or have defaults. A camera's name beats the id's."""
    options = {**defaults, **{name: given[name] for name in OPTIONS if name in given}}
    if options.get("camera_name") is not None and "camera_id" not in given:
        options.pop("camera_id", None)
    return options


def import_gymnasiums() -> Any:
    """Return Gymnasium's renderer class, which needs no OpenGL until it draws."""
    _extras.require("imageio", extra="mujoco")
    return importlib.import_module("gymnasium.envs.mujoco.mujoco_rendering").MujocoRenderer


def gymnasiums_camera(model: Any, options: Mapping[str, Any]) -> int:
    """Return the camera that the installed Gymnasium would choose."""
    given = {name: options.get(name) for name in ("camera_id", "camera_name")}
    return int(import_gymnasiums()(model, None, **given).camera_id)


@isolated()
def gymnasiums_orbit(model: Any) -> dict[str, Any]:
    """Return the free camera that Gymnasium starts from, for the model's default pose."""
    mujoco = load_mujoco()
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    lookat = np.median(data.geom_xpos, axis=0) if model.ngeom else np.zeros(3)
    return {"lookat": lookat, "distance": model.stat.extent, "azimuth": 90.0, "elevation": -45.0}


def models_orbit(model: Any) -> dict[str, Any]:
    """Return the free camera that the model itself sets up, which dm_control uses."""
    mujoco = load_mujoco()
    camera = mujoco.MjvCamera()
    mujoco.mjv_defaultFreeCamera(model, camera)
    names = "lookat", "distance", "azimuth", "elevation"
    return {name: np.array(getattr(camera, name)) for name in names}


@functools.cache
@isolated()
def colors_limits() -> bool:
    """Return whether the installed MuJoCo colours a grey tendon that has reached its limit."""
    mujoco = load_mujoco()
    model = mujoco.MjModel.from_xml_string(
        "<mujoco><worldbody><site name='a' group='3'/><body pos='0 0 2'><joint type='slide'/>"
        "<geom size='1' group='3'/><site name='b' group='3'/></body></worldbody><tendon>"
        "<spatial range='0 1'><site site='a'/><site site='b'/></spatial></tendon></mujoco>"
    )
    data, scene = mujoco.MjData(model), mujoco.MjvScene(model, 10)
    mujoco.mj_forward(model, data)
    everything = mujoco.mjtCatBit.mjCAT_ALL
    mujoco.mjv_updateScene(
        model, data, mujoco.MjvOption(), None, mujoco.MjvCamera(), everything, scene
    )
    return bool(scene.geoms[0].rgba[0] != 0.5)


def find_camera(model: Any, options: Mapping[str, Any]) -> int | None:
    """Return the id of the camera that the options name, or None if they name none."""
    camera_id, name = options.get("camera_id"), options.get("camera_name")
    if name is None:
        if isinstance(camera_id, bool | str | float | list | tuple):
            raise TypeError(f"camera_id must be an integer, not {camera_id!r}; see camera_name")
        return None if camera_id is None else operator.index(camera_id)
    if camera_id is not None:
        raise ValueError("give either camera_id or camera_name, not both")
    names = [model.camera(index).name for index in range(model.ncam)]
    if name not in names:
        _core.fail_unknown("camera_name", str(name), names)
    return names.index(name)


def describe(options: Mapping[str, Any], camera: int, orbit: Mapping[str, Any]) -> dict[str, str]:
    """Return the engine's option for frames. `orbit` has the free camera's defaults."""
    if options.get("visual_options"):
        raise ValueError("Shoal's renderer, which from_pixels always uses, has no visual_options")
    orbit = {**orbit, **(options.get("default_camera_config") or {})}
    known = arguments.public(dir(load_mujoco().MjvCamera))
    for name in orbit.keys() - known:
        _core.fail_unknown("key of default_camera_config", str(name), known)
    if camera == FREE_CAMERA and orbit.get("orthographic"):
        raise ValueError("Shoal's renderer has no orthographic camera")
    lookat = arguments.as_numbers("lookat", orbit["lookat"])
    place = [float(orbit[name]) for name in ("distance", "azimuth", "elevation")]
    if lookat.shape != (3,) or not np.isfinite([*lookat, *place]).all():
        raise ValueError("default_camera_config needs finite numbers, and three of them as lookat")
    width, height = (arguments.read_size(name, options[name]) or PIXELS[name] for name in PIXELS)
    items = {"size": f"{width},{height}", "camera": camera, "lookat": reals(lookat)}
    items |= {"orbit": reals(place), "legacy_floor": int(options.get("legacy_floor", False))}
    return {"_view": as_text(items | {"colors_limits": int(colors_limits())})}
