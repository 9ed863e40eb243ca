"""gymnax's contract, as PureJaxRL-style code uses it. check_gymnax.py has gymnax itself."""

import copy
import dataclasses
import pickle

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from shoal import wrappers as w
from shoal.compat import gymnax
from support import CLASSIC_IDS, PROBE, assert_same, long_but, run_python

CART = "CartPole-v1"
KEYS = jax.random.split(jax.random.key(0), 40)


def twin_of(key, env_id=CART, **options):
    twin = gymnasium.make(env_id, **options)
    twin.unwrapped.np_random = np.random.default_rng(jax.random.key_data(key).tolist())
    return twin, twin.reset()[0]


@pytest.mark.parametrize("six_values", [False, True])
def test_episodes_are_gymnasiums_and_a_reset_draws_from_that_steps_key(six_values):
    env, params = gymnax.make(CART, six_values=six_values)
    params = params.replace(max_steps_in_episode=10)
    obs, state = env.reset(KEYS[0], params)
    twin, expected = twin_of(KEYS[0], max_episode_steps=10)
    endings = set()
    for t, key in enumerate(KEYS):
        assert_same((obs, env.get_obs(state)), (expected, expected))
        assert state.time == twin._elapsed_steps
        action = 1 if t < 20 else t % 2
        obs, state, reward, *flags, info = env.step(key, state, action, params)
        expected, score, terminated, truncated, _ = twin.step(action)
        done = terminated or truncated
        assert (reward, *flags) == ((score, terminated, truncated) if six_values else (score, done))
        assert info["discount"] == (not terminated if six_values else not done)
        if six_values:
            assert_same(info["final_observation"], expected)
        if done:
            endings.add(terminated)
            twin, expected = twin_of(key, max_episode_steps=10)
    assert endings == {False, True}


@pytest.mark.parametrize(
    "env_id", long_but(["CartPole-v1", PROBE], [*CLASSIC_IDS, "Pong-v5", PROBE])
)
def test_a_rollout_in_purejaxrls_shape(env_id):
    env, params = gymnax.make(env_id)
    params = dataclasses.replace(params, max_steps_in_episode=4)
    space = env.action_space(params)

    def train(key, params):
        def act(state, key):
            keys = jax.random.split(key, 3)
            actions = jax.vmap(space.sample)(keys)
            obs, state, _, done, info = jax.vmap(env.step, (0, 0, 0, None))(
                keys, state, actions, params
            )
            info["mine"] = done
            return state, (jax.vmap(env.observation_space(params).contains)(obs), info)

        _, state = jax.vmap(env.reset, (0, None))(jax.random.split(key, 3), params)
        return jax.lax.scan(act, state, jax.random.split(key, 6))[1]

    inside, info = jax.jit(jax.vmap(train, (0, None)))(KEYS[:2], params)
    assert inside.all()
    assert info["mine"].shape == (2, 6, 3)
    assert info["mine"][:, :4].any(axis=1).all()
    assert not info["error"].any()
    assert env.num_actions == (space.n if hasattr(space, "n") else space.shape[0])


@pytest.mark.long
@pytest.mark.parametrize(
    "wrappers",
    [
        [w.FrameStackObservation(2), w.RecordEpisodeStatistics()],
        [w.FlattenObservation(), w.RepeatAction(2), w.TimeAwareObservation()],
    ],
    ids=["stacked", "flat"],
)
@pytest.mark.parametrize(
    "env_id",
    [
        *("Acrobot-v1", "Blackjack-v1", "Taxi-v4", "Pong-v5"),
        *("MiniGrid-Empty-5x5-v0", "Hopper-v5", "CheetahRun-v1"),
    ],
)
def test_every_family_takes_wrappers(env_id, wrappers):
    if env_id.startswith("MiniGrid"):
        wrappers = [w.FilterObservation(["image", "direction"]), *wrappers]
    env, params = gymnax.make(env_id, max_episode_steps=9, wrappers=wrappers)
    assert_same(vars(params), vars(gymnax.make(env_id, max_episode_steps=9)[1]))
    params = params.replace(max_steps_in_episode=4)
    space = env.observation_space(params)

    def act(state, key):
        action = env.action_space(params).sample(key)
        obs, state, _, done, info = env.step(key, state, action, params)
        return state, (space.contains(obs), done, info["error"])

    obs, state = env.reset(KEYS[0], params)
    inside, done, error = jax.lax.scan(act, state, KEYS[:4])[1]
    assert (inside.all(), done.any(), error.any()) == (True, True, False)
    assert jax.tree.map(jnp.shape, obs) == env.obs_shape
    assert_same(*(jax.tree.map(jnp.zeros_like, each) for each in (obs, space.sample(KEYS[0]))))


