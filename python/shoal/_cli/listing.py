"""`shoal list`: the ids of every env, of one family, or of those that match a word."""

import re
import sys
from typing import NoReturn

import shoal
from shoal import _core, _registry
from shoal._engine import arguments

FAMILIES = *_registry.BUILT_IN_FAMILIES, _registry.USER_FAMILY, _registry.PYTHON_FAMILY


def simplify(name: str) -> str:
    return re.sub(r"[-_/. ]", "", name).casefold()


def refuse(word: str, ids: list[str]) -> NoReturn:
    """Raise ValueError, with why Shoal lacks an env of that name, or else the nearest words."""
    if reason := _registry.explain_missing(_registry.with_version(word)):
        raise ValueError(reason)
    parts = {part for env_id in ids for part in re.split("[/-]", env_id) if len(part) > 2}
    _core.fail_unknown("family or part of an id", word, [*FAMILIES, *sorted(parts - {*FAMILIES})])


def search(word: str) -> list[str]:
    """Return the ids of the family that `word` names, or else those that contain it, in any case.

    If none does, punctuation is ignored too, so that "cheetah-run" finds CheetahRun-v1.
    """
    simple, ids = simplify(word), shoal.list_envs()
    for family in FAMILIES:
        if simplify(family) == simple:
            return shoal.list_envs(family)
    found = [env_id for env_id in ids if word.casefold() in env_id.casefold()]
    found = found or [env_id for env_id in ids if simple and simple in simplify(env_id)]
    if not found:
        refuse(word, ids)
    return found


def print_ids(word: str | None) -> None:
    """Print the ids: with their families and options on a terminal, and bare into a pipe."""
    ids = shoal.list_envs() if word is None else search(word)
    if not sys.stdout.isatty():
        print(*ids, sep="\n")
        return
    width = max(map(len, ids), default=0)
    for entry in map(_registry.find, ids):
        options = " ".join(arguments.public(entry.option_names))
        print(f"{entry.id:{width}}  {entry.family}  {options}".rstrip())
