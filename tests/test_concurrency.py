"""Threads, Ctrl-C and fork."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import shoal
from support import PROBE, assert_same, in_child, interrupt, rows, run_python, started, wait_until

HELD, QUICK = [[0, -1]], [[0, 0]]


def test_threads_on_one_pool_are_served_one_at_a_time():
    pool, twin = started(num_envs=6000), started(num_envs=6000)
    actions = np.ones(6000, np.int32)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: pool.step(actions), range(400)))
    for _ in range(400):
        twin.step(actions)
    assert_same(pool.step(actions), twin.step(actions))


def test_pools_on_many_threads_share_the_workers():
    def play(threads):
        pool = started("Acrobot-v1", 3000, num_threads=threads)
        for t in range(50):
            pool.send(np.full(3000, t % 3))
            pool.recv()
            timestep = pool.step(np.full(3000, t % 2))
        return timestep

    with ThreadPoolExecutor(4) as threads:
        for timestep in threads.map(play, [2, 3, 4, 5]):
            assert_same(timestep, play(1))


@pytest.mark.parametrize("call", ["recv", "reset"])
def test_ctrl_c_interrupts_a_wait_for_envs_and_loses_nothing(gate, call):
    pool = started(PROBE, 4, 1)
    pool.send(HELD, [2])
    wait_until(gate.probe_count_held)
    interrupt(getattr(pool, call))
    gate.probe_close_gate(False)
    assert_same(pool.recv(), started(PROBE).step(QUICK, [2]))


def test_ctrl_c_interrupts_a_wait_for_another_thread(gate):
    pool = started(PROBE)
    with ThreadPoolExecutor(1) as threads:
        stuck = threads.submit(pool.step, HELD, [0])
        wait_until(gate.probe_count_held)
        try:
            interrupt(lambda: pool.step(QUICK, [1]))
            interrupt(pool.close)
        finally:
            gate.probe_close_gate(False)
        stuck.result()
    assert pool.step(QUICK, [1])[4]["elapsed_step"] == [1]


def test_an_idle_pool_works_in_a_forked_child():
    pool = started(num_envs=100_000, num_threads=3)
    actions = np.ones(100_000, np.int32)

    def play():
        pool.step(actions)
        pool.send(actions)
        return rows(pool.recv(), slice(None, None, 99))

    play()
    assert_same(in_child(play), play())


@pytest.mark.parametrize("call", ["send", "step"])
def test_a_busy_pool_refuses_in_the_child_and_goes_on_in_the_parent(gate, call):
    pool = started(PROBE)

    def use_a_new_pool():
        pool.close()
        return started(PROBE).step(QUICK * 4)

    with ThreadPoolExecutor(1) as threads:
        busy = threads.submit(getattr(pool, call), HELD, [0])
        wait_until(gate.probe_count_held)
        try:
            refusal, fresh = in_child(pool.reset), in_child(use_a_new_pool)
        finally:
            gate.probe_close_gate(False)
        timestep = busy.result() or pool.recv(1)

    assert isinstance(refusal, RuntimeError)
    assert "forked" in str(refusal)
    assert_same(fresh, started(PROBE).step(QUICK * 4))
    assert_same(timestep, rows(fresh, [0]))


def test_forks_amid_work_never_hang():
    stop = threading.Event()

    def churn():
        while not stop.is_set():
            pool = shoal.Pool("Acrobot-v1", 2000, 500)
            pool.async_reset()
            pool.send(np.ones(500), pool.recv()[4]["env_id"])

    def play():
        return started("Acrobot-v1", 9000).step(np.ones(9000))[0].sum()

    with ThreadPoolExecutor(2) as threads:
        churning = [threads.submit(churn) for _ in range(2)]
        try:
            sums = {in_child(play) for _ in range(20)}
        finally:
            stop.set()
    assert sums == {play()}
    assert [future.result() for future in churning] == [None, None]


def test_a_process_exits_cleanly_with_envs_in_flight():
    printed = run_python("""
        import threading, numpy as np, shoal
        pools = [shoal.Pool("Acrobot-v1", 500_000) for _ in range(2)]
        for pool in pools:
            pool.reset()
        def spin():
            while True:
                pools[0].step(np.ones(500_000))
        threading.Thread(target=spin, daemon=True).start()
        pools[1].send(np.ones(500_000))
        print("sent")
    """)
    assert printed == "sent\n"


def test_the_default_thread_count_follows_the_affinity_mask():
    printed = run_python("""
        import os, shoal
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        print(shoal.Pool("CartPole-v1", 1000).num_threads)
    """)
    assert printed == "1\n"
