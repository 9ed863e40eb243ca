"""gymnax's MinAtar games."""

from shoal._engine.rendering import PoolView
from shoal._families import Family


class MinAtar(Family):
    reference = "gymnax"
    has_sparse_finals = True

    def render_fps(self, view: PoolView) -> int:
        return 10


FAMILY = MinAtar()
