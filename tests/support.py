"""Helpers and lists of ids that the Python tests share."""

import contextlib
import copy
import importlib.util
import multiprocessing
import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import shoal
from envs.declaration import ContractCase
from families import FAMILIES, reference_of
from shoal import _core
from shoal._cli.moves import play_legal_moves
from shoal._engine.arguments import AUTORESET_MODES
from shoal._engine.description import PHASE
from shoal._env_base import describe
from shoal._pool import read_column

ROOT = Path(__file__).parents[1]
PROBE = "Probe-v0"
BUILT_IN_IDS = [env_id for env_id in shoal.list_envs() if env_id != PROBE]
ALL_IDS = [*BUILT_IN_IDS, PROBE]
# The probe is an env made for tests (envs/probe.c). The shared tests take it as one more family.
PROBE_CASE = ContractCase(PROBE, is_cheap=True)
CONTRACT_CASES = [*(case for family in FAMILIES.values() for case in family.contract), PROBE_CASE]
ONE_CASE_PER_FAMILY = [*(family.contract[0] for family in FAMILIES.values()), PROBE_CASE]
ONE_ID_PER_FAMILY = [case.id for case in ONE_CASE_PER_FAMILY]
# The ids that a GPU can run. CartPole-v0 has the code of CartPole-v1.
PORTABLE_IDS = sorted(
    {listing["id"] for listing in _core.catalog() if listing["is_portable"]} - {"CartPole-v0"}
)
CLASSIC_IDS = shoal.list_envs("classic_control")
MODES = list(AUTORESET_MODES)
UNSTARTED = 2  # the phase of an env that has never been reset


def comparable(cases):
    """Return the contract cases whose references this run has time for."""
    if os.environ.get("SHOAL_TESTS_SLOW_REFERENCES"):
        return cases
    return [case for case in cases if case.id == PROBE or not reference_of(case.id).is_slow]


def long_but(brief, cases, *, in_ci=True):
    """Mark every case that is not in `brief` as long, which leaves it to `make test-long`.

    Unless `in_ci`, they are also marked as exhaustive, and CI leaves them to `make verify`.
    """
    marks = [pytest.mark.long] if in_ci else [pytest.mark.long, pytest.mark.exhaustive]
    return [
        case
        if case in brief
        else pytest.param(*case if isinstance(case, tuple) else [case], marks=marks)
        for case in cases
    ]


def compile_c(*arguments):
    flags = ["-std=c11", "-D_GNU_SOURCE", "-ffp-contract=off"]
    includes = [f"-I{ROOT / folder}" for folder in ("include", "src", "tests")]
    subprocess.run([os.environ.get("CC", "cc"), *flags, *includes, *arguments], check=True)


