"""Thousands of games of hex, beside Pgx."""

from envs.pgx.test_hex import beside, swap_often, were_swapped


def test_random_games():
    finals = beside().play(3000, swap_often)
    for swapped in False, True:
        games = were_swapped(finals) == swapped
        assert set(finals._x.color[games]) == {0, 1}
        assert finals._x.board[games].all(-1).any()  # won in the last empty cell
