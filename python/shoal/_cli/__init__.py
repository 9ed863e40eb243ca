"""The `shoal` command."""

from shoal._cli.commands import main

__all__ = ["main"]
