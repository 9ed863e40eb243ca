"""Frames are the same by every route, and are drawn no more often than they must be."""

import ctypes
import pickle
from pathlib import Path

import gymnasium
import jax
import numpy as np
import pytest

import shoal
from shoal import wrappers as w
from shoal._env_base import describe
from shoal._pool import backend_of, read_column, write_column
from support import (
    MODES,
    as_pure,
    as_under_jax,
    assert_same,
    draw_actions,
    long_but,
    started,
    wait_until,
)
from wrappers.test_routes import from_a_copy, in_background, play

SMALL = {"from_pixels": True, "width": 22, "height": 17}
STACKS = [[], [w.RepeatAction(2), w.FrameStackObservation(3)]]
STACKS += [[w.FrameStackObservation(2), w.RepeatAction(3), w.NormalizeObservation()]]
CASES = [
    ("ReacherEasy-v1", {"autoreset": "same_step", "wrappers": STACKS[1]}),
    ("Hopper-v5", {"autoreset": "next_step", "physics": "fast", "depth": True}),
    ("Hopper-v5", {"autoreset": "same_step", "camera_id": 0, "wrappers": STACKS[2]}),
    ("BallInCupCatch-v1", {"autoreset": "next_step"}),
]


@pytest.mark.parametrize("case", long_but([0], range(len(CASES))))
def test_every_route(case):
    env_id, options = CASES[case]
    options = {**SMALL, **options, "max_episode_steps": 5}
    pool = started(env_id, 9, num_threads=1, **options)
    actions = draw_actions(pool, 7).astype(np.float32)
    expected = play(pool, actions)
    for step in in_background, from_a_copy:
        assert_same(play(started(env_id, 9, num_threads=3, **options), actions, step), expected)

    handle, _, _, step = started(env_id, 9, **options).xla()
    assert_same(jax.lax.scan(step, handle, actions)[1], as_under_jax(expected))
    env = shoal.jax.make(env_id, **options)
    state, timesteps = jax.lax.scan(env.step, env.reset(seed=np.arange(9))[0], actions)
    assert_same(tuple(timesteps), as_pure(expected))
    assert env.snapshot(state) == pool.snapshot()
    assert_same(env.restore(pool.snapshot()), state)


@pytest.mark.parametrize("physics", long_but(["fast"], ["mujoco", "fast"]))
def test_drawing_changes_nothing_else_and_follows_the_state(physics):
    options = {"physics": physics, "max_episode_steps": 4}
    pixels, plain = (started("ReacherHard-v1", 3, **options, **own) for own in (SMALL, {}))
    viewer = shoal.Pool("ReacherHard-v1", 3, **options, **SMALL)
    for actions in draw_actions(plain, 9):
        frames, *rest = pixels.step(actions)
        assert_same(rest, list(plain.step(actions)[1:]))
        assert pixels.snapshot() == plain.snapshot()
        assert_same(viewer.restore(plain.snapshot())[0], frames)
    assert (frames[0] != frames[1]).any()


def test_an_env_keeps_nothing_more_but_its_frame():
    plain, pixels = (describe(shoal.Pool("ReacherHard-v1", **own)).state for own in ({}, SMALL))
    assert [(f.name, f.shape) for f in pixels] == [
        *((f.name, f.shape) for f in plain),
        ("_frame", (17, 22, 3)),
    ]


def test_a_set_is_drawn():
    env = shoal.jax.make("Hopper-v5", **SMALL)
    state, first = env.reset(seed=[0, 1])
    swapped = env.set(state, {"qpos": env.get(state, "qpos")[::-1] + np.eye(6)[2]})
    pool = started("Hopper-v5", 2, **SMALL)
    assert_same(np.asarray(env.observe(swapped)), pool.restore(env.snapshot(swapped))[0])
    assert (env.observe(swapped) != first.obs).any()


def test_a_set_of_a_param_is_drawn():
    pool = started("Hopper-v5", 2, camera_name="track", **SMALL)
    before = pool.restore(pool.snapshot())[0]
    pool.set({"body_mass": [1, 1, 1, 1, 9]})
    after = pool.reset(options={"reset_mask": np.zeros(2, bool)})[0]
    assert_same(after, pool.restore(pool.snapshot())[0])
    assert (after != before).any()


@pytest.mark.parametrize("env_id", ["ALE/Pong-v5", "MiniGrid-Empty-5x5-v0"])
def test_an_env_that_draws_in_c_gives_its_frame(env_id):
    pool = started(env_id, 2, from_pixels=True)
    for actions in draw_actions(pool, 3):
        assert_same(pool.step(actions)[0], backend_of(pool).render(None))
    assert pool.single_observation_space.shape == backend_of(pool).render(None).shape[1:]


@pytest.mark.long
def test_one_env_a_spec_and_a_pickle():
    env = gymnasium.make("shoal/CheetahRun-v1", **SMALL)
    assert env.observation_space == gymnasium.spaces.Box(0, 255, (17, 22, 3), np.uint8)
    envs = shoal.make("CheetahRun-v1", **SMALL)
    first, _ = envs.reset(seed=0)
    assert_same(env.reset(seed=0)[0], first[0])
    for twin in gymnasium.make_vec(envs.spec), pickle.loads(pickle.dumps(envs)):
        assert_same(twin.reset(seed=0)[0], first)


def test_pure_envs_differ_if_their_frames_do():
    changes = [{}, {"width": 23}, {"camera_id": 0}, {"legacy_floor": True}, {"depth": True}]
    envs = [shoal.jax.make("Hopper-v5", **SMALL | change) for change in [*changes, {}]]
    assert len({*envs, shoal.jax.make("Hopper-v5")}) == len(changes) + 1


