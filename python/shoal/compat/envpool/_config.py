"""EnvPool's config: the options that an id takes, their defaults, and the checks of them."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from shoal import _core, _registry
from shoal._engine import arguments
from shoal.compat.envpool._form import Form

# The options that every id has, with their defaults.
COMMON: dict[str, Any] = {
    "num_envs": 1,
    "batch_size": 0,
    "num_threads": 0,
    "max_num_players": 1,
    "thread_affinity_offset": -1,
    "base_path": str(Path(__file__).parent),
    "seed": 42,
    "env_seed": [],
    "gym_reset_return_info": True,
}

# EnvPool takes these too, but keeps them out of its config.
RENDER_OPTIONS = {
    "render_mode": None,
    "render_env_id": 0,
    "render_width": 0,
    "render_height": 0,
    "render_camera_id": -1,
    "from_pixels": False,
}

# With `from_pixels`, the config ends with these.
PIXEL_CONFIG = {"render_width": 84, "render_height": 84, "render_camera_id": -1}


def default_config(entry: _registry.Entry, form: Form) -> dict[str, Any]:
    """Return an id's options with their defaults, in EnvPool's order."""
    config = COMMON | {"max_episode_steps": entry.max_episode_steps or arguments.NO_LIMIT}
    if entry.reward_threshold is not None:
        config["reward_threshold"] = entry.reward_threshold
    return config | dict(form.defaults) | {name: v for name, (_, v) in form.options.items()}


def check_options(options: Mapping[str, Any], defaults: Mapping[str, Any], form: Form) -> None:
    """Refuse unknown options and those that cannot be honoured, and warn of any that do nothing."""
    arguments.read_size("max_num_players", options.get("max_num_players"))
    for name, value in options.items():
        if name not in defaults and form.package:
            raise ValueError(
                f"the option {name!r} is not supported, as this id runs from the package "
                f"{form.package}; it takes {', '.join(defaults)}"
            )
        if name not in defaults:
            _core.fail_unknown("option", name, list(defaults))
        if name in ("thread_affinity_offset", *form.ignored):
            if not np.array_equal(value, defaults[name]):
                warn_ignored(name, value)
        elif reason := why_unsupported(name, value, form):
            raise ValueError(f"{name}={value!r} is not supported: {reason}")


def warn_ignored(name: str, value: Any) -> None:
    warnings.warn(f"Shoal ignores {name}={value!r}, which changes no result", stacklevel=3)


def fit_max_num_players(given: int, num_players: int) -> int:
    """Return the config's `max_num_players`, which sizes EnvPool's buffers. 1 is the env's own."""
    if given in (1, None):
        return max(1, num_players)
    if not num_players:
        warn_ignored("max_num_players", given)
    elif given < num_players:
        raise ValueError(f"max_num_players={given} is less than the env's {num_players} players")
    return given


def why_unsupported(name: str, value: Any, form: Form) -> str | None:
    if name == "from_pixels" and value and form.default_camera is None:
        if form.package:
            return f"this id runs from the package {form.package}, which gives no such observation"
        return "as in EnvPool, it is only for MuJoCo's tasks; shoal.make takes it for others"
    # EnvPool's own assets are in packages whose names start with its own
    reads_assets = form.reads_assets or form.package
    if name == "base_path" and reads_assets and not Path(value).name.startswith("envpool"):
        return "ROMs and models come from the references' packages; shoal.make takes other files"
    ours, default = form.options.get(name, (name, None))
    if not ours and name != form.selector and value != default:
        return f"it can only be {default!r}"
    return None


def move_seed_list(config: dict[str, Any]) -> None:
    """Move a list of seeds into `env_seed`, where EnvPool keeps it."""
    if np.ndim(config["seed"]):
        if len(config["env_seed"]):
            raise ValueError("give a list as seed or as env_seed, not both")
        config["seed"], config["env_seed"] = 0, config["seed"]
    config["env_seed"] = np.asarray(config["env_seed"], object).tolist()
