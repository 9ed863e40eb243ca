"""What the commands share, and `shoal list`. user_envs/test_check.py has `new` and `check`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import shoal
from shoal._cli import main
from support import BUILT_IN_IDS


def test_a_bare_shoal_lists_the_commands(run):
    commands = re.findall(r"^    (\w+) ", run(), re.M)
    assert commands == ["list", "info", "bench", "record", "new", "check", "doctor"]


def test_list():
    command = Path(sys.executable).with_name("shoal")
    assert subprocess.check_output([command, "list"], text=True).split() == BUILT_IN_IDS


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_has_left_is_no_error_to_report(unbuffered, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "shoal", "list", "toy_text"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


def test_list_on_a_terminal_shows_options(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert main(["list", "classic_control"]) == 0
    assert re.search(r"^Pendulum-v1 +classic_control +g m l dt ", capsys.readouterr().out, re.M)


@pytest.mark.parametrize(
    ("word", "ids"),
    [
        ("pgx", shoal.list_envs("pgx")),
        ("MuJoCo", shoal.list_envs("mujoco")),
        ("dm-control", shoal.list_envs("dm_control")),
        ("mountainCAR", ["MountainCar-v0", "MountainCarContinuous-v0"]),
        ("/pong", ["ALE/Pong-v5"]),
        ("cheetah-run", ["CheetahRun-v1"]),
    ],
)
def test_list_takes_a_family_or_searches(word, ids, run):
    assert run("list", word).split() == ids


def test_list_on_a_terminal_takes_an_empty_family(run, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(shoal, "list_envs", lambda family=None: [])
    assert run("list", "user") == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["record", "NChain-v0"], "NChain-v0 has no renderer"),
        (["record", "Ant-v5", "--output=a.txt"], "must end in one of .gif"),
        (["record", "Ant-v5", "--steps=1000000"], "under 2**30 pixels"),
        (["record", "CartPole-v1", "--output=absent/a.gif"], "there is no folder absent"),
        (["bench", "CartPol"], "the nearest: 'CartPole-v0', 'CartPole-v1'"),
        (["bench", "CartPole-v1", "--num-envs", "0"], "num_envs must be at least 1"),
        (["bench", "CartPole-v1", "--num-envs", "1000000"], "at most 262144 envs"),
        (["bench", "Pong-v5", "--num-envs", "10000"], "at most 4755 envs"),
        (["list", "cartpol3"], "the nearest: 'CartPole'"),
        (["list", "CarRacing"], "shoal.register_env runs them in Python"),
        (["info", "absent.c"], "absent.c"),
        (["info", "Pendulum-v1", "--option=gg=1"], "unknown option 'gg'; the nearest: 'g'"),
        (["info", "Pendulum-v1", "--option=g=[]"], "option g"),
        (["info", "Pendulum-v1", "--option=num_envs=2"], "--option cannot set num_envs"),
        (["info", "Pendulum-v1", "--flags=-lz"], "--flags is for an env in a .c file"),
        (["info", "FrozenLake-v1", "--option=is_slippery=false"], "write is_slippery=False"),
        (["record", "CartPole-v1", "--option=autoreset=disabled"], "cannot set autoreset"),
        (["info", "mine.py"], "as in python/mine.py:make_env"),
        (["info", "python/mine.py"], "name the function too"),
        (["info", "python/absent.py:make"], "there is no file absent.py"),
        (["info", "python/absent:make"], "No module named 'absent'"),
        (["info", "python/math:make"], "math has no function make"),
        (["info", "python/Taxi-v4", "--option=is_rainy=false"], "write is_rainy=False"),
    ],
)
@pytest.mark.usefixtures("folder")
def test_mistakes_get_one_line(arguments, message, capsys):
    assert main(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.long
@pytest.mark.usefixtures("folder")
def test_bench_and_record_take_python_envs(capsys, tmp_path):
    (tmp_path / "my_envs.py").write_text("from python_envs.toys import Walk")
    assert main(["bench", "python/Acrobot-v1", "--num-envs", "2"]) == 0
    assert "Gymnasium" in capsys.readouterr().out
    assert main(["record", "python/my_envs:Walk", "--steps", "3", "--height", "8"]) == 0
    assert "Wrote 3 frames to python-Walk.gif" in capsys.readouterr().out
    assert main(["bench", "python/Nope-v0"]) == 1
    assert "Nope" in capsys.readouterr().err


@pytest.mark.long
def test_workers_can_make_an_env_from_a_file_that_imports_its_neighbour(run, folder):
    (folder / "sub").mkdir()
    (folder / "sub/neighbour_of_env.py").write_text("ID = 'Acrobot-v1'")
    source = "import gymnasium, neighbour_of_env as n\ndef make(): return gymnasium.make(n.ID)"
    (folder / "sub/random.py").write_text(source)  # the name of a module that is imported already
    printed = run("bench", "python/sub/random.py:make", "--num-envs=2", "--option=num_workers=2")
    assert re.search(r"Gymnasium .* Shoal is", printed)
