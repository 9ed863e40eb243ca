"""Ctrl-C and other signals during a long call, and the order in which threads are served."""

import functools
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import shoal
from support import PROBE, assert_same, in_child, interrupt, rows, signal_soon, started, wait_until

HELD, QUICK = [[0, -1]], [[0, 0]]
UNUSABLE = "was interrupted; reset it first"
FORKED = "when this process was forked"

# No grid fits these options, so each reset searches for long before it fails.
IMPOSSIBLE = {"id": "MiniGrid-MultiRoom-N6-v0", "width": 8, "height": 8}


def sleepy(count, seconds):
    """Return the probe's actions for steps that take `seconds` each."""
    return np.tile([0.01, seconds], (count, 1))


signalled = functools.partial(signal_soon, seconds=0.03)


@pytest.mark.parametrize("threads", [1, 3])
def test_an_interrupted_step_still_counts(probe, threads):
    count = 160 * threads
    pool, twin = (started(PROBE, count, num_threads=threads, side=2) for _ in range(2))
    ids = np.random.default_rng(0).permutation(count)[1:]
    interrupt(lambda: pool.step(sleepy(count - 1, 0.005), ids))
    interrupt(pool.snapshot)  # which is stepping the rest
    with pytest.raises(ValueError, match="unknown reset option"):
        pool.reset(options={"refused": 1})
    twin.step(sleepy(count - 1, 0), ids)
    assert pool.snapshot() == twin.snapshot()
    assert_same(pool.step(sleepy(count, 0)), twin.step(sleepy(count, 0)))


@pytest.mark.parametrize("call", ["reset", "restore", "close"])
def test_replacing_every_env_skips_the_rest_of_an_interrupted_step(gate, call):
    pool, twin = (started(PROBE, 2000, num_threads=1, side=2) for _ in range(2))
    actions = sleepy(2000, 0.02)
    actions[-1] = HELD[0]  # a step that would never end
    interrupt(lambda: pool.step(actions))
    if call == "close":
        pool.close()
    else:
        pool.reset(seed=0) if call == "reset" else pool.restore(twin.snapshot())
        assert pool.step(sleepy(2000, 0))[4]["elapsed_step"].tolist() == [1] * 2000
    assert gate.probe_count_held() == 0


@pytest.mark.filterwarnings("ignore:env .* failed")
@pytest.mark.parametrize("call", ["reset", "async_reset", "masked", "vector"])
def test_an_interrupted_reset_needs_another(call):
    envs = shoal.make(num_envs=2000, num_threads=1, **IMPOSSIBLE)
    pool, mask = envs.pool, {"reset_mask": np.ones(2000, bool)}
    calls = {"vector": envs.reset, "masked": lambda: pool.reset(options=mask)}
    interrupt(calls.get(call) or getattr(pool, call))
    with pytest.raises(RuntimeError, match=UNUSABLE):
        pool.step([0], [0])
    with pytest.raises(RuntimeError, match="would find 0"):
        pool.recv(1)
    assert_same(pool.reset(seed=3, env_id=[0]), shoal.Pool(**IMPOSSIBLE).reset(seed=3))


@pytest.mark.long
@pytest.mark.filterwarnings("ignore:env .* failed")
def test_a_step_whose_envs_all_reset_slowly_is_interrupted():
    pool = shoal.Pool(num_envs=60, num_threads=1, max_episode_steps=1, **IMPOSSIBLE)
    pool.reset(seed=0)
    pool.step(np.zeros(60))
    interrupt(lambda: pool.step(np.zeros(60)))
    assert pool.step(np.zeros(60))[4]["elapsed_step"].tolist() == [1] * 60


SLOW_TO_OPEN = """
#include <string.h>
#include <time.h>
#include <shoal/env.h>
static int opened;
static void* open_scratch(const void* model) {
  nanosleep(&(struct timespec){0, 20000000}, NULL);
  opened++;
  return &opened;
}
static void reset(const shoal_data* data, size_t row, const shoal_option* options) {
  ((int32_t*)data->state[0])[row] = opened;
}
static void step(const shoal_data* data, size_t first, size_t count, const shoal_transition* io) {}
static void observe(const shoal_data* data, size_t first, size_t count, void* const* outputs) {
  memcpy(outputs[0], (int32_t*)data->state[0] + first, count * sizeof(int32_t));
}
SHOAL_ENV(
    .name = "SlowToOpen-v0", .open_scratch = open_scratch, .reset = reset, .step = step,
    .observe = observe, .layout = {.action = {"action", SHOAL_INT32, .choices = 2},
    .state = {{"opened", SHOAL_INT32}}, .outputs = {{"obs", SHOAL_INT32}}});
"""


def test_making_a_pool_of_many_threads_is_interrupted(tmp_path, forget_loaded_envs):
    (tmp_path / "slow.c").write_text(SLOW_TO_OPEN)
    env_id = shoal.load_env(tmp_path / "slow.c", flags=["-D_GNU_SOURCE"])
    interrupt(lambda: shoal.Pool(env_id, 500, num_threads=500))
    assert shoal.Pool(env_id).reset()[0] < 500


