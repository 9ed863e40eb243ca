"""The pictures of the games that Pgx is slower to compile, and frames under `jit`."""

import pytest

from envs.pgx.test_pictures import QUICK_GAMES, check_pictures
from shoal.compat import pgx as shoal_pgx
from support import run_python

# The numbers of moves after which to compare. Both colours get to move, and most games end.
STEPS = {"leduc_holdem": range(7), "animal_shogi": (0, 1, 6, 7, 12, 13, 100)}


@pytest.mark.parametrize("name", sorted({*shoal_pgx.available_envs()} - {*QUICK_GAMES}))
def test_pictures_are_pgxs(name):
    check_pictures(name, STEPS.get(name, (0, 1, 14, 15, 60, 61, 300)))


@pytest.mark.parametrize("name", ["gardner_chess", "othello"])
def test_frames_under_jit(name):
    """Pgx is first imported inside a trace, and then computes with JAX inside a callback."""
    script = """
        import sys
        import jax
        import shoal.jax
        env = shoal.jax.make(sys.argv[1])
        state, first = env.reset(jax.random.split(jax.random.key(0), 2))
        state, _ = env.step(state, first.info["legal_action_mask"].argmax(-1))

        @jax.jit
        def render_late(state, x):
            state, product = jax.lax.optimization_barrier((state, x @ x))
            return env.render(state), product

        for _ in range(3):  # the eager frame starts while the other is pending
            pending, _ = render_late(state, jax.numpy.ones((1500, 1500)))
            eager = env.render(state)
            assert (pending == eager).all()
    """
    run_python(script, f"pgx/{name}")