@pytest.mark.long
def test_params_take_effect_beneath_wrappers():
    stack = [w.FrameStackObservation(2), w.RepeatAction(3)]
    env, params = gymnax.make("Pendulum-v1", wrappers=stack)
    params = params.replace(g=1.5, max_speed=5)
    twin, first = twin_of(KEYS[0], "Pendulum-v1", g=1.5)
    frames = [first, *(twin.step(np.float32([0.5]))[0] for _ in range(3))]
    obs = env.step(KEYS[1], env.reset(KEYS[0], params)[1], 0.5, params)[0]
    assert_same(obs, np.stack(frames[-2:]))
    assert env.observation_space(params).high.tolist() == [[1, 1, 5]] * 2


def test_batched_params_take_effect():
    env, params = gymnax.make("Pendulum-v1")

    def speed(g):
        own = params.replace(g=g)
        return env.step(KEYS[1], env.reset(KEYS[0], own)[1], 0.5, own)[0]

    for g, obs in zip([1.5, 9.75], jax.vmap(speed)(jnp.array([1.5, 9.75])), strict=True):
        assert_same(obs, twin_of(KEYS[0], "Pendulum-v1", g=g)[0].step(np.float32([0.5]))[0])
    assert env.action_space(params.replace(max_torque=3)).high == 3


def test_envs_are_hashable_and_copied_with_their_params():
    made = gymnax.make(CART, tau=0.5)
    assert made[1].tau == 0.5
    assert copy.deepcopy(made) == pickle.loads(pickle.dumps(made)) == gymnax.make(CART, tau=0.5)
    assert len({made[0], copy.deepcopy(made[0]), gymnax.make(CART)[0]}) == 2
    with pytest.raises(ValueError, match="always resets in the same step"):
        gymnax.make(CART, autoreset="disabled")


def test_unpacking_the_other_form_names_six_values():
    five, six = (gymnax.make(CART, six_values=flag)[0] for flag in (False, True))
    state = five.reset(KEYS[0])[1]
    with pytest.raises(ValueError, match=r"gives 5 values, .* pass six_values=True to make"):
        _, _, _, _, _, _ = five.step(KEYS[0], state, 0)
    with pytest.raises(ValueError, match=r"gives 6 values, .* pass six_values=False to make"):
        _, _, _, _, _ = jax.jit(six.step)(KEYS[0], state, 0)


def test_attributes_can_be_assigned_and_are_copied():
    env, _ = gymnax.make(CART, extra_info=False)
    assert env.obs_shape == (4,)
    assert list(env.step(KEYS[0], env.reset(KEYS[0])[1], 0)[-1]) == ["discount"]
    twin = copy.deepcopy(env)
    twin.label = "mine"
    assert twin != env == pickle.loads(pickle.dumps(env))
    assert pickle.loads(pickle.dumps(twin)).label == "mine"


def test_states_and_spaces_are_copied():
    env, _ = gymnax.make("MiniGrid-Empty-5x5-v0")
    state, space = env.reset(KEYS[0])[1], env.observation_space()
    twin_state, twin_space = pickle.loads(pickle.dumps((state, space)))
    assert_same(env.get_obs(twin_state), env.get_obs(state))
    assert_same(twin_space.sample(KEYS[0]), space.sample(KEYS[0]))


@pytest.mark.long
def test_install_without_gymnax():
    printed = run_python("""
        import sys
        sys.modules["gymnax"] = None
        from shoal.compat import gymnax as ours
        ours.install()
        import gymnax
        from gymnax.environments import environment, spaces

        assert gymnax is ours and not hasattr(gymnax, "wrappers")
        env, params = gymnax.make("CartPole-v1")
        assert isinstance(env, environment.Environment)
        assert isinstance(params, environment.EnvParams)
        assert isinstance(env.action_space(params), gymnax.environments.spaces.Discrete)
        gymnax.register("Mine-v0", lambda **options: env)
        assert gymnax.make("Mine-v0")[0] is env and "Mine-v0" in gymnax.registered_envs

        ours.install(six_values=True)
        from gymnax import make
        print(env.six_values, make("CartPole-v1")[0].six_values)
    """)
    assert printed == "False True\n"
