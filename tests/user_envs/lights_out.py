"""Builds and tests the Lights Out example, by the commands that the manual gives."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np

import manual
import shoal
from shoal._cli import main
from support import ROOT

SIDE, PRESSES = 5, 3


def press(board, cell):
    rows, columns = np.indices(board.shape)
    return board ^ (abs(rows - cell // SIDE) + abs(columns - cell % SIDE) <= 1)


def check_example(language):
    """Build one language's rules in the current folder, check them, and solve a puzzle."""
    shutil.copytree(ROOT / "examples/own_envs", Path.cwd(), dirs_exist_ok=True)
    row = re.search(rf"^\| \[{re.escape(language)}\].*", manual.read("docs/own-envs.md"), re.M)[0]
    build, check, load = re.findall(r"`([^`]+)`", row)
    subprocess.run(shlex.split(build), check=True)
    assert main(shlex.split(check)[1:]) == 0

    envs = shoal.make(eval(load))
    cells = np.random.default_rng(1).integers(SIDE * SIDE, size=PRESSES)
    board = np.zeros((SIDE, SIDE), np.uint8)
    for cell in cells:
        board = press(board, cell)
    np.testing.assert_array_equal(envs.reset(seed=1)[0], [board])

    for cell in cells:  # the same presses undo the scramble
        obs, reward, terminated, *_ = envs.step([cell])
        board = press(board, cell)
        np.testing.assert_array_equal(obs, [board])
        assert reward[0] == terminated[0] == (not board.any())
    assert terminated[0]
