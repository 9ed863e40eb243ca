"""PettingZoo's two interfaces for any env with players: `from shoal.compat import pettingzoo`.

A `Game` in `_games` plays one env by its agents' names, and `_envs` puts each interface on that.
"""

from shoal import _extras

_extras.require("pettingzoo", extra="pettingzoo")

from shoal.compat.pettingzoo._envs import env, parallel_env  # noqa: E402

__all__ = ["env", "parallel_env"]
