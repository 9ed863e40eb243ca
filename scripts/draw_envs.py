"""Draw a picture of each family with Shoal's own `render()`, into docs/envs/pictures/.

The pictures show only plain shapes. So the Atari one is of a program that this script assembles,
and no renderer here uses sprites, as Gymnasium's toy text and Pgx's chess do.
"""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import shoal
from declarations import FAMILIES
from pages import family_picture

WIDTH, HEIGHT = 320, 240


class Scene(NamedTuple):
    """An env after some random steps, and the options that it is made with."""

    id: str
    steps: int = 0
    seed: int = 0
    options: tuple[tuple[str, object], ...] = ()


OWN_RENDERER = ("renderer", "shoal"), ("width", 2 * WIDTH), ("height", 2 * HEIGHT)
# A family that is not here shows its first id, after a reset.
SCENES = {
    "classic_control": Scene("CartPole-v1", 12),
    "atari": Scene("ALE/Tetris-v5", 1),  # the id is only a host for `fish_program`
    "mujoco": Scene("Ant-v5", 12, options=OWN_RENDERER),
    "dm_control": Scene("CheetahRun-v1", 10, options=OWN_RENDERER),
    "toy_text": Scene("FrozenLake-misc", options=(("map_name", "8x8"),)),  # the same map
    "minigrid": Scene("MiniGrid-DoorKey-8x8-v0", seed=3),
    "babyai": Scene("BabyAI-MiniBossLevel-v0"),
    "minatar": Scene("SpaceInvaders-MinAtar", 14),
    "gymnax": Scene("FourRooms-misc"),
    "craftax": Scene("Craftax-Classic-Symbolic-v1", seed=1),
    "box2d": Scene("BipedalWalker-v3", 12),
    "pgx": Scene("pgx/go_9x9", 36),
    "mpe2": Scene("mpe2/simple_tag_v4"),
}

# The addresses of the video chip's registers, and the opcodes of the 6502.
VSYNC, WSYNC, NUSIZ0, COLUP0, COLUBK, RESP0, GRP0 = 0x00, 0x02, 0x04, 0x06, 0x09, 0x10, 0x1B
LDA, STA, NOP, JMP = 0xA9, 0x85, 0xEA, 0x4C

FISH = 0b00001100, 0b10011110, 0b11111101, 0b11111111, 0b10011110, 0b00001100
FISH_COLOURS = 0x2C, 0x1E, 0x4C, 0xCC, 0x0E, 0x2A, 0x5C


def fish_program():
    """Return a 4 kB Atari 2600 ROM that shows rows of three fish in deepening water."""

    def write(register, value):
        return [LDA, value, STA, register]

    def wait(scanlines):
        return [STA, WSYNC] * scanlines

    code = [*write(VSYNC, 2), *wait(3), *write(VSYNC, 0), *write(NUSIZ0, 6), *wait(32)]
    for row, colour in enumerate(FISH_COLOURS):
        code += [*write(COLUBK, 0x9C - 2 * row), *write(COLUP0, colour), *wait(1)]
        code += [*[NOP] * (12 + row * 5 % 12), STA, RESP0]  # the delay is the horizontal position
        code += wait(11)
        for line in FISH:
            code += [*write(GRP0, line), *wait(1)]
        code += [*write(GRP0, 0), *wait(12)]
    code += [*wait(17), JMP, 0x00, 0xF0]
    return bytes(code).ljust(0xFFC, b"\0") + b"\x00\xf0" * 2  # the reset and interrupt vectors


def render(scene, **options):
    """Play a scene with random legal actions, and return its last frame."""
    envs = shoal.make(scene.id, render_mode="rgb_array", **dict(scene.options), **options)
    _, info = envs.reset(seed=scene.seed)
    envs.single_action_space.seed(scene.seed)
    for _ in range(scene.steps):
        legal = info.get("legal_action_mask")
        mask = None if legal is None else legal[0].astype(np.int8)
        *_, info = envs.step(np.array([envs.single_action_space.sample(mask)]))
    return Image.fromarray(envs.render()[0])


def render_atari(scene):
    with tempfile.TemporaryDirectory() as folder:
        rom = Path(folder, "tetris.bin")
        rom.write_bytes(fish_program())
        frame = render(scene, rom=rom, _any_rom=True)
    return frame.resize((WIDTH, frame.height), Image.Resampling.NEAREST)  # its pixels are wide


def fit(frame):
    """Centre a frame on a transparent canvas of the common size, scaled to fit."""
    scale = min(WIDTH / frame.width, HEIGHT / frame.height)
    size = round(frame.width * scale), round(frame.height * scale)
    frame = frame.resize(size, Image.Resampling.BOX if scale < 1 else Image.Resampling.NEAREST)
    canvas = Image.new("RGBA", (WIDTH, HEIGHT))
    canvas.paste(frame, ((WIDTH - frame.width) // 2, (HEIGHT - frame.height) // 2))
    return canvas


if __name__ == "__main__":
    for family in FAMILIES:
        draw = render_atari if family == "atari" else render
        scene = SCENES.get(family) or Scene(shoal.list_envs(family)[0])
        fit(draw(scene)).save(family_picture(family), optimize=True)
