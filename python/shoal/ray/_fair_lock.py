"""The lock of a pool on Ray, which serves threads in order, as a local pool's does."""

import contextlib
import threading
from collections.abc import Iterator


class FairLock:
    """A reentrant, first in, first out lock. Write `with lock.held():`.

    A thread that releases a plain lock can take it again before any waiter wakes.
    """

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.queue: list[int] = []  # of thread ids: the holder's, and then the waiters'

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        thread = threading.get_ident()
        is_outermost = thread not in self.queue
        try:
            with self.changed:
                if is_outermost:
                    self.queue.append(thread)
                self.changed.wait_for(lambda: self.queue[0] == thread)
            yield
        finally:
            if is_outermost and thread in self.queue:  # Ctrl-C may have come before it joined
                with self.changed:
                    self.queue.remove(thread)
                    self.changed.notify_all()
