"""The soak test: all routes at once for SOAK_SECONDS, with right results and flat resource use.

SOAK_SEED decides the episodes and each thread's choices, though not how the threads interleave.
"""

import collections
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest

from shoal._env_base import EnvBase
from soak import gauges, mishaps, routes
from soak.recordings import Script, record_all
from soak.routes import choose

SECONDS = float(os.environ.get("SOAK_SECONDS", "600"))
SEED = int(os.environ.get("SOAK_SEED", "0"))
ROUNDS, WARM_ROUNDS, PLAYERS = 20, 4, 3

ON_ANY_THREAD = [
    routes.vector_env,
    routes.subsets,
    routes.send_and_recv,
    routes.snapshots,
    routes.pickles,
    routes.as_envpool,
    routes.handles,
    routes.pure_form,
    mishaps.bad_input,
    mishaps.bad_input_under_jit,
    mishaps.shared_pool,
]
ON_THE_MAIN_THREAD = [mishaps.forks, mishaps.ctrl_c_anywhere]
# For the other ids, EnvPool's interface follows EnvPool's variant, which is not what was recorded.
ENVPOOL_IDS = ["CartPole-v1", "Pendulum-v1", "Pong-v5", "ReacherEasy-v1"]

# How much each gauge may rise, however long the run. The heap's share is for glibc's caches in
# XLA's threads, which count as in use; a few dozen of the smallest pools would exceed it.
ALLOWED = {
    "heap bytes": 1 * gauges.MB,
    "resident bytes": 30 * gauges.MB,
    "code bytes": 0,
    "Python blocks": 1000,
    "threads": 0,
    "descriptors": 0,
}


def fill_work_spaces(recording):
    """Make all the threads' calls overlap, so that a pure env allocates its last workspace now.

    It keeps a workspace for each concurrent call, and the soak seldom overlaps them all.
    """
    env, actions = routes.make_pure(recording.env_id), recording.actions[:, [0] * 64]

    def keep_calling(end):
        while time.monotonic() < end:
            jax.block_until_ready(routes.roll_out(env, np.arange(64), actions))

    keep_calling(time.monotonic() + 0.1)  # compiles
    with ThreadPoolExecutor(PLAYERS) as threads:
        list(threads.map(keep_calling, [time.monotonic() + 2] * PLAYERS))


class Mixture:
    def __init__(self, probe):
        self.probe = probe
        self.random, *self.streams = np.random.default_rng(SEED).spawn(1 + PLAYERS)
        self.recordings = record_all(self.random)
        self.counts, self.counting = collections.Counter(), threading.Lock()

    def count(self, *names):
        with self.counting:
            self.counts.update(names)

    def cases(self, ways):
        return [
            (way, recording, size)
            for way in ways
            for recording in self.recordings
            for size in recording.sizes
            if way is not routes.as_envpool or recording.env_id in ENVPOOL_IDS
        ]

    def play(self, case, random):
        way, recording, size = case
        way(Script(recording, size, random), random)
        self.count(way.__name__, recording.env_id)

    def warm_up(self):
        """Compile every program, and fill every cache."""
        for case in self.cases(ON_ANY_THREAD):
            self.play(case, self.random)
        for recording in self.recordings:
            fill_work_spaces(recording)

    def play_round(self, threads, seconds):
        end = time.monotonic() + seconds

        def keep_playing(random):
            cases = self.cases(ON_ANY_THREAD)
            while time.monotonic() < end:
                self.play(choose(random, cases), random)
            gauges.fill_small_caches()

        players = [threads.submit(keep_playing, random) for random in self.streams]
        mishaps.ctrl_c_in_a_wait(self.probe)
        self.count("ctrl_c_in_a_wait")
        while time.monotonic() < end:
            for way in ON_THE_MAIN_THREAD:
                self.play(choose(self.random, self.cases([way])), self.random)
        for player in players:
            player.result()


def rise(values):
    """Return how far the minimum has risen. Leaks count; brief peaks and ending threads do not."""
    quarter = len(values) // 4
    return min(values[-quarter:]) - min(values[:quarter])


@pytest.mark.timeout(SECONDS + 600)
@pytest.mark.usefixtures("forget_loaded_envs")
def test_the_mixture(probe, monkeypatch):
    mixture = Mixture(probe)
    mixture.warm_up()
    mixture.counts.clear()
    opened, open_envs = [], EnvBase._open

    def count_and_open(self, *arguments):
        open_envs(self, *arguments)
        opened[-1][type(self._core).__name__] += 1

    monkeypatch.setattr(EnvBase, "_open", count_and_open)
    readings = []
    with ThreadPoolExecutor(PLAYERS) as threads:
        for _ in range(ROUNDS):
            opened.append(collections.Counter())
            mixture.play_round(threads, SECONDS / ROUNDS)
            readings.append(gauges.read_all())

    made = sum(opened, collections.Counter())
    print(f"\n{SECONDS:g} s, seed {SEED}: {made['Pool']} pools and {made['Pure']} pure envs")
    print(", ".join(f"{name} {count}" for name, count in sorted(mixture.counts.items())))
    rises = {}
    for name, allowed in ALLOWED.items():
        values = [reading[name] for reading in readings[WARM_ROUNDS:]]
        rises[name] = rise(values)
        print(f"{name}: {min(values):,} to {max(values):,}; rose {rises[name]:,} of {allowed:,}")
    assert {name: rose for name, rose in rises.items() if rose > ALLOWED[name]} == {}
    assert all(mixture.counts[way.__name__] for way in ON_ANY_THREAD + ON_THE_MAIN_THREAD)
    assert made["Pool"] >= 2000 * SECONDS / 600