def run_python(code, *arguments, **environment):
    """Run code in a new process, which must succeed, and return what it printed."""
    command = [sys.executable, "-c", textwrap.dedent(code), *arguments]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_pytest(*arguments, **environment):
    """Run tests in a new process, as JAX fixes its devices and its handlers once it has started."""
    command = [sys.executable, "-m", "pytest", "-q", *arguments]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def import_example(name):
    (path,) = (ROOT / "examples").rglob(f"{name}.py")
    spec = importlib.util.spec_from_file_location(name, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def wait_until(condition):
    while not condition():
        time.sleep(0.001)


def reference(env_id, num_envs, autoreset="next_step", **options):
    """Return an id's live reference, as a Gymnasium vector env."""
    return reference_of(env_id).make(env_id, num_envs, AUTORESET_MODES[autoreset], **options)


def started(env_id="CartPole-v1", num_envs=4, *arguments, **options):
    """Return a pool that has been reset with seed 0."""
    pool = shoal.Pool(env_id, num_envs, *arguments, **options)
    pool.reset(seed=0)
    return pool


def draw_actions(envs, steps, seed=0):
    """Draw actions of shape [steps, num_envs, ...]. Continuous ones overshoot their bounds.

    If the envs have a mask, the actions are legal from their present state on, or else from a
    reset with seed 0.
    """
    space, random = envs.single_action_space, np.random.default_rng(seed)
    pool = getattr(envs, "pool", envs)
    if isinstance(pool, shoal.Pool) and describe(pool).has_mask:
        twin = copy.copy(pool)
        if (read_column(twin, PHASE) == UNSTARTED).any():
            twin.reset(seed=0)
        return play_legal_moves(twin, steps, random)
    shape = (steps, envs.num_envs, *space.shape)
    if isinstance(space, gymnasium.spaces.Discrete):
        return random.integers(space.n, size=shape)
    if isinstance(space, gymnasium.spaces.MultiDiscrete):
        return random.integers(space.nvec, size=shape)
    low, high = np.clip([space.low, space.high], -100, 100)  # huge ones would wreck a simulation
    actions = random.uniform(1.25 * low, 1.25 * high, shape)
    return actions.astype(np.float32).astype(space.dtype)


def map_arrays(function, *trees):
    """Apply a function to the matching leaves of nested dicts, tuples and lists."""
    first = trees[0]
    if isinstance(first, dict):
        return {key: map_arrays(function, *(tree[key] for tree in trees)) for key in first}
    if isinstance(first, tuple | list):
        return tuple(map_arrays(function, *items) for items in zip(*trees, strict=True))
    return function(*trees)


def stack(timesteps):
    return map_arrays(lambda *arrays: np.stack(arrays), *timesteps)


def rows(tree, index):
    return map_arrays(lambda array: array[index], tree)


def assert_same(actual, expected, atol=0, path=""):
    """Compare nested results: keys, dtypes, shapes and values. Only floats get the tolerance."""
    if isinstance(expected, dict):
        assert sorted(actual) == sorted(expected), path
        for key in expected:
            assert_same(actual[key], expected[key], atol, f"{path}[{key!r}]")
    elif isinstance(expected, tuple | list) or getattr(expected, "dtype", None) == np.dtype("O"):
        assert type(actual) is type(expected), path
        for i, pair in enumerate(zip(actual, expected, strict=True)):
            assert_same(*pair, atol, f"{path}[{i}]")
    elif expected is None:
        assert actual is None, path
    else:
        actual, expected = np.asarray(actual), np.asarray(expected)
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), path
        if not np.array_equal(actual, expected):
            tolerance = atol if expected.dtype.kind == "f" else 0
            np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, err_msg=path)


def as_under_jax(timestep, x64=False):
    """Turn a pool's timestep into what its XLA handle should return."""
    *arrays, info = timestep
    timestep = (*arrays, info | {"error": np.zeros_like(info["elapsed_step"])})
    if x64:
        return timestep
    narrow = {np.dtype(np.float64): np.float32, np.dtype(np.int64): np.int32}
    return map_arrays(lambda array: array.astype(narrow.get(array.dtype, array.dtype)), timestep)


def as_pure(timestep, x64=False):
    """Turn a pool's timestep into what a pure env should return."""
    *arrays, info = as_under_jax(timestep, x64)
    del info["env_id"]
    return *arrays, info


def interrupt(call, then=lambda: None):
    """Check that Ctrl-C gets this thread out of a call that would wait for ever."""
    timer = threading.Timer(0.1, lambda: (os.kill(os.getpid(), signal.SIGINT), then()))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        call()
    timer.join()
    signal.signal(signal.SIGINT, previous)


@contextlib.contextmanager
def signal_soon(handler, seconds=0.1):
    """Run a function as a signal handler, shortly after the block starts."""
    previous = signal.signal(signal.SIGUSR1, lambda *_: handler())
    timer = threading.Timer(seconds, os.kill, (os.getpid(), signal.SIGUSR1))
    timer.start()
    try:
        yield
    finally:
        timer.join()
        signal.signal(signal.SIGUSR1, previous)


def in_child(function):
    """Fork, and return what the function returns or raises in the child."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def report():
        try:
            sender.send(function())
        except Exception as error:
            sender.send(error)

    child = context.Process(target=report, daemon=True)
    child.start()
    sender.close()
    result = receiver.recv()
    child.join()
    assert child.exitcode == 0
    return result
