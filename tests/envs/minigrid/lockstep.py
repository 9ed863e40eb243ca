"""Plays one env in Shoal and in the minigrid package, and compares results and hidden state."""

import collections
import inspect
import random

import gymnasium
import minigrid
import numpy as np
import pytest
from gymnasium.envs.registration import load_env_creator
from minigrid import wrappers
from minigrid.core.world_object import Ball, Floor, Goal, Key, Wall

import shoal
from envs.minigrid import policy
from shoal import _registry

gymnasium.register_envs(minigrid)
# The ids that the package dropped in 3.4. check_dropped_ids.py compares them with 3.3.
DROPPED_IDS = [
    "MiniGrid-GoToObject-6x6-N2-v0",
    "MiniGrid-GoToObject-8x8-N2-v0",
    "MiniGrid-PutNear-6x6-N2-v0",
    "MiniGrid-PutNear-8x8-N3-v0",
]
IDS = [env_id for env_id in shoal.list_envs("minigrid") if env_id not in DROPPED_IDS]


def full_id(name):
    return f"MiniGrid-{name}" if name[-3:-1] == "-v" else f"MiniGrid-{name}-v0"


def reference(env_id, **options):
    spec = gymnasium.spec(env_id)
    return load_env_creator(spec.entry_point)(**spec.kwargs | options)


def check_keywords(env_id):
    """Check that every keyword that the reference takes is an option.

    A base class's keyword is free unless the env's own constructor passes it.
    """
    theirs, ours = reference(env_id), _registry.find(env_id).option_names_with({})
    for kind in type(theirs).__mro__:
        for name in inspect.signature(kind.__init__).parameters:
            if name in (*ours, "self", "args", "kwargs", "render_mode"):
                continue
            with pytest.raises((TypeError, AssertionError)):
                reference(env_id, **{name: 5})


def wrap(env, obs_type="partial", image_only=False, **size):
    """Return the reference under the wrappers that Shoal's options stand for."""
    if obs_type == "full":
        env = wrappers.FullyObsWrapper(env)
    elif obs_type == "rgb_full":
        env = wrappers.RGBImgObsWrapper(env, **size)
    elif obs_type == "rgb_partial":
        env = wrappers.RGBImgPartialObsWrapper(env, **size)
    return wrappers.ImgObsWrapper(env) if image_only else env


def encode_carrying(env):
    return env.carrying.encode() if env.carrying else (1, 0, 0)


def assert_same_obs(obs, expected):
    if not isinstance(expected, dict):
        np.testing.assert_array_equal(obs[0], expected, strict=True)
        return
    assert obs["mission"][0] == expected["mission"]
    assert obs["direction"][0] == expected["direction"]
    if obs["image"].tobytes() != expected["image"].tobytes():
        np.testing.assert_array_equal(obs["image"][0], expected["image"], strict=True)


def assert_same_world(pool, theirs):
    """Compare the hidden state: the whole grid, the agent, and the random generator."""
    assert pool.get("grid").tobytes() == theirs.grid.encode().tobytes()
    assert pool.get("agent_pos").tolist() == [list(theirs.agent_pos)]
    assert pool.get("agent_dir").tolist() == [theirs.agent_dir]
    assert pool.get("carrying").tolist() == [list(encode_carrying(theirs))]
    assert pool.get("step_count").tolist() == [theirs.step_count]
    stream = pool._core.column("_random", None)[0]
    state = theirs.np_random.bit_generator.state
    assert int(stream[1]) << 64 | int(stream[0]) == state["state"]["state"]
    assert bool(stream[4]) == state["has_uint32"]


