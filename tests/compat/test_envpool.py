"""Where the adapter deliberately differs from EnvPool, and what it refuses."""

import envpool as wheel
import gymnasium
import jax
import numpy as np
import pytest

import shoal
from shoal.compat import envpool
from support import CLASSIC_IDS, PROBE, assert_same, draw_actions, reference, run_python

CART = "CartPole-v1"
ONES = np.ones(4, int)


@pytest.mark.parametrize("env_id", [*CLASSIC_IDS, "Pong-v5", PROBE])
def test_ids_play_their_own_episodes_in_every_flavour(env_id):
    options = {"num_envs": 3, "max_episode_steps": 5}
    pool = shoal.Pool(env_id, **options)
    five = envpool.make_gymnasium(env_id, **options)
    four = envpool.make_gym(env_id, four_values=True, **options)
    dm = envpool.make_dm(env_id, **options)
    first, _ = pool.reset(seed=42)
    assert_same((five.reset()[0], four.reset()), (first, first))
    assert dm.reset().first().all()

    for actions in draw_actions(pool, 14):
        obs, reward, terminated, truncated, _ = pool.step(actions)
        assert_same(five.step(actions)[:4], (obs, reward, terminated, truncated))
        assert_same(four.step(actions)[:3], (obs, reward, terminated | truncated))
        timestep = dm.step(actions)
        assert_same((timestep.reward, timestep.last()), (reward, terminated | truncated))
        for name, part in (obs if isinstance(obs, dict) else {"obs": obs}).items():
            assert_same(getattr(timestep.observation, name), part)


def test_a_family_that_declares_nothing_shows_its_info():
    assert_same(envpool.make_gymnasium(PROBE, num_envs=2).reset()[1]["seed"], np.array([42, 43]))
    pool = envpool.make_dm(PROBE)
    assert isinstance(pool, envpool.DMEnvPool)
    fields = ("env_id", "players", "image", "total", "seed")
    assert pool.reset().observation._fields == pool.observation_spec()._fields == fields


def test_seeds_are_honoured_however_they_come():
    def first(seed):
        return reference(CART, 2).reset(seed=seed)[0]

    def make(**options):
        return envpool.make_gymnasium(CART, num_envs=2, **options)

    assert_same(make(seed=[9, 3]).reset()[0], first([9, 3]))
    assert_same(make(env_seed=np.array([9, 3])).reset()[0], first([9, 3]))
    assert_same(make(seed=-1).reset()[0], first([2**32 - 1, 0]))
    assert_same(make().reset([1], seed=-1)[0], first(0)[:1])
    assert_same(make(seed=5).step([0, 0])[0], first(5))
    assert_same(make().reset(seed=8)[0], first(8))
    masked = make().reset(seed=[9, 3], options={"reset_mask": [False, True]})
    assert_same(masked[0], first([9, 3])[1:])
    pool = make()
    pool.seed(6)
    assert_same(pool.reset()[0], first(6))


@pytest.mark.parametrize("jit", [False, True])
@pytest.mark.parametrize(
    "arguments",
    [
        lambda actions, ids: (actions, ids),
        lambda actions, ids: (actions, ids.tolist()),
        lambda actions, ids: (np.concatenate([actions, [7, 7]]), ids),
        lambda actions, ids: ({"action": actions}, ids),
        lambda actions, ids: ({"action": actions, "env_id": ids, "players.env_id": ids},),
        lambda actions, ids: ({"action": actions, "env_id": ids, "players": {"env_id": ids}},),
    ],
)
def test_forms_of_an_action(arguments, jit):
    actions, ids = np.array([1, 0]), np.array([3, 1])
    pool, twin = (envpool.make_gymnasium(CART, num_envs=4) for _ in range(2))
    pool.reset(), twin.reset()
    handle, _, _, step = pool.xla()
    given = arguments(actions, ids)
    got = jax.jit(step)(handle, *given)[1] if jit else pool.step(*given)
    assert_same(got, twin.step(actions, ids))


def test_two_dm_pools_share_one_compilation():
    pools = [envpool.make_dm(CART, num_envs=4) for _ in range(2)]
    traces = []

    @jax.jit
    def policy(timestep):
        traces.append(timestep)
        return timestep.observation.obs[:, 2] > 0

    for pool in pools:
        pool.step(policy(pool.reset()))
    assert len(traces) == 1


