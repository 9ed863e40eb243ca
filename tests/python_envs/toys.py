"""Small Gymnasium envs for the tests. Workers import this module, so it imports little."""

import os
import pprint
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium import spaces


class Walk(gymnasium.Env):
    """A noisy walk, whose episodes end at random, with infos of many kinds that come and go."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 7}  # noqa: RUF012

    def __init__(self, speed=1.0, render_mode=None):
        self.observation_space = spaces.Box(-50, 50, (2,), np.float32)
        self.action_space = spaces.Box(-1, 1, (2,), np.float32)
        self.speed, self.render_mode, self.num_resets = speed, render_mode, 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = self.np_random.uniform(-1, 1, 2) + (options or {}).get("shift", 0)
        self.num_resets, self.steps = self.num_resets + 1, 0
        info = {"resets": self.num_resets, "seed": f"{seed}", "place": self.place}
        return self.place.astype(np.float32), info

    def step(self, action):
        self.place = self.place + self.speed * action + self.np_random.normal(0, 0.1, 2)
        self.steps += 1
        terminated, truncated = bool(self.np_random.random() < 0.15), self.steps >= 9
        info = {"place": self.place, "dtype": action.dtype.name, "parts": {"x": self.place[0]}}
        if self.np_random.random() < 0.3:
            info |= {"rare": [self.steps, "times"], "flag": np.True_, "parts": {"y": np.float32(2)}}
        if terminated:
            info["won"] = bool(self.place[0] > 0)
        return self.place.astype(np.float32), self.place.sum(), terminated, truncated, info

    def render(self):
        return np.full((4, 6, 3), int(self.place[0] * 10) % 256, np.uint8)

    def scaled(self, factor, *, offset=0):
        return self.speed * factor + offset


class Echo(gymnasium.Env):
    """Observes samples of any space, and has the last action in its info."""

    def __init__(self, observations, actions):
        self.observation_space, self.action_space = observations, actions

    def observe(self):
        self.observation_space.seed(int(self.np_random.integers(2**30)))
        return self.observation_space.sample()

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.observe(), {}

    def step(self, action):
        ended = bool(self.np_random.random() < 0.2)
        return self.observe(), 1, ended, False, {"action": pprint.pformat(action)}


class Sum(gymnasium.Env):
    """Adds up its actions, and terminates at the goal."""

    GOAL = 60
    observation_space = spaces.Box(0, 2 * GOAL, (), np.int32)
    action_space = spaces.Discrete(9, start=1)

    def reset(self, *, seed=None, options=None):
        self.total = 0
        return self.total, {}

    def step(self, action):
        self.total += int(action)
        return self.total, action, self.total >= self.GOAL, False, {"text": str(self.total)}

    def pid(self):
        return os.getpid()


class UnpicklableError(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")
        self.lock = threading.Lock()


FINE, RAISES, CRASHES, BLOCKS, EXITS, RAISES_ODDLY, RETURNS, LOSES_A_SECOND = range(8)


class Faulty(gymnasium.Env):
    """Counts its steps, and goes wrong in the way that its action asks for.

    It blocks while the file `hold` exists. `returned` is what the action RETURNS gives.
    """

    observation_space = spaces.Dict(arm=spaces.Dict(steps=spaces.Box(0, 255, (1,), np.uint8)))
    action_space = spaces.Discrete(8)

    def __init__(self, hold=None):
        self.hold, self.returned, self.reset_action, self.steps = hold, None, FINE, 0

    def observe(self):
        return {"arm": {"steps": np.array([self.steps], np.uint8)}}

    def misbehave(self, action):
        if action == RAISES:
            raise KeyError("asked for")
        if action == RAISES_ODDLY:
            raise UnpicklableError(1, 2)
        if action == CRASHES:
            os.kill(os.getpid(), signal.SIGKILL)
        if action == EXITS:
            sys.exit(3)
        if action == LOSES_A_SECOND:
            time.sleep(1)
        while action == BLOCKS and Path(self.hold).exists():
            time.sleep(0.005)

    def reset(self, *, seed=None, options=None):
        self.misbehave((options or {}).get("action", self.reset_action))
        self.steps = 0
        return self.observe(), {}

    def step(self, action):
        self.misbehave(action)
        self.steps += 1
        return self.returned if action == RETURNS else (self.observe(), 1.0, False, False, {})

    def pid(self):
        return os.getpid()

    def evaluate(self, code):
        return eval(code)

    def start_helper(self):
        return subprocess.Popen(["sleep", "1000"]).pid
