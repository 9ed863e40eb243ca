"""Pgx's games in EnvPool. Shoal plays Pgx's episodes, whose random draws are not EnvPool's."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from shoal._engine.description import CURRENT_PLAYER, MASK
from shoal._engine.spaces import whole_range
from shoal._families.absent import PGX_IDS
from shoal._registry import Entry
from shoal.compat.envpool._form import Form
from shoal.compat.envpool._players import ID

Info = dict[str, Any]
TASK_IDS = {ours: theirs for theirs, ours in PGX_IDS.items()}


def signs(board: Any, positive: Any) -> Any:
    """Turn a board of colours into 1 for the colour `positive`, -1 for the other, and 0."""
    return (board == positive).astype(board.dtype) - (board == 1 - positive)


def encode_by_mover(colour: str, info: Info) -> Info:
    return {"board": signs(info["board"], info[colour][:, None, None])}


def encode_go(info: Info) -> Info:
    black, white = info["_areas"][:, 0], info["_areas"][:, 1]
    return {"board": signs(info["board"], 0), "black_area": black, "white_area": white}


def encode_chess(size: int, colour: str, info: Info) -> Info:
    """Lay out the board as the observation is: the furthest rank first."""
    by_rank = info["board"].reshape(-1, size, size).swapaxes(1, 2)
    return {"board": by_rank[:, ::-1].copy(), "turn": info[colour]}


def encode_shogi(colour: str, info: Info) -> Info:
    """Lay out the board as the observation is: by rank, and then by file from the left."""
    return {"board": info["board"].swapaxes(1, 2)[:, :, ::-1].copy(), "turn": info[colour]}


class Game(NamedTuple):
    """A game's infos in EnvPool."""

    keys: tuple[str, ...]  # in EnvPool's order
    ranges: Mapping[str, tuple[int, int]]  # of those that EnvPool bounds
    encode: Callable[[Info], Info] | None = None  # gives those that are not the game's fields


def alphabetical(own: str, encode: Callable[[Info], Info] | None = None, **ranges: Any) -> Game:
    """Return a game of two whose infos EnvPool sorts by name."""
    keys = sorted([*own.split(), CURRENT_PLAYER, MASK, ID])
    return Game(tuple(keys), {CURRENT_PLAYER: (0, 1), "turn": (0, 1), ID: (0, 1)} | ranges, encode)


def board_game(encode: Callable[[Info], Info] | None = None) -> Game:
    return Game(("board", CURRENT_PLAYER, MASK, ID), {ID: (0, 1)}, encode)


def go(size: int) -> Game:
    own = "ko", "is_psk", "consecutive_pass_count", "black_area", "white_area"
    ranges = {"board": (-1, 1), CURRENT_PLAYER: (0, 1), "ko": (-1, size * size - 1), ID: (0, 1)}
    return Game(("board", CURRENT_PLAYER, MASK, *own, ID), ranges, encode_go)


CHESS_KEYS = "board fullmove_count halfmove_count turn"
GO_SIZES = {"go_9x9": 9, "go_19x19": 19}
GAMES = {
    "2048": Game(("board", MASK), {"board": (0, 30)}),
    "animal_shogi": alphabetical(
        "board hand turn", functools.partial(encode_shogi, "turn"), board=(-1, 9)
    ),
    "backgammon": alphabetical(
        "board dice playable_dice played_dice_num turn",
        dice=(0, 5),
        playable_dice=(-1, 5),
        played_dice_num=(0, 4),
    ),
    "chess": alphabetical(
        f"{CHESS_KEYS} castling_rights en_passant",
        functools.partial(encode_chess, 8, "color"),
        en_passant=(-1, 63),
    ),
    "connect_four": board_game(),
    "gardner_chess": alphabetical(CHESS_KEYS, functools.partial(encode_chess, 5, "turn")),
    "hex": board_game(functools.partial(encode_by_mover, "color")),
    "kuhn_poker": alphabetical("cards last_action pot", cards=(-1, 2), last_action=(-1, 1)),
    "leduc_holdem": alphabetical(
        "cards chips first_player last_action raise_count round",
        cards=(-1, 2),
        first_player=(0, 1),
        last_action=(-1, 2),
        round=(0, 2),
    ),
    "othello": board_game(functools.partial(encode_by_mover, "turn")),
    "shogi": alphabetical(
        "board hand turn", functools.partial(encode_shogi, "color"), board=(-1, 27)
    ),
    "tic_tac_toe": board_game(),
    **{task: go(size) for task, size in GO_SIZES.items()},
}


def derive_info(task: str, info: Info, _done: Any) -> Info:
    keys, _, encode = GAMES[task]
    values = info | encode(info) if encode else info
    return {key: values[key] for key in keys}


def form(entry: Entry) -> Form | None:
    if not (task_id := TASK_IDS.get(entry.id)):
        return None
    task = entry.id.removeprefix("pgx/")
    size = GO_SIZES.get(task)
    options: dict[str, tuple[str | None, Any]] = {}
    if size:
        options = {
            "board_size": (None, size),
            "komi": ("komi", 7.5),
            "history_length": (None, 8),
            "max_terminal_steps": ("max_terminal_steps", 0),
            "rules": (None, "pgx"),
        }
    return Form(
        options | {"task": (None, task)},
        {"_fields_as_info": True},
        task_id=task_id,
        info={},
        derive_info=functools.partial(derive_info, task),
        derived_ranges=GAMES[task].ranges,
        obs_range=whole_range("int32") if task == "backgammon" else None,
        ignored=("task",),
        selector="board_size" if size else None,
        unset={"max_terminal_steps": 0} if size else None,
        class_path=f"pgx.{'Go' if size else task_id.removesuffix('-v1')}",
    )
