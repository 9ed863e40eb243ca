"""The reference for probe.c: the same env, written for Gymnasium."""

import gymnasium
import numpy as np
from gymnasium import spaces


class ProbeEnv(gymnasium.Env):
    def __init__(self, side=48):
        image = spaces.Box(0, 255, (side, side), np.uint8)
        total = spaces.Box(-np.inf, np.inf, (1,), np.float64)
        self.observation_space = spaces.Dict(image=image, total=total)
        self.action_space = spaces.Box(np.array([-1, 0]), np.array([1, 0]), dtype=np.float64)
        self.image = np.zeros((side, side), np.uint8)

    def observe(self):
        obs = {"image": self.image.copy(), "total": np.array([self.total])}
        return obs, {"seed": self.np_random_seed % 2**64 % 1000}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.total = (options or {}).get("start", 0) + self.np_random.uniform(-1, 1)
        return self.observe()

    def step(self, action):
        noise = self.np_random.uniform()
        self.total += action[0] * noise
        self.image = np.roll(self.image, 1)
        self.image[0, 0] = int(noise * 256)
        obs, info = self.observe()
        return obs, self.total, self.total > 1.5, self.total < -1.5, info
