"""One env with players, played by its agents' names. PettingZoo's two interfaces share this."""

from __future__ import annotations

import abc
import contextlib
import copy
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gymnasium import spaces

from shoal import _registry, _render
from shoal._engine.description import CURRENT_PLAYER, MASK, OBS_PER_PLAYER
from shoal._engine.spaces import choices
from shoal._env_base import describe
from shoal._hosted import infos
from shoal._hosted.agents import AgentSpaces, blank_leaf, map_leaves, read_leaf, row_of
from shoal._hosted.parallel import AGENT_FLAGS, IN_PLAY, TERMINATIONS, TRUNCATIONS
from shoal._pool import Pool, hosted_of
from shoal._single_env import VECTOR_OPTIONS
from shoal._vector_env import VectorEnv
from shoal.compat.pettingzoo._display import Display

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from shoal._hosted.agents import Space


class Outcome(NamedTuple):
    """What a step gave to each agent that was in play before it, or is after it."""

    rewards: dict[str, float]
    terminations: dict[str, bool]
    truncations: dict[str, bool]


def read_action_leaf(space: Space, value: Any) -> Any:
    """Return a copy of one array of an action. As in the pool, a Box's bounds are not checked."""
    array = read_leaf(space, value).copy()
    if isinstance(space, spaces.Box):
        if np.isnan(array).any():
            raise ValueError("it has a NaN")
    elif not space.contains(array.astype(space.dtype) if array.dtype == bool else array):
        raise ValueError(f"{value!r} is not among the choices")
    return array


def as_sample_mask(counts: NDArray[Any], mask: NDArray[np.bool_]) -> Any:
    """Return a mask as a space's `sample` takes it, given each element's number of choices."""
    if counts.ndim:
        return tuple(map(as_sample_mask, counts, mask))
    return mask[: int(counts)].astype(np.int8)


class Game(abc.ABC):
    """A pool of one env. Its subclasses say who moves, and what each agent sees."""

    takes_turns = False
    observation_spaces: dict[str, Space]
    actions: AgentSpaces

    def __init__(self, pool: Pool, display: Display) -> None:
        self.envs, self.display, self.players = VectorEnv(pool), display, pool.players
        self.state_space: Space | None = None
        self.is_started = False
        self.agents: list[str] = []  # those in play
        self.movers: list[str] = []  # those whose actions the next step takes
        self.infos: dict[str, Any] = {}

    def forget(self) -> None:  # noqa: B027
        """Drop whatever is kept of the last episode, which by default is nothing."""

    @abc.abstractmethod
    def take(self, obs: Any, info: dict[str, Any], is_over: bool) -> None:
        """Set `agents`, `movers`, `infos` and the observations, from a reset's or a step's."""

    @abc.abstractmethod
    def observe(self, agent: str) -> Any:
        """Return what one agent sees."""

    def state(self) -> Any:
        raise NotImplementedError(f"{self.envs.pool.id} has no state()")

    def join_actions(self, actions: Mapping[str, Any]) -> Any:
        return self.actions.join(actions)

    def ends_of(self, player: int, terminated: bool, truncated: bool) -> tuple[bool, bool]:
        """Return a player's two flags, given those of the latest step."""
        return terminated, truncated

    def known_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Return the reset options that the env has. PettingZoo's envs must accept any."""
        pool = self.envs.pool
        known = describe(pool).reset_options
        if unknown := [name for name in options if name not in known]:
            warnings.warn(f"{pool.id} ignores the reset options {unknown}", stacklevel=4)
        return {name: value for name, value in options.items() if name in known}

    def check_started(self, method: str) -> None:
        if not self.is_started:
            raise RuntimeError(f"call reset() before {method}()")

    def check_agent(self, agent: str) -> str:
        if agent not in self.players:
            raise KeyError(f"there is no agent {agent!r}; the agents are {list(self.players)}")
        return agent

    def read_action(self, agent: str, action: Any) -> Any:
        return self.actions.read("action", agent, action, read_action_leaf)

    def take_results(self, obs: Any, info: dict[str, Any], is_over: bool) -> None:
        self.take(row_of(self.envs.single_observation_space, obs, 0), infos.split(info, 0), is_over)
        self.display.refresh()

    def reset(self, seed: int | None, options: dict[str, Any] | None) -> None:
        if not isinstance(options, Mapping | None):
            raise TypeError(f"options must be a dict or None, not {options!r}")
        obs, info = self.envs.reset(seed=seed, options=self.known_options(options or {}))
        self.is_started, self.agents = True, []
        self.forget()
        self.take_results(obs, info, is_over=False)

    def step(self, actions: Mapping[str, Any]) -> Outcome:
        """Step with what `read_action` returned for each of `movers`."""
        joined, space = self.join_actions(actions), self.envs.single_action_space
        batch = map_leaves(lambda _, leaf: np.asarray(leaf)[None], space, joined)
        obs, reward, terminated, truncated, info = self.envs.step(batch)
        ends, before = (bool(terminated[0]), bool(truncated[0])), self.agents
        self.take_results(obs, info, any(ends))

        outcome, present = Outcome({}, {}, {}), {*before, *self.agents}
        for index, name in enumerate(self.players):
            if name in present:
                outcome.rewards[name] = float(reward[0, index])
                outcome.terminations[name], outcome.truncations[name] = self.ends_of(index, *ends)
        return outcome

    def close(self) -> None:
        self.display.close()
        self.envs.close()


