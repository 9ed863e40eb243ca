"""The examples of docs/own-envs.md: `observe` and `render`, and rules in C++."""

import numpy as np
import pytest

import shoal
from shoal._cli import main
from support import ROOT
from user_envs import lights_out

PAINTER = ROOT / "examples/own_envs/painter.c"
BLANK, PAINTED, AGENT = (235, 235, 235), (70, 130, 200), (240, 140, 30)


@pytest.mark.long
def test_painter_passes_the_check_and_shows_its_board():
    assert main(["check", str(PAINTER)]) == 0

    envs = shoal.make(shoal.load_env(PAINTER), 3, render_mode="rgb_array")
    envs.reset(seed=0)
    x, y = np.transpose([np.random.default_rng(seed).integers(8, size=2) for seed in range(3)])
    expected = np.zeros((3, 2, 8, 8), np.uint8)
    expected[range(3), 0, y, x] = 1
    for step in range(63):  # seven cells to the right and one down, until all are painted
        goes_down = step % 8 == 7
        obs, reward, terminated, *_ = envs.step([3 if goes_down else 1] * 3)
        x, y = (x + (not goes_down)) % 8, (y + goes_down) % 8
        expected[:, 1] = 0
        expected[range(3), :, y, x] = 1
        np.testing.assert_array_equal(obs, expected)
        assert reward.tolist() == [1] * 3
        assert terminated.tolist() == [step == 62] * 3

        cells = np.array([BLANK, PAINTED, AGENT])[expected.sum(1)]
        np.testing.assert_array_equal(envs.render(), cells.repeat(8, 1).repeat(8, 2))


@pytest.mark.long
def test_rules_in_cpp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lights_out.check_example("C++")


@pytest.mark.parametrize("name", ["lights.cc", "lights.rs"])
def test_loading_the_rules_alone_says_what_to_do(name):
    with pytest.raises(ValueError, match=r"For C\+\+ or Rust, declare the env in C"):
        shoal.load_env(PAINTER.with_name(name))
