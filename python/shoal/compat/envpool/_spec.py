"""`EnvSpec`, which checks EnvPool's ids and options and describes the pool that they give."""

import dataclasses
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any, NamedTuple

import gymnasium

from shoal import _core, _extras, _registry
from shoal._engine import spaces, trees
from shoal._engine.description import OBS_PER_PLAYER, Field
from shoal._engine.files import Pinned
from shoal._env_base import describe
from shoal._render import render_options
from shoal.compat import _old_pickles
from shoal.compat.envpool import _array_specs, _packages
from shoal.compat.envpool._config import (
    PIXEL_CONFIG,
    RENDER_OPTIONS,
    check_options,
    default_config,
    fit_max_num_players,
    move_seed_list,
)
from shoal.compat.envpool._form import Form
from shoal.compat.envpool._plan import Plan, make_pool, record_type, translate
from shoal.compat.envpool._players import check_same_shapes, players_of
from shoal.compat.envpool._tables import find_form

_old_pickles.install()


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
        for task_id, defaults in {form.task_id or entry.id: {}, **form.aliases}.items()
    }


def tasks_with(task_id: str) -> dict[str, Task]:
    """Return `tasks`, and `task_id` too if it runs from its own package."""
    known = tasks()
    if isinstance(task_id, _registry.PythonId):
        known[task_id] = Task(task_id.entry, Form(takes_own_options=True), {})
    elif isinstance(task_id, str) and task_id not in known and (found := _packages.find(task_id)):
        known[task_id] = Task(*found, {})
    return known


def own_option_names(task: Task, options: Mapping[str, Any]) -> tuple[str, ...]:
    """Return the names that an id takes beside EnvPool's. A user's Python env takes any."""
    entry, form, _ = task
    if not form.takes_own_options:
        return *form.added_options, *entry.array_ranks, "wrappers"
    if not entry.factory:
        return *entry.option_names, "wrappers"
    if "autoreset" in options or "autoreset_mode" in options:
        raise ValueError("EnvPool's interface has only next-step autoreset; use shoal.make")
    return tuple(name for name in options if name not in RENDER_OPTIONS)


def select_task(task: Task, known: Mapping[str, Task], options: Mapping[str, Any]) -> Task:
    """Return the task that an option such as `task_name` selects among those of the same class."""
    name = task.form.selector
    if name is None or options.get(name) in (None, task.form.options[name][1]):
        return task
    choices: dict[str, Task] = {
        other.form.options[name][1]: other
        for other in reversed(list(known.values()))
        if other.form.class_path == task.form.class_path
    }
    if options[name] not in choices:
        _core.fail_unknown(name, str(options[name]), list(map(str, choices)))
    return choices[options[name]]


def in_order(space: Any, outline: trees.Outline) -> Any:
    """Return a space whose keys are in the env's order, as EnvPool's are, and not sorted."""
    if isinstance(outline, dict):
        parts = OrderedDict((key, in_order(space[key], part)) for key, part in outline.items())
        return gymnasium.spaces.Dict(parts)
    if isinstance(outline, tuple):
        return gymnasium.spaces.Tuple(map(in_order, space, outline))
    return space


def row_space(outputs: tuple[Field, ...]) -> Any:
    """Return the space of one player's observation. EnvPool gives a MultiBinary its shape."""
    space = spaces.observation_space(outputs)
    if isinstance(space, gymnasium.spaces.MultiBinary):
        return gymnasium.spaces.MultiBinary(space.shape)
    return in_order(space, trees.observation_outline(outputs))


class EnvSpec:
    """A pool's `config`, and the spaces and specs of one of its envs."""

    def __init__(self, task_id: str, **options: Any) -> None:
        known = tasks_with(task_id)
        _registry.check_id(task_id, known)
        entry, form, changed_defaults = known[task_id]
        config = default_config(entry, form) | dict(changed_defaults)
        entry, form, _ = task = select_task(known[task_id], known, options)
        config |= {name: form.options[name][1] for name in form.unset or ()}
        options = {name: v for name, v in options.items() if not form.is_unset(name, v)}
        own_names = own_option_names(task, options)
        check_options(options, dict.fromkeys(own_names) | config | RENDER_OPTIONS, form)
        own = {name: options[name] for name in own_names if name in options and name not in config}
        if OBS_PER_PLAYER in entry.option_names:
            own.setdefault(OBS_PER_PLAYER, True)
        env_id = entry.pinned_id if entry.factory else entry.id
        own |= render_options(env_id, "rgb_array" if options.get("render_mode") else None)

        config |= PIXEL_CONFIG if options.get("from_pixels") else {}
        config = {name: options.get(name, default) for name, default in config.items()}
        config["batch_size"] = config["batch_size"] or config["num_envs"]
        move_seed_list(config)
        self.config = record_type("Config", tuple(config))(**config)
        self.reward_threshold: float | None = config.get("reward_threshold")

        # a pool checks the options' values, and has the spaces; one env will do, if all are alike
        are_alike = not entry.per_env_options(translate(self.config, form) | own)
        sizes = self.config._replace(num_envs=1, batch_size=1) if are_alike else self.config
        with make_pool(env_id, form, sizes, own) as sample:
            description = describe(sample)
            self.gymnasium_observation_space = in_order(
                sample.single_observation_space, trees.observation_outline(description.outputs)
            )
            self.gymnasium_action_space = sample.single_action_space
        most = fit_max_num_players(config["max_num_players"], len(description.players))
        self.config = self.config._replace(max_num_players=most)
        form = form.complete(form, description) if form.complete else form
        if players := players_of(description):
            if own.get("wrappers"):
                with make_pool(env_id, form, sizes, own | {"wrappers": ()}) as bare:
                    check_same_shapes(description, describe(bare))
            description = players.describe_row(description)
            self.gymnasium_observation_space = row_space(description.outputs)
            self.gymnasium_action_space = spaces.action_space(description)
        outputs = description.outputs
        if form.obs_range:
            outputs = dataclasses.replace(outputs[0], range=form.obs_range), *outputs[1:]
            self.gymnasium_observation_space = spaces.field_space(outputs[0])
        self.observation_space: Any = self.gymnasium_observation_space
        self.action_space: Any = self.gymnasium_action_space

        rendering = {name: options.get(name, v) for name, v in RENDER_OPTIONS.items()}
        own |= {k: v for k, v in description.given_options.items() if isinstance(v, Pinned)}
        fields = outputs, description.action, description.actions, players
        self._plan = Plan(description.id, form, own, rendering, *fields)

    def observation_spec(self) -> Any:
        """Return dm_env's specs for one env's observation, as a named tuple."""
        return import_dm_specs().observation_spec(self._plan)

    def action_spec(self) -> Any:
        """Return dm_env's spec for one env's action."""
        return import_dm_specs().action_spec(self._plan)

    @property
    def state_array_spec(self) -> dict[str, _array_specs.ArraySpec]:
        """The specs of a timestep's arrays, under EnvPool's internal names."""
        return _array_specs.state_specs(self._plan, self.observation_spec())

    @property
    def action_array_spec(self) -> dict[str, _array_specs.ArraySpec]:
        """The specs of the arrays in an action that is given as a dict."""
        return _array_specs.action_specs(self._plan, self.action_spec())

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
