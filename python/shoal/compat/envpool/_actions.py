"""The forms in which EnvPool takes actions. `arrays` is always numpy or jax.numpy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from shoal import _core
from shoal._engine import trees

if TYPE_CHECKING:
    from shoal.compat.envpool._players import Players

KEYS = ["action", "env_id", "players", "players.env_id"]


def read_ids(ids: Any, arrays: Any) -> Any:
    is_array = hasattr(ids, "shape") and ids.shape != ()
    return ids if is_array else arrays.atleast_1d(arrays.asarray(ids))


def read_dict(action: dict[str, Any], keys: list[str]) -> tuple[Any, Any, Any]:
    """Return a dict's actions, env ids and players' env ids. Either kind of id may be None."""
    for key in action:
        if key not in keys:
            _core.fail_unknown("action key", str(key), keys)
    flat = {f"players.{key}": value for key, value in action.get("players", {}).items()} | action
    found = [flat[key] for key in ("action", "players.action") if key in flat and key in keys]
    if len(found) != 1:
        others = " or 'players.action', and not both" if "players.action" in keys else ""
        raise ValueError(f"an action given as a dict needs the key 'action'{others}")
    return found[0], flat.get("env_id"), flat.get("players.env_id")


def same_ids(*ids: Any) -> Any:
    """Return the first ids that are not None, after checking that any others agree."""
    given = [each for each in ids if each is not None]
    concrete = [each for each in given if isinstance(each, np.ndarray | list)]
    if any(not np.array_equal(each, concrete[0]) for each in concrete):
        raise ValueError(
            "every env_id that an action gives must be the same ids, in the same order"
        )
    return given[0] if given else None


def read_action(action: Any, env_id: Any, arrays: Any) -> tuple[Any, Any]:
    """Return (actions, env ids) for an env without players."""
    if isinstance(action, dict):
        action, *ids = read_dict(action, KEYS)
        env_id = same_ids(env_id, *ids)
    if env_id is None:
        return action, None
    env_id = read_ids(env_id, arrays)
    # Stoix passes an action for every env with the ids of only some, and EnvPool takes the first.
    if not isinstance(action, tuple) and np.ndim(action) and len(action) > len(env_id):
        action = action[: len(env_id)]
    return action, env_id


def read_players_action(
    action: Any, env_id: Any, arrays: Any, players: Players, pool_size: int
) -> tuple[Any, Any]:
    """Return (actions, env ids) from rows for players. A turn is its env's first row."""
    owners = None
    if isinstance(action, dict):
        action, own_ids, owners = read_dict(action, [*KEYS, "players.action"])
        env_id = same_ids(env_id, own_ids)
    env_id = None if env_id is None else read_ids(env_id, arrays)
    num_envs = pool_size if env_id is None else len(env_id)

    order = None
    if owners is not None:
        owners = arrays.asarray(read_ids(owners, arrays))
        env_id = arrays.arange(num_envs) if env_id is None else arrays.asarray(env_id)
        order, env_id = find_rows(owners, env_id, arrays, players)

    def by_env(leaf: Any) -> Any:
        rows = arrays.atleast_1d(leaf if hasattr(leaf, "shape") else arrays.asarray(leaf))
        if owners is not None:
            if len(rows) != len(owners):
                raise ValueError(f"there are {len(rows)} actions for {len(owners)} players.env_id")
            return rows[order]
        each = count_rows(len(rows), num_envs, players)
        if players.takes_turns and each > 1 and len(rows) == pool_size:
            raise ValueError(
                f"{pool_size} actions for {num_envs} envs may be one for each env of the pool, or "
                "one for each player; give one for each listed env, or give players.env_id"
            )
        return rows[::each] if players.takes_turns else rows.reshape(-1, each, *rows.shape[1:])

    return trees.apply(by_env, action), env_id


def count_rows(rows: int, num_envs: int, players: Players) -> int:
    """Return how many of the rows each env has, or refuse their number."""
    allowed = range(1, players.count + 1) if players.takes_turns else [players.count]
    for each in allowed:
        if each * num_envs == rows:
            return each
    who = "env" if players.takes_turns else f"of an env's {players.count} players"
    raise ValueError(
        f"there must be one action for each {who}, which makes {allowed[0] * num_envs} rows for "
        f"{num_envs} envs, not {rows}"
    )


def find_rows(owners: Any, env_id: Any, arrays: Any, players: Players) -> tuple[Any, Any]:
    """Return the indices of each env's rows, given each row's env, and the ids to step.

    Traced ids cannot be checked here, so an env with the wrong rows gets the id -1, which the pool
    refuses.
    """
    by_owner = np.argsort(owners, kind="stable") if arrays is np else arrays.argsort(owners)
    first, end = (arrays.searchsorted(owners[by_owner], env_id, side) for side in ("left", "right"))
    fits = end > first if players.takes_turns else end - first == players.count
    if arrays is np and not fits.all():
        wanted = "at least once" if players.takes_turns else f"{players.count} times"
        raise ValueError(
            f"players.env_id must have each env {wanted}, "
            f"but env {env_id[~fits][0]} has {(end - first)[~fits][0]} rows"
        )
    if arrays is np and len(strays := np.setdiff1d(owners, env_id)):
        raise ValueError(f"players.env_id has env {strays[0]}, which is not among those to step")
    places = first if players.takes_turns else first[:, None] + arrays.arange(players.count)
    return by_owner[places], env_id if arrays is np else arrays.where(fits, env_id, -1)
