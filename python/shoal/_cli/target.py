"""The env that a command works on: its name and options on the command line, and opening it."""

from __future__ import annotations

import ast
import dataclasses
from argparse import ArgumentTypeError
from typing import TYPE_CHECKING, Any

import shoal
from shoal import _registry
from shoal._cli import user_code
from shoal._system import native

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

PYTHON_PREFIX = "python/"
C_SUFFIXES = ".c", *native.LIBRARY_SUFFIXES
# The arguments of `shoal.make` that the commands pass themselves.
RESERVED_OPTIONS = "id", "num_envs", "batch_size", "num_threads", "render_mode"


@dataclasses.dataclass(frozen=True)
class Target:
    """A registered env, with the options to make it with."""

    entry: _registry.Entry
    options: Mapping[str, Any]

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def reference(self) -> str:
        """The library whose episodes the env plays, or "" for a user's own."""
        return self.entry.python_family.reference_of(self.id, self.options)

    def count_envs(self, default: int) -> int:
        """Return the number of envs that a param has values for, or else `default`."""
        return next(map(len, self.entry.per_env_options(self.options).values()), 0) or default

    def make(self, num_envs: int, **settings: Any) -> shoal.VectorEnv:
        return shoal.make(self.id, num_envs, **{**self.options, **settings})


def read_option(text: str) -> tuple[str, Any]:
    """Parse NAME=VALUE. The value is a Python literal, or failing that a string."""
    name, has_value, value = text.partition("=")
    if not has_value:
        raise ArgumentTypeError(f"an option is NAME=VALUE, not {text!r}")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, TypeError, SyntaxError):
        return name, value


def register_python_env(text: str) -> str:
    """Register "ID", "SOURCE:ID" or "SOURCE:function", where the source is a module or a file."""
    source, _, name = text.rpartition(":")
    if not source:
        if text.endswith(".py"):
            raise ValueError(f"name the function too, as in {PYTHON_PREFIX}{text}:make_env")
        return shoal.register_env(text)
    if function := getattr(user_code.load(source), name, None):
        return shoal.register_env(function)
    try:
        return shoal.register_env(name if source.endswith(".py") else text)
    except ValueError:
        if not name.isidentifier():
            raise
        raise ValueError(f"{source} has no function {name}, and registers no such id") from None


def register(text: str, flags: Sequence[str]) -> str:
    """Return the id of the env that `text` names, after loading it if it is the user's own."""
    if text.endswith(C_SUFFIXES):
        return shoal.load_env(text, flags=flags)
    if flags:
        raise ValueError(f"--flags is for an env in a .c file, which {text} is not")
    if text.startswith(PYTHON_PREFIX) and text not in _registry.ENTRIES:
        return register_python_env(text.removeprefix(PYTHON_PREFIX))
    if ":" in text or text.endswith(".py"):
        example = text if ":" in text else f"{text}:make_env"
        raise ValueError(f"a Python env's name has a prefix, as in {PYTHON_PREFIX}{example}")
    return text


def resolve(text: str, flags: Sequence[str], options: Mapping[str, Any]) -> Target:
    """Return the env that an id, a C file, a built library or "python/..." names."""
    entry = _registry.find(register(text, flags))
    for name, value in options.items():
        if name in RESERVED_OPTIONS:
            raise ValueError(f"--option cannot set {name}, which is the command's to choose")
        if name == "autoreset" and value == "disabled":
            raise ValueError("--option cannot set autoreset=disabled, as no command resets an env")
        # An env in Python would take the string "false" as true.
        if isinstance(value, str) and value in ("true", "false"):
            raise ValueError(f"a value is a Python literal, so write {name}={value.title()}")
    return Target(entry, options)
