"""Minigrid's time limit, which is the env's own because it scales the reward."""

from shoal._engine.description import Description
from shoal.compat.gymnax._tables import ParamTable


def table(spec: Description) -> ParamTable:
    return ParamTable(own_limit=int(spec.column("steps").range[1]), limit_option="max_steps")
