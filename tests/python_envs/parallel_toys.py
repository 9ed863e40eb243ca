"""Small parallel PettingZoo envs."""

import numpy as np
import pettingzoo
from gymnasium import spaces


class Relay(pettingzoo.ParallelEnv):
    """The agent "early" terminates in step 2, "late" joins in 3, and the last is `max_cycles`.

    `ends` has the (terminated, truncated) that "steady" and "late" get there. `spoil` may change
    what a step returns.
    """

    metadata = {"render_modes": ["ansi"], "name": "relay"}  # noqa: RUF012

    def __init__(self, max_cycles=5, ends=((False, True),) * 2, spoil=None, render_mode=None):
        self.possible_agents = ["early", "steady", "late"]
        self.max_cycles, self.ends, self.spoil = max_cycles, ends, spoil
        self.render_mode, self.random = render_mode, np.random.default_rng()
        sizes = dict(zip(self.possible_agents, (2, 4, 3), strict=True))
        self.observation_spaces = {a: spaces.Box(-1, 1, (n,)) for a, n in sizes.items()}
        self.action_spaces = {a: spaces.Discrete(n) for a, n in sizes.items()}

    def observation_space(self, agent):
        return self.observation_spaces[agent]

    def action_space(self, agent):
        return self.action_spaces[agent]

    def observe(self):
        sizes = {agent: self.action_spaces[agent].n for agent in self.agents}
        obs = {a: self.random.uniform(-1, 1, n).astype(np.float32) for a, n in sizes.items()}
        infos = {a: {"action_mask": np.ones(n, np.int8), "mood": a} for a, n in sizes.items()}
        return obs, infos

    def reset(self, seed=None, options=None):
        self.random = self.random if seed is None else np.random.default_rng(seed)
        self.agents, self.steps, self.options = ["early", "steady"], 0, options
        return self.observe()

    def step(self, actions):
        assert list(actions) == self.agents
        self.steps += 1
        self.agents = self.agents + ["late"] * (self.steps == 3)
        rewards = {agent: actions.get(agent, 0) + self.random.random() for agent in self.agents}
        ends = {agent: (agent == "early" and self.steps == 2, False) for agent in self.agents}
        if self.steps == self.max_cycles:
            ends |= zip(self.agents, self.ends, strict=True)
        obs, infos = self.observe()
        self.agents = [a for a in self.agents if not any(ends[a]) and self.steps < self.max_cycles]
        results = [obs, rewards, *({a: end[i] for a, end in ends.items()} for i in (0, 1)), infos]
        if self.spoil:
            self.spoil(self, results)
        return results

    def render(self):
        return " ".join(self.agents)


class Echo(pettingzoo.ParallelEnv):
    """Agent i has the ith space for both its action and its observation, which is that action."""

    metadata = {}  # noqa: RUF012

    def __init__(self, own):
        self.own, self.possible_agents = own, list(range(len(own)))

    def observation_space(self, agent):
        return self.own[agent]

    action_space = observation_space

    def reset(self, seed=None, options=None):
        self.agents = self.possible_agents[:]
        return {agent: self.own[agent].sample() for agent in self.agents}, {}

    def step(self, actions):
        assert all(self.own[agent].contains(action) for agent, action in actions.items())
        never = dict.fromkeys(self.agents, False)
        return actions, dict.fromkeys(self.agents, np.ones(1)), never, never, {}
