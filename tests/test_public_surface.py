"""Compares the public Python names, C names and commands with a stored list.

A public name is supported for ever, so none may be added or removed by accident. To make something
public, add its line to fixtures/public_surface.txt. No line is ever taken out, and a signature only
gains parameters that have defaults.
"""

import importlib
import inspect
import re

import pytest

from shoal import _cli
from support import ROOT

# shoal.torch and compat.sb3 are left out, as they need torch. compat/check_torch.py pins the first,
# and Stable-Baselines3 dictates the methods of the second.
MODULES = ["", ".jax", ".op", ".ray", ".compat.envpool", ".compat.gymnasium", ".compat.gymnax"]
MODULES += [".compat.craftax", ".compat.pettingzoo", ".compat.pgx", ".wrappers"]
MADE_BY_USERS = ["shoal.Env", "shoal.Pool", "shoal.VectorEnv", "shoal.ray.Pool", "shoal.torch.Env"]
LISTED = (ROOT / "tests/fixtures/public_surface.txt").read_text().splitlines()


def signature(function):
    whole = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in whole.parameters.values()]
    return whole.replace(parameters=bare, return_annotation=whole.empty)


def describe(name, value):
    """Yield the lines for a public name and, if it is a class, for its public members."""
    yield f"{name}{signature(value) if inspect.isfunction(value) else ''}"
    for base in value.__mro__ if inspect.isclass(value) else ():
        for member in vars(base) if base.__module__.startswith("shoal") else ():
            is_made_by_users = member == "__init__" and (
                name in MADE_BY_USERS or ".wrappers." in name
            )
            if not member.startswith("_") or member == "__call__" or is_made_by_users:
                yield from describe(f"{name}.{member}", getattr(value, member))


def python_names():
    for module in (importlib.import_module(f"shoal{name}") for name in MODULES):
        for name, value in vars(module).items():
            is_submodule = inspect.ismodule(value) and value.__name__ == f"{module.__name__}.{name}"
            if not name.startswith("_") and not is_submodule:
                assert name in module.__all__
                yield from describe(f"{module.__name__}.{name}", value)


def c_names():
    """Yield the headers and their names, except the private ones, which end in an underscore."""
    for header in (ROOT / "include/shoal").glob("*.h"):
        yield header.name
        yield from re.findall(r"\b(?:shoal|SHOAL)_\w*[^\W_]\b", header.read_text())


def commands(capsys):
    def help_of(*command):
        with pytest.raises(SystemExit):
            _cli.main([*command, "--help"])
        return capsys.readouterr().out

    for command in re.findall(r"^    (\w+) ", help_of(), re.M):
        flags = re.findall(r"^  (--[\w-]+)", help_of(command), re.M)
        yield from (f"shoal {command} {flag}".strip() for flag in ["", *flags])


def test_the_public_names_are_the_listed_ones(capsys):
    found = {*python_names(), *c_names(), *commands(capsys)}
    assert [line for line in LISTED if line not in found and ".torch." not in line] == [], (
        "programs rely on these"
    )
    assert sorted(found - set(LISTED)) == [], "these would have to stay for ever"
