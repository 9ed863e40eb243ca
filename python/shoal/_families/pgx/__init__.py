"""Pgx's board and card games."""

from shoal._families import Family


class Pgx(Family):
    has_sparse_finals = True


FAMILY = Pgx()
