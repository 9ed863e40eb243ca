"""Named state, beside ALE's getRAM, setRAM and lives. lockstep.py pokes single bytes this way."""

import ale_py
import gymnasium
import numpy as np
import pytest

import shoal
from envs.atari import roms
from envs.atari.family import PRESETS
from envs.atari.lockstep import Lockstep
from support import assert_same, draw_actions, long_but, reference, started

BREAKOUT = "ALE/Breakout-v5"
BREAKOUT_LIVES = 57  # the index in RAM

gymnasium.register_envs(ale_py)


def ales_of(envs):
    return [env.unwrapped.ale for env in envs.envs]


def set_ram(ale, ram):
    for index, value in enumerate(ram.tolist()):
        ale.setRAM(index, value)


def assert_same_fields(get, ales):
    assert_same(get("ram"), np.array([ale.getRAM() for ale in ales]))
    assert_same(get("lives"), np.array([ale.lives() for ale in ales], np.int32))
    assert_same(get("_grey_screen"), np.array([ale.getScreenGrayscale() for ale in ales]))


# ElevatorAction has RAM in its cartridge too, and Et runs code from RAM.
GAMES = ["Breakout", "MsPacman", "Pacman", "ElevatorAction", "Et", "Pitfall2"]


@pytest.mark.parametrize("game", long_but(GAMES[:1], GAMES))
def test_a_game_goes_on_from_an_earlier_ram_as_ales_does(game):
    ours, theirs = (make(f"ALE/{game}-v5", 2) for make in (shoal.make, reference))
    ours.reset(seed=0), theirs.reset(seed=0)
    ales, earlier = ales_of(theirs), ours.pool.get("ram")[0]
    for step, actions in enumerate(draw_actions(ours, 60)):
        if step % 20 == 19:
            assert not np.array_equal(ales[1].getRAM(), earlier)
            ours.pool.set({"ram": earlier}, [1])
            set_ram(ales[1], earlier)
        assert_same_fields(ours.pool.get, ales)
        assert_same(ours.step(actions), theirs.step(actions))


def test_new_ram_is_observed_at_once_and_lives_follow_with_the_next_frame():
    ours, theirs = (make(BREAKOUT, 1, obs_type="ram") for make in (shoal.make, reference))
    ours.reset(seed=0), theirs.reset(seed=0)
    ram = ours.pool.get("ram")
    ram[0, [BREAKOUT_LIVES, -1]] = 2, 77
    ours.pool.set({"ram": ram})
    set_ram(*ales_of(theirs), ram[0])
    assert_same(ours.pool.observe(), ram)
    assert_same_fields(ours.pool.get, ales_of(theirs))
    assert ours.pool.get("lives") == 5
    assert_same(ours.step([0]), theirs.step([0]))
    assert ours.pool.get("lives") == 2


def test_the_last_byte_stays_on_the_data_bus(tmp_path):
    """Each frame ends in code at the top of RAM, so the next fetches an opcode from the bus."""
    start = [0xA2, 0xFD, 0x9A, 0xA9, 0x00, 0x85, roms.GAME_OVER, 0x85, 0xFF, 0xA9, 0x85, 0x85, 0xFE]
    vsync = [0xA9, 0x02, 0x85, 0x00, *[0x85, 0x02] * 3, 0xA9, 0x00, 0x4C, 0xFE, 0x00]
    (tmp_path / "tetris.bin").write_bytes(bytes(start + vsync).ljust(0xFFC) + b"\x00\xf0\x00\xf0")
    lockstep = Lockstep("tetris", rom=tmp_path / "tetris.bin")
    for opcode in 0x00, 0x08, 0x38, 0x20:
        lockstep.poke({127: opcode})
        lockstep.step(0)


@pytest.mark.long
def test_a_pure_env_gets_and_sets_as_ale_does():
    env, theirs = shoal.jax.make(BREAKOUT), reference(BREAKOUT, 2)
    state = env.restore(started(BREAKOUT, 2).snapshot())
    theirs.reset(seed=0)
    ram = np.array(env.get(state, "ram"))
    ram[:, BREAKOUT_LIVES] = 2, 3
    state = env.set(state, {"ram": ram})
    for ale, row in zip(ales_of(theirs), ram, strict=True):
        set_ram(ale, row)
    for actions in draw_actions(theirs, 5):
        state = env.step(state, actions)[0]
        theirs.step(actions)
        assert_same_fields(lambda name, state=state: env.get(state, name), ales_of(theirs))
    assert env.get(state, "lives").tolist() == [2, 3]


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_has_the_fields(preset):
    pool = started(BREAKOUT, 1, preset=preset)
    ram, before = pool.get("ram"), pool.observe()
    ram[0, BREAKOUT_LIVES] = 7
    pool.set({"ram": ram})
    assert_same((pool.get("ram"), pool.observe()), (ram, before))
    assert pool.step([0])[4]["lives"] == pool.get("lives") == 7


@pytest.mark.parametrize(
    ("values", "match"),
    [
        ({"lives": 3}, "lives"),
        ({"ram": np.zeros(127, np.uint8)}, "128"),
        ({"ram": np.full(128, 256)}, "256"),
        ({"ram": np.full(128, 0.5)}, "ram"),
    ],
)
def test_a_bad_value_changes_nothing(values, match):
    pool = started(BREAKOUT, 1)
    before = pool.snapshot()
    with pytest.raises((TypeError, ValueError), match=match):
        pool.set(values)
    assert pool.snapshot() == before
    assert pool.fields[:2] == ("ram", "lives")
