"""Gymnasium's LunarLander and BipedalWalker."""

from shoal._engine.rendering import PoolView, Renderer
from shoal._families import Family
from shoal._families.box2d.renderer import Box2DRenderer


class Box2D(Family):
    retired_ids = dict.fromkeys(["LunarLander-v2", "LunarLanderContinuous-v2"], "use its v3")

    def render_fps(self, view: PoolView) -> int:
        return 50

    def make_renderer(self, view: PoolView) -> Renderer:
        return Box2DRenderer(view)


FAMILY = Box2D()
