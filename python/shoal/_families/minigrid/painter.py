"""Frames from the minigrid package's renderer, which is given our state."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

import numpy as np

from shoal import _extras
from shoal._engine import arguments

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from shoal._pool import Pool

OPTIONS = ("highlight", "tile_size", "agent_pov")

# By the kinds of cell in src/envs/minigrid/state.h: the reference's type, its color where that is
# not the cell's own, and its state.
LOOKS = {
    0x00: (2, 5, 0),  # wall
    0x08: (4, None, 1),  # closed door
    0x10: (4, None, 2),  # locked door
    0x80: (5, None, 0),  # key
    0x88: (6, None, 0),  # ball
    0x90: (7, None, 0),  # box
    0x98: (7, 5, 0),  # boxed key
    0xA0: (5, None, 0),  # wanted key
    0xC0: (1, 0, 0),  # empty
    0xC8: (4, None, 0),  # open door
    0xD0: (8, 1, 0),  # goal
    0xD8: (9, 0, 0),  # lava
}
NUM_COLORS = 6
CODES = np.zeros((256, 3), np.uint8)
for kind, (type_code, fixed_color, state_code) in LOOKS.items():
    for color in range(NUM_COLORS):
        CODES[kind + color] = type_code, color if fixed_color is None else fixed_color, state_code


class Painter:
    def __init__(self, pool: Pool) -> None:
        _extras.require("minigrid", extra="minigrid")
        self.pool = pool
        self.package = importlib.import_module("minigrid.minigrid_env")
        self.look = {name: pool._options[name] for name in OPTIONS if name in pool._options}
        if "tile_size" in self.look:
            arguments.read_size("tile_size", self.look["tile_size"])

        height, width = pool._spec.state[0].shape
        options = pool._spec.options
        self.reference = self.package.MiniGridEnv(
            self.package.MissionSpace(lambda: ""),
            width=width,
            height=height,
            see_through_walls=bool(options["see_through_walls"].number),
            agent_view_size=int(options["agent_view_size"].number),
        )

    def __call__(self, env_id: ArrayLike | None) -> NDArray[np.uint8]:
        grids, episodes = (self.pool._core.column(index, env_id) for index in range(2))
        return np.stack([self.paint(*state) for state in zip(grids, episodes, strict=True)])

    def paint(self, grid: NDArray[np.uint8], episode: NDArray[np.uint8]) -> Any:
        x, y, direction, carried = episode[:4].tolist()
        env = self.reference
        env.grid, _ = self.package.Grid.decode(CODES[grid.T])
        env.agent_pos, env.agent_dir = (x, y), direction % 4
        env.carrying = self.package.WorldObj.decode(*CODES[carried].tolist())
        return env.get_frame(**self.look)