class Pair:
    """One env in Shoal and in the reference. Every result must be equal."""

    def __init__(self, env_id, **options):
        self.ours = shoal.make(env_id, 1, autoreset="disabled", **options)
        forms = {name: options.pop(name) for name in ("obs_type", "image_only") if name in options}
        size = {"tile_size": options["tile_size"]} if "tile_size" in options else {}
        self.theirs = reference(env_id, **options)
        self.wrapped = wrap(self.theirs, **forms, **size)
        self.events = collections.Counter()

    def reset(self, seed=None):
        try:
            expected, _ = self.wrapped.reset(seed=seed)
        except RecursionError:  # it found no layout, and Shoal must fail after the same draws
            with pytest.warns(RuntimeWarning, match="env 0 failed"):
                self.ours.reset(seed=seed)
            self.events["gave up"] += 1
            self.reset()
            return
        obs, info = self.ours.reset(seed=seed)
        assert_same_obs(obs, expected)
        assert info == {}
        assert_same_world(self.ours.pool, self.theirs)

    def step(self, action):
        """Step both, count the events, and return whether the episode has ended."""
        env = self.theirs
        front, held = env.grid.get(*env.front_pos), env.carrying
        before = front.encode() if front else None
        obs, reward, terminated, truncated, info = self.ours.step(np.array([action]))
        expected, *results = self.wrapped.step(action)
        assert_same_obs(obs, expected)
        assert [reward[0], terminated[0], truncated[0], info] == results

        if env.carrying is not held:
            self.events["dropped" if held else "picked up"] += 1
        elif front and front.type == "door" and front.encode() != before:
            self.events[("shut", "opened", "unlocked")[before[2]]] += 1
        elif front and front.type == "box" and env.grid.get(*env.front_pos) is not front:
            self.events["unboxed"] += action == env.actions.toggle
        if terminated[0]:
            self.events[("lost", "won", "crashed")[int(np.sign(reward[0]))]] += 1
        self.events["truncated"] += int(truncated[0])
        return terminated[0] or truncated[0]

    def copy_state(self):
        """Set Shoal's named state to the reference's, after a test has changed that."""
        env, pool = self.theirs, self.ours.pool
        pool.set(
            {
                "grid": env.grid.encode(),
                "agent_pos": env.agent_pos,
                "agent_dir": env.agent_dir,
                "carrying": encode_carrying(env),
                "step_count": env.step_count,
            }
        )
        assert_same_world(pool, env)
        obs, expected = pool.observe(), env.gen_obs()
        if self.wrapped is not env:
            expected = self.wrapped.observation(expected)
        np.testing.assert_array_equal(obs["image"][0], expected["image"], strict=True)

    def play(self, steps, seed=0, whim=0.2, until=None):
        """Play `steps` steps, or until all of `until` have happened. Return the events seen."""
        dice, actions = random.Random(seed), []
        self.reset(seed)
        for _ in range(steps):
            actions = actions or policy.plan(self.theirs, dice, whim)
            has_ended = self.step(int(actions.pop(0)))
            # The reference cannot step an agent that faces out of the grid.
            if has_ended or not policy.is_inside(self.theirs, self.theirs.front_pos):
                assert_same_world(self.ours.pool, self.theirs)
                self.reset()
                actions = []
            if until and until <= set(+self.events):
                break
        assert_same_world(self.ours.pool, self.theirs)
        return set(+self.events)

    def check_resets(self, count, seed=0):
        for i in range(count):
            self.reset(None if i else seed)

    def check_whole_episodes(self):
        self.check_resets(300, seed=2**70)
        steps = max(1000, self.theirs.max_steps)
        assert self.play(steps, seed=1, whim=0.1) & {"won", "lost", "crashed", "truncated"}
        self.play(500, seed=2, whim=1)


OBS_TYPES = ["partial", "full", "rgb_partial", "rgb_full"]

# An id for each layout, and the events that a test of it must see.
EVENTS = {
    "BlockedUnlockPickup": {"won", "unlocked", "dropped"},
    "DistShift2": {"won", "lost"},
    "DoorKey-6x6": {"won", "unlocked", "shut", "opened", "dropped"},
    "Dynamic-Obstacles-Random-6x6": {"won", "crashed"},
    "Empty-Random-5x5": {"won"},
    "Fetch-6x6-N2": {"won", "lost"},
    "FourRooms": {"won"},
    "GoToDoor-6x6": {"won", "lost", "opened"},
    "GoToObject-6x6-N2-v1": {"won", "lost", "picked up"},
    "KeyCorridorS3R2": {"won", "unlocked", "opened"},
    "LavaCrossingS9N2": {"won", "lost"},
    "LavaGapS6": {"won", "lost"},
    "LockedRoom": {"won", "unlocked"},
    "MazeLavaS9": {"won", "lost"},
    "MazeS9": {"won"},
    "MemoryS7": {"won", "lost"},
    "MultiRoom-N2-S4": {"won", "opened"},
    "ObstructedMaze-1Dlhb": {"won", "unboxed", "unlocked"},
    "ObstructedMaze-2Dlhb-v1": {"won", "unboxed", "unlocked"},
    "Playground": {"truncated", "opened", "picked up", "dropped"},
    "PutNear-6x6-N2-v1": {"won", "lost", "dropped"},
    "RedBlueDoors-6x6": {"won", "lost"},
    "SimpleCrossingS9N1": {"won"},
    "Unlock": {"won", "unlocked"},
    "UnlockPickup": {"won", "unlocked"},
}

