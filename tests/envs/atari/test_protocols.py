"""Each kind of id and each preset, compared with the library that it follows."""

import functools

import ale_py
import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import AtariPreprocessing, FrameStackObservation

import shoal
from envs.atari import checks
from envs.atari.lockstep import GAMES
from shoal._engine.arguments import AUTORESET_MODES
from support import assert_same, draw_actions, long_but, reference


def play_beside(ours, theirs, steps, adapt=lambda result: result):
    """Require equal spaces and results, and return how many episodes ended."""
    assert ours.single_observation_space == theirs.single_observation_space
    assert ours.single_action_space == theirs.single_action_space
    assert_same(ours.reset(seed=5), adapt(theirs.reset(seed=5)))
    ends = 0
    for step, actions in enumerate(draw_actions(ours, steps)):
        timestep = ours.step(actions)
        assert_same(timestep, adapt(theirs.step(actions)), path=f"step {step}: ")
        ends += (timestep[2] | timestep[3]).sum()
    assert_same(ours.reset(), adapt(theirs.reset()))
    return ends


def cases(*rows):
    return pytest.mark.parametrize(("game", "options"), long_but(rows[:2], rows), ids=str)


@cases(
    ("Breakout", {}),
    ("Breakout", {"obs_type": "ram", "frameskip": (2, 5), "repeat_action_probability": 0.1234567}),
    ("Breakout", {"obs_type": "grayscale", "continuous": True, "mode": 8, "difficulty": 1}),
    ("Pacman", {"obs_type": "grayscale", "max_num_frames_per_episode": 150, "frameskip": 7}),
    ("Skiing", {"full_action_space": True, "max_num_frames_per_episode": 101}),
    ("JourneyEscape", {"continuous": True, "max_num_frames_per_episode": 99, "frameskip": 3}),
    ("VideoChess", {"mode": 4, "max_num_frames_per_episode": 700, "frameskip": 5}),
)
def test_ale_ids(game, options):
    ours, theirs = (make(f"ALE/{game}-v5", 2, **options) for make in (shoal.make, reference))
    assert play_beside(ours, theirs, steps=260) > 0


def test_we_have_ales_ids_for_its_games():
    specs = [spec for spec in gymnasium.registry.values() if spec.namespace == "ALE"]
    assert {spec.kwargs["game"]: spec.id for spec in specs} == GAMES


@pytest.mark.parametrize(
    "game", long_but(["pong", "breakout", "seaquest"], checks.ENVPOOL_IDS, in_ci=False)
)
def test_every_envpool_id(game):
    assert checks.play_beside_envpool(checks.ENVPOOL_IDS[game], 50, max_episode_steps=35) > 0


@cases(
    ("Breakout", {"noop_max": 1}),
    ("Breakout", {"episodic_life": True, "reward_clip": True, "max_episode_steps": 90, "seed": 7}),
    ("Breakout", {"frame_skip": 1, "use_fire_reset": False, "max_episode_steps": 200}),
    ("Breakout", {"frame_skip": 2, "stack_num": 1, "mode": 4, "difficulty": 1}),
    ("Breakout", {"frame_skip": 3, "repeat_action_probability": 0.25, "full_action_space": True}),
    ("Breakout", {"frame_skip": 5, "gray_scale": False, "img_height": 64, "img_width": 100}),
    ("Pacman", {"use_inter_area_resize": False, "episodic_life": True, "frame_skip": 8}),
    ("Pong", {"task": "kaboom", "reward_clip": True}),
)
def test_envpool_options(game, options):
    assert checks.play_beside_envpool(f"{game}-v5", 400, num_envs=2, **options) > 0


def test_a_negative_seed_wraps_as_envpools_does():
    checks.play_beside_envpool("Breakout-v5", 10, num_envs=4, seed=-2)


@pytest.mark.parametrize("episodic_life", [False, True])
@pytest.mark.parametrize("zero_discount", [False, True])
def test_envpools_step_types_and_discounts(episodic_life, zero_discount):
    options = {"episodic_life": episodic_life, "zero_discount_on_life_loss": zero_discount}
    assert checks.play_beside_envpool("Breakout-v5", 400, "dm", **options) > 0


@pytest.mark.parametrize("env_id", ["ALE/Pong-v5", "Pong-v5"])
@pytest.mark.parametrize("preset", [None, "envpool", "gymnasium", "ale", "sb3"])
def test_seeds_are_reported_only_by_way_of_gymnasium(env_id, preset):
    info = shoal.make(env_id, preset=preset).reset(seed=0)[1]
    is_gymnasiums = preset == "gymnasium" or (preset is None and env_id == "ALE/Pong-v5")
    assert ("seeds" in info) == is_gymnasiums