@pytest.mark.parametrize(
    ("options", "match"),
    [
        ({"task_id": "cartpole-v1"}, "the nearest: 'CartPole-v1'"),
        ({"env_type": "dm_env"}, "unknown env_type 'dm_env'"),
        ({"num_env": 2}, "the nearest: 'num_envs'"),
        ({"stack_num": 4}, "unknown option 'stack_num'"),
        ({"four_values": True}, "unknown option 'four_values'"),
        ({"max_num_players": 0}, "max_num_players must be at least 1"),
        ({"task_id": "Pong-v5", "base_path": "/assets"}, "base_path='/assets' is not supported"),
        ({"from_pixels": True}, "from_pixels=True is not supported: .* only for MuJoCo"),
        ({"render_mode": "ansi"}, "unknown render_mode 'ansi'"),
        ({"render_mode": "human", "render_width": 5}, "render_width is not supported"),
        ({"render_height": -5}, "render_height must be at least 1"),
        ({"gym_reset_return_info": False}, "gym_reset_return_info=False needs"),
        ({"num_envs": 0}, "num_envs must be at least 1"),
        ({"num_envs": 2, "batch_size": 3}, "batch_size must be from 1 to 2"),
        ({"num_envs": 2, "seed": [1]}, "1 seeds for 2 envs"),
        ({"seed": [1], "env_seed": [1]}, "not both"),
        ({"task_id": "Pendulum-v1", "version": 2}, "version must be from 0 to 1"),
    ],
)
def test_options_that_cannot_be_honoured(options, match):
    with pytest.raises(ValueError, match=match):
        envpool.make(**{"task_id": CART, "env_type": "gymnasium"} | options)


def test_a_pool_can_be_made_again_from_its_config():
    pool = envpool.make_gymnasium("Pendulum-v0", num_envs=2, seed=[5, 6])
    assert_same(envpool.make_gymnasium("Pendulum-v1", **pool.config).reset(), pool.reset())


def test_calls_that_crash_or_hang_envpool_are_refused_and_change_nothing():
    pool, twin = (envpool.make_gymnasium(CART, num_envs=4, batch_size=2) for _ in range(2))
    for match, call in {
        "would find 0": pool.recv,
        "would find 1": lambda: pool.step([0], [0]),
        "could never return": lambda: pool.reset([1]),
        "env_id 4 is out of range": lambda: pool.step([0, 0], [0, 4]),
        "env_id 1 is repeated": lambda: pool.step([0, 0], [1, 1]),
        r"shape \(2,\)": lambda: pool.step([0], [0, 1]),
        "unknown action key 'act'": lambda: pool.step({"act": ONES}),
        "needs the key 'action'": lambda: pool.step({"env_id": [0, 1]}),
        "the same ids": lambda: pool.step({"action": [0, 0], "players.env_id": [1, 0]}, [0, 1]),
        "not both": lambda: pool.reset([0, 1], options={"reset_mask": ONES > 0}),
        r"must have shape \(4,\)": lambda: pool.reset(options={"reset_mask": [True]}),
        "render_mode='rgb_array'": pool.render,
    }.items():
        with pytest.raises((ValueError, RuntimeError), match=match):
            call()
    assert_same(pool.reset(), twin.reset())
    with pytest.raises(RuntimeError, match="would find 0"):
        envpool.make_gymnasium(CART).recv()
    pool.recv()
    with pytest.raises(ValueError, match="env 1 is 5"):
        pool.step([0, 5], [0, 1])


def test_frames_are_gymnasiums_even_with_other_envs_in_flight():
    options = {"num_envs": 4, "render_mode": "rgb_array"}
    pool = envpool.make_gymnasium(CART, batch_size=2, render_env_id=1, **options)
    twin = reference(CART, **options)
    pool.reset(), twin.reset(seed=42)
    pool.close()
    assert_same(pool.render()[0], twin.render()[1])
    assert_same(pool.render([1, 0]), np.array(twin.render())[[1, 0]])


@pytest.mark.parametrize(("env_id", "size"), [(CART, (600, 400)), ("Pong-v5", (160, 210))])
def test_human_mode_opens_a_window(env_id, size):
    import pygame

    pool = envpool.make_gymnasium(env_id, num_envs=2, render_mode="human")
    pool.reset()
    assert pool.render() is None
    assert pygame.display.get_surface().get_size() == size
    with pytest.raises(ValueError, match="one env at a time"):
        pool.render([0, 1])
    pool.close()
    assert pygame.display.get_surface() is None


def test_without_an_old_gym_make_gym_gives_five_values():
    assert isinstance(envpool.make_gym(CART), gymnasium.vector.VectorEnv)
    assert len(envpool.make_gym(CART).step([0])) == 5


def test_install_refuses_to_hide_an_imported_envpool():
    assert wheel.__name__ == "envpool"
    with pytest.raises(RuntimeError, match="already imported"):
        envpool.install()


def test_dm_env_is_an_extra():
    printed = run_python("""
        import sys
        sys.modules.update(dm_env=None, jax=None)
        from shoal.compat import envpool
        envpool.make_gymnasium("CartPole-v1").step([0])
        try:
            envpool.make_dm("CartPole-v1")
        except ImportError as error:
            print(error)
    """)
    assert "pip install 'shoal[dm]'" in printed
