"""Atari, for the shared tests, the docs and the benchmarks."""

import importlib

import gymnasium

from envs.declaration import (
    Bench,
    Case,
    ContractCase,
    Docs,
    Family,
    Reference,
    Restoring,
    make_in_gymnasium,
)
from shoal._env_base import describe

# Stored state holds a screen and memory, so it is of our own test program and not of a game.
TEST_PROGRAM = {"rom": "tetris.bin", "_any_rom": True}
PRESETS = ["envpool", "gymnasium", "ale", "sb3"]

# The benchmark measures every game briefly, and these at length and by every interface.
GAMES = ["Pong", "Breakout", "SpaceInvaders", "Seaquest", "BeamRider", "Qbert", "MsPacman"]
GAMES += ["Enduro", "Asterix", "MontezumaRevenge"]

# What a snapshot does under each option; see `Restoring`.
REFUSED = ["mode", "difficulty", "stack_num", "stack_size", "img_height", "img_width"]
REFUSED += ["screen_size", "gray_scale", "grayscale", "grayscale_obs", "use_inter_area_resize"]
REFUSED += ["maxpool", "n_stack"]
CHANGE_PLAY = ["repeat_action_probability", "frameskip", "frame_skip", "noop_max"]
CHANGE_PLAY += ["use_fire_reset", "full_action_space", "continuous", "action_repeat_probability"]


def register_ale():
    """Put ale-py's ids in Gymnasium's registry, and silence its greeting."""
    ale_py = importlib.import_module("ale_py")
    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)


def make_reference(*arguments, **options):
    register_ale()
    return make_in_gymnasium(*arguments, **options)


def reference_spec(env_id):
    register_ale()
    return gymnasium.spec(env_id)


def write_test_program(folder):
    importlib.import_module("fixtures.stored").rom_options(folder)


def describe_time_limit(envs):
    return f"{describe(envs.pool).options['max_num_frames_per_episode'].number:.0f} frames"


FAMILY = Family(
    reference=Reference(make_reference, reference_spec),
    # One game stands for all 104, which test_console.py and test_protocols.py compare.
    contract=[ContractCase("ALE/Breakout-v5", has_equal_frames=True)],
    # Long steps lose lives within a short time limit, and the engine then resumes the game.
    interface_only=[
        ContractCase("Breakout-v5", {"episodic_life": True, "frame_skip": 24}),
        ContractCase("Breakout-v5", {"preset": "sb3", "frame_skip": 24, "n_stack": 2}),
    ],
    stored=[
        Case("ALE/Tetris-v5", TEST_PROGRAM),
        Case("Tetris-v5", TEST_PROGRAM | {"episodic_life": True}),
        *(Case("ALE/Tetris-v5", TEST_PROGRAM | {"preset": name}) for name in PRESETS),
    ],
    write_files=write_test_program,
    restoring=Restoring(
        refused=REFUSED,
        change_play=CHANGE_PLAY,
        values={"mode": 4, "difficulty": 1, "rom": None, "preset": None},
        cases=[Case("ALE/Breakout-v5"), *(Case("Breakout-v5", {"preset": p}) for p in PRESETS)],
    ),
    docs=Docs(
        "Atari",
        "atari",
        describe_time_limit,
        preset_id="ALE/Pong-v5",
        other_reference="EnvPool for v5 ids without `ALE/`",
    ),
    bench=Bench([f"{game}-v5" for game in GAMES], report="atari"),
)
