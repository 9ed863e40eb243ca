"""What each family tells the shared tests about itself, in `tests/envs/<family>/family.py`."""

import dataclasses
import importlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "envs"


@dataclasses.dataclass(frozen=True)
class Case:
    """An id, and the options to make it with."""

    id: str
    options: Mapping[str, Any] = dataclasses.field(default_factory=dict)

    def __str__(self):
        preset = self.options.get("preset")
        return self.id.replace("/", "-") + (f".{preset}" if preset else "")


@dataclasses.dataclass(frozen=True)
class Family:
    # The cases that have a stored snapshot and pickle: one for each layout of state.
    stored: Sequence[Case]
    # Writes the files that the stored cases' options name, into the given folder.
    write_files: Callable[[Path], object] = lambda _: None
    # Names what else decides the last bits of a trajectory, such as a library's version.
    describe_platform: Callable[[], str] = lambda: "any"


FAMILIES = {
    path.parent.name: importlib.import_module(f"envs.{path.parent.name}.family").FAMILY
    for path in sorted(FOLDER.glob("*/family.py"))
}
