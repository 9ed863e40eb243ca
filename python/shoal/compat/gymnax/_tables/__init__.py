"""How gymnax's params differ from Shoal's, in a module for each family that has differences.

A module is named after its family, and defines `table(spec)`, which returns the `ParamTable` of an
open env. Any other env has Shoal's params, under Shoal's names.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from shoal import _extras, _registry
from shoal._engine.arguments import NO_LIMIT
from shoal._engine.description import Description

Bounds: TypeAlias = tuple[Any, Any, str]  # a Box's low, high and dtype


@dataclass(frozen=True)
class ParamTable:
    """The params of one env that gymnax represents differently."""

    # gymnax's params that are vectors, each with the names of Shoal's params for its elements.
    vectors: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The params that Shoal derives from others unless they are given, and that gymnax stores. Each
    # has a function that computes its default from the other params.
    derived: Mapping[str, Callable[[Mapping[str, float]], float]] = field(default_factory=dict)
    # A number of steps that no episode exceeds, by the env's own rules. gymnax's callers scan over
    # `max_steps_in_episode` steps, so it must be finite wherever episodes are.
    own_limit: int = NO_LIMIT
    # The option that sets that limit, if it truncates episodes.
    limit_option: str | None = None
    # Whether params are None, which stands for the env's own value, until a caller replaces them.
    # Under jit, a number would be rounded to float32. Array params are always None at first.
    starts_as_none: bool = False
    # The type of each param whose default is not a float in gymnax: int or bool.
    types: Mapping[str, type] = field(default_factory=dict)
    # The dtype of info["discount"], if it is not the reward's.
    discount_dtype: type | None = None
    # Whether gymnax's env has that info. If not, it is among the extra ones.
    has_discount: bool = True
    # The dtype of the reward, if it is not a float.
    reward_dtype: type | None = None
    # Returns what gymnax declares for some params, if that is not Shoal's observation space.
    observation_bounds: Callable[[Any], Bounds] | None = None


def find_table(spec: Description) -> ParamTable:
    module = _extras.import_if_present(f"{__name__}.{_registry.find(spec.id).family}")
    return module.table(spec) if module else ParamTable()
