"""Write the list of ids, with their spaces, time limits and options, into docs/envs.md."""

import itertools
import math
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from gymnasium import spaces

import shoal
from pages import fill
from shoal import _registry
from shoal._engine import arguments
from shoal._families import FAMILIES

PAGE = Path(__file__).parents[1] / "docs/envs.md"
BUILT_IN_FAMILIES = [family for family in FAMILIES if shoal.list_envs(family)]
TEXT_OF_THE_TASK = ("xml_file", "map_name")  # an id that has one of these gives it as its task
PRESET_ID = "ALE/Pong-v5"
TURN_LEFT = 0


class Facts(NamedTuple):
    """What the page says of an id. Each is a tuple of items, in Markdown."""

    observation: tuple[str, ...]
    action: tuple[str, ...]
    time_limit: tuple[str, ...]
    options: tuple[str, ...]
    params: tuple[str, ...]
    reset_options: tuple[str, ...]


TITLES = [name.replace("_", " ").capitalize() for name in Facts._fields]


def space_text(space):
    if isinstance(space, spaces.Discrete):
        return f"Discrete({space.n})"
    if isinstance(space, spaces.Text):
        return "text"
    if isinstance(space, spaces.Tuple):
        return f"({', '.join(map(space_text, space))})"
    if isinstance(space, spaces.Dict):
        return ", ".join(f"`{key}` {space_text(part)}" for key, part in space.items())
    return f"{space.dtype}[{', '.join(map(str, space.shape))}]"


def action_text(space):
    text = space_text(space)
    if not isinstance(space, spaces.Box):
        return text
    is_even = np.all(space.high == space.high.max()) and np.all(space.low == -space.high)
    return f"{text} ±{space.high.max():g}" if is_even else text


def number_text(number):
    if math.isnan(number):
        return "None"
    return str(int(number)) if number.is_integer() else repr(number)


def option_text(option, task):
    name, first, second = option.name, option.number, option.second
    if option.is_text:
        return f'`{name}="{task}"`' if name in TEXT_OF_THE_TASK else f"`{name}`"
    if words := option.words:
        others = " or ".join(f'`"{word}"`' for word in words if word != words[int(first)])
        return f'`{name}="{words[int(first)]}"` (or {others})'
    if option.is_flag:
        return f"`{name}={bool(first)}`"
    first, second = number_text(first), number_text(second)
    return f"`{name}={first}`" if first == second else f"`{name}=({first}, {second})`"


def time_limit_text(envs):
    if envs.spec.max_episode_steps:
        return str(envs.spec.max_episode_steps)
    options = envs.pool._spec.options
    if frames := options.get("max_num_frames_per_episode"):
        return f"{number_text(frames.number)} frames"
    if "max_steps" not in options:
        return "none"

    # only a Minigrid layout knows its own limit, and turning ends no episode sooner
    envs.reset(seed=0)
    return str(next(steps for steps in itertools.count(1) if envs.step([TURN_LEFT])[3][0]))


def read_facts(env_id, **options):
    entry, envs = _registry.find(env_id), shoal.make(env_id, **options)
    spec = envs.pool._spec

    def texts(declared, is_param=False):
        names = arguments.public(option.name for option in declared)
        wanted = {name for name in names if (name in entry.param_names) == is_param} - set(options)
        return tuple(option_text(o, entry.task) for o in declared if o.name in wanted)

    for_rendering = tuple(f"`{name}`" for name in entry.traits.python_options)
    return Facts(
        (space_text(envs.single_observation_space),),
        (action_text(envs.single_action_space),),
        (time_limit_text(envs),),
        texts(spec.options.values()) + for_rendering,
        texts(spec.options.values(), is_param=True),
        texts(spec.reset_options.values()),
    )


def names_of(items):
    return tuple(item.partition("=")[0] for item in items)


def column_cells(labels, column):
    """Spell out each row's items, or refer to the first row that has the same names if shorter."""
    firsts = {}
    for label, items in zip(labels, column, strict=True):
        first_label, first_items = firsts.setdefault(names_of(items), (label, items))
        changes = ", ".join(item for item in items if item not in first_items)
        reference = f"as {first_label}" + (f", but {changes}" if changes else "")
        whole = ", ".join(items)
        is_worth_it = first_label != label and len(items) > 1 and 2 * len(reference) < len(whole)
        yield reference if is_worth_it else whole


def describe(heading, facts):
    """Return what all have in common, and a table of the rest in which equal ones share a row."""
    rows = defaultdict(list)
    for label, own in facts.items():
        rows[own].append(label)
    shared, columns = [], {heading: [", ".join(labels) for labels in rows.values()]}
    for title, column in zip(TITLES, zip(*rows, strict=True), strict=True):
        common = [item for item in column[0] if all(item in items for items in column)]
        if common:
            shared.append(f"- {title} of all: {', '.join(common)}\n")
        rest = [tuple(item for item in items if item not in common) for items in column]
        if any(rest):
            columns[title] = list(column_cells([labels[0] for labels in rows.values()], rest))
    lines = [list(columns), ["---"] * len(columns), *zip(*columns.values(), strict=True)]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "".join([*shared, "\n", table]).lstrip()


def family_section(family):
    facts = {f"`{env_id}`": read_facts(env_id) for env_id in shoal.list_envs(family)}
    section = f"`shoal list {family}` prints these {len(facts)} ids.\n\n{describe('Id', facts)}"
    if _registry.find(PRESET_ID).family == family:
        presets = _registry.find(PRESET_ID).presets
        facts = {f'`"{name}"`': read_facts(PRESET_ID, preset=name) for name in presets}
        section += f"\n\nWith `preset`, for `{PRESET_ID}`:\n\n{describe('Preset', facts)}"
    return section


if __name__ == "__main__":
    fill(PAGE, **{family: family_section(family) for family in BUILT_IN_FAMILIES})
