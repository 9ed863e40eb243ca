"""A thread that forks inside a section, as a signal handler may, waits for no other."""

from concurrent.futures import ThreadPoolExecutor

from shoal import _forks
from support import in_child, run_python, wait_until


def test_a_thread_may_fork_while_another_waits_for_its_lock():
    lock = _forks.Lock()

    def take():
        with lock.held():
            return "taken"

    with ThreadPoolExecutor(1) as threads, lock.held():
        waiter = threads.submit(take)
        wait_until(lambda: len(_forks.SECTIONS) == 2)
        assert in_child(lambda: (take(), len(_forks.SECTIONS))) == ("taken", 1)
    assert waiter.result() == "taken"


def test_two_threads_may_fork_inside_sections():
    # in a process of its own, as filelock, which other tests import, refuses two forks at once
    code = """
        import os, threading, warnings
        from concurrent.futures import ThreadPoolExecutor
        from shoal import _forks

        warnings.simplefilter("ignore", DeprecationWarning)
        both_inside = threading.Barrier(2)

        def fork(number):
            with _forks.delayed():
                both_inside.wait()
                if not (child := os.fork()):
                    os._exit(number)
            return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

        with ThreadPoolExecutor(2) as threads:
            print(*threads.map(fork, [3, 4]))
    """
    assert run_python(code).split() == ["3", "4"]
