"""How workers start and end."""

import gc
import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

import shoal
from python_envs.toys import BLOCKS, FINE, Faulty
from support import ROOT, long_but, wait_until

ENVIRONMENT = os.environ | {"PYTHONPATH": f"{ROOT}/tests"}


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def start(path, code):
    path.write_text(textwrap.dedent(code))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([sys.executable, path], env=ENVIRONMENT, **pipes)


def count_shared():
    """Count this process's descriptors and mappings of shared memory."""
    names = [os.path.realpath(path) for path in Path("/proc/self/fd").iterdir()]
    return "".join([*names, Path("/proc/self/maps").read_text()]).count("memfd:shoal")


@pytest.mark.long
def test_a_script_needs_no_main_guard_and_may_have_started_jax(tmp_path):
    code = """
        import jax, numpy as np, shoal
        from python_envs.toys import Walk

        print("started", int(jax.numpy.ones(3).sum()))

        class Mine(Walk):
            def step(self, action):
                return *super().step(action)[:4], {"mine": Marker()}

        class Marker:
            pass

        envs = shoal.make(shoal.register_env(lambda: Mine()), 2, num_workers=2)
        envs.reset(seed=0)
        print([type(each) is Marker for each in envs.step(np.ones((2, 2)))[4]["mine"]])
    """
    assert start(tmp_path / "script.py", code).communicate()[0] == "started 3\n[True, True]\n"


def test_a_module_that_makes_a_pool_on_import_starts_no_chain_of_workers(tmp_path):
    module = "from python_envs.toys import *\nimport shoal\nclass Own(Walk): pass\n"
    (tmp_path / "eager.py").write_text(module + "shoal.make(shoal.register_env(Own), 1)")
    output = start(tmp_path / "script.py", "import eager").communicate()[0]
    assert "makes a pool when it is imported" in output


def test_a_worker_has_one_blas_thread_and_no_gpu_and_sleeps_when_idle(pool_of, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    pool = pool_of(Faulty, 1, hold="nowhere")
    (environment,) = pool.call("evaluate", "dict(os.environ)")
    assert (environment["OPENBLAS_NUM_THREADS"], environment["CUDA_VISIBLE_DEVICES"]) == ("1", "")
    (pid,) = pool.call("pid")
    assert len(list(Path(f"/proc/{pid}/task").iterdir())) == 2  # the other watches the parent

    def count_runs():
        return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[2])

    wait_until(lambda: ") S " in Path(f"/proc/{pid}/stat").read_text())
    runs = count_runs()
    time.sleep(0.3)
    assert count_runs() == runs


def test_envs_in_the_callers_process_are_closed_with_a_collected_pool():
    closed = []

    class Tidy(Faulty):
        def close(self):
            closed.append(self)

    shoal.Pool(shoal.register_env(Tidy), 3, num_workers=0)
    assert len(closed) == 1 + 3


@pytest.mark.parametrize("way", ["closed", "collected"])
def test_nothing_outlives_a_pool(tmp_path, way):
    class Tidy(Faulty):
        def close(self):  # what it writes is lost unless the interpreter ends in good order
            os.logs = [*getattr(os, "logs", []), (tmp_path / "log").open("a")]
            os.logs[-1].write(".")

    gc.collect()
    before = count_shared()
    pool = shoal.Pool(shoal.register_env(Tidy, info={}), 3, num_workers=2)
    pids = {*pool.call("pid"), *pool.call("start_helper")}
    assert len(pids) == 5
    assert count_shared() > before
    if way == "closed":
        pool.close()
    del pool
    assert (tmp_path / "log").read_text() == "." * (1 + 3)
    wait_until(lambda: not any(map(is_running, pids)))
    assert count_shared() == before


@pytest.mark.parametrize(
    ("action", "forks"), long_but([(FINE, False)], [(FINE, False), (BLOCKS, False), (FINE, True)])
)
def test_nothing_outlives_a_parent_that_is_killed(tmp_path, action, forks):
    code = f"""
        import os, threading, time, shoal
        from python_envs.toys import Faulty

        made = []  # on a thread that ends, which must not end the workers
        env_id = shoal.register_env(Faulty, info={{}})
        thread = threading.Thread(target=lambda: made.append(shoal.Pool(env_id, 2, hold=__file__)))
        thread.start()
        thread.join()
        (pool,) = made
        pool.reset()
        pids = *pool.call("pid"), *pool.call("start_helper")
        fork = os.fork() if {forks} else -1
        if fork:
            pool.send([{action}] * 2)
            print(fork, *pids, flush=True)
        time.sleep(100)
    """
    with start(tmp_path / "script.py", code) as parent:
        lines = (line for line in parent.stdout if line.strip("-\n ").replace(" ", "").isdigit())
        fork, *pids = map(int, next(lines).split())
        assert all(map(is_running, pids))
        parent.kill()
        wait_until(lambda: not any(map(is_running, pids)))
        if forks:
            os.kill(fork, signal.SIGKILL)