def wrapped(env_id, stack_size=4, padding_type="reset", **options):
    inner = ("mode", "repeat_action_probability", "max_num_frames_per_episode")
    env = gymnasium.make(env_id, frameskip=1, **{k: options.pop(k) for k in inner if k in options})
    env = AtariPreprocessing(env, **options)
    return FrameStackObservation(env, stack_size, padding_type=padding_type)


@cases(
    ("Breakout", {}),
    ("Breakout", {"terminal_on_life_loss": True, "padding_type": "zero", "noop_max": 0}),
    ("Breakout", {"grayscale_obs": False, "screen_size": (50, 70), "stack_size": 2, "mode": 4}),
    ("Breakout", {"scale_obs": True, "grayscale_newaxis": True, "frame_skip": 2}),
    ("Pacman", {"max_num_frames_per_episode": 83, "repeat_action_probability": 0}),
    ("JourneyEscape", {"max_num_frames_per_episode": 130, "frame_skip": 1}),
    ("VideoChess", {"max_num_frames_per_episode": 900, "mode": 4}),
    ("Pong", {"max_num_frames_per_episode": 12, "scale_obs": True, "grayscale_obs": False}),
)
def test_gymnasium_preset(game, options):
    env_id = f"ALE/{game}-v5"
    theirs = gymnasium.vector.SyncVectorEnv([functools.partial(wrapped, env_id, **options)] * 2)
    steps = 30 if game == "Pong" else 400
    assert play_beside(shoal.make(env_id, 2, preset="gymnasium", **options), theirs, steps) > 0


def as_sync_vector_env(result):
    """Convert AtariVectorEnv's result, which has integer rewards, `env_id` and no masks."""
    *arrays, info = result
    if len(arrays) > 1:
        arrays[1] = arrays[1].astype(np.float64)
    del info["env_id"]
    return *arrays, info | {f"_{key}": np.ones(len(values), bool) for key, values in info.items()}


@cases(
    ("Breakout", {}),
    ("Breakout", {"episodic_life": True, "reward_clipping": False, "noop_max": 0}),
    ("Breakout", {"life_loss_info": True, "use_fire_reset": False, "noop_max": 2}),
    ("Breakout", {"maxpool": False, "repeat_action_probability": 0.25, "stack_num": 3}),
    ("Breakout", {"grayscale": False, "img_height": 105, "img_width": 80, "frameskip": 3}),
    ("Breakout", {"continuous": True, "frameskip": 2}),
    ("Pacman", {"max_num_frames_per_episode": 83, "full_action_space": True}),
    ("Pacman", {"max_num_frames_per_episode": 84, "frameskip": 1}),
    ("Asterix", {"max_num_frames_per_episode": 400, "life_loss_info": True, "frameskip": 6}),
)
def test_ale_preset(game, options):
    ours = shoal.make(f"{game}-v5", 2, preset="ale", **options)
    rom = gymnasium.spec(f"ALE/{game}-v5").kwargs["game"]
    theirs = ale_py.AtariVectorEnv(rom, 2, num_threads=1, **options)
    assert play_beside(ours, theirs, 400, as_sync_vector_env) > 0


def test_ale_preset_in_same_step_mode():
    ours = shoal.make("Breakout-v5", 2, preset="ale", autoreset="same_step", episodic_life=True)
    mode = AUTORESET_MODES["same_step"]
    theirs = ale_py.AtariVectorEnv("breakout", 2, autoreset_mode=mode, episodic_life=True)
    ours.reset(seed=1), theirs.reset(seed=1)
    ends = 0
    for actions in draw_actions(ours, 100):
        (obs, _, ended, _, info), expected = ours.step(actions), theirs.step(actions)
        assert_same((obs, ended), (expected[0], expected[2]))
        for env in np.flatnonzero(ended):
            assert_same(info["final_obs"][env], expected[4]["final_obs"][env])
            ends += 1
    assert ends > 0


@pytest.mark.parametrize("options", [{}, {"preset": "gymnasium"}, {"preset": "envpool"}], ids=str)
def test_render_gives_the_whole_screen(options):
    quiet = {"repeat_action_probability": 0} | ({"noop_max": 0} if options else {})
    ours = shoal.make("ALE/Pacman-v5", 2, render_mode="rgb_array", **quiet, **options)
    theirs = reference("ALE/Pacman-v5", 2, render_mode="rgb_array", repeat_action_probability=0)
    ours.reset(seed=0), theirs.reset(seed=0)
    for actions in draw_actions(ours, 20):
        ours.step(actions), theirs.step(actions)
        assert_same(ours.render(), theirs.render())
