"""EnvPool's rows for players. Shoal's arrays have an axis of players after that of the envs."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any

import numpy as np

from shoal._engine import spaces, trees
from shoal._engine.description import CURRENT_PLAYER, OBS_PER_PLAYER

if TYPE_CHECKING:
    from shoal._engine.description import Description, Field

# An info whose name starts with this has a row for each player, and goes in info["players"].
PREFIX = "players."
# The infos that `Players.as_rows` adds. A form may derive its own from them.
ENV_ID, ID, OBS, REWARD = (PREFIX + name for name in ("env_id", "id", "obs", "reward"))


def pop_players(info: dict[str, Any]) -> dict[str, Any]:
    """Remove the players' infos, and return them without the prefix."""
    keys = [key for key in info if key.startswith(PREFIX)]
    return {key.removeprefix(PREFIX): info.pop(key) for key in keys}


@dataclasses.dataclass(frozen=True)
class Players:
    """How an env's players become rows: env by env, and in the order of the env's `players`."""

    count: int
    takes_turns: bool
    all_observe: bool  # or else the env gives only the observation of the player to move

    def as_rows(self, obs: Any, reward: Any, terminated: Any, truncated: Any, info: Any) -> Any:
        """Give a timestep's observation and reward a row for each player, and add their ids."""
        arrays = trees.library_of(info["env_id"])
        ids = arrays.tile(arrays.arange(self.count, dtype=np.int32), len(reward))

        def join_axes(leaf: Any) -> Any:
            return leaf.reshape(len(ids), *leaf.shape[2:])

        def show_to_mover(leaf: Any) -> Any:
            moves = ids == info[CURRENT_PLAYER].repeat(self.count)
            rows = leaf.repeat(self.count, axis=0)
            return arrays.where(
                moves.reshape(-1, *[1] * (leaf.ndim - 1)), rows, arrays.zeros((), leaf.dtype)
            )

        obs = trees.apply(join_axes if self.all_observe else show_to_mover, obs)
        reward = join_axes(reward)
        added = {ENV_ID: info["env_id"].repeat(self.count), ID: ids, OBS: obs, REWARD: reward}
        return obs, reward, terminated, truncated, info | added

    def describe_row(self, env: Description) -> Description:
        """Return an env's description with one player's observation and action, and `ID`."""
        outputs = [
            field if field.is_info or not self.all_observe else self._one_row(env, field)
            for field in env.outputs
        ]
        # EnvPool's space for any array of bools is a MultiBinary
        outputs = [
            dataclasses.replace(field, is_binary=True) if field.dtype == "bool" else field
            for field in outputs
        ]
        outputs.append(plain_info(outputs[0], ID, np.zeros(1, np.int32), (0, self.count - 1)))
        env = dataclasses.replace(env, outputs=tuple(outputs))
        if self.takes_turns:
            return env
        if env.actions:
            leaves = tuple(self._one_row(env, field) for field in env.actions)
            return dataclasses.replace(env, actions=leaves)
        return dataclasses.replace(env, action=self._one_row(env, env.action))

    def _one_row(self, env: Description, field: Field) -> Field:
        """Return a field without its axis of players, and with bounds that hold for them all."""
        if field.shape[:1] != (self.count,):
            raise ValueError(
                f"EnvPool's interface has a row for each of {env.id}'s {self.count} players, but "
                f"its {field.name!r} has the shape {field.shape}; use shoal.make"
            )
        changes: dict[str, Any] = {"shape": field.shape[1:]}
        if field.choices:
            first = spaces.starts(field).min(axis=0)
            counts = np.asarray((spaces.starts(field) + spaces.choices(field)).max(axis=0) - first)
            changes |= {"choices": int(counts.max()), "each_choices": counts}
            changes["starts"] = np.asarray(first) if first.any() else None
        for end, widest in ("low", np.min), ("high", np.max):
            if (each := getattr(field, end)) is not None:
                changes[end] = np.asarray(widest(each.reshape(field.shape), axis=0))
        return dataclasses.replace(field, **changes)


def plain_info(like: Field, name: str, rows: Any, bounds: tuple[float, float]) -> Field:
    """Return the field of an info with such rows. In EnvPool, an integer from 0 is discrete."""
    is_discrete = rows.dtype.kind == "i" and rows.ndim == 1 and bounds[0] == 0 < bounds[1]
    return dataclasses.replace(
        like,
        name=name,
        dtype=rows.dtype.name,
        shape=rows.shape[1:],
        range=bounds,
        choices=int(bounds[1]) + 1 if is_discrete else 0,
        each_choices=None,
        starts=None,
        low=None,
        high=None,
        is_info=True,
    )


def players_of(env: Description) -> Players | None:
    """Return how an env's players become rows, or None if it has none."""
    if not env.players:
        return None
    observation = trees.observation_outline(env.outputs)
    action = trees.outline([field.name for field in env.actions]) if env.actions else None
    if any(isinstance(tree, dict) and {*tree} == {*env.players} for tree in (observation, action)):
        raise ValueError(
            f"the spaces of {env.id}'s players differ too much to be rows of one array, as "
            "EnvPool's interface needs; use shoal.make"
        )
    option = env.options.get(OBS_PER_PLAYER)
    all_observe = not env.takes_turns or bool(option and option.number)
    return Players(len(env.players), env.takes_turns, all_observe)


def check_same_shapes(wrapped: Description, bare: Description) -> None:
    """Refuse wrappers that reshape an observation, as its first axis is then not the players'."""
    shapes = [[f.shape for f in env.outputs if not f.is_info] for env in (wrapped, bare)]
    if shapes[0] != shapes[1]:
        raise ValueError(
            f"these wrappers change the shape of {bare.id}'s observation, so it has no row for "
            "each player, as EnvPool's interface needs; use shoal.make"
        )
