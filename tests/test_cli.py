"""The `shoal` command's list, bench, record and doctor. user_envs/test_check.py has the rest."""

import os
import re
import subprocess
import sys
from pathlib import Path

import imageio.v2
import numpy as np
import pytest

import shoal
from shoal._cli import main
from support import BUILT_IN_IDS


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


@pytest.mark.long
@pytest.mark.parametrize(
    ("env_id", "peers"),
    [
        ("Pendulum-v1", {"Gymnasium", "EnvPool", "gymnax"}),
        ("Pong-v5", {"EnvPool"}),
        ("ALE/Pong-v5", {"Gymnasium"}),
        ("PendulumSwingup-v1", {"EnvPool"}),
        ("Blackjack-v1", {"Gymnasium", "EnvPool"}),
    ],
)
def test_bench_sets_shoal_beside_the_peers_that_have_the_id(env_id, peers, capsys):
    assert main(["bench", env_id, "--num-envs", "2"]) == 0
    printed = capsys.readouterr().out
    assert set(re.findall(r"(\w+) +[\d.]+ . steps/s +Shoal is [\d.]+x as fast", printed)) == peers
    assert re.search(r"scan.*\n +Shoal +[\d.]+ . steps/s", printed)


@pytest.mark.parametrize("name", ["a film.gif", "é.MP4"])
def test_record_puts_envs_side_by_side(name, tmp_path):
    path = tmp_path / name
    assert (
        main(
            [
                "record",
                "Pendulum-v1",
                f"--output={path}",
                "--num-envs=5",
                "--steps=3",
                "--height=50",
            ]
        )
        == 0
    )
    film = imageio.v2.mimread(path)
    assert (len(film), film[0].shape[:2]) == (3, (104, 212))
    envs = shoal.make("Pendulum-v1", 2, render_mode="rgb_array")
    envs.reset(seed=0)
    shrunk = np.reshape(envs.render(), (2, 50, 10, 50, 10, 3)).mean((2, 4))
    errors = abs(shrunk - film[0][:50, 54:104, :3]).mean((1, 2, 3))
    assert errors[1] < min(3, errors[0])
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["record", "NChain-v0"], "NChain-v0 has no renderer"),
        (["record", "Ant-v5", "--output=a.txt"], "must end in one of .gif"),
        (["record", "Ant-v5", "--steps=1000000"], "under 2**30 pixels"),
        (["record", "CartPole-v1", "--output=absent/a.gif"], "No such file or directory"),
        (["bench", "CartPol"], "the nearest: 'CartPole-v0', 'CartPole-v1'"),
        (["bench", "CartPole-v1", "--num-envs", "0"], "num_envs must be at least 1"),
        (["bench", "CartPole-v1", "--num-envs", "1000000"], "at most 262144 envs"),
        (["bench", "Pong-v5", "--num-envs", "10000"], "at most 4755 envs"),
        (["list", "Atari"], "unknown family 'Atari'"),
    ],
)
def test_mistakes_get_one_line(arguments, message, capsys):
    assert main(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_doctor(capsys):
    assert main(["doctor"]) == 0
    printed = capsys.readouterr().out
    assert re.search(rf"shoal +{shoal.__version__}\n", printed)
    assert re.search(r"engine +ok, instruction set \w+, threads \d+\njitted step +ok", printed)


def test_doctor_notices_a_call_that_is_repeated(monkeypatch, capsys):
    from shoal._xla import handle

    run = handle.run
    monkeypatch.setattr(
        handle, "run", lambda call, *given: run(call, run(call, *given)[0], *given[1:])
    )
    assert main(["doctor"]) == 1
    printed = capsys.readouterr().out
    assert "a scan of a handle counted its steps as [2, 4, 6]" in printed
    assert "do not train with it" in printed


@pytest.mark.parametrize(
    ("name", "remedy"), [("SHOAL_ISA", "Unset SHOAL_ISA"), ("JAX_PLATFORMS", "Check JAX_PLATFORMS")]
)
def test_doctor_explains_a_failure(name, remedy, monkeypatch):
    monkeypatch.setenv(name, "abacus")
    done = subprocess.run([sys.executable, "-m", "shoal", "doctor"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "FAILED" in done.stdout
    assert remedy in done.stdout


def test_bench_scans_envpool_too_where_its_actions_are_32_bit():
    from shoal._cli import bench

    assert "EnvPool" in {contender.name for contender in bench.scan_contenders("CartPole-v1", 4)}


@pytest.mark.long
def test_bench_takes_a_physics(capsys):
    assert main(["bench", "Hopper-v5", "--num-envs=4", "--physics=fast"]) == 0
    assert "Shoal is" in capsys.readouterr().out
    assert main(["bench", "Pusher-v5", "--physics=fast"]) == 1
    assert "a cylinder that collides" in capsys.readouterr().err


@pytest.mark.long
@pytest.mark.usefixtures("forget_loaded_envs")
def test_bench_and_record_take_python_envs(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_envs.py").write_text("from python_envs.toys import Walk")
    assert main(["bench", "python/Acrobot-v1", "--num-envs", "2"]) == 0
    assert "Gymnasium" in capsys.readouterr().out
    assert main(["record", "python/my_envs:Walk", "--steps", "3", "--height", "8"]) == 0
    assert "Wrote 3 frames to python-Walk.gif" in capsys.readouterr().out
    assert main(["bench", "python/Nope-v0"]) == 1
    assert "Nope" in capsys.readouterr().err
