"""Minigrid's grid worlds."""

import math

import numpy as np

from shoal._engine import arguments
from shoal._engine.rendering import PoolView, Renderer
from shoal._families import Family, Options


def read_tile_size(options: Options) -> int:
    return arguments.read_size("tile_size", options.get("tile_size"))


class Minigrid(Family):
    # screen_size is that of the reference's window, and changes no frame
    python_options = ("screen_size",)
    registering_package = "minigrid"

    def resolve_options(self, implied: Options, given: Options) -> Options:
        """Convert the options that have a second spelling, and drop those that are not read."""
        options = dict(given)

        # the reference takes an obstacle's class, or its name in either case
        if isinstance(obstacle := options.get("obstacle_type"), type | str):
            options["obstacle_type"] = str(getattr(obstacle, "__name__", obstacle)).lower()

        # with `_envpool`, a start of (-1, -1) means a random cell and a random direction
        if options.get("_envpool") and np.array_equal(options.get("agent_start_pos", ()), (-1, -1)):
            options |= {"agent_start_pos": None, "agent_start_dir": 0}

        # a random start has a random direction, whatever is given
        start = {**implied, **options}.get("agent_start_pos", ())
        is_random = start is None or (isinstance(start, float) and math.isnan(start))
        if is_random and options.get("agent_start_dir", 0) not in range(4):
            del options["agent_start_dir"]

        # the reference takes any value for these two flags
        options |= {name: bool(given[name]) for name in ("highlight", "agent_pov") if name in given}

        # without an RGB observation only a renderer reads tile_size, and so refuses a bad one
        if not str(options.get("obs_type")).startswith("rgb"):
            try:
                read_tile_size(options)
            except (TypeError, ValueError):
                del options["tile_size"]
        return options

    def render_fps(self, view: PoolView) -> int:
        return 10

    def make_renderer(self, view: PoolView) -> Renderer:
        size = read_tile_size(view.description.given_options)
        if not view.description.can_render:
            raise ValueError(
                f"tile_size must be at most 1024, and give a frame under 2 GiB, not {size}"
            )
        return Renderer(view)


FAMILY = Minigrid()
