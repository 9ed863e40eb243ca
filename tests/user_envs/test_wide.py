"""An env may have more than 32 outputs and 4 axes, by every route. wide.c has the rules."""

import pickle

import jax
import numpy as np
import pytest

import shoal
from shoal._cli import main
from support import ROOT, as_pure, as_under_jax, assert_same

SOURCE = ROOT / "tests/user_envs/wide.c"
ACTIONS = np.array([1, 3], np.int32)


@pytest.fixture
def wide():
    return shoal.load_env(SOURCE)


@pytest.mark.parametrize(("num_infos", "num_axes"), [(67, 6), (127, 8)])
def test_every_output_and_axis_arrives_by_every_route(wide, num_infos, num_axes):
    options = {"num_infos": num_infos, "num_axes": num_axes, "autoreset": "same_step"}
    pool, env = shoal.Pool(wide, 2, **options), shoal.jax.make(wide, **options)
    shape = (2, 3, 1, 2, 2, 3, 1, 1)[:num_axes]
    assert pool.single_observation_space.shape == shape
    pool.reset(seed=0)
    sender, jitted = (pickle.loads(pickle.dumps(pool)) for _ in range(2))
    handle, _, _, step = jitted.xla()
    state = env.restore(pool.snapshot())

    for steps in 1, 2, 3:
        timestep = pool.step(ACTIONS)
        *_, truncated, info = timestep
        grid = np.roll(np.arange(72, dtype=np.uint8), steps).reshape(shape)
        assert_same(info["final_obs"], np.stack([grid, grid]))
        totals = steps * ACTIONS.astype(np.int64)
        own = {f"info_{i}": i * totals for i in range(num_infos)}
        assert_same(info["final_info"], own | {"elapsed_step": np.full(2, steps, np.int32)})
        assert truncated.tolist() == [steps == 3] * 2

        sender.send(ACTIONS)
        assert_same(sender.recv(), timestep)
        assert_same(jax.jit(step)(handle, ACTIONS)[1], as_under_jax(timestep))
        state, pure_timestep = jax.jit(env.step)(state, ACTIONS)
        assert_same(tuple(pure_timestep), as_pure(timestep))


@pytest.mark.long
def test_it_passes_the_checks(wide):
    assert main(["check", str(SOURCE)]) == 0


@pytest.mark.parametrize(
    ("options", "match"),
    [
        ({"num_infos": 128}, "more than 128 outputs"),
        ({"num_axes": 9}, "'grid' has more than 8 axes"),
    ],
)
def test_the_limits_are_named(wide, options, match):
    with pytest.raises(ValueError, match=match):
        shoal.Pool(wide, **options)
