"""States for Pgx's own visualiser, made from Shoal's fields."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shoal import _extras

Fields: TypeAlias = Mapping[str, NDArray[Any]]

# Each game's module in Pgx, and the fields that its picture shows.
GAMES = {
    "2048": ("play2048", ["board"]),
    "animal_shogi": ("animal_shogi", ["board", "hand", "turn"]),
    "backgammon": ("backgammon", ["board", "playable_dice", "turn"]),
    "chess": ("chess", ["board", "color"]),
    "connect_four": ("connect_four", ["board"]),
    "gardner_chess": ("gardner_chess", ["board", "turn"]),
    "go_9x9": ("go", ["board"]),
    "go_19x19": ("go", ["board"]),
    "hex": ("hex", ["board"]),
    "kuhn_poker": ("kuhn_poker", ["cards", "pot"]),
    "leduc_holdem": ("leduc_holdem", ["cards", "chips", "round"]),
    "othello": ("othello", ["board"]),
    "shogi": ("shogi", ["board", "color", "hand"]),
    "tic_tac_toe": ("tic_tac_toe", ["board"]),
}
# The modules whose boards hold signs. Black is positive, since it is to move in a default state.
SIGNED = "go", "hex", "othello"
SIGN_OF_COLOUR = np.array([1, -1, 0], np.int32)  # an empty cell's colour is -1


def import_pgx() -> ModuleType:
    """Return Pgx's package."""
    return _extras.require("pgx", extra="pgx")


@contextlib.contextmanager
def untraced() -> Iterator[None]:
    """Leave any JAX trace. Pgx computes with JAX as it is imported, and as it draws."""
    with _extras.require("jax", extra="pgx").core.eval_context():
        yield


def read_fields(game: str, get: Callable[[str], Any]) -> Fields:
    """Return the fields that a game's picture shows."""
    return {name: np.asarray(get(name)) for name in GAMES[game][1]}


def make_state(game: str, fields: Fields, axes: tuple[int, ...] = ()) -> Any:
    """Return a state of Pgx's with these fields and batch axes. It is fit only for drawing."""
    import_pgx()
    jax, module = _extras.require("jax", extra="pgx"), GAMES[game][0]
    default = _extras.require(f"pgx.{module}", extra="pgx").State()
    state = jax.tree.map(lambda leaf: np.broadcast_to(leaf, axes + leaf.shape), default)

    values = dict(fields)
    if "board" in values:
        board = values["board"].reshape(*axes, -1)
        values["board"] = SIGN_OF_COLOUR[board] if module in SIGNED else board
    values = jax.device_put(values)
    if hasattr(state, "_x"):
        return state.replace(_x=state._x._replace(**values))  # noqa: SLF001
    return state.replace(**{f"_{name}": value for name, value in values.items()})
