"""Envs that run on the GPU must give the bits that they give on the host."""

import gymnasium
import jax
import numpy as np
import pytest

import shoal
from envs.classic_control.test_params import NUM_ENVS, draw_params
from shoal import wrappers as w
from shoal.compat import gymnax
from support import (
    CLASSIC_IDS,
    MODES,
    ONE_ID_PER_FAMILY,
    PORTABLE_IDS,
    ROOT,
    as_pure,
    assert_same,
    draw_actions,
    long_but,
    stack,
    started,
)
from wrappers.beside import random_stack


def either_way(env_id, play, **options):
    """Check that `play` gives the same bytes on the GPU as on the host, and return its result."""
    envs = (
        shoal.jax.make(env_id, resident=r, max_episode_steps=30, **options) for r in (True, False)
    )
    results = [jax.device_get(play(env)) for env in envs]
    for ours, hosts in zip(*map(jax.tree.leaves, results), strict=True):
        assert_same(np.atleast_1d(ours).view(np.uint8), np.atleast_1d(hosts).view(np.uint8))
    return results[0]


@pytest.mark.parametrize("env_id", long_but([*CLASSIC_IDS, *ONE_ID_PER_FAMILY], PORTABLE_IDS))
def test_episodes_are_a_pools(env_id):
    num_envs = 131 if env_id in CLASSIC_IDS else 35  # the stand-in is slow on large observations
    pool = started(env_id, num_envs, autoreset="same_step", max_episode_steps=30)
    actions = draw_actions(pool, 70)

    def play(env):
        state, timesteps = jax.jit(
            lambda seeds: jax.lax.scan(env.step, env.reset(seed=seeds)[0], actions)
        )(np.arange(num_envs))
        return state, tuple(timesteps), env.observe(state)

    assert_same(either_way(env_id, play)[1], as_pure(stack([pool.step(row) for row in actions])))


def test_the_callers_keys_reach_an_env_whose_reference_takes_them():
    keys = jax.random.split(jax.random.key(0), (12, 35))

    def play(resident):
        env, params = gymnax.make("Breakout-MinAtar", six_values=True, resident=resident)

        def step(state, key):
            obs, state, *_, info = env.step(key, state, np.zeros(35, np.int32), params)
            return state, (obs, info["final_observation"], info["terminated"])

        return jax.device_get(jax.lax.scan(step, env.reset(keys[0], params)[1], keys)[1])

    played = play(True)
    assert_same(played, play(False))
    assert played[2].any()


@pytest.mark.parametrize("path", ["examples/starter.c", "tests/user_envs/every_space.c"])
def test_a_users_plain_env(path, tmp_path):
    # a normal draw may pass through exp or log, which a GPU rounds differently
    uniform = "normal(call->random)", "uniform(call->random, 0, 1)"
    (tmp_path / "env.c").write_text((ROOT / path).read_text().replace(*uniform))

    def play(env):
        actions = gymnasium.vector.utils.batch_space(env.action_space, 37)
        actions.seed(0)
        rows = stack([actions.sample() for _ in range(40)])
        if isinstance(rows, dict):
            rows["pad"][0][3, 5, 0] = 2
        return jax.jit(lambda: jax.lax.scan(env.step, env.reset(seed=np.arange(37))[0], rows))()

    timesteps = either_way(shoal.load_env(tmp_path / "env.c", id=tmp_path.name), play)[1]
    assert timesteps.terminated.any()
    assert timesteps.info["error"].sum() == ("every" in path)


@pytest.mark.parametrize("env_id", sorted({*CLASSIC_IDS} & {*PORTABLE_IDS}))
def test_params_keys_and_limits(env_id):
    params = draw_params(env_id, derived=True)
    params |= {name: jax.numpy.asarray(params[name], np.float32) for name in list(params)[::2]}
    params["max_episode_steps"] = 5 + np.arange(NUM_ENVS)
    actions = draw_actions(shoal.Pool(env_id, NUM_ENVS), 25)
    keys = jax.random.split(jax.random.key(0), actions.shape[:2])

    def play(env):
        def step(state, row):
            return env.step(state, row[0], params, key=row[1])

        return jax.lax.scan(step, env.reset(keys[0])[0], (actions, keys))

    assert either_way(env_id, play)[1].truncated.any()


