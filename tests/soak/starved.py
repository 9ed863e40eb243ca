"""Makes each allocation fail in turn, under Python. check_no_memory.py runs this."""

import copy
import ctypes
import gc
import itertools
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import shoal
from shoal import _core
from support import PROBE, ROOT, assert_same, compile_c, draw_actions, started
from user_envs.sources import EVERY_SPACE

SHORTAGE = ctypes.CDLL(None)

# ----------------------------------------- the C heap --------------------------------------------


def watch(library):
    maps = Path("/proc/self/maps").read_text()
    (span,) = re.findall(rf"(?m)^(\w+)-(\w+) r-xp .*/{library}[^/]*$", maps)
    SHORTAGE.shortage_watch(*(ctypes.c_size_t(int(address, 16)) for address in span))


def persist(function, *arguments, **options):
    """Call a function, and retry without fault injection if that makes it raise MemoryError."""
    before = SHORTAGE.shortage_refusals()
    try:
        return function(*arguments, **options)
    except MemoryError as error:
        assert SHORTAGE.shortage_refusals() > before
        assert "memory" in str(error)  # noqa: PT017
    SHORTAGE.shortage_plan(0, False)
    return function(*arguments, **options)


def play(env_id, options):
    with persist(shoal.Pool, env_id, 2, num_threads=2, **options) as pool:
        actions = draw_actions(pool, 2)
        results = [persist(pool.reset, seed=[3, 4]), persist(pool.step, actions[0])]
        results.append(persist(pool.restore, persist(pool.snapshot)))
        persist(pool.send, actions[1])
        results.append(persist(pool.recv))
        return results


def count_leaks(library, env_id, **options):
    """Make each of a library's allocations fail in turn, and return the blocks leaked by each."""
    expected, leaks = play(env_id, options), []
    watch(library)
    for nth, is_lasting in ((n, lasts) for n in itertools.count(1) for lasts in (False, True)):
        refusals, live = SHORTAGE.shortage_refusals(), SHORTAGE.shortage_live()
        SHORTAGE.shortage_plan(nth, is_lasting)
        try:
            assert_same(play(env_id, options), expected)
        finally:
            SHORTAGE.shortage_plan(0, False)
        if SHORTAGE.shortage_refusals() == refusals:
            break
        leaks.append(SHORTAGE.shortage_live() - live)
    print(f"\n{env_id}, {library}: {len(leaks)} shortages, {sum(leaks)} blocks left", end=" ")
    return leaks


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        ("FrozenLake-v1", {}),
        ("Pong-v5", {}),
        ("ALE/Berzerk-v5", {"mode": 2}),  # which is reached through a menu
        ("Hopper-v5", {}),
        ("ReacherEasy-v1", {}),
    ],
)
def test_the_modules_own(env_id, options):
    assert set(count_leaks("_core.abi3", env_id, **options)) == {0}


@pytest.mark.parametrize("env_id", ["Hopper-v5", "ReacherEasy-v1"])
def test_mujocos(env_id):
    assert set(count_leaks("libmujoco.so", env_id)) == {0}


# --------------------------------------- Python's heap -------------------------------------------

testcapi = pytest.importorskip("_testcapi")


@pytest.fixture
def quick_collections():
    gc.collect()
    gc.freeze()
    yield
    gc.unfreeze()


def fails_at(nth, function, arguments):
    """Return whether a call raises MemoryError when Python's nth allocation fails."""
    arguments = copy.deepcopy(arguments)  # so that a leaked reference to one shows as a block
    gc.collect()  # which empties the free lists
    try:
        testcapi.set_nomemory(nth, nth + 1)
        function(*arguments)
    except MemoryError:
        return True
    finally:
        testcapi.remove_mem_hooks()
    return False


def sweep(function, arguments, prepare, check_unchanged):
    """Fail each of a call's allocations in turn, and return the number of MemoryErrors.

    Some allocations fail harmlessly, so this goes on well past the last error.
    """
    failures = nth = last = 0
    while nth < last + 20:
        before = prepare()
        if fails_at(nth, function, arguments):
            failures, last = failures + 1, nth
            check_unchanged(before)
        nth += 1
    return failures


