"""Snapshots, pickles and copies, and the stored files that every release must open."""

import copy
import gzip
import pickle
import struct
import zlib

import gymnasium
import numpy as np
import pytest

import shoal
from envs.atari.lockstep import Lockstep
from fixtures import stored
from shoal.compat import gymnax
from support import ONE_ID_PER_FAMILY, PROBE, assert_same, draw_actions, reference, rows, started

CART = "CartPole-v1"
copiers = pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)


def played(env_id=CART, num_envs=4, steps=5, **options):
    pool = started(env_id, num_envs, **options)
    for actions in draw_actions(pool, steps):
        pool.step(actions)
    return pool


def future(pool, env_id=None, steps=25):
    """Return the next steps' results, with the same actions for every env."""
    size = pool.num_envs if env_id is None else len(env_id)
    actions = np.repeat(draw_actions(pool, steps, seed=1)[:, :1], size, axis=1)
    return tuple(pool.step(row, env_id)[:4] for row in actions)


@pytest.mark.parametrize("env_id", ONE_ID_PER_FAMILY)
def test_a_subset_goes_to_other_envs_and_one_env_to_many(env_id):
    pool, twin, other = played(env_id), played(env_id), shoal.Pool(env_id, 4)
    pool.restore(pool.snapshot([3, 0]), env_ids=[1, 2])
    assert_same(future(pool), rows(future(twin), [0, 3, 0, 3]))

    saved = pool.snapshot([2])
    obs, info = other.restore(saved)
    assert_same(rows((obs, info["elapsed_step"]), [0]), rows((obs, info["elapsed_step"]), [3]))
    assert_same(future(other), rows(future(pool), [2] * 4))
    env = shoal.jax.make(env_id, autoreset="next_step")
    other.restore(env.snapshot(env.restore(saved, (2, 2))))
    assert other.snapshot([3]) == saved


def test_restore_gives_the_observation_that_was_left():
    pool = played()
    obs, *_, info = pool.step([1, 1, 1, 1])
    assert_same(shoal.Pool(CART, 4).restore(pool.snapshot()), (obs, info))


def test_an_ended_episode_is_reset_on_its_way_into_same_step_mode():
    saved = played(max_episode_steps=5).snapshot()
    expected = played(max_episode_steps=5, autoreset="same_step").snapshot()
    pool, env = shoal.Pool(CART, 4, autoreset="same_step"), shoal.jax.make(CART)
    pool.restore(saved)
    assert pool.snapshot() == env.snapshot(env.restore(saved)) == expected != saved


@copiers
@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        ("Pendulum-v1", {"g": np.array([9.81, 1.62]), "max_episode_steps": 7}),
        ("ALE/Breakout-v5", {"frameskip": (2, 5), "mode": 4, "render_mode": "rgb_array"}),
        ("Breakout-v5", {"preset": "gymnasium", "autoreset": "same_step", "max_episode_steps": 7}),
        (PROBE, {"side": 3}),
    ],
)
def test_a_vector_env_is_copied_mid_episode(duplicate, env_id, options):
    envs = gymnasium.wrappers.vector.ClipReward(shoal.make(env_id, 2, **options), -5, 5)
    envs = envs.unwrapped if duplicate is not copy.deepcopy else envs  # its lambda does not pickle
    envs.reset(seed=0)
    envs.action_space.seed(0)
    for _ in range(5):
        envs.step(envs.action_space.sample())
    twin = duplicate(envs)
    assert (twin.spec.id, twin.render_mode) == (envs.spec.id, envs.render_mode)
    for _ in range(12):
        assert_same(twin.step(twin.action_space.sample()), envs.step(envs.action_space.sample()))


