"""`shoal bench`."""

import re
from pathlib import Path

import numpy as np
import pytest

import shoal
from shoal._cli import bench, main, target
from shoal._cli.bench import python_envs, timing, workload
from shoal._cli.bench.peers import Peers
from support import ROOT, assert_same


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


def test_bench_scans_envpool_too_where_its_actions_are_32_bit():
    assert "EnvPool" in {contender.name for contender in bench.scan_contenders("CartPole-v1", 4)}


@pytest.mark.long
def test_bench_takes_a_physics(capsys):
    assert main(["bench", "Hopper-v5", "--num-envs=4", "--physics=fast"]) == 0
    assert "Shoal is" in capsys.readouterr().out
    assert main(["bench", "Pusher-v5", "--physics=fast"]) == 1
    assert "a cylinder that collides" in capsys.readouterr().err


def peers_of(name, **options):
    return Peers(target.resolve(name, [], options))


def test_gymnasium_plays_the_same_env_under_options():
    peers = peers_of("Pendulum-v1", g=2.5, max_episode_steps=3)
    (theirs,), ours = peers.gymnasium_envs(2), peers.target.make(2)
    ours.reset(seed=0)
    for actions in bench.draw_actions("Pendulum-v1", 2, 5):
        assert_same(ours.step(actions)[:4], theirs.step(actions)[:4], atol=1e-5)
    assert not peers.left_out


def test_no_gymnasium_env_takes_a_lifted_limit_for_a_short_one():
    made = peers_of("CartPole-v1", max_episode_steps=-1).gymnasium_envs(2)
    assert [envs.step(np.zeros(2, int))[3].any() for envs in made] == [False, False]


@pytest.mark.long
def test_envpool_gets_options_only_where_it_is_the_reference():
    (theirs,) = peers_of("Pong-v5", stack_num=2).envpools(1)
    assert theirs.reset()[0].shape == (1, 2, 84, 84)
    peers = peers_of("Hopper-v5", frame_skip=2)
    assert peers.envpools(1) == []
    assert peers.left_out == {"EnvPool": "it may not play the same env with frame_skip"}


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"m": 2}, "it refused the options: TypeError"),
        ({"g": [1, 2]}, "it cannot give each env its own g"),
        ({"autoreset": "same_step"}, "autoreset is an option of Shoal's own"),
    ],
)
def test_gymnasium_is_left_out_where_it_would_play_another_env(options, reason):
    peers = peers_of("Pendulum-v1", **options)
    assert peers.gymnasium_envs(2) == []
    assert peers.left_out["Gymnasium"].startswith(reason)


@pytest.mark.long
def test_it_names_the_peers_that_it_leaves_out(run):
    printed = run("bench", "Pendulum-v1", "--num-envs=2", "--option=g=2")
    assert re.findall(r"(\w+) .* Shoal is", printed) == ["Gymnasium"]
    assert re.findall(r"(\w+) is left out, as", printed) == ["EnvPool", "gymnax"]


@pytest.mark.usefixtures("folder")
def test_sync_vector_env_gets_a_python_envs_options():
    Path("env.py").write_text(
        "import gymnasium\nMADE = []\n"
        "def make(g=10):\n    MADE.append(g)\n    return gymnasium.make('Pendulum-v1', g=g)"
    )
    peers = peers_of("python/env.py:make", g=3, num_workers=0, max_episode_steps=5)
    envs, made = peers.target.make(2), peers.target.entry.factory.function.__globals__["MADE"]
    made.clear()
    assert [each.name for each in python_envs.contenders(envs, peers)] == ["Shoal", "Gymnasium"]
    assert made == [3, 3]


@pytest.mark.long
@pytest.mark.usefixtures("folder")
def test_it_takes_a_c_file_whose_actions_are_a_tree(run):
    printed = run("bench", ROOT / "tests/user_envs/every_space.c", "--num-envs=4")
    assert len(re.findall(r"Shoal +[\d.]+ . steps/s", printed)) == 2


@pytest.mark.long
@pytest.mark.usefixtures("folder")
def test_an_env_of_ones_own_does_not_race_a_peers_of_the_same_id(run):
    source = (ROOT / "examples/nim.c").read_text()
    Path("mine.c").write_text(source.replace('"Nim-v0"', '"CarRacing-v3"'))
    printed = run("bench", "mine.c", "--num-envs=4")
    assert "Shoal is" not in printed
    assert "Gymnasium is left out, as its CarRacing-v3 is not the env in mine.c" in printed


def test_actions_and_envpools_open_one_pool_between_them(monkeypatch):
    opened, open_pool = [], shoal.Pool
    monkeypatch.setattr(shoal, "Pool", lambda *given: opened.append(given) or open_pool(*given))
    workload.describe_id.cache_clear()
    for _ in range(2):
        assert bench.draw_actions("CartPole-v1", 4).shape == (128, 4)
        assert list(bench.envpools("CartPole-v1", 4))
    assert opened == [("CartPole-v1",)]


class TwoCores:
    """A model of the clocks on a machine where one contender's thread works on after its call."""

    def __init__(self, leftover):
        self.leftover, self.now, self.used, self.busy_until = leftover, 0.0, 0.0, 0.0

    def perf_counter(self):
        return self.now

    def process_time(self):
        return self.used

    def sleep(self, seconds):
        self.used += np.clip(self.busy_until - self.now, 0, seconds)
        self.now += seconds

    def run_and_leave_work(self):
        self.sleep(0.05)
        self.busy_until = self.now + self.leftover

    def run_on_free_cores(self):
        self.sleep(0.1 if self.now < self.busy_until else 0.05)


def race_after(leftover, monkeypatch):
    """Return the rate of a contender whose turns follow those of one that leaves work behind."""
    machine = TwoCores(leftover)
    monkeypatch.setattr(timing, "time", machine)
    first = bench.Contender("first", machine.run_and_leave_work, 1)
    second = bench.Contender("second", machine.run_on_free_cores, 1)
    return bench.race([first, second])["second"]


@pytest.mark.parametrize("leftover", [0, 0.003, 0.11])
def test_a_contender_waits_for_the_last_ones_threads(leftover, monkeypatch):
    assert race_after(leftover, monkeypatch) == pytest.approx(20)


def test_a_thread_that_is_never_idle_gets_a_warning(monkeypatch):
    with pytest.warns(UserWarning, match="a thread stays busy"):
        assert race_after(np.inf, monkeypatch) == pytest.approx(10)


@pytest.mark.parametrize(("seconds", "untimed_runs"), [(0.002, 7), (1, 1)])
def test_waking_after_the_wait_is_not_counted(seconds, untimed_runs, monkeypatch):
    machine, ends = TwoCores(0), []
    monkeypatch.setattr(timing, "time", machine)

    def run():
        is_awake = ends[-1:] == [machine.now]
        machine.sleep(seconds if is_awake else seconds + 0.0005)
        ends.append(machine.now)

    rates = bench.race([bench.Contender("only", run, 1)], rounds=7, seconds=1e-9)
    assert rates["only"] == pytest.approx(1 / seconds, rel=1e-3)
    assert len(ends) == 7 + untimed_runs
