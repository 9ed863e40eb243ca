"""The soak of Python envs, for a fifth of SOAK_SECONDS, while their workers are killed at random.

Every episode must follow from its actions, but for the step at which a kill truncates it.
"""

import collections
import os
import signal
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jax
import numpy as np
import pytest

import shoal
from python_envs.toys import Sum
from soak import gauges
from soak.check_mixture import ALLOWED, SECONDS, SEED, rise
from soak.mishaps import ctrl_c_after
from soak.routes import choose
from support import rows

ROUNDS, WARM_ROUNDS, PLAYERS = 12, 4, 2
NUM_ENVS, STEPS = 6, 50


class Model:
    """What each env of a pool must give next."""

    def __init__(self, pool, counts):
        self.totals, self.has_ended = pool.reset()[0].astype(int), np.zeros(NUM_ENVS, bool)
        self.actions, self.counts = np.ones(NUM_ENVS, int), counts

    def check(self, timestep, ids):
        for row, env in enumerate(ids):
            obs, reward, terminated, truncated = (array[row].item() for array in timestep[:4])
            before, action = self.totals[env], self.actions[env]
            # a worker may die between an env's own step or reset and the end of that command
            if truncated:
                assert (reward, terminated) == (0, False)
                assert obs in (before, 0 if self.has_ended[env] else before + action)
                self.counts["truncations"] += 1
            elif self.has_ended[env]:
                assert (obs, reward, terminated) == (0, 0, False)
            else:
                assert (obs, reward, terminated) == (before + action, action, obs >= Sum.GOAL)
                assert "text" not in timestep[4] or timestep[4]["text"][row] == str(obs)
            self.totals[env], self.has_ended[env] = obs, terminated or truncated
        self.counts["steps"] += len(ids)

    def act(self, random, ids):
        self.actions[ids] = random.integers(1, 10, len(ids))
        return self.actions[ids]


def subsets(pool, model, random):
    for _ in range(STEPS):
        ids = random.permutation(NUM_ENVS)[: random.integers(NUM_ENVS) + 1]
        model.check(pool.step(model.act(random, ids), ids), ids)


def send_and_recv(pool, model, random):
    ids = np.arange(NUM_ENVS)
    for step in range(STEPS, 0, -1):
        pool.send(model.act(random, ids), ids)
        timestep = pool.recv(int(random.integers(1, NUM_ENVS)) if step > 1 else NUM_ENVS)
        model.check(timestep, ids := timestep[4]["env_id"])


SCANS = []


def scan(pool, model, random):
    actions = random.integers(1, 10, (STEPS, NUM_ENVS))
    timesteps = jax.device_get(SCANS[0](pool.xla()[0], actions))
    for step, model.actions in enumerate(actions):
        model.check(rows(timesteps, step), range(NUM_ENVS))


def children():
    lists = (path.read_text() for path in Path("/proc/self/task").glob("*/children"))
    return {int(pid) for text in lists for pid in text.split()}


def play_pool(env_id, random, counts):
    """Play a new pool by every route. A kill comes at some moment of each play."""
    options = {"num_workers": int(random.integers(1, 4)), "restart_workers": True}
    with shoal.Pool(env_id, NUM_ENVS, **options) as pool:
        model = Model(pool, counts)
        for _ in range(3):
            victim = choose(random, pool.call("pid"))
            killer = threading.Timer(random.uniform(0, 0.01), os.kill, (victim, signal.SIGKILL))
            killer.start()
            while killer.is_alive():
                route = choose(random, [subsets, send_and_recv, scan])
                route(pool, model, random)
                counts[route.__name__] += 1
            subsets(pool, model, random)
            counts["kills"] += 1


def ctrl_c_anywhere(env_id, pool, random):
    """Interrupt while a pool is made, or while another steps. That one must still work."""

    def play_until(event, makes):
        while not event.is_set():
            if makes:
                shoal.Pool(env_id, 2, num_workers=1).close()
            pool.step(np.ones(NUM_ENVS))

    makes = random.random() < 0.2
    with ctrl_c_after(random.uniform(0, 1 if makes else 0.01)) as (start_clock, has_landed):
        start_clock()
        play_until(has_landed, makes)
    subsets(pool, Model(pool, collections.Counter()), random)


@pytest.mark.timeout(SECONDS + 600)
@pytest.mark.usefixtures("forget_loaded_envs")
def test_workers_that_are_killed():
    env_id, before = shoal.register_env(Sum), children()
    random, *streams = np.random.default_rng(SEED).spawn(1 + PLAYERS)
    counts, readings = [collections.Counter() for _ in streams], []

    def keep_playing(own_random, own_counts):
        while time.monotonic() < end:
            play_pool(env_id, own_random, own_counts)
        gauges.fill_small_caches()

    with (
        warnings.catch_warnings(),
        shoal.Pool(env_id, NUM_ENVS, num_workers=2) as pool,
        ThreadPoolExecutor(PLAYERS) as threads,
    ):
        warnings.filterwarnings("ignore", "env .* was restarted")
        pool.reset()
        step = pool.xla()[3]
        SCANS[:] = [jax.jit(lambda handle, actions: jax.lax.scan(step, handle, actions)[1])]
        for _ in range(ROUNDS):
            end = time.monotonic() + SECONDS / 5 / ROUNDS
            players = threads.map(keep_playing, streams, counts)
            while time.monotonic() < end:
                ctrl_c_anywhere(env_id, pool, random)
            list(players)
            readings.append(gauges.read_all())

    total = sum(counts, collections.Counter())
    print("\nworkers:", ", ".join(f"{name} {count}" for name, count in sorted(total.items())))
    rises = {name: rise([each[name] for each in readings[WARM_ROUNDS:]]) for name in ALLOWED}
    assert {name: rose for name, rose in rises.items() if rose > ALLOWED[name]} == {}
    assert children() == before
    assert all(total[name] for name in ("subsets", "send_and_recv", "scan", "kills", "truncations"))
