"""The one thread that makes, uses and frees all of Shoal's OpenGL contexts.

A context can be current on only one thread, and each backend has its own way to release it. Keeping
them all here lets any thread render, and leaves the user's own current context as it was. macOS
makes windows only on the main thread, so there the caller does the work itself.
"""

import atexit
import functools
import os
import queue
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeAlias, TypeVar

from shoal import _forks
from shoal._system import native

Result = TypeVar("Result")
Job: TypeAlias = tuple[Callable[[], Any], Future[Any]]

JOBS: queue.SimpleQueue[Job] = queue.SimpleQueue()  # its `put` is safe inside a finalizer
STARTING = _forks.Lock()
FINALIZERS: weakref.WeakKeyDictionary[object, Callable[[], object]] = weakref.WeakKeyDictionary()


@_forks.delayed()  # the first frame imports the backend
def run(work: Callable[[], Any], result: Future[Any]) -> None:
    try:
        result.set_result(work())
    except BaseException as error:
        result.set_exception(error)


def serve() -> None:
    while True:
        run(*JOBS.get())


@functools.cache
def start() -> int:
    """Start the thread, and return its process's id. An executor's would end before `atexit`."""
    threading.Thread(target=serve, name="shoal-opengl", daemon=True).start()
    return os.getpid()


def submit(work: Callable[[], Result]) -> Future[Result]:
    result = Future[Result]()
    if native.RENDERS_ON_ANY_THREAD:
        JOBS.put((work, result))
    else:
        with STARTING.held():
            run(work, result)
    return result


def call(function: Callable[..., Result], *arguments: object) -> Result:
    """Return `function(*arguments)`, computed on the OpenGL thread."""
    with STARTING.held():
        process = start()
    if process != os.getpid():
        raise RuntimeError(
            "this process was forked after its parent had rendered with MuJoCo, and OpenGL does "
            "not survive a fork; fork before the first frame, or use the 'spawn' start method"
        )
    return submit(functools.partial(function, *arguments)).result()


def free_with(owner: object, free: Callable[[], None]) -> None:
    """Run `free` on the OpenGL thread once `owner` is collected, or at exit."""
    FINALIZERS[owner] = weakref.finalize(owner, submit, free)
    # Exit handlers run last to first, and the backend has by now registered its own shutdown.
    atexit.unregister(free_all)
    atexit.register(free_all)


def free_all() -> None:
    if start() == os.getpid():
        for finalize in list(FINALIZERS.values()):
            finalize()
        submit(lambda: None).result()
