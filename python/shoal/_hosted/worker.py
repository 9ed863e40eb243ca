"""The main function of a worker process. `children.py` is its parent's side."""

from __future__ import annotations

import atexit
import contextlib
import os
import select
import signal
from typing import TYPE_CHECKING

from shoal import _core
from shoal._hosted import factory
from shoal._hosted.children import GRACE_SECONDS, envs_of
from shoal._hosted.factory import spaces_of
from shoal._hosted.failures import Failure
from shoal._hosted.host import Host, close_all, make_envs
from shoal._hosted.notes import REQUEST, START, Notes

if TYPE_CHECKING:
    from shoal._hosted.children import Order

CHILD = 2  # the role of its pool; see src/engine/pool/pool_internal.h
is_unpickling = False


def read_order(notes: Notes) -> Order:
    """Unpickle the parent's function, which imports the module that it is in."""
    global is_unpickling
    is_unpickling = True
    order: Order = notes.get(notes.pool_row, REQUEST)
    is_unpickling = False
    return order


def check_not_importing() -> None:
    """Refuse to start workers from a module that a worker imports, which would never end."""
    if is_unpickling:
        raise RuntimeError(
            "the module that defines the env makes a pool when it is imported, and every worker "
            "imports it; make the pool in a function, or define the env in another module"
        )


def end_group_if_orphaned(worker: int, socket_file: int) -> None:
    """Kill whatever the envs have started, and the worker, unless the parent is there to."""
    poll = select.poll()
    poll.register(socket_file, select.POLLHUP)
    if os.getpid() == worker and poll.poll(0):
        os.killpg(0, signal.SIGKILL)


def serve(
    index: int, count: int, notes: Notes, envs: dict[int, factory.Env], connection: int, file: int
) -> None:
    name, blueprint, settings = notes.get(notes.pool_row, START)
    host = Host(blueprint, notes, envs)
    pool = _core.Pool(host.as_engine_env(name), (CHILD, count, file, None), **settings)
    pool.serve_parent(index, count, connection)


def main(
    parent: int,
    index: int,
    sizes: list[int],
    probes: bool,
    socket_file: int,
    notes_file: int,
    file: int,
) -> None:
    for each in socket_file, notes_file, file:
        os.set_inheritable(each, False)
    _core.watch_parent(parent, socket_file, GRACE_SECONDS)
    atexit.register(end_group_if_orphaned, os.getpid(), socket_file)  # first, so that it runs last
    num_workers, num_envs = sizes
    notes, ids = Notes(num_envs, notes_file), envs_of(index, num_workers, num_envs)

    envs: dict[int, factory.Env] = {}
    try:
        maker, options = read_order(notes)
        blueprint = factory.probe(maker, options) if probes else None
        envs = make_envs(maker, options, ids)
        notes.put(ids[0], START, (blueprint, spaces_of(envs)))
    except Exception as error:
        notes.put(ids[0], START, Failure.of("make", error))

    with contextlib.suppress(ConnectionError):
        os.write(socket_file, b"\0")
        if os.read(socket_file, 1):
            serve(index, num_workers, notes, envs, socket_file, file)
    close_all(envs.values())
