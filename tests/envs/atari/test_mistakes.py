"""Errors for bad options and ROMs, and edge cases of `episodic_life`."""

import shutil

import ale_py
import numpy as np
import pytest

import shoal
from shoal.compat import envpool
from support import assert_same, run_python, started

PONG = ale_py.roms.get_rom_path("pong")
NOOP, FIRE = [0], [1]


def test_a_missing_ale_py_gives_the_install_command_unless_there_is_a_rom():
    printed = run_python(
        """
        import sys
        sys.modules["ale_py"] = None
        import shoal, shoal._cli
        sys.stderr = sys.stdout
        print(len(shoal.list_envs("atari")), shoal._cli.main(["bench", "Pong-v5"]))
        print(shoal.make("Pong-v5", rom=sys.argv[1]).reset()[0].shape)
        """,
        PONG,
    )
    assert printed.endswith("pip install 'shoal[atari]'\n332 1\n(1, 4, 84, 84)\n")


@pytest.mark.parametrize(
    ("env_id", "options", "error", "match"),
    [
        ("ALE/pong-v5", {}, ValueError, "the nearest: 'ALE/Pong-v5'"),
        ("PongNoFrameskip-v0", {}, ValueError, "'ALE/Pong-v5', frameskip=1, "),
        ("Pong-v5", {"mode": 2}, ValueError, "pong has no mode 2; it has 0, 1$"),
        ("ALE/Breakout-v5", {"mode": 1}, ValueError, "no mode 1; it has 0, 4, 8, "),
        ("ALE/Pong-v5", {"mode": 0.5}, ValueError, "mode must be a whole number"),
        ("ALE/Pong-v5", {"difficulty": 4}, ValueError, "no difficulty 4; it has 0, 1, 2, 3$"),
        ("Asterix-v5", {"difficulty": 1}, ValueError, "asterix has no difficulty 1; it has 0$"),
        ("Pong-v5", {"img_height": 0}, ValueError, "img_height must be from 1 to 1024"),
        ("Pong-v5", {"img_width": 10**6}, ValueError, "img_width must be from 1 to 1024"),
        ("Pong-v5", {"img_width": (4, 4)}, TypeError, "img_width must be a number"),
        ("Pong-v5", {"noop_max": -1}, ValueError, "noop_max must be from 0 to 10000"),
        ("Pong-v5", {"noop_max": None}, ValueError, "noop_max must be a whole number, not None"),
        ("Pong-v5", {"stack_num": 0}, ValueError, "stack_num must be from 1 to 256"),
        ("Pong-v5", {"frame_skip": 0}, ValueError, "frame_skip must be from 1 to 1000"),
        ("Pong-v5", {"frameskip": 4}, ValueError, "the nearest: 'frame_skip'"),
        ("Pong-v5", {"repeat_action_probability": 2}, ValueError, "must be from 0 to 1"),
        ("Pong-v5", {"preset": "ALE"}, ValueError, "unknown preset 'ALE'; the nearest: 'ale'"),
        ("Pong-v5", {"preset": "gymnasium", "screen_size": (84, 0)}, ValueError, "screen_size"),
        ("Pong-v5", {"preset": "gymnasium", "padding_type": "zeros"}, ValueError, "'zero'"),
        ("Pong-v5", {"preset": "sb3", "n_stack": 0}, ValueError, "n_stack must be from 1 to 256"),
        ("Pong-v5", {"preset": "sb3", "frameskip": (3, 3)}, ValueError, r"\(3, 3\) is empty"),
        ("ALE/Pong-v5", {"obs_type": "grey"}, ValueError, "unknown obs_type 'grey'"),
        ("ALE/Pong-v5", {"frameskip": (3, 3)}, ValueError, r"frameskip \(3, 3\) is empty"),
        ("ALE/Pong-v5", {"frameskip": (1, 2, 3)}, TypeError, "a pair, not a list of 3"),
        ("ALE/Pong-v5", {"rom": 5}, TypeError, "rom must be"),
        ("ALE/Pong-v5", {"rom": "no such file"}, ValueError, "cannot read the ROM no such file"),
        ("ALE/Pong-v5", {"rom": PONG.parent}, ValueError, "cannot read the ROM"),
        ("ALE/Pong-v5", {"rom": f"{PONG}\0"}, TypeError, "rom cannot be"),
        ("ALE/Boxing-v5", {"rom": PONG}, ValueError, "pong.bin is not ale-py's boxing.bin"),
        ("DoubleDunk-v5", {"repeat_action_probability": 1, "mode": 3}, ValueError, "its menu"),
        ("Pong-v5", {"num_envs": 2**28}, MemoryError, "this process may use only"),
    ],
)
def test_bad_options(env_id, options, error, match):
    with pytest.raises(error, match=match):
        shoal.make(env_id, **options)


