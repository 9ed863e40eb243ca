"""What the adapters need to know about each family, as data: a module per family."""

from shoal._families import atari, classic_control, dm_control, mujoco
from shoal._families.traits import EnvPoolForm, Family

__all__ = ["FAMILIES", "EnvPoolForm", "Family"]

FAMILIES = {
    "atari": atari.FAMILY,
    "classic_control": classic_control.FAMILY,
    "dm_control": dm_control.FAMILY,
    "mujoco": mujoco.FAMILY,
}
