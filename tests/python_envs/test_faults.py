"""Exceptions, crashes, hangs and Ctrl-C, in Python envs."""

import os
import re
import signal
import threading
import traceback

import numpy as np
import pytest

import shoal
from python_envs import toys
from python_envs.toys import BLOCKS, CRASHES, FINE, RAISES, RETURNS, Faulty
from shoal import wrappers as w
from support import in_child, interrupt, long_but, signal_soon


@pytest.fixture
def faulty(opened, tmp_path):
    """Return a function that makes a pool of four `Faulty` envs, and resets it."""

    def make(**options):
        env_id = shoal.register_env(Faulty, info={})
        pool = opened(shoal.Pool(env_id, 4, hold=tmp_path / "hold", **{"num_workers": 2} | options))
        pool.reset()
        (tmp_path / "hold").touch()
        return pool

    yield make
    (tmp_path / "hold").unlink(missing_ok=True)


def steps_of(results):
    return results[0]["arm"]["steps"].ravel().tolist()


def text_of(caught):
    return "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("workers", [0, 2])
def test_an_exception_has_its_traceback_and_index_and_truncates_that_env(faulty, workers):
    pool = faulty(num_workers=workers)
    with pytest.raises(KeyError, match="asked for") as caught:
        pool.step([FINE, FINE, RAISES, RAISES])
    assert 'raise KeyError("asked for")' in text_of(caught)
    assert "Raised by env 2 of python/Faulty, in step. Envs [3] failed too." in text_of(caught)
    assert caught.value.shoal_results[3].tolist() == [False, False, True, True]
    assert steps_of(pool.step([FINE] * 4)) == [2, 2, 0, 0]

    pool.send([RAISES], [1])
    with pytest.raises(KeyError, match="asked for") as caught:
        pool.recv(1)
    assert caught.value.shoal_results[4]["env_id"].tolist() == [1]
    with pytest.raises(AttributeError, match="nothing") as caught:
        pool.call("nothing", env_ids=[3])
    assert "Raised by env 3" in text_of(caught)
    assert steps_of(pool.step([FINE] * 4)) == [3, 0, 1, 1]


def test_a_vector_envs_exception_has_the_results_of_its_step(make):
    envs = make(Faulty, 2, num_workers=0, autoreset="same_step", hold="nowhere")
    envs.reset()
    with pytest.raises(KeyError) as caught:
        envs.step([FINE, RAISES])
    _, reward, _, truncated, info = caught.value.shoal_results
    assert (reward.tolist(), truncated.tolist()) == ([1, 0], [False, True])
    assert info["_final_obs"].tolist() == [False, True]


@pytest.mark.parametrize("mode", ["next_step", "same_step", "disabled"])
def test_an_env_whose_reset_raised_is_not_stepped(faulty, mode):
    pool = faulty(num_workers=0, autoreset=mode)
    pool.step([FINE] * 4)
    with pytest.raises(KeyError, match=r"Raised by env 1 .* in reset"):
        pool.reset(options={"action": RAISES}, env_id=[1])
    results = pool.step([FINE, RAISES, FINE, FINE])
    assert results[3].tolist() == [False, True, False, False]
    pool.reset(env_id=[1])
    assert steps_of(pool.step([FINE] * 4)) == [3, 1, 3, 3]


def test_an_exception_that_cannot_come_across_becomes_a_runtime_error(faulty):
    pool = faulty(num_workers=1)
    for action, words in (toys.RAISES_ODDLY, "UnpicklableError: 1 and 2"), (toys.EXITS, "Exit: 3"):
        with pytest.raises(RuntimeError, match=words):
            pool.step([action, FINE, FINE, FINE])
        pool.reset()


GOOD = {"arm": {"steps": [1]}}


