"""What the adapters need to know about each family, as data: a module per family."""

from shoal._families import atari, classic_control, dm_control, minigrid, mujoco, toy_text
from shoal._families.traits import EnvPoolForm, Family

__all__ = ["FAMILIES", "EnvPoolForm", "Family"]

FAMILIES = {
    "atari": atari.FAMILY,
    "classic_control": classic_control.FAMILY,
    "dm_control": dm_control.FAMILY,
    "minigrid": minigrid.FAMILY,
    "mujoco": mujoco.FAMILY,
    "toy_text": toy_text.FAMILY,
    "user": Family(
        envpool=lambda *_: EnvPoolForm(takes_own_options=True),
        render_fps=lambda pool: 30 if pool._spec.can_render else None,
    ),
}
