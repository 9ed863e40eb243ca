"""MPE2's particle tasks."""

from shoal._engine.rendering import PoolView, Renderer
from shoal._families import Family
from shoal._families.mpe2.renderer import MPE2Renderer


class MPE2(Family):
    reference = "MPE2"

    def render_fps(self, view: PoolView) -> int:
        return 10

    def make_renderer(self, view: PoolView) -> Renderer:
        return MPE2Renderer(view)


FAMILY = MPE2()