@pytest.mark.parametrize(
    ("returned", "words"),
    [
        (
            ({"arm": {"steps": [1, 2]}}, 0, 0, 0, {}),
            "obs['arm']['steps'] must have shape (1,), but has (2,)",
        ),
        (
            ({"arm": {"steps": [300]}}, 0, 0, 0, {}),
            "obs['arm']['steps'] must be uint8, which cannot hold 300",
        ),
        (({"arm": {"steps": [0.5]}}, 0, 0, 0, {}), "cannot hold 0.5"),
        (
            ({"arm": {"steps": None}}, 0, 0, 0, {}),
            "obs['arm']['steps'] must hold numbers, but is None",
        ),
        (({"arm": {}}, 0, 0, 0, {}), "the observation has no obs['arm']['steps']"),
        ((GOOD, None, 0, 0, {}), "A reward must be one number"),
        ((GOOD, 0, np.ones(2), 0, {}), "each flag one bool"),
        ((GOOD, 0, 0, 0, [1]), "the info must be a dict"),
        ((GOOD, 0, 0, 0, {"lock": threading.Lock()}), "['lock'], cannot be pickled"),
        ((GOOD, 0, 0, {}), "not in old gym"),
    ],
)
def test_a_result_that_does_not_fit_is_an_error_that_says_where(opened, returned, words):
    class Wrong(Faulty):
        def step(self, action):
            self.returned = returned
            return super().step(action)

    pool = opened(shoal.Pool(shoal.register_env(Wrong, info={}), 2, num_workers=0))
    pool.reset()
    with pytest.raises((TypeError, ValueError), match=re.escape(words)):
        pool.step([FINE, RETURNS])
    assert steps_of(pool.step([FINE, FINE])) == [2, 0]


@pytest.mark.parametrize(
    ("action", "options", "words"),
    [
        (CRASHES, {}, "the worker of envs 2 to 3 was killed by SIGKILL, in env 3"),
        (
            BLOCKS,
            {"worker_timeout": 0.5},
            "envs 2 to 3 passed the worker_timeout of 0.5 s, in env 3",
        ),
    ],
)
def test_a_lost_worker_closes_the_pool_and_says_why(faulty, action, options, words):
    pool = faulty(**options)
    other = pool.call("pid")[0]
    for _ in range(2):
        with pytest.raises(RuntimeError, match=f"{words}; .* restart_workers=True"):
            pool.step([FINE, FINE, FINE, action])
    with pytest.raises(ProcessLookupError):
        os.kill(other, 0)


@pytest.mark.parametrize(
    ("mode", "action"),
    long_but(
        [("next_step", CRASHES)],
        [("next_step", CRASHES), ("same_step", BLOCKS), ("same_step", None)],
    ),
)
def test_a_restarted_worker_has_its_episodes_truncated(faulty, mode, action):
    options = {"restart_workers": True, "wrappers": [w.RecordEpisodeStatistics()]}
    pool = faulty(autoreset=mode, worker_timeout=2, **options)
    for _ in range(3):
        pool.step([FINE] * 4)
    if action is None:
        os.kill(pool.call("pid")[2], signal.SIGKILL)
    with pytest.warns(RuntimeWarning, match="env 2 failed.* so did 3.* was restarted"):
        results = pool.step([FINE, FINE, action or FINE, FINE])
    _, reward, terminated, truncated, info = results
    assert steps_of([info.get("final_obs", results[0])]) == [4, 4, 3, 3]
    assert (reward.tolist(), terminated.any(), truncated.tolist()) == (
        [1, 1, 0, 0],
        False,
        [0, 0, 1, 1],
    )
    assert info["episode"]["r"].tolist() == [0, 0, 3, 3]
    restarted = int(mode == "same_step")
    assert steps_of(pool.step([FINE] * 4)) == [5, 5, restarted, restarted]


@pytest.mark.long
def test_an_env_that_crashes_every_time_is_given_up(faulty):
    pool = faulty(restart_workers=True)
    with pytest.raises(RuntimeError, match="SIGKILL, in env 1, 3 times in a row"):
        pool.reset(options={"action": CRASHES}, env_id=[1])


@pytest.mark.long
def test_the_timeout_is_for_each_env_and_not_for_the_call(faulty):
    assert (
        steps_of(faulty(num_workers=1, worker_timeout=3).step([toys.LOSES_A_SECOND] * 4)) == [1] * 4
    )


def test_a_call_that_ctrl_c_interrupts_still_counts(faulty, tmp_path):
    pool = faulty()
    interrupt(lambda: pool.step([FINE, BLOCKS, FINE, FINE]))
    interrupt(pool.reset)
    (tmp_path / "hold").unlink()
    assert steps_of(pool.step([FINE] * 4)) == [2] * 4

    (tmp_path / "hold").touch()
    pool.send([BLOCKS], [0])
    interrupt(lambda: pool.recv(1))
    (tmp_path / "hold").unlink()
    assert steps_of(pool.recv(1)) == [3]