@pytest.mark.parametrize("threads", [1, 3])
def test_a_handler_that_returns_changes_no_result(probe, threads):
    count, seen = 60 * threads, []
    pool, twin = (started(PROBE, count, num_threads=threads, side=2) for _ in range(2))
    ids = np.random.default_rng(0).permutation(count)
    with signalled(lambda: seen.append(True)):
        timestep = pool.step(sleepy(count, 0.005), ids)
    assert seen
    assert_same(timestep, twin.step(sleepy(count, 0), ids))


@pytest.mark.parametrize("on_a_thread", [False, True])
def test_a_handler_that_uses_the_pool_comes_after_the_call(probe, on_a_thread):
    pool, twin = (started(PROBE, 40, num_threads=1, side=2) for _ in range(2))
    seen = []

    def step_and_close():
        seen.append(pool.step(sleepy(40, 0)))
        pool.close()

    def join_a_thread():
        with ThreadPoolExecutor(1) as threads:
            threads.submit(step_and_close).result()

    with signalled(join_a_thread if on_a_thread else step_and_close):
        first = pool.step(sleepy(40, 0.005))
    assert_same([first, *seen], [twin.step(sleepy(40, 0)) for _ in range(2)])


def test_a_handler_may_use_the_pool_that_its_thread_is_waiting_for(gate):
    pool, seen = started(PROBE), []

    def open_gate_and_step():
        gate.probe_close_gate(False)
        seen.append(pool.step(QUICK, [1]))

    with ThreadPoolExecutor(1) as threads:
        threads.submit(pool.step, HELD, [0])
        wait_until(gate.probe_count_held)
        with signalled(open_gate_and_step):
            seen.append(pool.step(QUICK, [1]))
    assert [timestep[4]["elapsed_step"][0] for timestep in seen] == [1, 2]


def outcome_in_child_of_handler(call, before_fork=lambda: None, in_parent=lambda: None):
    """Fork in a handler during `call`, and return what the call comes to in the child."""
    children, (reader, writer) = [], os.pipe()

    def fork():
        before_fork()
        children.append(os.fork())
        if children[0]:
            in_parent()
        else:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(20)

    with signalled(fork):
        outcome = "a result"
        try:
            call()
        except RuntimeError as error:
            outcome = str(error)
        finally:
            if children == [0]:
                os.write(writer, outcome.encode())
                os._exit(0)
    assert outcome == "a result"
    os.close(writer)
    os.waitpid(children[0], 0)
    with os.fdopen(reader) as pipe:
        return pipe.read()


@pytest.mark.parametrize("is_overtaken", [False, True])
def test_a_call_fails_in_the_child_of_a_handler_that_forks(gate, is_overtaken):
    pool = started(PROBE, 40, num_threads=1, side=2)
    actions = np.concatenate([sleepy(39, 0.005), HELD])

    def let_a_thread_overtake():
        if is_overtaken:
            threading.Thread(target=pool.snapshot).start()
            wait_until(gate.probe_count_held)
        else:
            gate.probe_close_gate(False)

    outcome = outcome_in_child_of_handler(
        lambda: pool.step(actions), let_a_thread_overtake, lambda: gate.probe_close_gate(False)
    )
    assert FORKED in outcome


def test_a_wait_for_the_pool_fails_in_the_child_of_a_handler_that_forks(gate):
    pool = started(PROBE)
    with ThreadPoolExecutor(1) as threads:
        threads.submit(pool.step, HELD, [0])
        wait_until(gate.probe_count_held)
        outcome = outcome_in_child_of_handler(
            lambda: pool.step(QUICK, [1]), in_parent=lambda: gate.probe_close_gate(False)
        )
    assert FORKED in outcome


def test_the_thread_that_forked_is_interrupted_in_the_child(gate):
    def play():
        pool, actions = started(PROBE, 2000, num_threads=1, side=2), sleepy(2000, 0.02)
        actions[-1] = HELD[0]  # a step that would never end
        interrupt(lambda: pool.step(actions))
        return "interrupted"

    outcomes = []
    thread = threading.Thread(target=lambda: outcomes.append(in_child(play)))
    thread.start()
    thread.join()
    assert outcomes == ["interrupted"]


def test_threads_keep_their_order_through_a_long_wait(gate):
    pool, arrived = started(PROBE), [threading.Event() for _ in range(4)]

    def wait_in_line(place):
        if place:
            arrived[place - 1].wait()
            time.sleep(0.13)
        arrived[place].set()
        return rows(pool.step(QUICK, [1]), 0)[4]["elapsed_step"]

    def open_gate():
        arrived[-1].wait()
        time.sleep(0.13)
        gate.probe_close_gate(False)

    with ThreadPoolExecutor(5) as threads:
        threads.submit(pool.step, HELD, [0])
        wait_until(gate.probe_count_held)
        threads.submit(open_gate)
        others = [threads.submit(wait_in_line, place) for place in (0, 2, 3)]
        main = wait_in_line(1)  # only this thread polls for Ctrl-C
    assert [main, *(other.result() for other in others)] == [2, 1, 3, 4]
