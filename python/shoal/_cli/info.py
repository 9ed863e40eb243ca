"""`shoal info`: an env's reference, spaces, options, infos and named state, as aligned tables."""

from __future__ import annotations

import contextlib
import inspect
import math
import textwrap
from typing import TYPE_CHECKING, Any

import gymnasium
from gymnasium import spaces

from shoal import _registry
from shoal._engine import arguments
from shoal._engine.arguments import NO_LIMIT
from shoal._engine.spaces import parts_of
from shoal._env_base import describe
from shoal._hosted.factory import FromSpec
from shoal._hosted.opening import WORKER_OPTIONS

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from numpy.typing import NDArray

    import shoal
    from shoal._cli.target import Target
    from shoal._engine.description import Description, Field, Option
    from shoal._hosted.factory import Factory

Row = tuple[str, ...]

WIDTH = 100  # of a line, past which a row's last cell is wrapped
MAX_BOUNDS = 6  # an array of more bounds is shown by its extremes
MAX_VALUE_WIDTH = 40
NO_BOUND = 2**31 - 1  # an option's bound of this size only keeps a C type from overflowing


def number_text(number: float) -> str:
    return "None" if math.isnan(number) else f"{number:.10g}"


def value_text(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= MAX_VALUE_WIDTH else f"{text[: MAX_VALUE_WIDTH - 3]}..."


def array_text(dtype: Any, shape: Sequence[int]) -> str:
    return f"{dtype}{list(shape) if shape else ''}"


def bounds_text(low: NDArray[Any], high: NDArray[Any]) -> str:
    def side(values: NDArray[Any]) -> str:
        texts = [f"{value:g}" for value in values.flat]
        return texts[0] if len(set(texts)) == 1 else f"[{', '.join(texts)}]"

    if low.size > MAX_BOUNDS and (low.min() < low.max() or high.min() < high.max()):
        return f"with bounds that vary within {low.min():g} to {high.max():g}"
    return f"from {side(low)} to {side(high)}"


def space_lines(space: spaces.Space[Any], indent: str = "") -> Iterator[str]:
    """Yield a line for a space, and then an indented one for each of its parts."""
    if (parts := parts_of(space)) is not None:
        yield type(space).__name__
        for key, part in parts.items():
            first, *rest = space_lines(part, f"{indent}  ")
            yield from (f"{indent}  {key}: {first}", *rest)
    elif isinstance(space, spaces.Box):
        yield f"Box {array_text(space.dtype, space.shape)}, {bounds_text(space.low, space.high)}"
    elif isinstance(space, spaces.Text):
        yield f"Text of up to {space.max_length} characters"
    else:
        yield " ".join(str(space).split())


def space_rows(label: str, space: spaces.Space[Any]) -> list[Row]:
    return [("" if index else label, line) for index, line in enumerate(space_lines(space))]


def registry_rows(target: Target) -> list[Row]:
    """Return what is known of an env without opening it."""
    entry = target.entry
    rows: list[Row] = [("family", entry.family)]
    if target.reference:
        rows.append(("reference", target.reference))
    if entry.origin:
        rows.append(("file", str(entry.origin.path)))
    if entry.reward_threshold is not None:
        rows.append(("reward threshold", number_text(entry.reward_threshold)))
    return rows


def interface_rows(envs: shoal.VectorEnv) -> list[Row]:
    """Return the spaces, the players, the time limit and the frame rate."""
    description = describe(envs.pool)
    rows = space_rows("observation", envs.single_observation_space)
    rows += space_rows("action", envs.single_action_space)
    if names := description.action_names:
        rows.append(("", " ".join(f"{index}={name}" for index, name in enumerate(names))))
    if players := description.players:
        order = "take turns" if description.takes_turns else "act at once"
        rows.append(("players", f"{len(players)}, who {order}: {', '.join(players)}"))
    limit = description.max_episode_steps
    rows.append(
        (
            "time limit",
            "none, unless the env has its own" if limit == NO_LIMIT else f"{limit} steps",
        )
    )
    can_render, fps = "rgb_array" in envs.metadata["render_modes"], envs.metadata.get("render_fps")
    rate = f", at {fps:g} frames a second" if fps else ""
    return [*rows, ("render", f"rgb_array{rate}" if can_render else "none")]


def default_text(option: Option, target: Target) -> str:
    """Return the value of an option that was not given. The engine keeps none for text."""
    if option.is_text:
        implied = target.entry.implied
        return repr(implied[option.name]) if option.name in implied else ""
    if math.isnan(option.number):
        return "None"
    if option.words:
        return repr(option.words[int(option.number)])
    if option.is_flag:
        return str(bool(option.number))
    first, second = number_text(option.number), number_text(option.second)
    return first if first == second and not option.is_range else f"({first}, {second})"


def numbers_text(option: Option) -> str:
    """Return which single numbers an option takes."""
    kind, (low, high) = "a whole number" if option.is_whole else "a number", option.range
    has_low, has_high = (any(option.range) and abs(end) < NO_BOUND for end in option.range)
    if has_low and has_high:
        return f"{kind} from {number_text(low)} to {number_text(high)}"
    if has_low:
        return f"{kind} >= {number_text(low)}"
    return f"{kind} <= {number_text(high)}" if has_high else kind


def accepted_text(option: Option, target: Target) -> str:
    """Return which values an option takes."""
    if words := (target.entry.presets if option.name == "preset" else ()) or option.words:
        kinds = list(map(repr, words))
    elif option.is_text:
        # a family may make the text from another value, such as a list
        return "text" if target.entry.origin else "see the family's page"
    elif option.is_range:
        kinds = ["a pair, the lower first"]
    elif option.is_flag:
        kinds = ["True", "False"]
    else:
        kinds = [numbers_text(option), *(["a pair"] if option.takes_pair else [])]
    *others, last = *kinds, *(["None"] if option.takes_none else [])
    return f"{', '.join(others)} or {last}" if others else last


def option_rows(options: Iterable[Option], target: Target, are_given: bool = True) -> list[Row]:
    """Return each public option's name, value and accepted values."""
    given = target.options if are_given else {}
    return [
        (
            option.name,
            f"{value_text(given[option.name])} (given)"
            if option.name in given
            else default_text(option, target),
            accepted_text(option, target),
        )
        for option in options
        if not option.name.startswith("_")
    ]


def factory_rows(factory: Factory, target: Target) -> list[Row]:
    """Return the keyword arguments of the function or the class that makes a Python env."""
    function: Any = factory.function
    values: dict[str, Any] = {}
    if isinstance(function, FromSpec):
        function, values = function.spec.entry_point, function.spec.kwargs
        if isinstance(function, str):
            function = gymnasium.envs.registration.load_env_creator(function)
    with contextlib.suppress(ValueError):  # a class in C may have no signature
        parameters = inspect.signature(function).parameters.values()
        values = {p.name: p.default for p in parameters if p.default is not p.empty} | values
    texts = {name: value_text(value) for name, value in values.items()}
    texts |= {name: f"{value_text(value)} (given)" for name, value in target.options.items()}
    return [row for row in texts.items() if row[0] not in ("render_mode", "env_index")]


def field_rows(fields: Iterable[Field], note_if_info: str = "") -> list[Row]:
    return [
        (field.name, array_text(field.dtype, field.shape), note_if_info if field.is_info else "")
        for field in fields
        if not field.name.startswith("_")
    ]


def sections(description: Description, target: Target) -> dict[str, list[Row]]:
    """Return the tables that follow the first, by title."""
    entry, declared = target.entry, description.options.values()
    options = option_rows((option for option in declared if not option.is_param), target)
    further = WORKER_OPTIONS if entry.factory else entry.python_family.python_options(entry.id)
    params = option_rows(description.params.values(), target)
    params += [
        (name, "(given)" if name in target.options else "", f"an array, {array}")
        for name, array, _ in field_rows(description.array_params)
    ]
    return {
        "Options": factory_rows(entry.factory, target) if entry.factory else options,
        "Params (options that may differ between envs)": params,
        "Further options": [(", ".join([*further, *arguments.COMMON_OPTIONS, "wrappers"]),)],
        "Reset options": option_rows(description.reset_options.values(), target, are_given=False),
        "Info": field_rows(field for field in description.outputs if field.is_info),
        "Named state": field_rows(description.state_fields, "read-only"),
    }


def print_table(title: str, rows: Sequence[Row]) -> None:
    """Print rows under a title, with their columns aligned and the last one wrapped."""
    print(title)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *cells, last in rows:
        head = "  " + "".join(
            f"{cell:{width}}  " for cell, width in zip(cells, widths, strict=False)
        )
        lines = textwrap.wrap(last, max(WIDTH - len(head), WIDTH // 3)) or [""]
        print((head + f"\n{' ' * len(head)}".join(lines)).rstrip())


def print_info(target: Target) -> None:
    """Print an env's tables. If it needs a missing extra, print what is known without that."""
    entry = target.entry
    try:
        envs = target.make(target.count_envs(1))
    except ModuleNotFoundError:
        names = ", ".join(arguments.public(entry.option_names_with(target.options)))
        print_table(target.id, registry_rows(target) + ([("options", names)] if names else []))
        raise
    with contextlib.closing(envs):
        print_table(target.id, registry_rows(target) + interface_rows(envs))
        for title, rows in sections(describe(envs.pool), target).items():
            if rows:
                print_table(f"\n{title}", rows)
    if entry.family in _registry.BUILT_IN_FAMILIES:
        print(f"\nThe family's page is docs/envs/{entry.family}.md.")
