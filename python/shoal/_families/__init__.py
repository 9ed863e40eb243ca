"""The Python side of each family of envs.

A family is a group of envs with one reference library, such as "atari". Its ids come from the C
catalog. The package here with the family's name defines `FAMILY`, an instance of a `Family`
subclass, for what only Python can do: find ROMs and models, convert options and render.
Families are found by name, so no list has them all, and none imports another.
"""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, TypeAlias

from shoal import _extras
from shoal._engine import files
from shoal._engine.description import Description
from shoal._engine.rendering import PoolView, Renderer

# Options by name. An id's implied options are those that it stands for, such as an Atari game.
Options: TypeAlias = Mapping[str, Any]
# Returns the info that a reset adds, given each env's seed, or None for an env that got none.
SeedReporter: TypeAlias = Callable[[Sequence[int | None]], dict[str, Any]]


class Family:
    """The behaviour that a family may override."""

    # The name of the library whose episodes the family plays. Users' envs have none.
    reference = ""
    # Ids that the reference has removed, each with advice on what to use instead.
    retired_ids: Mapping[str, str] = MappingProxyType({})
    # The package that registers the reference's ids with Gymnasium, unless that has them itself.
    registering_package: str | None = None
    # Writing the observation is much of a step's cost. A pure step then writes final outputs only
    # where episodes end, and leaves the rest to XLA, which is cheaper unless they are read.
    has_sparse_finals = False

    def reference_of(self, env_id: str, given: Options) -> str:
        """Return the reference of one id under some options, which may not be the family's."""
        return self.reference

    def python_options(self, env_id: str) -> tuple[str, ...]:
        """Return the options of one id that only Python reads. The engine is not given them."""
        return ()

    def explain_missing(self, env_id: str, ids: Mapping[str, Options]) -> str | None:
        """Return what to use for an id of the reference's that Shoal lacks, or else None.

        `ids` has the family's own ids, each with its implied options.
        """
        return None

    def pin_text(self, name: str, text: str, is_path: bool) -> str:
        """Return a text option as a `files.Pinned` if it names a file, and otherwise as it is.

        `is_path` says that the user gave a `PathLike`.
        """
        return text

    def pin_object(self, value: Any) -> Any:
        """Return an option that is no text in a form that NumPy can read, and so a pickle keep."""
        return value

    def read_environment(self, given: Options) -> Options:
        """Return the defaults that environment variables set. Pickles keep them, as if given."""
        return {}

    def resolve_options(self, implied: Options, given: Options) -> Options:
        """Return the options to open an env with, in forms that the engine takes."""
        return given

    def pixel_options(self, env_id: str, resolved: Options) -> Options:
        """Return the further options that make an env draw in C, for `from_pixels`."""
        return {}

    def render_fps(self, view: PoolView) -> int | None:
        """Return the frame rate of a pool's envs, or None if they cannot be rendered."""
        return 30 if view.description.can_render else None

    def make_renderer(self, view: PoolView) -> Renderer:
        """Return a renderer of a pool's envs. This is called only if they have a frame rate."""
        return Renderer(view)

    def seed_reporter(self, description: Description) -> SeedReporter | None:
        """Return a function for the info that the reference adds to a seeded reset, if any."""
        return None

    def env_attributes(self, view: PoolView) -> dict[str, Any]:
        """Return those attributes of the reference's env that wrappers use, for a pool of one."""
        return {}


class UserFamily(Family):
    """Users' own envs, which may read a file that any text option names."""

    def pin_text(self, name: str, text: str, is_path: bool) -> str:
        # A bare word may match a file by chance, so a copy's path must never stand in for it.
        return files.pin(text, may_move=is_path or "." in text or os.sep in text)


@functools.cache
def find(name: str) -> Family:
    """Return the family with this name. Only users' envs have no package."""
    package = _extras.import_if_present(f"{__name__}.{name}")
    return package.FAMILY if package else UserFamily()
