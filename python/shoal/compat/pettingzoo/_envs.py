"""PettingZoo's ParallelEnv and AECEnv over a `Game`, and the functions that make them."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pettingzoo
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from shoal.compat.pettingzoo._games import open_game

if TYPE_CHECKING:
    from shoal._hosted.agents import Space
    from shoal.compat.pettingzoo._games import Game


class Common:
    """What the two interfaces have in common."""

    def __init__(self, game: Game) -> None:
        self._game, self.pool = game, game.envs.pool
        self.possible_agents = list(game.players)
        self.agents = list(game.players)
        self.observation_spaces, self.action_spaces = game.observation_spaces, game.actions.own
        if game.state_space is not None:
            self.state_space = game.state_space
        self.render_mode = game.display.mode
        self.metadata = {"name": self.pool.id.rpartition("/")[2], **game.display.metadata}
        self.metadata["is_parallelizable"] = not game.takes_turns

    def observation_space(self, agent: str) -> Space:
        return self.observation_spaces[self._game.check_agent(agent)]

    def action_space(self, agent: str) -> Space:
        return self.action_spaces[self._game.check_agent(agent)]

    def state(self) -> Any:
        self._game.check_started("state")
        return self._game.state()

    def render(self) -> Any:
        self._game.check_started("render")
        return self._game.display.render()

    def close(self) -> None:
        self._game.close()


class ParallelEnv(Common, pettingzoo.ParallelEnv):  # type: ignore[misc]
    """Where players take turns, a step reads only the action of the infos' "active_agent"."""

    def _report(self, agents: list[str]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Update `agents`, and return some agents' observations and the infos."""
        game = self._game
        self.agents, infos = list(game.agents), dict(game.infos)
        if game.takes_turns and game.agents:
            infos = {name: info | {"active_agent": game.movers[0]} for name, info in infos.items()}
        return {agent: game.observe(agent) for agent in agents}, infos

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        self._game.reset(seed, options)
        return self._report(self._game.agents)

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        game = self._game
        game.check_started("step")
        if not game.agents:
            warnings.warn("the episode is over, so step() does nothing; call reset()", stacklevel=2)
            return {}, {}, {}, {}, {}
        if not isinstance(actions, Mapping):
            raise TypeError(f"actions must be a dict by agent, not {actions!r:.100}")
        if missing := [agent for agent in game.movers if agent not in actions]:
            raise ValueError(f"there is no action for {missing}, only for {list(actions)}")
        outcome = game.step({name: game.read_action(name, actions[name]) for name in game.movers})
        observations, infos = self._report(list(outcome.rewards))
        return observations, *outcome, infos


class AECEnv(Common, pettingzoo.AECEnv):  # type: ignore[misc]
    """Where players move at once, it collects their actions, and steps with the last of them."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        game = self._game
        game.reset(seed, options)
        self.agents = list(game.agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._begin_cycle()

    def _begin_cycle(self) -> None:
        """Select the first agent to act after a reset or a step of the game."""
        game = self._game
        self.infos = {agent: game.infos[agent] for agent in self.agents}
        self._actions: dict[str, Any] = {}
        self.agent_selection = (game.movers or self.agents)[0]
        self._skip_agent_selection = None
        if game.agents:
            self._deads_step_first()

    def observe(self, agent: str) -> Any:
        self._game.check_started("observe")
        return self._game.observe(self._game.check_agent(agent))

    def step(self, action: Any) -> None:
        game = self._game
        game.check_started("step")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return

        actions = self._actions | {agent: game.read_action(agent, action)}
        if waiting := [mover for mover in game.movers if mover not in actions]:
            self._actions, self.agent_selection = actions, waiting[0]
            self._cumulative_rewards[agent] = 0.0
            self._clear_rewards()
            return

        self.rewards, self.terminations, self.truncations = game.step(actions)
        self.agents = list(self.rewards)
        earlier = self._cumulative_rewards | {agent: 0.0}
        self._cumulative_rewards = {a: earlier.get(a, 0.0) + r for a, r in self.rewards.items()}
        self._begin_cycle()


def parallel_env(id: str, *, render_mode: str | None = None, **options: Any) -> ParallelEnv:
    """Make one env with players, as a `pettingzoo.ParallelEnv`.

    Args:
        id: One of `shoal.list_envs()`.
        render_mode: None, "rgb_array" or "human". A Python env has its own modes.
        **options: The env's own options, and `max_episode_steps`.
    """
    return ParallelEnv(open_game(id, render_mode, options))


def env(id: str, *, render_mode: str | None = None, **options: Any) -> pettingzoo.AECEnv:
    """Make one env with players, as a `pettingzoo.AECEnv`. It takes what `parallel_env` does."""
    return OrderEnforcingWrapper(AECEnv(open_game(id, render_mode, options)))
