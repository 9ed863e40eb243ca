"""Model arrays and reward weights for each env, beside Gymnasium's envs with those assigned."""

import functools
import inspect
import pickle

import gymnasium
import jax
import mujoco
import numpy as np
import pytest
from gymnasium.envs.registration import load_env_creator

import shoal
from envs.model_arrays import NAMES, assign, check_states, draw_arrays, run_to_convergence
from shoal._engine.arguments import AUTORESET_MODES
from shoal.compat import envpool, gymnax
from support import as_pure, assert_same, draw_actions, long_but, rows, stack, started

IDS = shoal.list_envs("mujoco")
FAST_IDS = [env_id for env_id in IDS if not env_id.startswith("Pusher")]
PHYSICS = ["mujoco", "fast", "fast32"]


def draw_weights(env_id, num_envs):
    parameters = inspect.signature(load_env_creator(gymnasium.spec(env_id).entry_point)).parameters
    random = np.random.default_rng(1)
    return {
        name: parameter.default * random.uniform(0.5, 2, num_envs)
        for name, parameter in parameters.items()
        if name.endswith("_weight") or name == "healthy_reward"
    }


def randomised(env_id, num_envs, names=NAMES, mode="next_step", **options):
    """Return Gymnasium's vector env with random arrays and weights, and those as options."""
    mujoco.set_mju_user_warning(mujoco.get_mju_user_warning() or print)  # not to a log file
    weights = draw_weights(env_id, num_envs)
    makers = [
        functools.partial(
            gymnasium.make, env_id, **options, **{k: float(v[env]) for k, v in weights.items()}
        )
        for env in range(num_envs)
    ]
    envs = gymnasium.vector.SyncVectorEnv(makers, autoreset_mode=AUTORESET_MODES[mode])
    arrays = draw_arrays(envs.envs[0].unwrapped.model, num_envs, names)
    for index, env in enumerate(envs.envs):
        assign(env.unwrapped.model, arrays, index)
    return envs, arrays | weights


@pytest.mark.parametrize("env_id", long_but(["Humanoid-v5", "Reacher-v5", "Ant-v4"], IDS))
def test_episodes_are_gymnasiums(env_id):
    theirs, given = randomised(env_id, 3, mode="same_step", max_episode_steps=20)
    ours = shoal.make(env_id, 3, autoreset="same_step", max_episode_steps=20, **given)
    assert_same(ours.reset(seed=2), theirs.reset(seed=2))
    for actions in draw_actions(ours, 30):
        assert_same(ours.step(actions), theirs.step(actions))


def check_fast_steps(env_id, names, steps):
    theirs, given = randomised(env_id, 5, names)
    ours = shoal.make(env_id, 5, physics="fast", **given)
    for env in theirs.envs:
        run_to_convergence(env.unwrapped.model)
    datas = [env.unwrapped.data for env in theirs.envs]
    np.testing.assert_allclose(ours.reset(seed=2)[0], theirs.reset(seed=2)[0], 1e-9, 1e-9)
    for actions in draw_actions(ours, steps):
        timestep, expected = ours.step(actions), theirs.step(actions)
        check_states(ours.pool, datas)
        # an observation may have forces, and a reward has a distance over a step's time
        np.testing.assert_allclose(timestep[0], expected[0], 1e-7, 1e-7)
        np.testing.assert_allclose(timestep[1], expected[1], 1e-7, 1e-7)


@pytest.mark.parametrize("env_id", long_but(["Hopper-v5", "Humanoid-v5"], FAST_IDS))
def test_a_fast_step_is_converged_mujocos(env_id):
    check_fast_steps(env_id, NAMES, 30)


@pytest.mark.long
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("env_id", ["Ant-v5", "Swimmer-v5", "Walker2d-v5"])
def test_each_array_alone_in_a_fast_step(env_id, name):
    check_fast_steps(env_id, [name], 15)