def test_float64_actions_and_params_out_of_range(x64):
    actions = np.random.default_rng(0).uniform(-1.2, 1.2, (20, 5, 1))
    params = {
        "max_speed": jax.numpy.array([0.01, -1, 1, 1, 1], np.float32),
        "min_action": np.array([-1, -1, 2, -np.inf, -1]),
        "max_episode_steps": np.array([-1, 5, 5, 5, 0]),
    }

    def play(env):
        state, first = env.reset(seed=np.arange(5), params=params)
        return first, *jax.lax.scan(lambda state, row: env.step(state, row, params), state, actions)

    first, _, timesteps = either_way("MountainCarContinuous-v0", play)
    for timestep in first, timesteps:
        assert (timestep.info["error"] == [0, 3, 3, 3, 3]).all()


@pytest.mark.parametrize("env_id", ["Pendulum-v1", "Acrobot-v1"])
def test_angles_of_any_size(env_id):
    angles = np.random.default_rng(0).normal(size=200) * np.logspace(-320, 150, 200)
    actions = draw_actions(shoal.Pool(env_id, 200), 1)[0]

    def play(env):
        state, _ = env.reset(seed=np.arange(200))
        first = env._spec.state[0].name
        state[first] = angles[:, None].view(np.uint32)
        return env.observe(state), env.step(state, actions)

    assert np.isfinite(either_way(env_id, play)[0]).all()


@pytest.mark.parametrize("autoreset", MODES)
def test_each_autoreset_mode_with_bad_actions_under_vmap(autoreset):
    actions = np.random.default_rng(0).choice(
        [0, 1, 2, -1, 0.5, np.nan], (60, 2, 7), p=[0.4, 0.4] + [0.05] * 4
    )

    def play(env):
        state, _ = env.reset(seed=np.arange(14).reshape(2, 7))
        return jax.lax.scan(jax.vmap(jax.vmap(env.step)), state, actions)

    errors = either_way("CartPole-v1", play, autoreset=autoreset)[1].info["error"]
    assert set(errors.flat) == ({0, 1, 2} if autoreset == "disabled" else {0, 1})


def test_options_one_env_and_none(x64):
    def play(env):
        none = env.step(env.reset(seed=np.arange(0))[0], np.arange(0))
        return none, env.step(env.reset(seed=2**100)[0], np.uint8(1))

    assert either_way("CartPole-v1", play, sutton_barto_reward=True, tau=0.1 / 3)[1][1].reward == 0


def test_reset_options_a_mask_and_named_state():
    def play(env):
        state, first = env.reset(seed=np.arange(9), options={"x_init": 0.5})
        state = env.set(state, {"state": 2 * env.get(state, "state")})
        return first, env.reset(seed=np.arange(9), state=state, mask=np.arange(9) % 2 == 0)

    first, (_, timestep) = either_way("Pendulum-v1", play)
    assert first.obs[:, 0].min() > np.cos(0.5)
    assert_same(timestep.obs[1::2, 2], 2 * first.obs[1::2, 2])


def test_wrappers_share_statistics_over_blocks_and_under_vmap():
    wrappers = [w.RecordEpisodeStatistics(), w.NormalizeObservation(), w.ClipObservation(-2, 2)]
    wrappers += [w.NormalizeReward(), w.FrameStackObservation(2)]
    seeds = np.arange(2 * 531).reshape(2, -1)

    def play(env):
        state, _ = jax.vmap(lambda own: env.reset(seed=own))(seeds)
        state, timesteps = jax.lax.scan(jax.vmap(env.step), state, np.stack([seeds % 2] * 10))
        return state, timesteps, env.observe(state)

    assert either_way("CartPole-v1", play, wrappers=wrappers)[1].info["_episode"].any()


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_a_users_env_with_players(is_wrapped):
    wrappers = [w.RepeatAction(2), w.NormalizeReward(), w.RecordEpisodeStatistics()] * is_wrapped
    env_id = shoal.load_env(ROOT / "tests/user_envs/auction.c")
    actions = draw_actions(shoal.Pool(env_id, 37), 10)

    def play(env):
        return jax.lax.scan(env.step, env.reset(seed=np.arange(37))[0], actions)

    assert either_way(env_id, play, wrappers=wrappers)[1].reward.shape == (10, 37, 3)


# Stack 6 has statistics after a shared normaliser, whose columns a reset must not write.
@pytest.mark.parametrize("seed", long_but([1, 6], range(9)))
def test_a_random_stack_of_wrappers(seed):
    env_id = ["CartPole-v1", "Pendulum-v1"][seed % 2]
    wrappers = random_stack(env_id, seed, may_share=True)
    actions = draw_actions(shoal.Pool(env_id, 11, max_episode_steps=9, wrappers=wrappers), 35)

    def play(env):
        return jax.lax.scan(env.step, env.reset(seed=np.arange(11))[0], actions)

    timesteps = either_way(env_id, play, wrappers=wrappers, autoreset=MODES[seed % 3])[1]
    assert (timesteps.terminated | timesteps.truncated).any()