# Options that no id uses, including the ends of their ranges.
OPTIONS = [
    ("Empty-8x8", {"size": 4, "agent_start_pos": (2, 1), "agent_start_dir": 3, "max_steps": 3}),
    ("Empty-8x8", {"size": 64, "agent_start_pos": None}),
    ("Empty-Random-5x5", {"agent_start_pos": (3, 3), "agent_view_size": 3}),
    ("Empty-8x8", {"size": 3, "screen_size": 320}),
    ("Empty-Random-5x5", {"agent_start_dir": None, "screen_size": None}),
    ("Empty-5x5", {"max_steps": 0}),  # too far from the goal to win, where the reference raises
    ("Empty-5x5", {"agent_start_pos": (2, 3), "max_steps": -4}),
    ("DistShift1", {"width": 4, "height": 3}),
    ("DistShift2", {"width": 3, "height": 4}),
    ("DistShift1", {"width": 12, "height": 5, "strip2_row": 4, "agent_start_pos": None}),
    ("DoorKey-8x8", {"agent_view_size": 3}),
    ("DoorKey-8x8", {"size": 11, "see_through_walls": True, "max_steps": 17}),
    ("Dynamic-Obstacles-8x8", {"size": 4}),
    ("Dynamic-Obstacles-8x8", {"size": 5, "n_obstacles": 3, "agent_start_pos": (2, 2)}),
    ("Dynamic-Obstacles-8x8", {"size": 9, "n_obstacles": 6}),
    ("Dynamic-Obstacles-8x8", {"n_obstacles": 0}),
    ("Dynamic-Obstacles-8x8", {"n_obstacles": 2.5}),
    ("Dynamic-Obstacles-8x8", {"size": 3, "n_obstacles": -1}),
    ("Fetch-8x8-N3", {"size": 4, "numObjs": 3}),
    ("Fetch-8x8-N3", {"numObjs": 30}),
    ("FourRooms", {"agent_pos": (9, 9), "agent_view_size": 9}),
    ("FourRooms", {"goal_pos": (9, 3), "max_steps": 300}),
    ("FourRooms", {"goal_pos": (18, 0)}),
    ("GoToDoor-5x5", {"size": 12}),
    ("GoToObject-8x8-N2-v1", {"numObjs": 18}),
    ("KeyCorridorS3R1", {"obj_type": "key"}),
    ("KeyCorridorS3R1", {"obj_type": "box", "num_rows": 16, "room_size": 4}),
    ("KeyCorridorS3R1", {"num_rows": 18}),
    ("KeyCorridorS4R3", {"num_cols": 6}),
    ("LavaCrossingS9N1", {"size": 5, "num_crossings": 0}),
    ("LavaCrossingS9N1", {"size": 63, "num_crossings": 99, "obstacle_type": Wall}),
    ("LavaCrossingS9N1", {"size": 3, "obstacle_type": "Wall"}),
    ("LavaCrossingS9N1", {"num_crossings": -2, "obstacle_type": Floor}),
    ("LavaCrossingS9N1", {"num_crossings": None, "obstacle_type": Key}),
    ("LavaGapS5", {"size": 10, "obstacle_type": Wall}),
    ("LavaGapS5", {"obstacle_type": Ball}),
    ("LavaGapS5", {"obstacle_type": Goal}),
    ("LockedRoom", {"size": 8}),
    ("LockedRoom", {"size": 13}),
    ("LockedRoom", {"size": 23}),
    ("MazeS9", {"size": 5, "obstacle_type": "lava"}),
    ("MazeLavaS9", {"size": 63, "obstacle_type": Wall}),
    ("MemoryS7", {"random_length": True}),
    ("MultiRoom-N6", {"minNumRooms": 1, "maxNumRooms": 1, "maxRoomSize": 70}),
    ("MultiRoom-N6", {"minNumRooms": 1, "maxNumRooms": 4, "width": 14, "height": 30}),
    ("MultiRoom-N6", {"minNumRooms": 1, "maxNumRooms": 1, "width": 4, "height": 5}),
    ("ObstructedMaze-1Dl", {"blocked": True}),
    ("ObstructedMaze-Full", {"agent_room": (0, 2), "num_quarters": 3, "num_rooms_visited": 1}),
    ("ObstructedMaze-Full", {"agent_room": (-1, -3), "num_quarters": 5, "num_rooms_visited": 0}),
    ("ObstructedMaze-Full-v1", {"agent_room": (-2, 0), "num_quarters": -1}),
    ("ObstructedMaze-1Q", {"num_quarters": None}),
    ("ObstructedMaze-Full-v1", {"key_in_box": False, "blocked": False}),
    ("Playground", {"agent_view_size": 5}),
    ("PutNear-8x8-N3-v1", {"size": 6, "numObjs": 2, "max_steps": 9}),
    ("PutNear-8x8-N3-v1", {"size": 12, "numObjs": 9}),
    ("RedBlueDoors-6x6", {"size": 3}),
    ("RedBlueDoors-6x6", {"size": 7, "agent_view_size": 11}),
]
