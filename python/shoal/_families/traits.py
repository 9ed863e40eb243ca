"""What a family may say about itself. It may leave out any of it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from shoal._pool import Pool

SeedReporter: TypeAlias = Callable[[Sequence[int | None]], dict[str, Any]]


@dataclass(frozen=True)
class EnvPoolForm:
    """How an id appears in `compat.envpool`. By default: as itself, with all its info."""

    # EnvPool's option names, in its order: our name for each, and EnvPool's default. Ours is
    # "name[0]" for one end of a range, and None if it can have only its default.
    options: Mapping[str, tuple[str | None, Any]] = field(default_factory=dict)
    # our options that the adapter always sets
    fixed: Mapping[str, Any] = field(default_factory=dict)
    # those that it adds for dm_env, to get the outputs "_is_first" and "_discount"
    fixed_for_dm: Mapping[str, Any] = field(default_factory=dict)
    # EnvPool's info keys, in its order: our output for each
    info: Mapping[str, str] | None = None
    # EnvPool's other ids for this env: the defaults in which each differs
    aliases: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # where its time limit or its reward threshold is not the reference's
    defaults: Mapping[str, Any] = field(default_factory=dict)
    # a time limit leaves the discount at 1, and observations have no bounds of their own
    is_dm_control: bool = False
    # it also takes our own options, which EnvPool lacks
    takes_own_options: bool = False


@dataclass(frozen=True)
class Family:
    # adds the options that only Python can find, given the id's task and the user's options
    complete: Callable[[str | None, dict[str, Any]], dict[str, Any]] = lambda _, options: options
    # the form of an id, given with its task, or None if EnvPool lacks it
    envpool: Callable[[str, str | None], EnvPoolForm | None] = lambda *_: EnvPoolForm()
    # puts one env's state, given by column name, into the reference env, which then renders it
    pose: Callable[[Any, dict[str, Any]], None] | None = None
    # gymnax's params that are vectors, given an id: our param for each element
    gymnax_vectors: Callable[[str], Mapping[str, Sequence[str]]] = lambda _: {}
    # the values of the params that we derive from others, and gymnax does not
    gymnax_derived: Callable[[Mapping[str, float]], Mapping[str, float]] = lambda _: {}
    # for envs that draw their own frames instead
    render_fps: Callable[[Pool], int | None] | None = None
    # makes what draws them, given env ids or None, if the engine does not
    painter: Callable[[Pool], Callable[[Any], Any]] | None = None
    # the options that the engine is not given
    python_options: tuple[str, ...] = ()
    # ids whose reference no longer runs: why, and what to use
    retired: Mapping[str, str] = field(default_factory=dict)
    # given an id and its options: what turns each env's seed into the info that the reference adds
    seed_reporter: Callable[[str, Mapping[str, Any]], SeedReporter | None] = lambda *_: None
