"""Atari, for the shared tests."""

from families import Case, Family
from fixtures import stored

# Stored state holds a screen and memory, so it is of our own test program and not of a game.
TEST_PROGRAM = {"rom": "tetris.bin", "_any_rom": True}
PRESETS = ["envpool", "gymnasium", "ale"]

FAMILY = Family(
    stored=[
        Case("ALE/Tetris-v5", TEST_PROGRAM),
        Case("Tetris-v5", TEST_PROGRAM | {"episodic_life": True}),
        *(Case("ALE/Tetris-v5", TEST_PROGRAM | {"preset": name}) for name in PRESETS),
    ],
    write_files=stored.rom_options,
)
