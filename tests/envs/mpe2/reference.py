"""MPE2's parallel envs as Gymnasium envs, with every agent's part padded into one array."""

import importlib

import gymnasium
import numpy as np
from gymnasium import spaces


def module_of(env_id):
    return importlib.import_module(env_id.replace("/", "."))


def pad(rows):
    """Stack arrays that differ only in their last axis, with zeros after the shorter ones."""
    if len({row.shape for row in rows}) == 1:
        return np.stack(rows)
    padded = np.zeros((len(rows), max(row.size for row in rows)), rows[0].dtype)
    for target, row in zip(padded, rows, strict=True):
        target[: row.size] = row
    return padded


def join_spaces(each):
    if isinstance(each[0], spaces.Discrete):
        return spaces.MultiDiscrete([space.n for space in each])
    return spaces.Box(pad([space.low for space in each]), pad([space.high for space in each]))


class PaddedEnv(gymnasium.Env):
    def __init__(self, env_id, **options):
        self.env = module_of(env_id).parallel_env(**options)
        self.raw, self.players = self.env.unwrapped, self.env.possible_agents
        self.metadata = dict(self.env.metadata)
        self.render_mode = options.get("render_mode")
        self.observation_space = join_spaces(list(map(self.env.observation_space, self.players)))
        self.action_space = join_spaces(list(map(self.env.action_space, self.players)))

    def listed(self, by_player):
        return [by_player[player] for player in self.players]

    def observe(self):
        return pad([self.raw.observe(player) for player in self.players])

    def join_infos(self, infos):
        data = [info.get("benchmark_data", {}) for info in self.listed(infos)]
        if isinstance(data[0], dict):  # a task without benchmark data gives an empty one
            assert not any(data)
            return {}
        rows = [np.nan_to_num(np.array(own, float), nan=-1) for own in data]  # None is -1
        return {"benchmark_data": pad(rows)}

    def reset(self, *, seed=None, options=None):
        obs, infos = self.env.reset(seed=seed)
        return pad(self.listed(obs)), self.join_infos(infos)

    def step(self, action):
        moves = {
            player: own[: self.env.action_space(player).shape[0]] if own.ndim else int(own)
            for player, own in zip(self.players, np.array(action), strict=True)
        }
        obs, rewards, terminated, truncated, infos = self.env.step(moves)
        (is_terminated,), (is_truncated,) = set(terminated.values()), set(truncated.values())
        rewards = np.array(self.listed(rewards), float)
        return pad(self.listed(obs)), rewards, is_terminated, is_truncated, self.join_infos(infos)

    def render(self):
        return self.env.render()
