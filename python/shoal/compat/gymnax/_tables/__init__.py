"""How gymnax's params differ from Shoal's, in a module for each family that has differences.

A module is named after its family, and defines `TABLES`, which maps ids to a `ParamTable`. Any
other id has Shoal's params, under Shoal's names.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from shoal import _extras
from shoal._registry import Entry


@dataclass(frozen=True)
class ParamTable:
    """The params of one id that gymnax represents differently."""

    # gymnax's params that are vectors, each with the names of Shoal's params for its elements.
    vectors: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The params that Shoal derives from others unless they are given, and that gymnax stores. Each
    # has a function that computes its default from the other params.
    derived: Mapping[str, Callable[[Mapping[str, float]], float]] = field(default_factory=dict)


def find_table(entry: Entry) -> ParamTable:
    module = _extras.import_if_present(f"{__name__}.{entry.family}")
    tables: Mapping[str, ParamTable] = module.TABLES if module else {}
    return tables.get(entry.id, ParamTable())
