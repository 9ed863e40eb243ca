"""EnvPool's ids and options, and their translation into a Shoal pool."""

import collections
import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from shoal import _core, _extras, _registry
from shoal._families import EnvPoolForm
from shoal._pool import Pool

COMMON = {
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
VIEWING = {
    "render_mode": None,
    "render_env_id": 0,
    "render_width": 0,
    "render_height": 0,
    "render_camera_id": -1,
    "from_pixels": False,
}

# Options that can only have their default, and why.
UNSUPPORTED = {
    "max_num_players": "Shoal has no multi-player envs",
    "thread_affinity_offset": "all pools share their threads; pin the process with taskset instead",
    "base_path": "Shoal reads none of EnvPool's assets",
    "render_camera_id": "this env has one view",
    "from_pixels": "this env has no pixel observations",
}


@functools.cache
def record_type(name: str, fields: tuple[str, ...]) -> Any:
    """Return a named tuple type. Pools share it, so that JAX sees one tree structure."""
    return collections.namedtuple(name, fields)


def dm_flavour() -> Any:
    """Return the one module here that needs dm_env."""
    _extras.require("dm_env", extra="dm")
    from shoal.compat.envpool import _dm

    return _dm


def tasks() -> dict[str, tuple[_registry.Entry, EnvPoolForm, Mapping[str, Any]]]:
    """Return, for each of EnvPool's ids, our entry, its form, and the defaults the id changes."""
    return {
        task_id: (entry, form, defaults)
        for entry in _registry.ENTRIES.values()
        if (form := entry.envpool)
        for task_id, defaults in {entry.id: {}, **form.aliases}.items()
    }


def list_all_envs() -> list[str]:
    """Return every id that `make` accepts."""
    return list(tasks())


def default_config(entry: _registry.Entry, form: EnvPoolForm) -> dict[str, Any]:
    config = COMMON | {"max_episode_steps": entry.max_episode_steps or 2**31 - 1}
    if entry.reward_threshold is not None:
        config["reward_threshold"] = entry.reward_threshold
    return config | dict(form.defaults) | {name: v for name, (_, v) in form.options.items()}


def check_options(
    options: Mapping[str, Any], defaults: Mapping[str, Any], form: EnvPoolForm
) -> None:
    fixed = {name: f"it can only be {v!r}" for name, (ours, v) in form.options.items() if not ours}
    unsupported = UNSUPPORTED | fixed
    for name, value in options.items():
        if name not in defaults:
            _core.fail_unknown("option", name, list(defaults))
        if name in unsupported and value != defaults[name]:
            raise ValueError(f"{name}={value!r} is not supported: {unsupported[name]}")


def translate(config: Any, form: EnvPoolForm) -> dict[str, Any]:
    """Return our options. A range is open at an end that EnvPool has no option for."""
    options: dict[str, Any] = {}
    for theirs, (ours, _) in form.options.items():
        name, _, end = str(ours).partition("[")
        if end:
            options.setdefault(name, [-np.inf, np.inf])[int(end[0])] = getattr(config, theirs)
        elif ours:
            options[name] = getattr(config, theirs)
    return options


def settle_seeds(config: dict[str, Any]) -> None:
    """Move a list of seeds into `env_seed`, where EnvPool keeps it."""
    if np.ndim(config["seed"]):
        if len(config["env_seed"]):
            raise ValueError("give a list as seed or as env_seed, not both")
        config["seed"], config["env_seed"] = 0, config["seed"]
    config["env_seed"] = np.asarray(config["env_seed"], object).tolist()


class EnvSpec:
    """What a pool will be: its `config`, and the spaces and specs of one env."""

    def __init__(self, task_id: str, **options: Any) -> None:
        known = tasks()
        if task_id not in known:
            _registry.check_retired(task_id)
            _core.fail_unknown("env id", str(task_id), list(known))
        self._entry, self._form, changed_defaults = known[task_id]
        config = default_config(self._entry, self._form) | dict(changed_defaults)
        own = self._entry.option_names if self._form.takes_own_options else ()
        check_options(options, dict.fromkeys(own) | config | VIEWING, self._form)
        self._own = {name: options[name] for name in own if name in options and name not in config}

        config = {name: options.get(name, default) for name, default in config.items()}
        config["batch_size"] = config["batch_size"] or config["num_envs"]
        settle_seeds(config)
        self.config = record_type("Config", tuple(config))(**config)
        self.reward_threshold: float | None = config.get("reward_threshold")
        self._viewing: dict[str, Any] = {name: options.get(name, v) for name, v in VIEWING.items()}

        with self._make_pool(num_envs=1, batch_size=1) as sample:
            self._layout = sample._spec
            self.gymnasium_observation_space = sample.single_observation_space
            self.gymnasium_action_space = sample.single_action_space
        self.observation_space: Any = self.gymnasium_observation_space
        self.action_space: Any = self.gymnasium_action_space

        own_info = {f.name: f.name for f in self._layout.outputs if f.is_info}
        declared_info = self._form.info
        self._info = dict(own_info if declared_info is None else declared_info)

    def _make_pool(self, num_envs: int, batch_size: int, for_dm: bool = False) -> Pool:
        config, form = self.config, self._form
        return Pool(
            self._entry.id,
            num_envs,
            batch_size,
            num_threads=config.num_threads or None,
            max_episode_steps=config.max_episode_steps,
            **translate(config, form),
            **self._own,
            **form.fixed,
            **(form.fixed_for_dm if for_dm else {}),
        )

    def observation_spec(self) -> Any:
        """Return dm_env's specs for one env's observation, as a named tuple."""
        return dm_flavour().observation_spec(self)

    def action_spec(self) -> Any:
        """Return dm_env's spec for one env's action."""
        return dm_flavour().field_spec("action", self._layout.action)

    def __repr__(self) -> str:
        return f"EnvSpec{repr(self.config).removeprefix('Config')}"