class SimultaneousGame(Game):
    """An env in C whose players move at once. Its arrays have a leading axis of them."""

    def __init__(self, pool: Pool, display: Display) -> None:
        super().__init__(pool, display)
        self.observations, self.actions = self.read_spaces()
        self.observation_spaces = self.observations.own
        self.choices = choices(describe(pool).action)
        self.all_spaces = spaces.Tuple(self.observation_spaces.values())
        with contextlib.suppress(NotImplementedError):  # a space of strings may not flatten
            self.state_space = spaces.flatten_space(self.all_spaces)

    def read_spaces(self) -> tuple[AgentSpaces, ...]:
        joined = self.envs.single_observation_space, self.envs.single_action_space
        return tuple(AgentSpaces.of_stacked(space, self.players) for space in joined)

    def info_of(self, player: int, info: Mapping[str, Any]) -> dict[str, Any]:
        """Return a player's row of the infos that have an axis of players, and the others whole."""
        axis = (len(self.players),)
        own = {key: v[player] if np.shape(v)[:1] == axis else v for key, v in info.items()}
        if MASK in own:
            own["action_mask"] = as_sample_mask(self.choices[player], own.pop(MASK))
        return own

    def take(self, obs: Any, info: dict[str, Any], is_over: bool) -> None:
        self.obs = obs
        self.agents = self.movers = [] if is_over else list(self.players)
        self.infos = {name: self.info_of(index, info) for index, name in enumerate(self.players)}

    def observe(self, agent: str) -> Any:
        return self.observations.split(self.obs, [agent])[agent]

    def state(self) -> Any:
        if self.state_space is None:
            return super().state()
        return spaces.flatten(self.all_spaces, tuple(map(self.observe, self.players)))


class PythonGame(SimultaneousGame):
    """A registered PettingZoo env. Its agents come and go, and it may have a state of its own."""

    def __init__(self, pool: Pool, display: Display) -> None:
        super().__init__(pool, display)
        self.has_own_state = False
        with contextlib.suppress(AttributeError):
            (self.state_space,), self.has_own_state = pool.call("state_space"), True

    def read_spaces(self) -> tuple[AgentSpaces, ...]:
        hosted = hosted_of(self.envs.pool)
        assert hosted
        return hosted.host.blueprint.agent_spaces

    def known_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return dict(options)

    def take(self, obs: Any, info: dict[str, Any], is_over: bool) -> None:
        self.obs, self.flags = obs, {key: info.pop(key) for key in AGENT_FLAGS}
        in_play = zip(self.players, self.flags[IN_PLAY], strict=True)
        before = self.agents
        self.agents = self.movers = [name for name, flag in in_play if flag and not is_over]
        self.infos = {name: {} for name in (*before, *self.agents)} | info

    def ends_of(self, player: int, terminated: bool, truncated: bool) -> tuple[bool, bool]:
        if self.flags[IN_PLAY][player]:
            return False, truncated  # by the pool's time limit
        return bool(self.flags[TERMINATIONS][player]), bool(self.flags[TRUNCATIONS][player])

    def state(self) -> Any:
        return self.envs.pool.call("state")[0] if self.has_own_state else super().state()


