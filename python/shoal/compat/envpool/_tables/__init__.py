"""EnvPool's ids, options and infos, in a module for each family.

A module is named after its family, and defines `form(entry)`, which returns an id's `Form` or
None. A family with no module, or an id with no form, is not in EnvPool.
"""

import functools
from types import ModuleType

from shoal import _extras
from shoal._registry import Entry
from shoal.compat.envpool._form import Form


@functools.cache
def table_of(family: str) -> ModuleType | None:
    return _extras.import_if_present(f"{__name__}.{family}")


def find_form(entry: Entry) -> Form | None:
    """Return how an id appears in EnvPool's interface, or None. Every user's env appears."""
    if entry.address or entry.factory:
        return Form(takes_own_options=True)
    table = table_of(entry.family)
    return table.form(entry) if table else None
