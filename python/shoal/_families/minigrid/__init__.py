"""Minigrid's grid worlds, drawn by the minigrid package from Shoal's state."""

import numpy as np

from shoal._engine.rendering import PoolView, Renderer
from shoal._families import Family, Options
from shoal._families.minigrid import renderer


class Minigrid(Family):
    python_options = renderer.OPTIONS

    def resolve_options(self, implied: Options, given: Options) -> Options:
        """Convert the two options that have a second spelling."""
        options = dict(given)

        # the reference takes an obstacle's class, and the engine its name
        if isinstance(obstacle := options.get("obstacle_type"), type):
            options["obstacle_type"] = obstacle.__name__.lower()

        # with `_envpool`, a start of (-1, -1) means a random cell and a random direction
        if options.get("_envpool") and np.array_equal(options.get("agent_start_pos", ()), (-1, -1)):
            options |= {"agent_start_pos": None, "agent_start_dir": 0}
        return options

    def render_fps(self, view: PoolView) -> int:
        return 10

    def make_renderer(self, view: PoolView) -> Renderer:
        return renderer.MinigridRenderer(view)


FAMILY = Minigrid()
