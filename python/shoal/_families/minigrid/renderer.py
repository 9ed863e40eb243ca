"""Frames of Minigrid's envs, drawn by the minigrid package from Shoal's state."""

import importlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shoal import _extras
from shoal._engine import arguments
from shoal._engine.rendering import DRAWING, Frame, PoolView, Renderer

OPTIONS = ("highlight", "tile_size", "agent_pov")

# The reference's (type, color, state) for each kind of cell in src/envs/minigrid/state.h. A color
# of None is the cell's own, which is in its low bits.
ENCODINGS = {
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
    0xE0: (3, None, 0),  # floor
}
NUM_COLORS = 6
CODES = np.zeros((256, 3), np.uint8)
for kind, (type_code, fixed_color, state_code) in ENCODINGS.items():
    for color in range(NUM_COLORS):
        CODES[kind + color] = type_code, color if fixed_color is None else fixed_color, state_code


class MinigridRenderer(Renderer):
    def __init__(self, view: PoolView) -> None:
        super().__init__(view)
        _extras.require("minigrid", extra="minigrid")
        self.package = importlib.import_module("minigrid.minigrid_env")
        given = view.description.given_options
        self.frame_options = {name: given[name] for name in OPTIONS if name in given}
        if "tile_size" in self.frame_options:
            arguments.read_size("tile_size", self.frame_options["tile_size"])

        height, width = view.description.column("grid").shape
        options = view.description.options
        self.reference = self.package.MiniGridEnv(
            self.package.MissionSpace(lambda: ""),
            width=width,
            height=height,
            see_through_walls=bool(options["see_through_walls"].number),
            agent_view_size=int(options["agent_view_size"].number),
        )

    def frames(self, env_id: ArrayLike | None = None) -> tuple[Frame, ...]:
        return tuple(self.draw(**state) for state in self.view.states(["grid", "episode"], env_id))

    @DRAWING.held()
    def draw(self, grid: NDArray[np.uint8], episode: np.void) -> Any:
        env = self.reference
        env.grid, _ = self.package.Grid.decode(CODES[grid.T])
        env.agent_pos = tuple(episode["agent"].tolist())
        env.agent_dir = int(episode["direction"]) % 4
        env.carrying = self.package.WorldObj.decode(*CODES[episode["carried"]].tolist())
        return env.get_frame(**self.frame_options)