@pytest.mark.parametrize("preset", [None, "envpool", "gymnasium", "ale", "sb3"])
def test_a_reset_that_is_stuck_in_a_menu_fails_its_episode(preset):
    options = {"preset": preset, "mode": 3, "repeat_action_probability": 0.97}
    pool = shoal.Pool("ALE/DoubleDunk-v5", 4, autoreset="disabled", **options)
    with pytest.warns(RuntimeWarning, match=r"env \d failed.*its menu to mode 3"):
        pool.reset(seed=0)
    with pytest.warns(RuntimeWarning, match=r"env \d failed.*its menu to mode 3"):
        _, reward, terminated, truncated, _ = pool.step(NOOP * 4)
    assert 0 < truncated.sum() < 4
    assert not reward.any()
    assert not terminated.any()

    # a later reset that succeeds plays normally
    pool.reset(seed=[int(np.argmin(truncated))] * 4)
    assert not pool.step(NOOP * 4)[3].any()


def test_an_unknown_task():
    with pytest.raises(ValueError, match="unknown game 'Pong'; the nearest: 'pong'"):
        envpool.make_gymnasium("Pong-v5", task="Pong")


@pytest.mark.parametrize(
    "spoil", [lambda rom: b"", lambda rom: rom[:-1], lambda rom: rom * 99, lambda rom: rom[::-1]]
)
def test_a_spoilt_rom(spoil, tmp_path):
    (tmp_path / "pong.bin").write_bytes(spoil(PONG.read_bytes()))
    with pytest.raises(ValueError, match=r"is not ale-py's pong\.bin"):
        shoal.make("Pong-v5", rom=tmp_path / "pong.bin")


def test_a_rom_may_be_anywhere_and_is_read_once(tmp_path):
    path = shutil.copy(PONG, tmp_path / "my $pöng")
    envs = shoal.make("Pong-v5", rom=path)
    path.unlink()
    assert_same(envs.reset(seed=0), shoal.make("Pong-v5").reset(seed=0))


@pytest.mark.parametrize("preset", ["envpool", "gymnasium", "ale"])
def test_a_noop_max_of_zero_means_none(preset):
    no_fire = {} if preset == "gymnasium" else {"use_fire_reset": False}
    options = {"render_mode": "rgb_array", "repeat_action_probability": 0}
    envs = shoal.make("Asterix-v5", 4, preset=preset, noop_max=0, **no_fire, **options)
    envs.reset(seed=0)
    ale = ale_py.ALEInterface()
    ale.loadROM(str(ale_py.roms.get_rom_path("asterix")))
    ale.reset_game()
    assert_same(np.array(envs.render()), np.array([ale.getScreenRGB()] * 4))
    assert_same(envs.pool.get("ram"), np.array([ale.getRAM()] * 4))


def lose_a_life(pool):
    while not (timestep := pool.step(FIRE))[2]:
        assert not timestep[3]
    return timestep[4]


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_with_episodic_life_the_time_limit_still_truncates(mode):
    pool = started("Breakout-v5", 1, episodic_life=True, max_episode_steps=60, autoreset=mode)
    ends = []
    while not ends or ends[-1] != "truncated":
        _, _, terminated, truncated, info = pool.step(FIRE)
        ends += ["terminated"] * int(terminated[0]) + ["truncated"] * int(truncated[0])
    assert ends[:-1] == ["terminated"] * (len(ends) - 1) != []
    if mode == "next_step":
        assert info["elapsed_step"] == 60
        info = pool.step(FIRE)[4]
    assert info["lives"] == 5


def test_a_lost_life_resumes_the_game_and_an_explicit_reset_starts_another():
    pool = started("Breakout-v5", 1, episodic_life=True)
    assert lose_a_life(pool)["lives"] == 4
    assert pool.step(NOOP)[4]["lives"] == 4
    assert lose_a_life(pool)["lives"] == 3
    assert pool.reset()[1]["lives"] == 5
    assert pool.step(NOOP)[4]["elapsed_step"] == 1
