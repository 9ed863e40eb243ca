"""The `shoal` command.

`commands.py` parses the arguments and turns errors into one-line messages. Each of the larger
subcommands has a module: `bench`, `check`, `doctor` and `record`. This is the top layer, and the
only one that imports `shoal` itself, as a user would.
"""

from shoal._cli.commands import main

__all__ = ["main"]
