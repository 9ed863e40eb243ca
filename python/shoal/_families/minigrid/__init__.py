"""Minigrid's layouts."""

from typing import Any

from shoal._families.minigrid import envpool, painter
from shoal._families.traits import Family


def complete(_: str | None, options: dict[str, Any]) -> dict[str, Any]:
    """Take an obstacle's class, as the reference does, for its name."""
    if isinstance(obstacle := options.get("obstacle_type"), type):
        options = options | {"obstacle_type": obstacle.__name__.lower()}
    return envpool.read_start(options) if options.get("_envpool") else options


FAMILY = Family(
    complete,
    lambda env_id, _: envpool.form(env_id),
    render_fps=lambda _: 10,
    painter=painter.Painter,
    python_options=painter.OPTIONS,
)
