"""The `shoal` command.

`commands.py` parses the arguments and turns errors into messages. Each subcommand has a module or a
package, and `target.py` reads the env that they are given. This is the top layer, and the only one
that imports `shoal` itself, as a user would.
"""

from shoal._cli.commands import main

__all__ = ["main"]
