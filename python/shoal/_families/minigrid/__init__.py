"""Minigrid's grid worlds."""

import math

import numpy as np

from shoal import _grid
from shoal._engine.rendering import PoolView, Renderer
from shoal._families import Family, Options


class Minigrid(Family):
    reference = "the minigrid package"
    registering_package = "minigrid"

    def python_options(self, env_id: str) -> tuple[str, ...]:
        return _grid.PYTHON_OPTIONS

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

        return _grid.resolve_drawing(options)

    def render_fps(self, view: PoolView) -> int:
        return _grid.RENDER_FPS

    def make_renderer(self, view: PoolView) -> Renderer:
        return _grid.make_renderer(view)


FAMILY = Minigrid()