class TurnBasedGame(Game):
    """An env whose players take turns. Each observes {"observation", "action_mask"}."""

    takes_turns = True

    def __init__(self, pool: Pool, display: Display) -> None:
        super().__init__(pool, display)
        description = describe(pool)
        view, action = self.envs.single_observation_space, self.envs.single_action_space
        self.actions = AgentSpaces.of_agents({name: copy.deepcopy(action) for name in self.players})

        option = description.options.get(OBS_PER_PLAYER)
        self.all_views = None
        if option and option.number:
            self.all_views = AgentSpaces.of_stacked(view, self.players)
        self.view_spaces = (
            self.all_views.own if self.all_views else dict.fromkeys(self.players, view)
        )

        # without a mask of the env's, every choice of a Discrete is legal
        shapes = [field.shape for field in description.outputs if field.name == MASK]
        shapes += [(int(action.n),)] if isinstance(action, spaces.Discrete) else []
        self.mask_shape = shapes[0] if shapes else None
        self.observation_spaces = {name: self.space_of(name) for name in self.players}

    def space_of(self, agent: str) -> Space:
        parts = {"observation": copy.deepcopy(self.view_spaces[agent])}
        if self.mask_shape:
            parts["action_mask"] = spaces.Box(0, 1, self.mask_shape, np.int8)
        return spaces.Dict(parts)

    def forget(self) -> None:
        self.views: dict[str, Any] = {}

    def take(self, obs: Any, info: dict[str, Any], is_over: bool) -> None:
        mover = self.players[info.pop(CURRENT_PLAYER)]
        self.agents, self.movers = [] if is_over else list(self.players), [mover]
        self.mask = info.pop(MASK, True)
        self.infos = {name: info if name == mover else {} for name in self.players}
        # an env that shows only the mover's view leaves each other player the last that it had
        self.views |= self.all_views.split(obs, self.players) if self.all_views else {mover: obs}

    def observe(self, agent: str) -> Any:
        if agent in self.views:
            seen = {"observation": copy.deepcopy(self.views[agent])}
        else:
            seen = {"observation": map_leaves(blank_leaf, self.view_spaces[agent])}
        if self.mask_shape:
            may_move = agent in self.agents and agent in self.movers
            seen["action_mask"] = np.full(self.mask_shape, self.mask if may_move else 0, np.int8)
        return seen

    def join_actions(self, actions: Mapping[str, Any]) -> Any:
        return actions[self.movers[0]]


def open_game(id: str, render_mode: str | None, options: Mapping[str, Any]) -> Game:
    entry = _registry.find(id)
    if refused := [
        name for name in (*VECTOR_OPTIONS, "wrappers", "from_pixels") if name in options
    ]:
        raise ValueError(f"a PettingZoo env takes no {refused[0]}; use shoal.make for that")
    defaults: dict[str, Any] = (
        {OBS_PER_PLAYER: True} if OBS_PER_PLAYER in entry.option_names else {}
    )
    if entry.factory:
        # an env that draws gets its own process, as closing one of mpe2's quits pygame for all
        defaults = {
            "num_workers": 1 if render_mode else 0,
            **_render.render_options(id, render_mode),
        }

    pool = Pool(id, autoreset="disabled", **{**defaults, **options})
    try:
        if not pool.players:
            raise ValueError(f"{pool.id} has no players; use gymnasium.make or shoal.make")
        display = Display(pool, render_mode)
        if describe(pool).takes_turns:
            return TurnBasedGame(pool, display)
        return (PythonGame if entry.factory else SimultaneousGame)(pool, display)
    except BaseException:
        pool.close()
        raise