def test_ctrl_c_in_the_callers_process_truncates_the_env_that_it_hit(faulty):
    pool = faulty(num_workers=0)
    interrupt(lambda: pool.step([FINE, BLOCKS, FINE, FINE]))
    assert steps_of(pool.step([FINE] * 4)) == [2, 0, 2, 2]


def test_ctrl_c_in_the_callers_process_is_not_hidden_by_a_send_or_an_exception(faulty):
    pool = faulty(num_workers=0)
    interrupt(lambda: pool.step([RAISES, BLOCKS, FINE, FINE]))
    pool.reset()
    interrupt(lambda: pool.send([BLOCKS], [0]))
    assert pool.recv(1)[3].tolist() == [True]


def test_an_interrupted_async_reset_leaves_its_results_for_recv(faulty, tmp_path):
    pool = faulty()
    interrupt(lambda: pool.async_reset(options={"action": BLOCKS}))
    (tmp_path / "hold").unlink()
    assert steps_of(pool.recv()) == [0] * 4
    assert steps_of(pool.step([FINE] * 4)) == [1] * 4


def test_an_exception_whose_results_are_dropped_gives_a_warning(faulty, tmp_path):
    pool = faulty()
    interrupt(lambda: pool.step([RAISES, FINE, FINE, BLOCKS]))
    (tmp_path / "hold").unlink()
    with pytest.warns(RuntimeWarning, match="env 0 raised an exception in step: KeyError"):
        pool.step([FINE] * 4)
    pool.send([RAISES], [2])
    with pytest.warns(RuntimeWarning, match="env 2 raised an exception in step: KeyError"):
        pool.reset()


@pytest.mark.parametrize("workers", [0, 1])
def test_a_signal_handler_that_uses_the_pool_does_not_wait_for_itself(faulty, tmp_path, workers):
    pool, seen = faulty(num_workers=workers), []

    def handle():
        (tmp_path / "hold").unlink()
        for call in lambda: pool.call("steps"), lambda: pool.step([FINE] * 4):
            try:
                seen.append(call())
            except RuntimeError as error:
                seen.append("in the middle of a call" in str(error))

    with signal_soon(handle):
        assert steps_of(pool.step([BLOCKS, FINE, FINE, FINE])) == [1] * 4
    assert seen == [(1, 1, 1, 1) if workers else True, True]


@pytest.mark.long
@pytest.mark.parametrize("closer", ["handler", "thread"])
def test_closing_does_not_wait_for_a_stuck_env(faulty, closer):
    pool = faulty(num_workers=1)
    pid = pool.call("pid")[0]
    thread = threading.Thread(target=pool.close)
    handler = thread.start if closer == "thread" else pool.close
    with signal_soon(handler), pytest.raises(RuntimeError, match="the pool is closed"):
        pool.step([BLOCKS] * 4)
    if closer == "thread":
        thread.join()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


@pytest.mark.long
def test_a_restart_in_a_call_keeps_the_other_envs_replies(faulty, tmp_path):
    pool = faulty(num_workers=1, restart_workers=True)
    pool.step([FINE], [1])
    with pytest.warns(RuntimeWarning, match="was restarted"):
        assert pool.call("evaluate", "os._exit(1) if self.steps else 7") == (7,) * 4


def test_a_forked_child_is_refused_and_harms_nothing(faulty):
    pool = faulty(num_workers=1)
    assert "forked process" in str(in_child(lambda: pool.step([FINE] * 4)))
    assert in_child(pool.close) is None
    assert steps_of(pool.step([FINE] * 4)) == [1] * 4
    pool.close()
    with pytest.raises(RuntimeError, match="the pool is closed"):
        pool.step([FINE] * 4)


def test_a_failure_to_make_an_env_arrives_with_its_traceback(make):
    def broken():
        raise FileNotFoundError("no level")

    with pytest.raises(FileNotFoundError, match="no level") as caught:
        make(broken, 2, num_workers=1)
    assert "in broken" in text_of(caught)
    with pytest.raises(
        RuntimeError, match="env 0 exited with status 7 while it made and tried its envs"
    ):
        make(lambda: os._exit(7), 1)
    with pytest.raises(TypeError, match="cloudpickle"):
        make(Faulty, 1, hold=threading.Lock())
