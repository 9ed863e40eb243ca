"""The drawing of Minigrid's grids, for the two families that play on them."""

from collections.abc import Mapping
from typing import Any

from shoal._engine import arguments
from shoal._engine.rendering import PoolView, Renderer

RENDER_FPS = 10
# screen_size is that of the reference's window, and changes no frame
PYTHON_OPTIONS = ("screen_size",)


def read_tile_size(options: Mapping[str, Any]) -> int:
    return arguments.read_size("tile_size", options.get("tile_size"))


def resolve_drawing(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return an env's options, with those for drawing in the forms that the engine takes."""
    # the reference takes any value for these two flags
    flags = {name: bool(given[name]) for name in ("highlight", "agent_pov") if name in given}
    options = {**given, **flags}

    # without an RGB observation only a renderer reads tile_size, and so refuses a bad one
    if not str(options.get("obs_type")).startswith("rgb"):
        try:
            read_tile_size(options)
        except (TypeError, ValueError):
            del options["tile_size"]
    return options


def make_renderer(view: PoolView) -> Renderer:
    size = read_tile_size(view.description.given_options)
    if not view.description.can_render:
        raise ValueError(
            f"tile_size must be at most 1024, and give a frame under 2 GiB, not {size}"
        )
    return Renderer(view)
