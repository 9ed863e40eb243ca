"""The reward weights of Gymnasium's MuJoCo tasks, which keep all 64 bits unless replaced."""

from shoal._engine.description import Description
from shoal.compat.gymnax._tables import ParamTable


def table(spec: Description) -> ParamTable:
    return ParamTable(starts_as_none=True)
