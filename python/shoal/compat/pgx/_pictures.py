"""Pgx's functions that save pictures, on Shoal's states."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shoal._families.pgx.visualizer import import_pgx
from shoal.compat.pgx._state import to_drawable

if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

    from shoal.compat.pgx._state import ColorTheme, State


def set_visualization_config(
    *, color_theme: ColorTheme = "light", scale: float = 1.0, frame_duration_seconds: float = 0.2
) -> None:
    """Set the defaults of SVG pictures. They are Pgx's own, so its states follow them too."""
    import_pgx().set_visualization_config(
        color_theme=color_theme, scale=scale, frame_duration_seconds=frame_duration_seconds
    )


def save_svg(
    state: State,
    filename: str | Path,
    *,
    color_theme: ColorTheme | None = None,
    scale: float | None = None,
) -> None:
    """Write the picture of a game, or of a batch as a grid."""
    to_drawable(state).save_svg(filename, color_theme=color_theme, scale=scale)


def save_svg_animation(
    states: Sequence[State],
    filename: str | Path,
    *,
    color_theme: ColorTheme | None = None,
    scale: float | None = None,
    frame_duration_seconds: float | None = None,
) -> None:
    """Write a picture that shows the states in turn."""
    if not (drawable := [to_drawable(state) for state in states]):
        raise ValueError("an animation needs at least one state")
    import_pgx().save_svg_animation(
        drawable,
        filename,
        color_theme=color_theme,
        scale=scale,
        frame_duration_seconds=frame_duration_seconds,
    )
