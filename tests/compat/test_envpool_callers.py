"""The call patterns of libraries that use EnvPool. `make test-gym` runs this with gym 0.23 too."""

import importlib.util

import ale_py
import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from shoal.compat import envpool
from support import PROBE, assert_same, draw_actions, reference, run_python

# With an old gym installed, make_gym must return four values by default.
HAS_GYM = importlib.util.find_spec("gym") is not None
gym = importlib.import_module("gym") if HAS_GYM else gymnasium
OLD_API = {} if HAS_GYM else {"four_values": True}

CART, N, LIMIT, SEED = "CartPole-v1", 6, 15, 7
OPTIONS = {"num_envs": N, "seed": SEED, "max_episode_steps": LIMIT}


@pytest.fixture(scope="module")
def truth():
    """Return actions, Gymnasium's first observation, and its four arrays for every step."""
    envs = reference(CART, N, max_episode_steps=LIMIT)
    first, _ = envs.reset(seed=SEED)
    actions = draw_actions(envs, 80)
    steps = [envs.step(row)[:4] for row in actions]
    obs, reward, terminated, truncated = map(np.array, zip(*steps, strict=True))
    assert (terminated & truncated).any()
    assert (terminated & ~truncated).any()
    assert (~terminated & truncated).any()
    return actions, first, (obs, reward.astype(np.float32), terminated, truncated)


def as_four_values(obs, reward, terminated, truncated):
    return obs, reward, terminated | truncated, truncated & ~terminated


def stacked(steps):
    return tuple(map(np.array, zip(*steps, strict=True)))


def test_cleanrl(truth):
    class Scorekeeper(gym.Wrapper):
        def reset(self):
            self.scores = np.zeros(self.env.num_envs, np.float32)
            return self.env.reset()

        def step(self, action):
            obs, reward, done, info = self.env.step(action)
            info["r"] = self.scores + reward
            self.scores = info["r"] * (1 - done)
            return obs, reward, done, info

    envs = envpool.make(CART, env_type="gym", **OPTIONS, **OLD_API)
    envs.num_envs = N
    envs.single_action_space = envs.action_space
    envs.single_observation_space = envs.observation_space
    envs = Scorekeeper(envs)
    assert isinstance(envs.action_space, gym.spaces.Discrete)
    assert isinstance(envs.observation_space, gym.spaces.Box)

    actions, first, expected = truth
    assert_same(envs.reset(), first)
    steps = [envs.step(row.astype(np.int64)) for row in actions]
    envs.close()
    got = stacked((*step[:3], step[3]["TimeLimit.truncated"]) for step in steps)
    assert_same(got, as_four_values(*expected))
    assert max(step[3]["r"].max() for step in steps) == LIMIT


def test_cleanrl_xla_and_purejaxql(truth):
    envs = envpool.make(CART, env_type="gym", **OPTIONS, **OLD_API)
    envs.is_vector_env = True
    handle, _, _, step_env = envs.xla()
    actions, first, expected = truth
    assert_same(envs.reset(), first)

    def play(carry, action):
        handle, lengths = carry
        handle, (obs, reward, done, info) = step_env(handle, action)
        lengths = (lengths + 1) * (1 - done) * (1 - info["TimeLimit.truncated"])
        return (handle, lengths), (obs, reward, done, info["TimeLimit.truncated"])

    carry, once = jax.jit(play)((handle, jnp.zeros(N, jnp.int32)), actions[0])
    _, rest = jax.jit(lambda *args: jax.lax.scan(play, *args))(carry, actions[1:])
    got = tuple(np.concatenate([a[None], b]) for a, b in zip(once, rest, strict=True))
    assert_same(got, as_four_values(*expected))


def test_cleanba(truth):
    envs = envpool.make(CART, env_type="gym", **OPTIONS, **OLD_API)
    actions, first, (obs, _, _, truncated) = truth
    envs.async_reset()
    seen = []
    for row in actions:
        next_obs, _, _, info = envs.recv()
        envs.send(row[info["env_id"]], info["env_id"])
        seen.append((next_obs, info["elapsed_step"] >= envs.spec.config.max_episode_steps))
    assert_same(seen[0][0], first)
    assert_same(stacked(seen[1:]), (obs[:-1], truncated[:-1]))


