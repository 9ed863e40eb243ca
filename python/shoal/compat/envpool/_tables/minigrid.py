"""Minigrid in EnvPool, where every id has every layout's options and ignores most of them."""

import functools
import math
import re
from typing import Any

from shoal._engine.description import Option
from shoal._env_base import describe
from shoal._pool import Pool
from shoal._registry import Entry
from shoal.compat.envpool._form import Form

# EnvPool's env_name, by a pattern in the id. The first match counts. EnvPool lacks the ids that
# match no pattern.
LAYOUTS = {
    "BlockedUnlockPickup": "blocked_unlock_pickup",
    "Crossing": "crossing",
    "DistShift": "distshift",
    "DoorKey": "doorkey",
    "Dynamic-Obstacles": "dynamic_obstacles",
    "Empty": "empty",
    "Fetch": "fetch",
    "FourRooms": "four_rooms",
    "GoToDoor": "goto_door",
    "GoToObject.*v0": "goto_object",
    "KeyCorridor": "key_corridor",
    "LavaGap": "lava_gap",
    "LockedRoom": "locked_room",
    "Memory": "memory",
    "MultiRoom": "multi_room",
    "ObstructedMaze-1D": "obstructed_maze_1dlhb",
    "ObstructedMaze.*v0": "obstructed_maze_full",
    "ObstructedMaze.*v1": "obstructed_maze_full_v1",
    "Playground": "playground",
    "PutNear.*v0": "put_near",
    "RedBlueDoors": "red_blue_door",
    "UnlockPickup": "unlock_pickup",
    "Unlock": "unlock",
}

DEFAULTS: dict[str, Any] = {
    "env_name": "empty",
    "size": 8,
    "width": 9,
    "height": 7,
    "agent_start_pos": (1, 1),
    "agent_start_dir": 0,
    "agent_view_size": 7,
    "mission_bytes": 96,
    "action_max": 6,
    "num_crossings": 1,
    "obstacle_type": "lava",
    "strip2_row": 2,
    "n_obstacles": 4,
    "num_objs": 3,
    "random_length": False,
    "room_size": 6,
    "num_rows": 3,
    "num_cols": 3,
    "obj_type": "ball",
    "wfc_preset": "MazeSimple",
    "ensure_connected": True,
    "min_num_rooms": 2,
    "max_num_rooms": 6,
    "max_room_size": 10,
    "key_in_box": True,
    "blocked": True,
    "agent_room": (1, 1),
    "num_quarters": 4,
    "num_rooms_visited": 25,
    # the rest are BabyAI's
    "num_dists": 18,
    "locked_room_prob": 0.5,
    "locations": True,
    "unblocking": True,
    "implicit_unlock": True,
    "action_kinds": "goto,pickup,open,putnext",
    "instr_kinds": "action,and,seq",
    "doors_open": False,
    "debug": False,
    "select_by": "",
    "first_color": "",
    "second_color": "",
    "strict": False,
    "num_doors": 2,
    "objs_per_room": 4,
    "start_carrying": False,
    "distractors": False,
}

OUR_NAMES = {
    "mission_bytes": "_mission_bytes_",
    "num_objs": "numObjs",
    "min_num_rooms": "minNumRooms",
    "max_num_rooms": "maxNumRooms",
    "max_room_size": "maxRoomSize",
}
WORDS = {"obstacle_type": ("lava", "wall"), "obj_type": ("key", "ball", "box")}
ANY_START: dict[str, Any] = {"agent_start_pos": (-1, -1), "agent_start_dir": -1}

# Defaults that differ from Shoal's, by a substring of the id, as (Shoal's name, EnvPool's default).
EXCEPTIONS: dict[str, dict[str, tuple[str | None, Any]]] = {
    "-Random-": {name: (name, value) for name, value in ANY_START.items()},
    "MultiRoom": {name: (None, DEFAULTS[name]) for name in ("width", "height")},
    "ObstructedMaze-1D": {
        "agent_room": (None, (0, 0)),
        "num_quarters": (None, 1),
        "num_rooms_visited": (None, 2),
    },
    "ObstructedMaze-Full": {"agent_room": ("agent_room", (2, 1))},
}


def as_theirs(name: str, option: Option) -> Any:
    """Return the value of one of Shoal's options, in the type that it has in EnvPool."""
    first, second = (
        -1 if math.isnan(number) else int(number) for number in (option.number, option.second)
    )
    if name in WORDS:
        return WORDS[name][first]
    return (first, second) if isinstance(DEFAULTS[name], tuple) else type(DEFAULTS[name])(first)


def form(entry: Entry) -> Form | None:
    layout = next((v for pattern, v in LAYOUTS.items() if re.search(pattern, entry.id)), None)
    return read_form(entry.id, layout) if layout and entry.id.startswith("MiniGrid-") else None


@functools.cache
def read_form(env_id: str, layout: str) -> Form:
    """Return an id's form, with the defaults that one of its envs reports."""
    with Pool(env_id, num_threads=1) as sample:
        spec = describe(sample)

    steps = spec.column("steps")
    options: dict[str, tuple[str | None, Any]] = {
        "max_episode_steps": ("max_steps", int(steps.range[1]))
    }
    for name, default in DEFAULTS.items():
        ours = OUR_NAMES.get(name, name)
        option = spec.options.get(ours)
        options[name] = (ours, as_theirs(name, option)) if option else (None, default)
    options["env_name"] = None, layout
    options["action_max"] = "_action_max_", spec.action.choices - 1
    for part, exceptions in EXCEPTIONS.items():
        options |= exceptions if part in env_id else {}
    return form_with(options)


def form_with(options: dict[str, tuple[str | None, Any]], **members: Any) -> Form:
    """Return a form of EnvPool's Minigrid class. It ignores the options that Shoal's env lacks."""
    unused = {name for name, (ours, _) in options.items() if not ours}
    return Form(
        options,
        {"_envpool": True},
        ignored=unused - {"env_name"},
        selector="env_name",
        class_path="minigrid.MiniGrid",
        class_defaults=DEFAULTS,
        **members,
    )
