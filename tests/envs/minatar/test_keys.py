"""The keys and time limits that an env with a JAX reference takes."""

import jax
import numpy as np
import pytest

import shoal
from envs.beside_gymnax import make_gymnax
from shoal.compat import gymnax

ID, KEY = "Breakout-MinAtar", jax.random.key(0)


def test_another_kind_of_key_is_refused():
    with pytest.raises(TypeError, match="threefry2x32"):
        shoal.jax.make(ID).reset(jax.random.key(0, impl="rbg"))


def test_the_older_threefry_gets_a_warning():
    with jax.threefry_partitionable(False), pytest.warns(UserWarning, match="partitionable"):
        gymnax.make(ID)[0].reset(KEY)


@pytest.mark.long
@pytest.mark.parametrize("wrap", [lambda step: step, jax.jit], ids=["eager", "traced"])
@pytest.mark.parametrize("limit", [np.inf, 1.5, 0, -1])
def test_any_number_is_a_time_limit(limit, wrap):
    def play(env, params):
        params = params.replace(max_steps_in_episode=limit)
        state, step = env.reset(KEY, params)[1], wrap(env.step)
        for _ in range(3):
            _, state, reward, _, truncated, _ = step(KEY, state, 0, params)
            yield float(reward), bool(truncated)

    assert [*play(*gymnax.make(ID, six_values=True))] == [*play(*make_gymnax(ID))]
