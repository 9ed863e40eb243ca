"""Every task's frames beside MuJoCo's, at the two sizes that papers use."""

import pytest

from pixels.beside import COVERED, MAIN, MOST_ERROR, MOST_ON_BODIES, draw_both, random_states


@pytest.mark.parametrize("env_id", COVERED)
def test_a_task(env_id):
    states = random_states(env_id, 6, seed=100)
    for size in 64, 84:
        frames = draw_both(env_id, states, size, size)
        assert frames.error <= MOST_ERROR
        assert frames.body_error <= MOST_ON_BODIES or env_id not in MAIN
