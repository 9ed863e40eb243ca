"""Routes with bad input, forks, shared pools or Ctrl-C, after which the script must still match."""

import contextlib
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest

import shoal
from soak.recordings import STEPS
from soak.routes import begin, compiled_for, go_on, make_pool, midway, send_and_recv
from support import PROBE, in_child, interrupt, started, wait_until

CHILD_SECONDS = 120  # a child that takes longer has hung


def spoilt(actions):
    return np.concatenate([actions[:-1], np.full(actions[-1:].shape, np.nan)])


def mid_episode(script, random):
    """Return a pool whose last env will use its next action. One that has ended ignores it."""
    pool = midway(script, random)
    if script.has_ended(-1):
        go_on(pool, script, until=script.times[-1] + 1)
    return pool


def bad_input(script, random):
    pool, actions = mid_episode(script, random), script.peek()
    saved = pool.snapshot().to_bytes()
    cut = random.integers(20, len(saved))
    flipped = saved[:cut] + bytes([saved[cut] ^ 1]) + saved[cut + 1 :]
    for error, words, call in [
        (ValueError, "(?i)nan", lambda: pool.step(spoilt(actions))),
        (ValueError, "(?i)nan", lambda: pool.send(spoilt(actions))),
        (ValueError, "shape", lambda: pool.step(actions[1:])),
        (TypeError, "real numbers", lambda: pool.step(actions.astype(complex))),
        (ValueError, "repeated", lambda: pool.step(actions[:2], [1, 1])),
        (ValueError, "out of range", lambda: pool.send(actions[:1], [script.num_envs])),
        (RuntimeError, "in flight", pool.recv),
        (ValueError, "seed", lambda: pool.reset(seed=[*script.seeds[1:], -1])),
        (ValueError, "option", lambda: pool.reset(options={"nonesuch": [1.0]})),
        (ValueError, "truncated", lambda: shoal.Snapshot.from_bytes(saved[:cut])),
        (ValueError, "corrupt", lambda: shoal.Snapshot.from_bytes(flipped)),
        (ValueError, "another env", lambda: pool.restore(started("Acrobot-v1").snapshot())),
        (ValueError, "unknown env id", lambda: shoal.make(f"{script.env_id}{cut}")),
        (ValueError, "option", lambda: shoal.make(script.env_id, **{f"nonesuch{cut}": 1})),
        (ValueError, "batch_size", lambda: shoal.Pool(script.env_id, 2, 3)),
        (MemoryError, "needs", lambda: shoal.Pool(PROBE, 2**28, side=1000)),
    ]:
        with pytest.raises(error, match=words):
            call()
    go_on(pool, script)
    pool.close()
    with pytest.raises(RuntimeError, match="closed"):
        pool.step(actions)


def bad_input_under_jit(script, random):
    step = compiled_for(script.env_id, script.num_envs)[2]
    with mid_episode(script, random) as pool:
        handle, actions = pool.xla()[0], script.peek()
        bad = spoilt(actions).astype(actions.dtype) if actions.dtype.kind == "f" else actions - 99
        with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match="the action for env"):
            jax.block_until_ready(step(handle, bad))
        go_on(pool, script)
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match="names no pool"):
        jax.block_until_ready(step(handle, actions))


def shared_pool(script, random):
    """Three new threads each step their own envs of one pool."""

    def play(ids):
        for _ in range(STEPS if len(ids) else 0):
            script.check(pool.step(script.act(ids), ids), ids)

    with begin(make_pool(script, random), script) as pool, ThreadPoolExecutor(3) as threads:
        list(threads.map(play, np.array_split(random.permutation(script.num_envs), 3)))


def forks(script, random):
    idle, busy = midway(script, random), started()
    busy.send([0] * 4)

    def in_the_child():
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(CHILD_SECONDS)
        go_on(idle, script)
        script.rewind()
        send_and_recv(script, random)
        busy.recv()

    refusal = in_child(in_the_child)
    assert isinstance(refusal, RuntimeError), refusal
    assert "forked" in str(refusal)
    assert busy.recv()[4]["elapsed_step"].tolist() == [1] * 4
    go_on(idle, script)


@contextlib.contextmanager
def ctrl_c_after(seconds):
    """Yield a function that starts the countdown to a SIGINT, and an event set on its arrival.

    The event is needed because Python drops a KeyboardInterrupt that is raised in a finaliser.
    """
    has_landed, has_begun = threading.Event(), threading.Lock()

    def press():
        has_begun.acquire()  # so that the signal cannot arrive inside Thread.start
        time.sleep(seconds)
        os.kill(os.getpid(), signal.SIGINT)

    def land(*_):
        has_landed.set()
        raise KeyboardInterrupt

    def report(dropped):
        if dropped.exc_type is not KeyboardInterrupt:  # pytest would keep its frames alive
            hook(dropped)

    has_begun.acquire()
    finger = threading.Thread(target=press)
    finger.start()
    handler = signal.signal(signal.SIGINT, land)
    hook, sys.unraisablehook = sys.unraisablehook, report
    with contextlib.suppress(KeyboardInterrupt):
        yield has_begun.release, has_landed
    finger.join()
    signal.signal(signal.SIGINT, handler)
    sys.unraisablehook = hook


def ctrl_c_anywhere(script, random):
    """Interrupt while envs are made, stepped or closed. The surviving pool must still work."""
    pool = make_pool(script, random)

    # A function of its own, as Python 3.13.0 leaves a loop's jump back outside the `with` around
    # it, and an interrupt there would escape.
    def play_until(event):
        while not event.is_set():
            script.rewind()
            if random.integers(2):
                send_and_recv(script, random)
            else:
                go_on(begin(pool, script), script)

    with ctrl_c_after(random.uniform(0, 0.02)) as (start_clock, has_landed):
        start_clock()
        play_until(has_landed)
    go_on(begin(pool, script), script)


def ctrl_c_in_a_wait(probe):
    with started(PROBE, 4, 1) as pool:
        probe.probe_close_gate(True)
        try:
            pool.send([[0, -1]], [2])
            wait_until(probe.probe_count_held)
            interrupt(pool.recv)
        finally:
            probe.probe_close_gate(False)
        info = pool.recv()[4]
        assert (info["env_id"], info["elapsed_step"]) == ([2], [1])
