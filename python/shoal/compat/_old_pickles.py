"""Placeholders for the private names that Shoal 0.1.0 wrote into pickles of the adapters.

Those pickles hold a renderer and an EnvPool form, whose classes have since moved or gone. pickle
looks every name up before any `__setstate__` runs, so each name must still resolve. It resolves to
`Placeholder`, and the adapters' `__setstate__` replace what was made of it.
"""

import sys
import types

from shoal import _extras

REMOVED_NAMES = {
    "shoal._render": "ReferenceRenderer OwnRenderer",
    "shoal._families.classic_control": "pose",
    "shoal._families.minigrid_painter": "Painter",
    "shoal._families.toy_text_painter": "Painter pose_blackjack pose_cliff pose_lake pose_taxi",
    "shoal._families.traits": "EnvPoolForm",
    "shoal._mujoco.painter": "Painter",
}


class Placeholder:
    """Takes the attributes of an object whose class is gone."""


def install() -> None:
    """Make the removed names resolve. An adapter calls this on import, before pickle needs them."""
    for path, names in REMOVED_NAMES.items():
        has_parent = path.rpartition(".")[0] in sys.modules
        existing = _extras.import_if_present(path) if has_parent else None
        module = existing or sys.modules.setdefault(path, types.ModuleType(path))
        for name in names.split():
            setattr(module, name, Placeholder)
