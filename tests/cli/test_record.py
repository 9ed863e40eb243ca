"""`shoal record`."""

import re
import sys
import textwrap
from pathlib import Path

import gymnasium
import imageio.v2
import numpy as np
import pytest

import shoal
from shoal._cli import main, user_code
from shoal._cli.policies import Policy, PolicyActor
from support import ROOT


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


SMALL = "--steps=3", "--height=20", "--output=film.gif"


def write_policy(source):
    """Write agent.py, whose `SEEN` is then the result."""
    Path("agent.py").write_text(f"import numpy as np\nSEEN = []\n{textwrap.dedent(source)}")
    return user_code.load("agent.py").SEEN


@pytest.mark.usefixtures("folder")
def test_a_policy_plays_the_envs_with_their_options(run):
    seen = write_policy("def act(obs): SEEN.append(obs); return obs[:, 2:] / 8")
    run("record", "Pendulum-v1", "--policy=agent.py:act", "--option=g=[2,20]", "--seed=5", *SMALL)
    assert len(seen) == 3
    for index, g in enumerate([2, 20]):
        env = gymnasium.make("Pendulum-v1", g=g)
        obs, _ = env.reset(seed=5 + index)
        for batch in seen:
            np.testing.assert_allclose(batch[index], obs, atol=1e-6)
            obs, *_ = env.step(obs[2:] / 8)
    assert imageio.v2.mimread("film.gif")[0].shape[:2] == (20, 44)


@pytest.mark.usefixtures("folder")
def test_a_policy_may_be_a_method_in_a_module_and_gets_dicts(run):
    Path("agent_of_dicts.py").write_text(
        "class Agent:\n"
        "    def act(self, obs):\n"
        "        self.last = obs\n"
        "        return [1] * len(obs['mission'])\n"
        "agent = Agent()"
    )
    run("record", "MiniGrid-Empty-5x5-v0", "--policy=agent_of_dicts:agent.act", *SMALL)
    assert sys.modules.pop("agent_of_dicts").agent.last["direction"].tolist() == [2] * 4


@pytest.mark.parametrize(
    ("move", "warnings"),
    [("info['legal_action_mask'].argmax(-1)", 0), ("np.zeros(len(obs), int)", 1)],
)
@pytest.mark.usefixtures("folder")
def test_a_policy_may_take_the_info_and_an_illegal_move_gives_one_warning(move, warnings, capsys):
    write_policy(f"def act(obs, info): return {move}")
    envs = shoal.make("pgx/tic_tac_toe", 2)
    act, (obs, info) = PolicyActor(envs, Policy("agent.py:act")), envs.reset(seed=0)
    for _ in range(20):  # through the ends of games
        obs, info = act(obs, info)
    assert capsys.readouterr().err.count("made an illegal move") == warnings


@pytest.mark.parametrize(
    ("source", "policy", "message"),
    [
        ("", "agent.py", "a policy is MODULE:FUNCTION or FILE.py:FUNCTION"),
        ("", "absent.py:act", "there is no file absent.py"),
        ("", "absent:act", "importing absent failed: ModuleNotFoundError"),
        ("", "agent.py:act", "agent.py has no function act"),
        ("act = 3", "agent.py:act", "must be a function, not 3"),
        ("def act(:", "agent.py:act", "(?s)importing agent.py failed.*SyntaxError"),
        ("raise SystemExit(0)", "agent.py:act", "(?s)importing agent.py failed.*SystemExit"),
        ("def act(obs, mask): ...", "agent.py:act", r"or \(obs, info\), not \(obs, mask\)"),
        ("def act(obs): 1 / 0", "agent.py:act", r'failed:\n.*\n.*agent.py", line 1, in act\n'),
        (
            "def act(obs): ...",
            "agent.py:act",
            r"refused .*\n.* Discrete\(2\) for each of the 4 envs",
        ),
        ("def act(obs): return obs", "agent.py:act", r"refused .*\(4, 4\)"),
        ("def act(obs): return [0, 0, 7, 0]", "agent.py:act", "refused .*7"),
    ],
)
def test_a_bad_policy_is_explained_and_an_older_film_stays(source, policy, message, folder, capsys):
    Path("agent.py").write_text(source)
    Path("film.gif").write_text("older")
    assert main(["record", "CartPole-v1", f"--policy={policy}", *SMALL]) == 1
    assert re.search(message, capsys.readouterr().err)
    assert (folder / "film.gif").read_text() == "older"


@pytest.mark.long
@pytest.mark.usefixtures("folder")
def test_it_films_an_env_in_a_c_file(run):
    source = ROOT / "tests/user_envs/drift.c"
    envs = shoal.make(shoal.load_env(source), render_mode="rgb_array")
    envs.reset(seed=0)
    (frame,) = envs.render()
    height, width, _ = frame.shape
    run("record", source, "--num-envs=1", "--steps=1", f"--height={height}", "--output=film.gif")
    assert np.array_equal(imageio.v2.imread("film.gif")[:height, :width, :3], frame)