@pytest.mark.parametrize("physics", long_but(["fast"], PHYSICS))
def test_every_route_plays_the_same_episodes(physics):
    """A pure env gets them as params, and then none. Each of its threads has seen several envs."""
    options = {"physics": physics, "autoreset": "same_step", "max_episode_steps": 4}
    given = randomised("Humanoid-v5", 19)[1]
    pool, env = (
        shoal.Pool("Humanoid-v5", 19, **options, **given),
        shoal.jax.make("Humanoid-v5", **options),
    )
    actions, step = draw_actions(pool, 6), jax.jit(lambda state, row: env.step(state, row, given))
    state, first = env.reset(seed=np.arange(19), params=given)
    assert_same(first.obs, pool.reset(seed=0)[0].astype(np.float32))
    sender = pickle.loads(pickle.dumps(pool))
    alone = shoal.Pool("Humanoid-v5", **options, **{k: v[11] for k, v in given.items()})
    alone.reset(seed=11)
    ids = np.random.default_rng(0).permutation(19)
    for row in actions:
        expected = pool.step(row)
        state, timestep = step(state, row)
        assert_same(tuple(timestep), as_pure(expected))
        sender.send(row[ids], ids)
        assert_same(sender.recv(), rows(expected, ids))
        assert_same(alone.step(row[[11]])[:4], rows(expected[:4], [11]))

    plain = shoal.Pool("Humanoid-v5", 19, **options)
    plain.restore(env.snapshot(state))
    assert_same(tuple(env.step(state, actions[0])[1]), as_pure(plain.step(actions[0])))


@pytest.mark.parametrize("steps", [0, 3])
def test_a_snapshot_under_other_options_is_shown_with_each_envs_params(steps):
    wider = {"exclude_current_positions_from_observation": False}
    theirs, given = randomised("Humanoid-v5", 3, **wider)
    source, actions = started("Humanoid-v5", 3, **given), draw_actions(theirs, steps + 1)
    obs, info = theirs.reset(seed=0)
    for row in actions[:steps]:
        source.step(row)
        obs, *_, info = theirs.step(row)

    order = [2, 0, 1]
    target = shoal.make("Humanoid-v5", 3, **wider, **given)
    own_obs, own_info = target.pool.restore(source.snapshot(order), order)
    assert_same(own_obs, obs[order])
    for name in (name for name in info if not name.startswith("_")):
        assert_same(own_info[name], info[name][order])
    assert_same(target.step(actions[-1]), theirs.step(actions[-1]))


@pytest.mark.parametrize("physics", PHYSICS)
def test_an_env_whose_arrays_blow_it_up_fails_alone(physics):
    gravity = np.array([[0, 0, -9.81], [1e10, 0, 1e10], [0, 0, -9.81]])
    pool = shoal.Pool("Hopper-v5", 3, physics=physics, gravity=gravity)
    plain = started("Hopper-v5", 3, physics=physics)
    actions = draw_actions(pool, 2)
    pool.reset(seed=0)
    with pytest.warns(RuntimeWarning, match="env 1 failed"):
        timesteps = stack([pool.step(row)[:4] for row in actions])
    assert timesteps[3][:, 1].any()
    expected = stack([plain.step(row)[:4] for row in actions])
    assert_same(rows(timesteps, np.s_[:, ::2]), rows(expected, np.s_[:, ::2]))


def test_a_negative_mass_is_refused():
    with pytest.raises(ValueError, match=r"body_mass must be from 0 to 1e\+10, not -1"):
        shoal.make("Hopper-v5", body_mass=[0, 1, 1, -1, 1])


@pytest.mark.parametrize("physics", ["mujoco", "fast"])
def test_envpools_interface_takes_them(physics):
    given = randomised("HalfCheetah-v5", 3)[1] | {"physics": physics}
    envs = envpool.make_gymnasium("HalfCheetah-v5", num_envs=3, seed=0, **given)
    pool = shoal.Pool("HalfCheetah-v5", 3, **given)
    assert_same(envs.reset()[0], pool.reset(seed=0)[0])
    for row in draw_actions(pool, 3).astype(float):
        assert_same(envs.step(row)[:2], pool.step(row)[:2])


def test_gymnaxs_params_leave_the_weights_alone_until_they_are_replaced():
    (env, params), pure = gymnax.make("HalfCheetah-v5"), shoal.jax.make("HalfCheetah-v5")
    assert jax.tree.leaves(params) == [1000]
    key, action = jax.random.key(0), np.ones(6, np.float32)
    state = env.reset(key, params)[1]
    for changes in {}, {"ctrl_cost_weight": 0.5, "gravity": np.array([0, 0, -2.0])}:
        obs, _, reward, *_ = jax.jit(env.step)(key, state, action, params.replace(**changes))
        assert_same((obs, reward), pure.step(state.columns, action, changes)[1][:2])
