"""EnvPool's ids that run as Python envs, from their own packages, in a module for each family.

A module defines `task(task_id)`, which returns a `Source`, or raises ValueError for an id that has
no counterpart. It is imported, with its package, only when one of its ids is asked for.
"""

import importlib
from dataclasses import replace

from shoal import _forks, _registry
from shoal._families import absent
from shoal._hosted.factory import Factory
from shoal._hosted.opening import WORKER_OPTIONS
from shoal.compat.envpool._form import Form


def find(task_id: str) -> tuple[_registry.Entry, Form] | None:
    """Return the entry and the form of an id of these families. The entry is in no registry."""
    package = absent.package_of(task_id)
    if not package:
        return None
    try:
        with _forks.delayed():
            importlib.import_module(package.needs)
            family = importlib.import_module(f"{__name__}.{package.needs.lower()}")
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{task_id} runs from its own package, and needs {error.name}; install it with: "
            f"pip install {package.install}",
            name=error.name,
        ) from error
    source = family.task(task_id)
    entry = _registry.Entry(
        f"envpool/{task_id.replace('/', '-')}",
        _registry.PYTHON_FAMILY,
        source.max_episode_steps,
        source.reward_threshold,
        (),
        factory=Factory(source.function),
    )
    added = (*source.form.added_options, *WORKER_OPTIONS)
    return entry, replace(source.form, added_options=added, package=package.needs)