@copiers
def test_a_pool_is_copied_unless_it_is_busy_or_closed(duplicate):
    pool = shoal.Pool(CART, 4, 2, num_threads=1)
    pool.reset(seed=0, env_id=[0, 1])
    twin = duplicate(pool)
    assert (twin.batch_size, twin.num_threads) == (2, 1)
    with pytest.raises(RuntimeError, match="env 2 has never been reset"):
        twin.step([0, 0], [1, 2])
    assert_same(twin.reset(), pool.reset())

    pool.send([0, 0], [3, 1])
    with pytest.raises(RuntimeError, match="env 1 is already in flight"):
        duplicate(pool)
    with pytest.raises(RuntimeError, match="env 3 is already in flight"):
        pool.restore(pool.snapshot([0]), [3])
    pool.close()
    with pytest.raises(RuntimeError, match="closed"):
        duplicate(pool)


def sealed(data):
    """Give edited bytes the right size and checksum."""
    data = data[:12] + struct.pack("<Q", len(data)) + data[20:-4]
    return data + struct.pack("<I", zlib.crc32(data))


def test_every_truncation_and_every_flipped_bit_is_named():
    data = played().snapshot().to_bytes()
    for size in range(len(data)):
        with pytest.raises(ValueError, match="truncated"):
            shoal.Snapshot.from_bytes(data[:size])
    for bit in range(8 * len(data)):
        spoilt = (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")
        with pytest.raises(ValueError, match="not a Shoal snapshot" if bit < 64 else "corrupt"):
            shoal.Snapshot.from_bytes(spoilt)


@pytest.mark.parametrize(
    ("edit", "match"),
    [
        (lambda data: data + b"\n", "corrupt"),
        (lambda data: sealed(data + b"\n"), "corrupt: its fields do not add up"),
        (lambda data: sealed(data[:20] + bytes(4)), "corrupt"),
        (lambda data: sealed(data[:21] + b"\5" + data[22:]), r"4 envs cannot have shape \(5,\)"),
        (lambda data: sealed(data[:-5] + b"\3" + data[-4:]), "corrupt: env 3 has no phase"),
        (lambda data: sealed(data[:8] + b"\2" + data[9:]), "corrupt: .* not of format 2"),
        (lambda data: sealed(data[:8] + b"\3" + data[9:]), "format 3, from a newer Shoal"),
        (lambda data: sealed(data[:-4] + bytes(6)), "corrupt: its fields do not add up"),
        (lambda data: sealed(data.replace(b"-v1\0", b"-v1\1")), "a newer version of CartPole-v1"),
        (lambda data: sealed(data.replace(b"x_dot", b"y_dot")), "'x_dot' is missing"),
        (lambda _: played("CartPole-v0").snapshot().to_bytes(), "another env: CartPole-v0, not"),
        (lambda _: played(num_envs=3).snapshot().to_bytes(), "holds 3 envs, but 4"),
        (pickle.dumps, "not a Shoal snapshot"),
    ],
)
def test_a_bad_snapshot_says_why_and_changes_nothing(edit, match):
    pool, env = played(), shoal.jax.make(CART)
    before, data = pool.snapshot(), edit(played(steps=2).snapshot().to_bytes())
    for restore in (pool.restore, lambda saved: env.restore(saved, 4)):
        with pytest.raises(ValueError, match=match):
            restore(shoal.Snapshot.from_bytes(data))
    assert pool.snapshot() == before


def test_foreign_atari_snapshots_and_other_mistakes(tmp_path):
    saved = started("Tetris-v5", 1).snapshot()
    for options, match in [
        ({"stack_num": 2}, "with other options: its 'images'.*; it has stack_num=4, not 2$"),
        (
            {"preset": "ale"},
            r"another env: Tetris-v5, not Tetris-v5 \(ale\); it has another preset",
        ),
        (stored.rom_options(tmp_path), "another ROM or model; check option rom$"),
    ]:
        with pytest.raises(ValueError, match=match):
            shoal.Pool("Tetris-v5", **options).restore(saved)
    with pytest.raises(TypeError, match=r"Snapshot\.from_bytes"):
        shoal.Pool("Tetris-v5").restore(saved.to_bytes())
    with pytest.raises(ValueError, match="never reset"):
        shoal.jax.make(CART).restore(shoal.Pool(CART).snapshot())
    with pytest.raises(ValueError, match="from a newer Shoal"):
        shoal.Pool.__new__(shoal.Pool).__setstate__({"format": 3})


def read_stored(name):
    return gzip.decompress((stored.FOLDER / f"{name}.gz").read_bytes())


@pytest.mark.parametrize("env_id", stored.CLASSIC_IDS)
def test_stored_classic_control_goes_on_as_gymnasium_does(env_id):
    envs, theirs = (
        shoal.make(env_id, 2, max_episode_steps=9),
        reference(env_id, 2, max_episode_steps=9),
    )
    stored.play(theirs)
    envs.pool.restore(shoal.Snapshot.from_bytes(read_stored(f"{env_id}.snapshot1")))
    for actions in draw_actions(envs, 15):
        assert_same(envs.step(actions), theirs.step(actions), atol=2e-6)


@pytest.mark.parametrize("env_id", stored.MUJOCO_IDS + stored.GRID_IDS)
def test_other_stored_snapshots_go_on_as_a_new_run_does(env_id):
    atol = 1e-6 if env_id in stored.MUJOCO_IDS else 0  # another MuJoCo may have stored it
    pool, twin = (shoal.Pool(env_id, 2, max_episode_steps=9) for _ in range(2))
    stored.play(twin)
    pool.restore(shoal.Snapshot.from_bytes(read_stored(f"{env_id}.snapshot1")))
    for actions in draw_actions(pool, 15):
        assert_same(pool.step(actions), twin.step(actions), atol)


def test_a_snapshot_of_another_board_is_refused():
    with pytest.raises(ValueError, match="another ROM or model"):
        started("Catch-v0", height=5).restore(started("Catch-v0").snapshot())


def test_stored_pickles_go_on_as_gymnasium_does():
    envs, saved, env = pickle.loads(read_stored("CartPole-v1.pickle1"))
    theirs = reference(CART, 2, max_episode_steps=9)
    stored.play(theirs)
    state = env.restore(saved)
    for actions in draw_actions(envs, 15):
        (state, timestep), expected = env.step(state, actions), theirs.step(actions)
        assert_same((envs.step(actions), timestep.obs), (expected, expected[0]))


def test_a_stored_gymnax_env_keeps_its_form_and_its_params():
    env, params = pickle.loads(read_stored("gymnax.pickle1"))
    new_env, defaults = gymnax.make(CART, six_values=True)
    assert (env, params) == (new_env, defaults.replace(length=0.7))


def test_stored_envpool_pools_go_on_as_new_ones_do():
    pools = pickle.loads(read_stored("envpool.pickle1"))
    for old, new in zip(pools, stored.make_envpool_pools(), strict=True):
        assert old.spec.observation_spec() == new.spec.observation_spec()
        for action in stored.ACTIONS:
            assert_same(old.step(np.full(2, action)), new.step(np.full(2, action)))
    assert_same(old.render(), new.render())


def test_stored_atari_goes_on_as_ale_does(tmp_path):
    lockstep = Lockstep("tetris", rom=stored.rom_options(tmp_path)["rom"])
    for action in stored.ACTIONS:
        lockstep.theirs.act(lockstep.actions[action])
    lockstep.compare(
        *lockstep.ours.restore(shoal.Snapshot.from_bytes(read_stored("ALE.snapshot1")))
    )
    lockstep.play(40, np.random.default_rng(0), reset_every=25)


def test_a_stored_atari_stack_goes_on_as_if_it_had_been_played(tmp_path):
    ours, twin = (shoal.Pool("Tetris-v5", **stored.rom_options(tmp_path)) for _ in range(2))
    ours.restore(shoal.Snapshot.from_bytes(read_stored("stack.snapshot1")))
    stored.play(twin)
    assert_same(future(ours), future(twin))
    assert_same(ours.reset(), twin.reset())