def starve(function, *arguments, prepare=lambda: None, check_unchanged=lambda _: None):
    """Sweep a call several times, check for leaks, and return the last sweep's failures.

    Python's caches may grow in one sweep, but a leak would show in every one.
    """
    prepare()
    function(*arguments)
    watch("_core.abi3")
    live, blocks = SHORTAGE.shortage_live(), np.zeros(4, int)
    for i in range(len(blocks)):
        failures = sweep(function, arguments, prepare, check_unchanged)
        gc.collect()
        blocks[i] = sys.getallocatedblocks()
    assert np.diff(blocks).min() <= 0, function
    assert SHORTAGE.shortage_live() == live, function
    return failures


@pytest.mark.parametrize("env_id", ["Pendulum-v1", "Blackjack-v1", PROBE])
@pytest.mark.usefixtures("quick_collections")
def test_a_pools_calls(env_id):
    pool = started(env_id, autoreset="same_step")
    core, saved = pool._core, pool._core.snapshot(None)
    actions, ids = draw_actions(pool, 1)[0].tolist(), [3, 2, 1, 0]
    options = {"x_init": np.float32(0.5)} if env_id == "Pendulum-v1" else {}
    seeds = (2**100, None, np.int64(1000), 3)

    def rewind():
        core.reset(None, {}, None, None)
        core.restore(saved, None)

    def check_unchanged(_):
        assert core.snapshot(None) == saved

    failures = sum(
        starve(*call, prepare=rewind, check_unchanged=check_unchanged)
        for call in [
            (core.reset, seeds, options, ids, [True] * 4),
            (core.async_reset, seeds, options, ids, None),
            (core.step, actions, ids, None),
            (core.gymnasium_step, np.float16(actions)),
            (core.send, actions, ids),
            (core.snapshot, ids),
            (core.restore, saved, ids),
            (core.column, pool._spec.state[0].name, ids),
            (core.describe,),
            (_core.inspect_snapshot, saved),
        ]
    )
    failures += starve(
        core.recv,
        0,
        None,
        prepare=lambda: pool.async_reset(seed=0),
        check_unchanged=lambda _: pool.recv(),
    )
    print(f"\n{env_id}, Python's heap: {failures} MemoryErrors", end=" ")
    assert failures > 50


@pytest.mark.usefixtures("quick_collections")
def test_the_modules_other_calls(tmp_path):
    for source in (EVERY_SPACE, ROOT / "examples/ops/advantages.c"):
        compile_c("-shared", "-fPIC", source, "-o", tmp_path / f"{source.stem}.so")
    op = _core.Op(bytes(tmp_path / "advantages.so"))
    pure = _core.Pure("Pendulum-v1")
    body = started("Pendulum-v1")._core.snapshot(None)
    address = _core.load_env(bytes(tmp_path / "every_space.so"), None, 0)["address"]
    failures = [
        starve(*call)
        for call in [
            (lambda: _core.Pool("Pendulum-v1", num_envs=2, options={"g": [9.0, 10.0]}),),
            (lambda: _core.Pool("FrozenLake-v1", num_envs=2, options={"desc": "SF/FG"}),),
            (lambda: _core.Pool(address, num_envs=2).describe(),),
            (lambda: _core.Pool("Taxi-v4", num_envs=2).checkpoint(),),
            (lambda: _core.Pool("Taxi-v4", num_envs=2).handle(int),),
            (_core.Pure, "Pendulum-v1"),
            (pure.env_key,),
            (pure.kernel_source,),
            (pure.restore, body, 4),
            (pure.snapshot, pure.restore(body, 4), 4),
            (op.describe,),
            (_core.xla_handlers, "shoal_pool_step_v1"),
            (_core.strings, np.frombuffer(b"one\0two\0", np.uint8).reshape(2, 4)),
        ]
    ]
    print(f"\nother calls, Python's heap: {sum(failures)} MemoryErrors", end=" ")
    assert min(failures) > 0
