"""Minigrid, for the shared tests, the docs and the benchmarks."""

import importlib
import itertools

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

TURN_LEFT = 0

# What a snapshot does under each option; see `Restoring`.
REFUSED = ["size", "width", "height", "room_size", "num_rows", "num_cols", "obstacle_type"]
REFUSED += ["n_obstacles"]
CHANGE_PLAY = ["agent_start_pos", "agent_start_dir", "agent_pos", "goal_pos", "agent_room"]
CHANGE_PLAY += ["strip2_row", "numObjs", "num_crossings", "obj_type", "random_length"]
CHANGE_PLAY += ["minNumRooms", "maxNumRooms", "maxRoomSize", "key_in_box", "blocked"]
CHANGE_PLAY += ["num_quarters"]


def make_reference(env_id, *arguments, **options):
    return make_in_gymnasium(f"minigrid:{env_id}", *arguments, **options)


def reference_spec(env_id):
    importlib.import_module("minigrid")
    return gymnasium.spec(env_id)


def describe_time_limit(envs):
    """Count the steps to a truncation. Only a layout knows its limit, and turning ends nothing."""
    envs.reset(seed=0)
    return str(next(steps for steps in itertools.count(1) if envs.step([TURN_LEFT])[3][0]))


FAMILY = Family(
    # The mission's space is a Text in Shoal, and a MissionSpace in the package.
    reference=Reference(make_reference, reference_spec, ["mission"]),
    # Two layouts stand for all, which test_episodes.py compares. Both have missions that vary.
    contract=[
        ContractCase("MiniGrid-Fetch-5x5-N2-v0"),
        ContractCase("MiniGrid-GoToObject-6x6-N2-v1", {"max_steps": 4}),
    ],
    stored=[
        Case("MiniGrid-DoorKey-8x8-v0", {"agent_view_size": 5}),
        Case("MiniGrid-Dynamic-Obstacles-6x6-v0"),
        Case("MiniGrid-Fetch-5x5-N2-v0"),
        Case("MiniGrid-ObstructedMaze-1Dlhb-v0"),
        Case("MiniGrid-Unlock-v0", {"obs_type": "full", "image_only": True}, label="full"),
        Case("MiniGrid-LavaGapS5-v0", {"obs_type": "rgb_full", "tile_size": 3}, label="rgb_full"),
        Case("MiniGrid-Unlock-v0", {"obs_type": "rgb_partial"}, label="rgb_partial"),
    ],
    restoring=Restoring(
        refused=REFUSED,
        change_play=CHANGE_PLAY,
        values={"n_obstacles": 1},
    ),
    docs=Docs("Minigrid", describe_time_limit=describe_time_limit),
    bench=Bench(
        [f"MiniGrid-{name}-v0" for name in ("Empty-8x8", "DoorKey-8x8", "FourRooms")],
        report="grids",
    ),
)
