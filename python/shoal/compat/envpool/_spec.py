"""`EnvSpec`, which checks EnvPool's ids and options and describes the pool that they give."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shoal import _core, _extras, _registry
from shoal._engine.description import Field
from shoal._env_base import describe
from shoal.compat import _old_pickles
from shoal.compat.envpool._form import Form
from shoal.compat.envpool._plan import Plan, make_pool, record_type
from shoal.compat.envpool._tables import find_form

_old_pickles.install()

# The options that every id has, with their defaults.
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
RENDER_OPTIONS = {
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


class Task(NamedTuple):
    """What one of EnvPool's ids stands for."""

    entry: _registry.Entry
    form: Form
    changed_defaults: Mapping[str, Any]  # of an alias


def import_dm_specs() -> Any:
    """Return the module that makes dm_env's specs, or say how to install dm_env."""
    _extras.require("dm_env", extra="dm")
    from shoal.compat.envpool import _dm_specs

    return _dm_specs


def tasks() -> dict[str, Task]:
    """Return EnvPool's ids in the registry's order, with each id's aliases after it."""
    return {
        task_id: Task(entry, form, defaults)
        for entry in _registry.ENTRIES.values()
        if (form := find_form(entry))
        for task_id, defaults in {entry.id: {}, **form.aliases}.items()
    }


def list_all_envs() -> list[str]:
    """Return every id that `make` accepts."""
    return list(tasks())


def default_config(entry: _registry.Entry, form: Form) -> dict[str, Any]:
    """Return an id's options with their defaults, in EnvPool's order."""
    config = COMMON | {"max_episode_steps": entry.max_episode_steps or 2**31 - 1}
    if entry.reward_threshold is not None:
        config["reward_threshold"] = entry.reward_threshold
    return config | dict(form.defaults) | {name: v for name, (_, v) in form.options.items()}


def check_options(options: Mapping[str, Any], defaults: Mapping[str, Any], form: Form) -> None:
    """Refuse unknown options, and unsupported ones that differ from their defaults."""
    fixed = {name: f"it can only be {v!r}" for name, (ours, v) in form.options.items() if not ours}
    unsupported = UNSUPPORTED | fixed
    for name, value in options.items():
        if name not in defaults:
            _core.fail_unknown("option", name, list(defaults))
        if name in unsupported and value != defaults[name]:
            raise ValueError(f"{name}={value!r} is not supported: {unsupported[name]}")


def move_seed_list(config: dict[str, Any]) -> None:
    """Move a list of seeds into `env_seed`, where EnvPool keeps it."""
    if np.ndim(config["seed"]):
        if len(config["env_seed"]):
            raise ValueError("give a list as seed or as env_seed, not both")
        config["seed"], config["env_seed"] = 0, config["seed"]
    config["env_seed"] = np.asarray(config["env_seed"], object).tolist()


class EnvSpec:
    """A pool's `config`, and the spaces and specs of one of its envs."""

    def __init__(self, task_id: str, **options: Any) -> None:
        known = tasks()
        _registry.check_id(task_id, known)
        entry, form, changed_defaults = known[task_id]
        config = default_config(entry, form) | dict(changed_defaults)
        own_names = entry.option_names if form.takes_own_options else ()
        check_options(options, dict.fromkeys(own_names) | config | RENDER_OPTIONS, form)
        own = {name: options[name] for name in own_names if name in options and name not in config}

        config = {name: options.get(name, default) for name, default in config.items()}
        config["batch_size"] = config["batch_size"] or config["num_envs"]
        move_seed_list(config)
        self.config = record_type("Config", tuple(config))(**config)
        self.reward_threshold: float | None = config.get("reward_threshold")

        # a pool of one env checks the options' values, and has the spaces
        one_env = self.config._replace(num_envs=1, batch_size=1)
        with make_pool(entry.id, form, one_env, own) as sample:
            description = describe(sample)
            self.gymnasium_observation_space = sample.single_observation_space
            self.gymnasium_action_space = sample.single_action_space
        self.observation_space: Any = self.gymnasium_observation_space
        self.action_space: Any = self.gymnasium_action_space

        rendering = {name: options.get(name, v) for name, v in RENDER_OPTIONS.items()}
        own = {name: description.given_options[name] for name in own}  # with their files
        self._plan = Plan(
            description.id, form, own, rendering, description.outputs, description.action
        )

    def observation_spec(self) -> Any:
        """Return dm_env's specs for one env's observation, as a named tuple."""
        return import_dm_specs().observation_spec(self._plan)

    def action_spec(self) -> Any:
        """Return dm_env's spec for one env's action."""
        return import_dm_specs().field_spec("action", self._plan.action)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state if "_plan" in state else upgrade_state(state))

    def __repr__(self) -> str:
        return f"EnvSpec{repr(self.config).removeprefix('Config')}"


def plan_of(spec: EnvSpec) -> Plan:
    """Return Shoal's side of a spec. As an attribute, it would be public."""
    return spec._plan  # noqa: SLF001


def upgrade_state(state: Mapping[str, Any]) -> dict[str, Any]:
    """Convert the attributes of a spec that Shoal 0.1.0 pickled."""
    kept = dict(state)
    layout = kept.pop("_layout")
    del kept["_info"]
    plan = Plan(
        id=kept.pop("_entry").id,
        form=Form(**vars(kept.pop("_form"))),
        own_options=kept.pop("_own"),
        render_options=kept.pop("_viewing"),
        outputs=tuple(map(Field.read, layout["outputs"])),
        action=Field.read(layout["action"]),
    )
    return kept | {"_plan": plan}