@pytest.mark.long
def test_every_instruction_set_gives_the_same_bytes(monkeypatch):
    frames = []
    for isa in dict.fromkeys(["baseline", describe(shoal.Pool("CartPole-v1")).isa]):
        monkeypatch.setenv("SHOAL_ISA", isa)
        ids = "HumanoidWalk-v1", "ManipulatorBringBall-v1", "Swimmer-v5"
        pools = [started(env_id, 4, from_pixels=True, depth=True) for env_id in ids]
        frames.append([play(pool, draw_actions(pool, 20))[0] for pool in pools])
    assert_same(frames[0], frames[-1])


@pytest.mark.parametrize(
    "env_id",
    long_but(
        ["BallInCupCatch-v1"],
        ["BallInCupCatch-v1", "FingerTurnEasy-v1", "SwimmerSwimmer6-v1", "Ant-v5"],
    ),
)
def test_any_bytes_are_safe_as_state(env_id):
    pool, generator = started(env_id, 16, **SMALL), np.random.default_rng(0)
    sound = pool.snapshot()
    expected = pool.restore(sound)[0]
    for field in describe(pool).state:
        for attempt in range(0 if field.name.startswith("_") else 6):
            rows = read_column(pool, field.name)
            noise = np.frombuffer(generator.bytes(rows.nbytes), rows.dtype).reshape(rows.shape)
            if attempt % 2 and rows.dtype.kind == "f":  # numbers that pass the env's own checks
                noise = generator.normal(size=rows.shape) * 10.0 ** generator.integers(
                    -40, 10, rows.shape
                )
            write_column(
                pool,
                field.name,
                np.where(generator.random(rows.shape) < 0.3, noise.astype(rows.dtype), rows),
            )
            frames = backend_of(pool).render(None)
            assert_same(pool.restore(pool.snapshot())[0], frames)
            assert_same(pool.restore(sound)[0], expected)


@pytest.fixture
def counted(forget_loaded_envs):
    """Load an env whose frame is its step count, and return its id and a count of its drawings."""
    env_id = shoal.load_env(Path(__file__).with_name("counted.c"))
    library = ctypes.CDLL(shoal._registry.find(env_id).library[0])
    return env_id, library.take_drawings


@pytest.mark.parametrize("mode", MODES[:2])
def test_each_frame_is_drawn_once(counted, mode):
    env_id, take_drawings = counted
    stack = [w.RepeatAction(4), w.FrameStackObservation(2)]
    pool = started(env_id, 3, from_pixels=True, autoreset=mode, wrappers=stack)
    take_drawings()
    obs, *_ = pool.step([0, 0, 0])
    assert (take_drawings(), obs[:, :, 0, 0, 0].tolist()) == (3, [[0, 4]] * 3)

    # the first env ends at its first repeat
    obs, _, _, _, info = pool.step([1, 0, 0])
    assert take_drawings() == 3 + (mode == "same_step")
    assert info.get("final_obs", obs)[:, :, 0, 0, 0].tolist() == [[4, 5], [4, 8], [4, 8]]


def test_a_stack_inside_the_repeats_sees_each(counted):
    stack = [w.FrameStackObservation(3), w.RepeatAction(4)]
    pool = started(counted[0], 1, from_pixels=True, wrappers=stack)
    assert pool.step([0])[0][0, :, 0, 0, 0].tolist() == [2, 3, 4]


def test_async_frames_are_drawn_before_recv(counted):
    env_id, take_drawings = counted
    pool = started(env_id, 4, from_pixels=True)
    take_drawings()
    pool.send([0] * 4)
    drawings = []
    wait_until(lambda: drawings.append(take_drawings()) or sum(drawings) == 4)
    assert (pool.recv()[0] == 1).all()
    assert take_drawings() == 0


@pytest.mark.parametrize(
    ("env_id", "options", "error", "match"),
    [
        ("CartPole-v1", {}, ValueError, "from_pixels: this env draws no frames in C"),
        ("CartPole-v1", {"from_pixels": "yes"}, TypeError, "from_pixels must be True or False"),
        ("Hopper-v5", {"width": 0}, ValueError, "width must be at least 1"),
        ("Hopper-v5", {"height": 20000}, ValueError, "height must be from 1 to 16384"),
        ("Hopper-v5", {"width": 8192, "height": 8192}, ValueError, "at most, not 8192 by 8192"),
        ("Hopper-v5", {"default_camera_config": {"distanse": 1}}, ValueError, "'distance'"),
        ("Hopper-v5", {"legacy_floor": True, "renderer": "opengl"}, ValueError, "needs Shoal's"),
        ("Hopper-v5", {"default_camera_config": {"orthographic": 1}}, ValueError, "orthographic"),
        ("Hopper-v5", {"width": 8.5}, TypeError, "width must be an integer"),
        ("Hopper-v5", {"camera_id": 1}, ValueError, "or one of this model's 1, not 1"),
        ("Hopper-v5", {"camera_id": "track"}, TypeError, "see camera_name"),
        ("Hopper-v5", {"camera_name": "trak"}, ValueError, "the nearest: 'track'"),
        ("Hopper-v5", {"camera_name": "track", "camera_id": 0}, ValueError, "not both"),
        ("Hopper-v5", {"visual_options": {0: True}}, ValueError, "no visual_options"),
        ("Hopper-v5", {"default_camera_config": {"lookat": [1]}}, ValueError, "three of them"),
        ("Hopper-v5", {"renderer": "cpu"}, ValueError, "unknown renderer 'cpu'"),
        ("Hopper-v5", {"from_pixels": False, "depth": True}, ValueError, "needs from_pixels"),
    ],
)
def test_bad_options(env_id, options, error, match):
    with pytest.raises(error, match=match):
        shoal.Pool(env_id, **{"from_pixels": True, **options})
