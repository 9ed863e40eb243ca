"""A parallel PettingZoo env with Gymnasium's interface. It needs no import of pettingzoo."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np

from shoal._hosted.agents import AgentSpaces

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from numpy.typing import NDArray

# The infos with a flag for each player: whether it acts in the next step, and how it left in this.
AGENT_FLAGS = IN_PLAY, TERMINATIONS, TRUNCATIONS = "in_play", "terminations", "truncations"
AEC_ADVICE = (
    "register_env takes only parallel ones. Register its parallel_env, or a function that passes "
    "it to aec_to_parallel or, if its agents take turns, to turn_based_aec_to_parallel; both are "
    "in pettingzoo.utils.conversions"
)


def is_pettingzoo(env: object, class_name: str) -> bool:
    """Return whether an env has a class of PettingZoo's, which it can only after an import."""
    return isinstance(env, getattr(sys.modules.get("pettingzoo"), class_name, ()))


def name_agents(env: Any) -> dict[str, Any]:
    """Return the possible agents by name. PettingZoo's may be any hashable objects."""
    agents = list(getattr(env, "possible_agents", ()))
    named = {str(agent): agent for agent in agents}
    if not agents or len(named) < len(agents):
        raise ValueError(
            f"a PettingZoo env needs possible_agents from the start, with distinct names, but "
            f"{type(env).__name__} has {agents}"
        )
    return named


def read_reward(name: str, reward: Any) -> float:
    try:
        return float(np.asarray(reward).item())
    except (TypeError, ValueError):
        raise ValueError(f"the reward of {name} must be one number, not {reward!r:.100}") from None


class FromParallelEnv(gymnasium.Env[Any, Any]):
    """Its reward is a list with each player's, and its episode ends when no agent is left."""

    def __init__(self, env: Any) -> None:
        self.env, self._agents = env, name_agents(env)
        observations, actions = self.agent_spaces = tuple(
            AgentSpaces.of_agents({name: space_of(agent) for name, agent in self._agents.items()})
            for space_of in (env.observation_space, env.action_space)
        )
        self.observation_space, self.action_space = observations.joined, actions.joined
        self.metadata = dict(getattr(env, "metadata", {}))
        self.render_mode = getattr(env, "render_mode", None)
        self._in_play = np.zeros(len(self._agents), bool)

    def layers(self) -> Iterator[Any]:
        """Yield the env, and all that it wraps, from the outside in."""
        layer = self.env
        while is_pettingzoo(layer, "ParallelEnv") or is_pettingzoo(layer, "AECEnv"):
            yield layer
            layer = vars(layer).get("aec_env", vars(layer).get("env"))

    def _owner(self, name: str) -> Any:
        """Return the layer with an attribute, as PettingZoo's conversions do not pass any on."""
        return next((layer for layer in self.layers() if name in dir(layer)), self.env)

    def __getattr__(self, name: str) -> Any:
        if name == "env" or name.startswith("__"):  # as pickle asks before there is one
            raise AttributeError(name)
        return getattr(self._owner(name), name)

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        setattr(self._owner(name), name, value)
        return True

    def _flags(self, by_agent: Mapping[Any, Any]) -> NDArray[np.bool_]:
        return np.array([bool(by_agent.get(agent)) for agent in self._agents.values()])

    def _listed(self) -> NDArray[np.bool_]:
        """Return a flag for each player that is among the env's `agents`."""
        listed = dict.fromkeys(self.env.agents, True)
        if unknown := listed.keys() - self._agents.values():
            raise ValueError(f"the agent {unknown.pop()!r} is not among possible_agents")
        return self._flags(listed)

    def _observation(self, by_agent: Mapping[Any, Any]) -> Any:
        spaces, own = self.agent_spaces[0], {}
        for (name, agent), is_in_play in zip(self._agents.items(), self._in_play, strict=True):
            if by_agent.get(agent) is not None:
                own[name] = spaces.read("observation", name, by_agent[agent])
            elif is_in_play:
                raise ValueError(f"{name} is in play, but has no observation")
        return spaces.join(own)

    def _info(
        self, by_agent: Mapping[Any, Any], terminations: NDArray[Any], truncations: NDArray[Any]
    ) -> dict[str, Any]:
        flags = {IN_PLAY: self._in_play, TERMINATIONS: terminations, TRUNCATIONS: truncations}
        own = {str(key): v for key, v in by_agent.items() if not isinstance(v, dict) or v}
        return own | flags

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        returned = self.env.reset(seed=seed, options=options)
        if not isinstance(returned, tuple | list) or len(returned) != 2:
            raise ValueError("a parallel env's reset must return (observations, infos)")
        self._in_play = self._listed()
        nobody = np.zeros_like(self._in_play)
        return self._observation(returned[0]), self._info(returned[1] or {}, nobody, nobody)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        movers = [name for name, flag in zip(self._agents, self._in_play, strict=True) if flag]
        actions = self.agent_spaces[1].split(action, movers)
        returned = self.env.step({self._agents[name]: actions[name] for name in movers})
        if not isinstance(returned, tuple | list) or len(returned) != 5:
            raise ValueError(
                "a parallel env's step must return (observations, rewards, terminations, "
                "truncations, infos)"
            )
        observations, rewards, *ends, infos = returned
        reward = [read_reward(name, rewards.get(agent, 0)) for name, agent in self._agents.items()]

        # an agent that is no longer listed, and has neither flag, counts as terminated
        terminations, truncations = map(self._flags, ends)
        was_in_play, self._in_play = self._in_play, self._listed() & ~(terminations | truncations)
        has_left = was_in_play & ~self._in_play
        terminations, truncations = has_left & (terminations | ~truncations), has_left & truncations

        is_over = not self._in_play.any()
        truncated = is_over and bool(truncations.any()) and not terminations.any()
        info = self._info(infos or {}, terminations, truncations)
        return self._observation(observations), reward, is_over and not truncated, truncated, info

    def render(self) -> Any:
        return self.env.render()

    def close(self) -> None:
        self.env.close()
