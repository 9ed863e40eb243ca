"""A fork waits for other threads' imports and locks, so that the child inherits none held."""

import os
import pathlib
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import shoal
from shoal import _extras, _forks
from shoal._toolchain import build
from support import in_child, wait_until


def test_a_child_can_take_a_lock_that_another_thread_held():
    lock, is_held, finished = _forks.Lock(), threading.Event(), []

    def hold():
        with lock.held():
            is_held.set()
            time.sleep(0.1)
            with lock.held(), _forks.delayed():  # nested blocks go on while a fork waits
                finished.append(True)

    def take():
        with lock.held():
            return finished

    with ThreadPoolExecutor(1) as threads:
        threads.submit(hold)
        is_held.wait()
        assert in_child(take) == [True]


def test_a_child_can_import_what_another_thread_was_importing(tmp_path, monkeypatch):
    source = "import os, time\nos.environ['SLOW_IMPORT'] = 'begun'\ntime.sleep(0.1)\nDONE = 7\n"
    (tmp_path / "slow_import.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("SLOW_IMPORT", "")
    with ThreadPoolExecutor(1) as threads:
        threads.submit(_extras.require, "slow_import", "none")
        wait_until(lambda: os.environ["SLOW_IMPORT"])
        assert in_child(lambda: _extras.require("slow_import", "none").DONE) == 7


def test_a_child_holds_no_pipe_of_another_threads_build(tmp_path, monkeypatch):
    source, pipes, make_pipe = tmp_path / "a.c", [], os.pipe
    source.write_text(f"// {tmp_path}")

    def slow_pipe():
        ends = make_pipe()
        if threading.current_thread() is not threading.main_thread() and not pipes:
            pipes.append(os.fstat(ends[1]))
            time.sleep(0.1)
        return ends

    def holds_pipe():
        return any(
            path.exists() and os.path.samestat(path.stat(), pipes[0])
            for path in pathlib.Path("/proc/self/fd").iterdir()
        )

    monkeypatch.setattr(os, "pipe", slow_pipe)
    with ThreadPoolExecutor(1) as threads:
        threads.submit(build.library, source, [])
        wait_until(lambda: pipes)
        assert in_child(holds_pipe) is False


def test_a_child_does_not_wait_for_a_pools_lock_that_another_thread_holds():
    lock, is_held, may_leave = _forks.PoolLock(), threading.Event(), threading.Event()

    def hold():
        with lock.held():
            is_held.set()
            may_leave.wait()

    def take():
        with lock.held():
            return lock.is_inherited()

    with ThreadPoolExecutor(1) as threads:
        threads.submit(hold)
        is_held.wait()
        try:
            assert in_child(take) is True
        finally:
            may_leave.set()
    assert take() is False


def test_a_child_can_read_a_property_that_another_thread_was_computing():
    has_begun = threading.Event()

    class Slow:
        @_forks.cached_property
        def process(self):
            has_begun.set()
            time.sleep(0.1)
            return os.getpid()

    slow = Slow()
    with ThreadPoolExecutor(1) as threads:
        threads.submit(lambda: slow.process)
        has_begun.wait()
        assert in_child(lambda: slow.process) == os.getpid()


def test_the_package_has_no_lock_that_a_fork_would_leave_held():
    package = pathlib.Path(shoal.__file__).parent
    pattern = re.compile(r"threading\.(R?Lock|Condition|\w*Semaphore)|from threading import")
    users = {path.name for path in package.rglob("*.py") if pattern.search(path.read_text())}
    assert users == {"_forks.py"}
