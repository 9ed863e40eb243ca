"""MinAtar's params, which are integers and flags, and Space Invaders' integer discount."""

from shoal._engine.description import Description
from shoal.compat.gymnax._tables import ParamTable


def table(spec: Description) -> ParamTable:
    return ParamTable(
        types={name: bool if param.is_flag else int for name, param in spec.params.items()},
        discount_dtype=int if spec.id == "SpaceInvaders-MinAtar" else None,
    )
