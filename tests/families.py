"""Every family's declaration, from `tests/envs/<family>/family.py`. See envs/declaration.py."""

import importlib
from pathlib import Path

from envs.declaration import Family, Reference
from shoal import _registry

FOLDER = Path(__file__).parent / "envs"

# The names of the built-in families, in the catalog's order.
CATALOG = list(
    dict.fromkeys(entry.family for entry in _registry.ENTRIES.values() if entry.address is None)
)
FAMILIES: dict[str, Family] = {
    name: importlib.import_module(f"envs.{name}.family").FAMILY
    for name in CATALOG
    if (FOLDER / name / "family.py").exists()
}


def reference_of(env_id):
    """Return an id's reference. An env that is not built in has its twin in Gymnasium."""
    family = FAMILIES.get(_registry.find(env_id).family)
    return family.reference if family else Reference()
