"""Pgx's board and card games."""

from shoal._engine.rendering import PoolView, Renderer
from shoal._families import Family
from shoal._families.pgx.renderer import PgxRenderer


class Pgx(Family):
    reference = "Pgx"
    has_sparse_finals = True

    def render_fps(self, view: PoolView) -> int:
        return 5  # as in Pgx's animations

    def make_renderer(self, view: PoolView) -> Renderer:
        return PgxRenderer(view)


FAMILY = Pgx()
