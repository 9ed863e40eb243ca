"""What each family declares about itself, as FAMILY in `tests/envs/<family>/family.py`.

The shared tests, the list of envs and the benchmarks read these declarations, and name no family.
They are also loaded where only NumPy and Gymnasium are installed, so a `family.py` imports its
reference inside the functions that use it. `test_families.py` checks that no part is missing.
"""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv


@dataclasses.dataclass(frozen=True)
class Case:
    """An id, and the options to make it with."""

    id: str
    options: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    # Tells a stored case from an earlier one of its id, preset and physics, such as "layout1".
    label: str = dataclasses.field(default="", kw_only=True)

    def __str__(self):
        words = [
            self.id.replace("/", "-"),
            *map(self.options.get, ["preset", "physics"]),
            self.label,
        ]
        return ".".join(filter(None, words))


@dataclasses.dataclass(frozen=True)
class ContractCase(Case):
    """A case of the contract tests, which play it beside its reference and by every interface.

    Random actions must end an episode within its time limit, or within 400 steps if it has none.
    """

    # How far a float may be from the reference's, over whole episodes. All else must be equal.
    atol: float = 0
    # Steps take microseconds in the reference too, so the tests use many more envs.
    is_cheap: bool = False
    # `render()` must give the reference's frames, pixel for pixel.
    has_equal_frames: bool = False


def make_in_gymnasium(env_id, num_envs, mode, /, **options):
    """Return a SyncVectorEnv of an id in Gymnasium's registry."""
    vector_kwargs = {"autoreset_mode": mode}
    return gymnasium.make_vec(env_id, num_envs, "sync", vector_kwargs=vector_kwargs, **options)


def vectorize(make_env, num_envs, mode: AutoresetMode, max_episode_steps=None, num_players=0):
    """Return a SyncVectorEnv of the Gymnasium envs that a function makes, with any time limit.

    With `num_players`, each env's reward is an array of that length.
    """

    def make_limited():
        env = make_env()
        return gymnasium.wrappers.TimeLimit(env, max_episode_steps) if max_episode_steps else env

    envs = SyncVectorEnv([make_limited] * num_envs, autoreset_mode=mode)
    if num_players:
        envs._rewards = np.zeros((num_envs, num_players))
    return envs


@dataclasses.dataclass(frozen=True)
class Reference:
    """The library whose episodes a family plays. The defaults suit ids that Gymnasium registers."""

    # Makes a Gymnasium vector env from (env_id, num_envs, AutoresetMode, **options).
    make: Callable[..., VectorEnv] = make_in_gymnasium
    # Returns an id's time limit and reward threshold, as the reference gives them.
    spec: Callable[[str], EnvSpec] = gymnasium.spec
    # The keys of a Dict observation whose spaces differ by design. Their values must not.
    differing_spaces: Sequence[str] = ()
    # It takes many seconds to compile, so the shared tests compare with it only if the variable
    # SHOAL_TESTS_SLOW_REFERENCES is set.
    is_slow: bool = False


@dataclasses.dataclass(frozen=True)
class Docs:
    """What `scripts/list_envs.py` needs to know of a family beyond its registry entries."""

    title: str
    # The extra of the package that its envs need, if any.
    extra: str | None = None
    # Describes the time limit of a vector env whose spec has none.
    describe_time_limit: Callable[[VectorEnv], str] = lambda _: "none"
    # The id whose presets get a table.
    preset_id: str | None = None
    # The reference of those ids that do not follow the family's, and which they are.
    other_reference: str = ""


@dataclasses.dataclass(frozen=True)
class Bench:
    """What `make bench PART=<family>` measures."""

    ids: Sequence[str]
    # The module of bench/ that measures them. The default races each against the reference, and
    # writes the table between <!-- speed --> and <!-- end --> on the family's page.
    report: str = "generic"
    # The envs of the default report, if not as many as suit the cost of a step.
    num_envs: int | None = None
    # The family's name in the README's chart, if it is not the title of its docs.
    title: str | None = None
    # The JAX library that the reports `keyed` and `games` race, as the chart names it.
    jax_peer: str | None = None


@dataclasses.dataclass(frozen=True)
class Restoring:
    """What a snapshot does under other options; `test_restore_options.py` tries every one.

    An option that is not listed must leave the play alone. A restored pool must then give exactly
    what one that always had the new value gives. A name may have ids' prefix, as in "Ant-v4:name".
    """

    # The options that refuse a snapshot from mid-episode.
    refused: Sequence[str] = ()
    # Those that change how episodes start or go on, but not what a state shows. So do params.
    change_play: Sequence[str] = ()
    # Whether params are instead like the options that are not listed, as reward weights are.
    converts_params: bool = False
    # The infos that follow the new value of such an option, which the family's own tests check.
    recomputed_infos: Sequence[str] = ()
    # Another value for each option that the test cannot vary by itself, or None for one that names
    # a file or another env, or that can have no other.
    values: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    # The cases that stand for all, if not every id is to be tried.
    cases: Sequence[Case] = ()


@dataclasses.dataclass(frozen=True)
class Family:
    reference: Reference
    # One case for each id with code of its own. The first stands for the family in tests that take
    # one id of each, so it needs no options, and its reference accepts seeds of 128 bits.
    contract: Sequence[ContractCase]
    # The cases that have a stored snapshot and pickle: one for each layout of state.
    stored: Sequence[Case]
    docs: Docs
    bench: Bench
    restoring: Restoring = Restoring()
    # Further cases that are played by every interface, but compared only in the family's own tests.
    interface_only: Sequence[ContractCase] = ()
    # The ids that get arbitrary state from Python, for a family whose envs C cannot open alone.
    fuzzed_from_python: Sequence[str] = ()
    # The names of the stored cases whose state, outputs or options have changed since, so that the
    # programs that were exported then are refused.
    changed_layouts: Sequence[str] = ()
    # Writes the files that the stored cases' options name, into the given folder.
    write_files: Callable[[Path], object] = lambda _: None
    # Names what else decides the last bits of a trajectory, such as a library's version.
    describe_platform: Callable[[], str] = lambda: "any"
