"""Pictures and frames, beside those of Pgx's own states. check_pictures.py has the other games."""

import io
import re
import sys

import jax
import matplotlib.ft2font
import numpy as np
import pgx
import PIL.Image
import PIL.ImageSequence
import pytest

import shoal
import shoal.jax
from envs.pgx.beside import Beside
from shoal import _render
from shoal._cli import main
from shoal._cli.moves import draw_legal, play_legal_moves
from shoal.compat import pettingzoo
from shoal.compat import pgx as shoal_pgx
from shoal.compat.pgx._state import pure_env
from support import assert_same, run_python

GAME = "tic_tac_toe"
QUICK_GAMES = GAME, "kuhn_poker"


def row(states, index):
    return jax.tree.map(lambda leaf: jax.numpy.asarray(leaf[index]), states)


def play(name, steps):
    """Yield a batch of three games in Shoal and in Pgx, at the start and after each move."""
    games = Beside(name, 3)
    for _ in range(steps + 1):
        yield games.ours, games.theirs
        games.step(draw_legal(games.theirs.legal_action_mask, games.random))


def renderer_of(name):
    return _render.make_renderer(shoal.Pool(f"pgx/{name}"))


def check_pictures(name, steps):
    """Compare the SVG text and the frame after each of some numbers of moves."""
    renderer, seen = renderer_of(name), set()
    for step, (ours, theirs) in enumerate(play(name, max(steps))):
        if step in steps:
            expected = row(theirs, 0).to_svg()
            assert row(ours, 0).to_svg() == expected
            frame = pure_env(name).render(row(ours, 0)._columns)
            assert_same(np.asarray(frame), renderer.rasterize(expected))
            seen.add(expected)
    assert len(seen) > 1
    assert ours.to_svg() == row(theirs, slice(None)).to_svg()

    # resvg silently draws a box for a character that no font has.
    fonts = [matplotlib.ft2font.FT2Font(path) for path in renderer.fonts]
    for character in set("".join(re.findall(r">([^<]+)</text>", "".join(seen)))):
        assert any(font.get_char_index(ord(character)) for font in fonts), character


@pytest.mark.parametrize("name", QUICK_GAMES)
def test_pictures_are_pgxs(name):
    check_pictures(name, range(4))


def test_every_way_to_draw_takes_pgxs_arguments(tmp_path):
    def draw(module, states):
        path, look = tmp_path / "game.svg", {"color_theme": "dark", "scale": 0.5}
        last = row(states[-1], 0)
        yield last._repr_html_()
        yield last.to_svg(**look)
        yield row(states[-1], slice(1)).to_svg()
        last.save_svg(path, **look)
        yield path.read_text()
        module.save_svg(states[-1], path, **look)
        yield path.read_text()
        module.save_svg_animation(states, path, **look, frame_duration_seconds=2)
        yield path.read_text()
        try:
            module.set_visualization_config(**look, frame_duration_seconds=3)
            module.save_svg_animation(states, path)
        finally:
            module.set_visualization_config()
        yield path.read_text()

    ours, theirs = zip(*play(GAME, 2), strict=True)
    assert list(draw(shoal_pgx, ours)) == list(draw(pgx, theirs))


def test_frames_ignore_pgxs_settings():
    envs = shoal.make(f"pgx/{GAME}", 2, render_mode="rgb_array")
    envs.reset(seed=0)
    expected = envs.render()
    try:
        pgx.set_visualization_config(color_theme="dark", scale=2)
        assert_same(envs.render(), expected)
    finally:
        pgx.set_visualization_config()


def test_pettingzoo_shows_the_pools_frame():
    env = pettingzoo.env(f"pgx/{GAME}", render_mode="rgb_array")
    envs = shoal.make(f"pgx/{GAME}", 1, render_mode="rgb_array")
    env.reset(seed=0), envs.reset(seed=0)
    env.step(4), envs.step(np.array([4]))
    assert_same(env.render(), envs.render()[0])


def test_record_plays_legal_moves(tmp_path):
    path = tmp_path / "game.gif"
    options = f"--output={path}", "--steps=6", "--height=60", "--num-envs=8"
    assert main(["record", f"pgx/{GAME}", *options]) == 0
    with PIL.Image.open(io.BytesIO(path.read_bytes())) as film:
        assert film.info["duration"] == 200
        frames = [np.array(each.convert("L"), int) for each in PIL.ImageSequence.Iterator(film)]

    # No game is won before its fifth move, and an illegal one would add no mark.
    boards = np.pad(frames, [(0, 0), (0, 4), (0, 4)], constant_values=255).reshape(6, 2, 64, 4, 64)
    ink = (255 - boards).sum((2, 4))
    assert (np.diff(ink, axis=0) > 1000).all()


def test_refusals(tmp_path):
    env, keys = shoal_pgx.make(GAME), jax.random.split(jax.random.key(0), (2, 2))
    with pytest.raises(ValueError, match=r"not the shape \(2, 2\)"):
        env.init(keys).to_svg()
    with pytest.raises(ValueError, match="at least one state"):
        shoal_pgx.save_svg_animation([], tmp_path / "game.svg")
    with pytest.raises(TypeError, match="not <class 'list'>"):
        shoal_pgx.save_svg([], tmp_path / "game.svg")


@pytest.mark.parametrize("module", ["pgx", "resvg_py", "matplotlib_fontja", "PIL"])
def test_a_frame_asks_for_the_extra(module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    env = pettingzoo.env(f"pgx/{GAME}", render_mode="rgb_array")
    env.reset(seed=0)
    with pytest.raises(ModuleNotFoundError, match=rf"needs {module};.*shoal\[pgx\]"):
        env.render()


@pytest.mark.long
def test_only_drawing_needs_pgx():
    script = """
        import sys
        sys.modules.update(pgx=None, resvg_py=None)
        import jax
        from shoal.compat import pgx
        env = pgx.make("tic_tac_toe")
        state = env.step(env.init(jax.random.key(0)), 4)
        for draw in state.to_svg, pgx.set_visualization_config:
            try:
                draw()
            except ModuleNotFoundError as error:
                print(error)
    """
    assert run_python(script).count("pip install 'shoal[pgx]'") == 2


@pytest.mark.long
@pytest.mark.parametrize("env_id", shoal.list_envs("pgx"))
def test_a_frame_changes_with_a_move(env_id):
    pool = shoal.Pool(env_id)
    pool.reset(seed=0)
    renderer = _render.make_renderer(pool)
    (before,) = renderer.frames()
    if env_id.removeprefix("pgx/") in ("kuhn_poker", "leduc_holdem"):
        pool.step(np.array([int("leduc" in env_id)]))  # a bet, since a check does not show
    else:
        play_legal_moves(pool, 1, np.random.default_rng(0))
    (after,) = renderer.frames()
    assert (after.dtype, after.shape) == (np.uint8, (*before.shape[:2], 3))
    assert (after != before).any()
