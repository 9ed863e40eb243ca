"""Limits for the toy text envs that have none, but whose episodes always terminate.

Each is one step more than the longest episode, so that it truncates none.
"""

from shoal._engine.description import Description
from shoal.compat.gymnax._tables import ParamTable


def table(spec: Description) -> ParamTable:
    if spec.id == "Catch-v0":
        return ParamTable(own_limit=int(spec.options["height"].number))
    if spec.id == "Blackjack-v1":
        return ParamTable(own_limit=21)  # two aces can take 19 more, and then stick or go bust
    return ParamTable()
