"""Runs the scripts in examples/, and checks what they print."""

import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageSequence

from support import ROOT


def run_example(name, *arguments, folder):
    command = [sys.executable, ROOT / "examples" / name, *arguments]
    return subprocess.check_output(command, cwd=folder, text=True)


def read_gif(path):
    with Image.open(path) as gif:
        return np.array([frame.convert("RGB") for frame in ImageSequence.Iterator(gif)])


@pytest.mark.long
def test_locomotion_saves_a_curve_and_a_film_without_opengl(tmp_path, monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "disable")
    printed = run_example("ppo_locomotion.py", "--steps=20000", folder=tmp_path)
    mean = float(re.search(r"Mean return (\S+)", printed)[1])
    assert 500 < mean < 1500  # standing still gets 1000
    assert (tmp_path / "ppo_locomotion.png").read_bytes().startswith(b"\x89PNG")
    frames = read_gif(tmp_path / "ppo_locomotion.gif")
    assert frames.shape[1:] == (320, 480, 3)
    assert (frames[0] != frames[-1]).any()


@pytest.mark.long
@pytest.mark.exhaustive
@pytest.mark.timeout(900)
def test_the_ant_learns_to_run_on_mujocos_physics(tmp_path):
    printed = run_example("ppo_locomotion.py", folder=tmp_path)
    assert float(re.search(r"Mean return (\S+)", printed)[1]) >= 6000  # Gymnasium's threshold
    assert len(read_gif(tmp_path / "ppo_locomotion.gif")) == 100


@pytest.mark.long
def test_ppo_learns_cartpole(tmp_path):
    printed = run_example("ppo_cartpole.py", folder=tmp_path)
    assert float(re.search(r"Mean return ([\d.]+)", printed)[1]) >= 475
    assert (tmp_path / "ppo_cartpole.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.long
@pytest.mark.exhaustive
def test_ppo_runs_on_the_lander_and_saves_an_episode(tmp_path):
    printed = run_example("ppo_lander.py", "--updates=10", folder=tmp_path)
    assert -300 < float(re.search(r"Mean return (\S+)", printed)[1]) < 200
    frames = read_gif(tmp_path / "ppo_lander.gif")
    assert frames.shape[1:] == (200, 300, 3)
    assert len(frames) > 10


@pytest.mark.long
def test_ppo_runs_on_atari_and_counts_whole_games(tmp_path):
    printed = run_example("ppo_atari.py", "--num-envs=2", "--steps=768", folder=tmp_path)
    score, games = re.search(r"Mean score ([\d.]+) over the last (\d+) games", printed).groups()
    assert 0 <= float(score) < 10
    assert 1 <= int(games) <= 6  # a game of Breakout takes over 100 steps, and has five lives
    assert (tmp_path / "ppo_atari.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.long
@pytest.mark.exhaustive
def test_eight_seeds_learn_apart(tmp_path):
    printed = run_example("ppo_seeds.py", "--updates=8", folder=tmp_path)
    returns = [float(x) for x in re.findall(r"seed \d: mean return ([\d.]+)", printed)]
    assert len(returns) == 8
    assert len(set(returns)) > 4
    assert min(returns) > 40  # random play gets 22
    assert (tmp_path / "ppo_seeds.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.long
def test_search_beats_random_play(tmp_path):
    printed = run_example("atari_search.py", "--steps=250", folder=tmp_path)
    search, best_random = re.search(r"search: (\S+)\n.* best (\S+)", printed).groups()
    assert float(search) > max(15, 2 * float(best_random))


@pytest.mark.long
def test_ppo_learns_the_inverted_pendulum_and_takes_any_id(tmp_path):
    printed = run_example("ppo_mujoco.py", folder=tmp_path)
    assert float(re.search(r"Mean return ([\d.]+)", printed)[1]) >= 950
    assert (tmp_path / "ppo_mujoco.png").read_bytes().startswith(b"\x89PNG")
    printed = run_example("ppo_mujoco.py", "StackerStack2-v1", "--steps=2048", folder=tmp_path)
    assert "No episode has ended" in printed


@pytest.mark.long
@pytest.mark.exhaustive
def test_ppo_runs_from_pixels(tmp_path):
    printed = run_example("ppo_pixels.py", "--frames=8192", folder=tmp_path)
    assert "over the last 32 episodes" in printed
    assert (tmp_path / "ppo_pixels.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.long
@pytest.mark.exhaustive
def test_self_play_learns_connect_four(tmp_path):
    printed = run_example("alphazero.py", "--rounds=4", folder=tmp_path)
    untrained, trained = map(int, re.findall(r"(\d+) wins", printed))  # of 1000
    assert trained > max(900, untrained)


def test_the_three_jitted_actors(tmp_path):
    printed = run_example("xla_actor_loop.py", "--steps=150", folder=tmp_path)
    actors = re.findall(r"^(\S+ \S+) +(\d+) env steps, +(-?\d+) points", printed, re.M)
    assert [name for name, *_ in actors] == ["Gymnasium sync", "dm_env sync", "dm_env async"]
    assert {steps for _, steps, _ in actors} == {"1200"}
    assert actors[0][2] == actors[1][2]


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("advantages", "d_values: within"),
        ("sampler", "drawn  [0.1 0.  0.3 0.6]"),
        ("triton_kernel", "Exported for one"),
    ],
)
def test_the_examples_of_ops(name, words, tmp_path):
    assert words in run_example(f"ops/{name}.py", folder=tmp_path)
