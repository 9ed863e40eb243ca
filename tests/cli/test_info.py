"""`shoal info`."""

import re
import sys
from pathlib import Path

import gymnasium
import pytest

import shoal
from shoal._cli import main
from support import ONE_ID_PER_FAMILY, ROOT


def rows_of(printed):
    return [re.split(r" {2,}", line.strip()) for line in printed.splitlines()]


def test_it_agrees_with_gymnasium(run):
    theirs, rows = gymnasium.make("MountainCar-v0"), rows_of(run("info", "MountainCar"))
    low, high = (
        ", ".join(f"{bound:g}" for bound in side)
        for side in (theirs.observation_space.low, theirs.observation_space.high)
    )
    assert rows[0] == [theirs.spec.id]
    assert ["reference", "Gymnasium"] in rows
    assert ["observation", f"Box float32[2], from [{low}] to [{high}]"] in rows
    assert ["action", str(theirs.action_space)] in rows
    assert ["time limit", f"{theirs.spec.max_episode_steps} steps"] in rows
    assert ["reward threshold", f"{theirs.spec.reward_threshold:g}"] in rows


@pytest.mark.parametrize(
    ("arguments", "row"),
    [
        ("ALE/Pong-v5", ["repeat_action_probability", "0.25", "a number from 0 to 1"]),
        ("ALE/Pong-v5", ["frameskip", "4", "a whole number from 1 to 1000 or a pair"]),
        ("ALE/Pong-v5", ["obs_type", "'rgb'", "'rgb', 'grayscale' or 'ram'"]),
        ("ALE/Pong-v5", ["lives", "int32", "read-only"]),
        ("ALE/Pong-v5 --option=obs_type=ram", ["observation", "Box uint8[128], from 0 to 255"]),
        ("ALE/Pong-v5 --option=preset=envpool", ["reference", "EnvPool"]),
        ("Catch-v0", ["reference", "EnvPool"]),
        ("Hopper-v5", ["healthy_z_range", "(0.7, inf)", "a pair, the lower first"]),
        ("Hopper-v5", ["body_mass", "an array, float64[5]"]),
        ("Pendulum-v1", ["y_init", "1", "a number >= 0"]),
        ("Pendulum-v1 --option=g=[1,2,3]", ["g", "[1, 2, 3] (given)", "a number"]),
        ("MiniGrid-Empty-5x5-v0", ["image: Box uint8[7, 7, 3], from 0 to 255"]),
        ("pgx/tic_tac_toe", ["players", "2, who take turns: player_0, player_1"]),
        ("pgx/tic_tac_toe", ["legal_action_mask", "bool[9]"]),
        ("python/FrozenLake8x8-v1 --option=num_workers=0", ["map_name", "'8x8'"]),
    ],
)
@pytest.mark.usefixtures("folder")
def test_it_has_a_row(arguments, row, run):
    assert row in rows_of(run("info", *arguments.split()))


@pytest.mark.parametrize("env_id", ONE_ID_PER_FAMILY)
def test_it_names_every_field_and_info_and_nothing_private(env_id, run):
    printed, pool = run("info", env_id), shoal.Pool(env_id)
    infos = pool.reset(seed=0)[1].keys() - {"env_id", "elapsed_step"}
    assert {*pool.fields, *infos} <= set(re.findall(r"[\w/]+", printed))
    assert not re.search(r"\s_", printed)
    assert max(map(len, printed.splitlines())) <= 100


@pytest.mark.long
@pytest.mark.usefixtures("folder")
def test_it_takes_a_c_file_with_flags(run):
    Path("mine.c").write_text((ROOT / "examples/nim.c").read_text().replace('"Nim-v0"', "NAME"))
    rows = rows_of(run("info", "mine.c", """--flags=-DNAME='"Mine-v3"'"""))
    assert rows[0] == ["Mine-v3"]
    assert ["action", "Discrete(9)"] in rows


def test_without_an_extra_it_says_what_it_knows_and_what_to_install(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "ale_py", None)
    assert main(["info", "ALE/Pong-v5"]) == 1
    printed = capsys.readouterr()
    assert re.search(r"reference +ale-py\n +options .* repeat_action_probability", printed.out)
    assert "pip install 'shoal[atari]'" in printed.err
