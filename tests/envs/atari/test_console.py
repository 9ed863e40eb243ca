"""The console and the games' rules, frame by frame beside ALE. verify_atari.py plays far longer."""

import numpy as np
import pytest

from envs.atari import checks, roms
from envs.atari.lockstep import GAMES, Lockstep
from support import long_but

# A game for each kind of cartridge and controller, one with a short frame, one with code in RAM.
ODD_GAMES = ["pong", "montezuma_revenge", "klax", "robotank", "pitfall2", "journey_escape", "et"]


@pytest.fixture(params=["translated", "interpreted"])
def either_cpu(request, monkeypatch):
    if request.param == "interpreted":
        monkeypatch.setenv("SHOAL_ISA", "baseline")


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.long
def test_every_game_in_its_last_mode(game):
    checks.play_setting(game, setting=-1, frames=240)


@pytest.mark.parametrize("game", ODD_GAMES)
def test_poked_ram(game, either_cpu):
    checks.play(game, frames=500, poke_every=10, reset_every=300)


@pytest.mark.parametrize("kind", long_but(["cpu"], checks.ROM_KINDS))
def test_generated_roms(kind, either_cpu, tmp_path):
    for seed in range(8):
        checks.play_rom(tmp_path, kind, seed, frames=30)


def test_a_whole_game_ends_when_ales_does():
    assert checks.play("breakout", frames=2500) > 0


def test_a_frame_without_end(either_cpu, tmp_path):
    """The timer still keeps time after many frames with no write to the TIA."""
    start = [0xA9, 0x00, 0x85, roms.GAME_OVER, 0xA9, 0xC8, 0x8D, 0x97, 0x02]
    loop = [0xAD, 0x84, 0x02, 0x85, 0x80, 0xA5, 0x02, 0xE6, 0x81, 0x4C, 0x09, 0xF0]
    (tmp_path / "tetris.bin").write_bytes(bytes(start + loop).ljust(0xFFC) + b"\x00\xf0\x00\xf0")
    lockstep = Lockstep("tetris", rom=tmp_path / "tetris.bin")
    lockstep.play(60, np.random.default_rng(0), reset_every=40)
    assert lockstep.theirs.getRAM()[:2].any()
