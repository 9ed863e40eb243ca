"""A few episodes of each family, played by its reference, for any number of our envs to repeat."""

import dataclasses

import envpool
import gymnasium
import numpy as np

import shoal
from envs.dm_control.suite_env import SuiteEnv
from envs.minigrid import lockstep
from support import ROOT, draw_actions, map_arrays, rows, stack

LANES, STEPS, LIMIT = 4, 24, 14


class Starter(gymnasium.Env):
    """The Python reference for examples/starter.c."""

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.way = self.np_random.uniform(-1, 1, 2).astype(np.float32)
        return self.way.copy(), {}

    def step(self, action):
        stride = 0.1 + self.np_random.uniform(-0.02, 0.02)
        moved = float(self.way[action // 2]) + (-stride if action % 2 else stride)
        self.way[action // 2] = np.clip(moved, -1, 1)
        has_arrived = float(np.sqrt((self.way * self.way).sum())) < 0.1
        return self.way.copy(), 1 if has_arrived else -0.01, has_arrived, False, {}


def without_text(obs):
    """Drop Minigrid's mission from an observation, as each interface has its own form for it."""
    if isinstance(obs, dict):
        return {key: value for key, value in obs.items() if key != "mission"}
    return obs


def play_gymnasium(env, seed, actions):
    env = gymnasium.wrappers.Autoreset(gymnasium.wrappers.TimeLimit(env, LIMIT))
    yield env.reset(seed=seed)[0], 0, False, False
    for action in actions:
        yield env.step(action)[:4]


def play_envpool(env_id, seed, actions):
    envs = envpool.make_gymnasium(env_id, num_envs=1, seed=seed, max_episode_steps=LIMIT)
    yield envs.reset()[0][0], 0, False, False
    for action in actions:
        yield rows(envs.step(action[None])[:4], 0)


def twin(make):
    return lambda env_id, seed, actions: play_gymnasium(make(env_id), seed, actions)


# id: its reference, its tolerance as the contract tests have it, and its numbers of envs
FEW, MANY = (2, 5), (7, 3000)
SUBJECTS = {
    "CartPole-v1": (twin(gymnasium.make), 0, MANY),
    "Pendulum-v1": (twin(gymnasium.make), 5e-7, MANY),
    "Taxi-v4": (twin(gymnasium.make), 0, MANY),
    "Blackjack-v1": (twin(gymnasium.make), 0, MANY),
    "MiniGrid-Dynamic-Obstacles-6x6-v0": (twin(lockstep.reference), 0, (7, 300)),
    "ALE/Breakout-v5": (twin(gymnasium.make), 0, FEW),
    "Pong-v5": (play_envpool, 0, FEW),
    "Hopper-v5": (twin(gymnasium.make), 0, FEW),
    "ReacherEasy-v1": (twin(SuiteEnv), 1e-12, FEW),
    "Starter-v0": (twin(lambda _: Starter()), 0, MANY),
}


@dataclasses.dataclass
class Recording:
    """A reference's trajectories, one per lane.

    Arrays are [time, lane, ...]. Time 0 is the reset, and action t leads to time t + 1.
    """

    env_id: str
    sizes: tuple
    tolerance: float
    seeds: np.ndarray
    actions: np.ndarray
    timesteps: tuple


def record(env_id, random):
    play, tolerance, sizes = SUBJECTS[env_id]
    seeds = random.integers(2**30, size=LANES)
    actions = draw_actions(shoal.Pool(env_id, LANES), STEPS, seeds[0])
    lanes = [
        stack([(without_text(obs), *rest) for obs, *rest in play(env_id, seed, actions[:, lane])])
        for lane, seed in enumerate(seeds.tolist())
    ]
    timesteps = map_arrays(lambda *arrays: np.stack(arrays, 1), *lanes)
    assert (timesteps[2] | timesteps[3])[:-1].any(0).all(), "every lane must see an autoreset"
    return Recording(env_id, sizes, tolerance, seeds, actions, timesteps)


def record_all(random):
    shoal.load_env(ROOT / "examples/starter.c")
    return [record(env_id, random) for env_id in SUBJECTS]


class Script:
    """Assigns each env a lane of a recording, supplies its actions, and checks its results."""

    def __init__(self, recording, num_envs, random):
        self.recording, self.env_id, self.num_envs = recording, recording.env_id, num_envs
        self.lanes = random.integers(LANES, size=num_envs)
        self.seeds = recording.seeds[self.lanes].tolist()
        self.rewind()

    def rewind(self):
        self.times = np.zeros(self.num_envs, int)

    def peek(self, ids=np.s_[:]):
        return self.recording.actions[self.times[ids], self.lanes[ids]]

    def has_ended(self, env):
        at = self.times[env], self.lanes[env]
        return any(flags[at] for flags in self.recording.timesteps[2:4])

    def act(self, ids=np.s_[:]):
        actions = self.peek(ids)
        self.times[ids] += 1
        return actions

    def check(self, result, ids=np.s_[:]):
        """Compare a result, which is (obs, info) or a whole timestep, with the recording."""
        actual = without_text(result[0]), *result[1:-1]
        at = self.times[ids], self.lanes[ids]
        map_arrays(self.compare, rows(self.recording.timesteps[: len(actual)], at), actual)

    def compare(self, expected, actual):
        # rounding is monotonic, so a 32-bit result lies between the rounded bounds
        actual = np.asarray(actual)
        slack = self.recording.tolerance if expected.dtype.kind == "f" else 0
        low, high = (expected - slack, expected + slack) if slack else (expected, expected)
        assert actual.shape == expected.shape, self.env_id
        is_right = (low.astype(actual.dtype) <= actual) & (actual <= high.astype(actual.dtype))
        assert is_right.all(), f"{self.env_id}: {actual[~is_right]} for {expected[~is_right]}"
