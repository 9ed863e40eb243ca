"""Critical sections that a fork waits for.

A forked child has only the thread that forked. A lock that another thread held then stays locked
for ever, whether it is ours, an import's or one inside MuJoCo. So such work runs in a section.
"""

# concurrent.futures.thread and logging have fork handlers that take locks. Importing them first
# makes those run after ours, and keeps a section from registering them in the middle of a fork.
import concurrent.futures.thread  # noqa: F401
import contextlib
import functools
import logging  # noqa: F401
import os
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

GATE = threading.RLock()  # held from before a fork until after it, so that no section starts
SECTIONS: dict[int, contextlib.AbstractContextManager[bool]] = {}  # by thread: a lock that it holds


@contextlib.contextmanager
def delayed() -> Iterator[None]:
    """Make other threads' forks wait until this block ends. Blocks may nest, and run at once."""
    thread = threading.get_ident()
    if thread in SECTIONS:
        yield
        return
    running = threading.Lock()
    with running:
        try:
            with GATE:
                SECTIONS[thread] = running
            yield
        finally:
            SECTIONS.pop(thread, None)


class Lock:
    """A reentrant lock that no other thread holds at a fork. Write `with lock.held():`."""

    def __init__(self) -> None:
        self._lock = threading.RLock()

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        with delayed(), self._lock:
            yield


class PoolLock:
    """A reentrant lock for a pool's calls, which may wait too long for a fork to wait for them.

    A forked child does not take it, as its holder may be gone. The engine refuses a child's calls.
    """

    def __init__(self) -> None:
        self._process, self._lock = os.getpid(), threading.RLock()

    def is_inherited(self) -> bool:
        """Return whether this process is a fork of the one that made the lock."""
        return os.getpid() != self._process

    def held(self) -> contextlib.AbstractContextManager[Any]:
        return contextlib.nullcontext() if self.is_inherited() else self._lock


if TYPE_CHECKING:
    cached_property = functools.cached_property
else:

    class cached_property(functools.cached_property):  # noqa: N801
        """A cached property that forks wait for. In Python 3.11, it holds a lock as it computes."""

        def __get__(self, instance: object, owner: type | None = None) -> Any:
            with delayed():
                return super().__get__(instance, owner)


def wait_for_sections() -> None:
    """Wait for every section to end, unless this thread is in one that others may wait for."""
    if threading.get_ident() in SECTIONS:
        return
    GATE.acquire()
    for running in SECTIONS.copy().values():
        with running:
            pass


def resume_in_parent() -> None:
    if threading.get_ident() not in SECTIONS:
        GATE.release()


def resume_in_child() -> None:
    global GATE
    GATE = threading.RLock()
    for thread in SECTIONS.keys() - {threading.get_ident()}:
        del SECTIONS[thread]


os.register_at_fork(
    before=wait_for_sections, after_in_parent=resume_in_parent, after_in_child=resume_in_child
)