def test_the_async_xla_example_which_gives_recv_the_handle_from_before_send():
    envs = envpool.make_dm(CART, num_envs=8, batch_size=4, max_episode_steps=LIMIT)
    handle, recv, send, _ = envs.xla()
    envs.async_reset()

    def act(_, carry):
        handle, states, ends = carry
        send(handle, states.observation.obs[:, 2] > 0, states.observation.env_id)
        handle, states = recv(handle)
        return handle, states, ends + states.last().sum()

    ends = jax.jit(lambda *carry: jax.lax.fori_loop(0, 100, act, carry)[2])(*recv(handle), 0)
    assert ends == 8 * (50 // (LIMIT + 1))


def test_tianshou():
    envs = envpool.make_gymnasium(CART, **OPTIONS)
    twins = [gymnasium.make(CART, max_episode_steps=LIMIT) for _ in range(len(envs))]
    assert (envs.is_async, envs.spec.reward_threshold) == (False, 475)
    assert_same(envs.reset()[0], np.array([e.reset(seed=SEED + i)[0] for i, e in enumerate(twins)]))

    random, episodes = np.random.default_rng(0), 0
    for _ in range(100):
        ready = random.permutation(N)[:4]
        actions = random.integers(2, size=4)
        obs, _, terminated, truncated, info = envs.step(actions, ready)
        for row, env in enumerate(ready):
            assert_same(obs[row], twins[env].step(actions[row])[0])
            assert jax.tree.map(lambda value, row=row: value[row], info)["env_id"] == env
        finished = ready[terminated | truncated]
        episodes += len(finished)
        if len(finished):
            fresh = np.array([twins[env].reset()[0] for env in finished])
            assert_same(envs.reset(env_id=finished)[0], fresh)
    assert episodes > N


def test_torchrl():
    printed = run_python("""
        import importlib.util, sys, numpy as np
        import shoal.compat.envpool
        assert "envpool" not in sys.modules
        shoal.compat.envpool.install()
        shoal.compat.envpool.install()
        assert importlib.util.find_spec("envpool") is not None
        import envpool
        from envpool.python.protocol import EnvPool

        def build(seed):
            return envpool.make(task_id="CartPole-v1", env_type="gym", num_envs=3, seed=seed,
                                gym_reset_return_info=True, max_num_players=1)

        envs = build(1)
        assert isinstance(envs, envpool.python.envpool.EnvPoolMixin) and isinstance(envs, EnvPool)
        first, _ = envs.reset()
        assert len(envs.step(np.zeros(3, np.int64))) in (4, 5)
        some, info = envs.reset(np.where([False, True, True])[0])
        assert (build(1).reset()[0] == first).all() and (build(9).reset()[0] != first).all()
        print(envpool.__name__, envs.config["num_envs"], envs.spec.action_space.n,
              envs.spec.observation_space.shape, some.shape, info["env_id"])
    """)
    assert printed == "shoal.compat.envpool 3 2 (4,) (2, 4) [1 2]\n"


def test_rl_games(truth):
    envs = envpool.make(CART, env_type="gymnasium", batch_size=N, **OPTIONS)
    ids = np.arange(N)
    actions, first, expected = truth
    assert envs.action_space.n == 2
    assert_same(envs.reset(ids)[0], first)
    steps = []
    for row in actions:
        *arrays, info = envs.step(row, ids)
        assert "time_outs" not in info
        info["time_outs"] = arrays[3]
        del info["players"]
        steps.append(arrays)
    assert_same(stacked(steps), expected)

    envs = envpool.make(PROBE, env_type="gymnasium", num_envs=2)
    obs, _ = envs.reset(ids[:2])
    assert {key: space.shape for key, space in envs.observation_space.items()} == {
        key: value.shape[1:] for key, value in obs.items()
    }


def test_stoix():
    envs = envpool.make(CART, env_type="gymnasium", **OPTIONS)
    envs.close()
    twin = reference(CART, N, "same_step", max_episode_steps=LIMIT)
    assert_same(envs.reset()[0], twin.reset(seed=SEED)[0])

    for actions in draw_actions(twin, 60):
        obs, _, terminated, _, info = envs.step(actions)
        truncated = info["elapsed_step"] >= envs.spec.config.max_episode_steps
        finished = np.flatnonzero(terminated | truncated)
        obs[finished] = envs.step(np.zeros(N, np.int32), finished)[0]
        expected = twin.step(actions)
        assert_same((obs, truncated), (expected[0], expected[3]))


def test_the_sb3_example():
    envs = envpool.make(CART, env_type="gymnasium", **OPTIONS)
    twin = reference(CART, envs.spec.config.num_envs, "same_step", max_episode_steps=LIMIT)
    envs.reset(), twin.reset(seed=SEED)
    for actions in draw_actions(twin, 60):
        obs, reward, terminated, truncated, _ = envs.step(actions)
        for env in np.flatnonzero(terminated | truncated):
            obs[env] = envs.reset(np.array([env]))[0][0]
        expected = twin.step(actions)
        assert_same((obs, reward.astype(float)), expected[:2])


# Atari, compared with ALE

BREAKOUT, ATARI_STEPS = "Breakout-v5", 330
LIVES = {"num_envs": 2, "seed": SEED, "episodic_life": True, "reward_clip": True, "noop_max": 1}


def ales_games(env, actions, **settings):
    """Yield (score, lives, game over) for each step, resuming as EnvPool does after an end."""
    ale = ale_py.ALEInterface()
    ale.setInt("random_seed", SEED + env)
    ale.setFloat("repeat_action_probability", settings.get("repeat_action_probability", 0))
    ale.loadROM(str(ale_py.roms.get_rom_path("breakout")))
    full = settings.get("full_action_space")
    buttons = ale.getLegalActionSet() if full else ale.getMinimalActionSet()
    ale.reset_game()
    ale.act(ale_py.Action.FIRE)
    ended = False
    for action in actions[:, env]:
        lives, score = ale.lives(), 0
        if ended and ale.game_over():
            ale.reset_game()
        for button in [ale_py.Action.FIRE] if ended else [buttons[action]] * 4:
            score += 0 if ale.game_over() else ale.act(button) * (not ended)
        lost_life = not ended and ale.lives() < lives and settings.get("episodic_life")
        ended = ale.game_over() or lost_life
        yield np.float32(score), np.int32(ale.lives()), np.int32(ale.game_over())


def atari_truth(choices=4, **settings):
    actions = np.random.default_rng(0).integers(choices, size=(ATARI_STEPS, 2))
    games = [stacked(ales_games(env, actions, **settings)) for env in range(2)]
    score, lives, game_over = (np.stack(pair, axis=1) for pair in zip(*games, strict=True))
    assert score.any()
    assert game_over.any(axis=0).all()
    return actions, (score, lives, game_over)


@pytest.mark.parametrize("jit", [False, True], ids=["cleanrl", "cleanrl-xla"])
def test_cleanrl_on_atari(jit):
    envs = envpool.make(BREAKOUT, env_type="gym", **LIVES, **OLD_API)
    assert isinstance(envs.action_space, gym.spaces.Discrete)
    assert envs.reset().shape == (2, *envs.observation_space.shape) == (2, 4, 84, 84)
    actions, expected = atari_truth(**LIVES)

    def pick(obs, reward, done, info):
        return info["reward"], info["lives"], info["terminated"], reward, done

    def play(handle, action):
        handle, timestep = step_env(handle, action)
        return handle, pick(*timestep)

    if jit:
        handle, _, _, step_env = envs.xla()
        *got, reward, done = jax.jit(lambda *args: jax.lax.scan(play, *args))(handle, actions)[1]
    else:
        *got, reward, done = stacked(pick(*envs.step(row)) for row in actions)
    assert_same(tuple(got), expected)
    assert_same(reward, np.sign(expected[0]))
    assert_same(done[1:], np.diff(expected[1], axis=0) < 0)


def test_cleanba_on_atari():
    protocol = {"repeat_action_probability": 0.25, "full_action_space": True, "noop_max": 1}
    envs = envpool.make(BREAKOUT, env_type="gym", num_envs=2, seed=SEED, **protocol, **OLD_API)
    assert envs.spec.config.max_episode_steps == 27000
    actions, expected = atari_truth(envs.action_space.n, **protocol)
    envs.async_reset()
    infos = [envs.recv()[3]]
    for row in actions:
        envs.send(row[infos[-1]["env_id"]], infos[-1]["env_id"])
        infos.append(envs.recv()[3])
    assert_same(stacked((i["reward"], i["lives"], i["terminated"]) for i in infos[1:]), expected)


def test_tianshou_on_atari_where_each_reset_starts_a_new_game():
    envs = envpool.make_gymnasium(BREAKOUT, stack_num=2, **LIVES)
    assert envs.reset()[0].shape == (2, 2, 84, 84)
    episodes = 0
    for _ in range(60):
        _, _, terminated, _, info = envs.step(np.ones(1, int), np.array([1]))
        row = jax.tree.map(lambda value: value[0], info)
        assert (row["ram"].shape, row["lives"]) == ((128,), 4 if terminated else 5)
        if terminated:
            assert envs.reset(env_id=np.array([1]))[1]["lives"] == 5
            episodes += 1
    assert episodes > 1
