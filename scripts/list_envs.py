"""Write each family's table of ids into its page in docs/envs/, and their index in docs/envs.md."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from gymnasium import spaces

import shoal
from declarations import FAMILIES
from pages import DOCS, family_page, fill
from shoal import _families, _registry
from shoal._engine import arguments
from shoal._env_base import describe


class Facts(NamedTuple):
    """One id's row of a table. Each cell is a tuple of items, in Markdown."""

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


def option_text(option, default_texts):
    """Return an option with its default. The engine keeps no text, so the caller gives that."""
    name, first, second = option.name, option.number, option.second
    if option.is_text:
        return f'`{name}="{default_texts[name]}"`' if name in default_texts else f"`{name}`"
    if words := option.words:
        texts = [f'"{word}"' for word in words]
        default = "None" if math.isnan(first) else texts.pop(int(first))
        return f"`{name}={default}` (or {' or '.join(f'`{text}`' for text in texts)})"
    if option.is_flag:
        return f"`{name}={bool(first)}`"
    first, second = number_text(first), number_text(second)
    return f"`{name}={first}`" if first == second else f"`{name}=({first}, {second})`"


def read_facts(env_id, **options):
    entry, envs = _registry.find(env_id), shoal.make(env_id, **options)
    spec, docs = describe(envs.pool), FAMILIES[entry.family].docs

    def texts(declared, is_param=False):
        names = arguments.public(option.name for option in declared)
        wanted = {name for name in names if (name in entry.param_names) == is_param} - set(options)
        return tuple(option_text(o, entry.implied) for o in declared if o.name in wanted)

    in_python = tuple(f"`{name}`" for name in entry.python_family.python_options(entry.id))
    arrays = tuple(f"`{field.name}`" for field in spec.array_params)
    return Facts(
        (space_text(envs.single_observation_space),),
        (action_text(envs.single_action_space),),
        (str(envs.spec.max_episode_steps or docs.describe_time_limit(envs)),),
        texts(spec.options.values()) + in_python,
        texts(spec.options.values(), is_param=True) + arrays,
        texts(spec.reset_options.values()),
    )


def names_of(items):
    return tuple(item.partition("=")[0] for item in items)


def column_cells(labels, column):
    """Yield a column's cells, as references to an earlier row where that is much shorter."""
    firsts = {}
    for label, items in zip(labels, column, strict=True):
        first_label, first_items = firsts.setdefault(names_of(items), (label, items))
        changes = ", ".join(item for item in items if item not in first_items)
        reference = f"as {first_label}" + (f", but {changes}" if changes else "")
        whole = ", ".join(items)
        is_worth_it = first_label != label and len(items) > 1 and 2 * len(reference) < len(whole)
        yield reference if is_worth_it else whole


def text_table(header, rows):
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(header), *rows])


def tabulate(heading, facts):
    """Return a list of what all rows share, and a table of the rest with equal rows merged."""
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
    table = text_table(list(columns), zip(*columns.values(), strict=True))
    return "".join([*shared, "\n", table]).lstrip()


def family_section(family):
    """Return the generated part of a family's page: its ids, and any presets."""
    facts = {f"`{env_id}`": read_facts(env_id) for env_id in shoal.list_envs(family)}
    section = f"`shoal list {family}` prints these {len(facts)} ids.\n\n{tabulate('Id', facts)}"
    if env_id := FAMILIES[family].docs.preset_id:
        presets = _registry.find(env_id).presets
        facts = {f'`"{name}"`': read_facts(env_id, preset=name) for name in presets}
        section += f"\n\nWith `preset`, for `{env_id}`:\n\n{tabulate('Preset', facts)}"
    return section


def index_section():
    """Return the table of families in docs/envs.md."""
    rows = [
        [
            f"[{family.docs.title}](envs/{name}.md)",
            str(len(shoal.list_envs(name))),
            "; ".join(filter(None, [_families.find(name).reference, family.docs.other_reference])),
            f"`shoal[{family.docs.extra}]`" if family.docs.extra else "",
        ]
        for name, family in FAMILIES.items()
    ]
    return text_table(["Family", "Ids", "Reference", "Needs"], rows)


if __name__ == "__main__":
    fill(DOCS / "envs.md", families=index_section())
    for name in FAMILIES:
        fill(family_page(name), ids=family_section(name))
