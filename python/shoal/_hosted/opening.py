"""Opens a pool of Python envs: in workers, in the caller's process, or as a driver of shards."""

from __future__ import annotations

import dataclasses
import math
import numbers
import os
import weakref
from typing import TYPE_CHECKING, Any

from shoal import _core
from shoal._engine import arguments
from shoal._hosted import worker
from shoal._hosted.children import Children, Order
from shoal._hosted.factory import export_registry, probe, spaces_of
from shoal._hosted.host import Host, make_envs
from shoal._hosted.notes import Notes
from shoal._hosted.pool import HostedPool

if TYPE_CHECKING:
    from collections.abc import Mapping

    from shoal._hosted.factory import Blueprint, Factory

PARENT = 1  # the role of its pool; see src/engine/pool/pool_internal.h
WORKER_OPTIONS = ("num_workers", "worker_timeout", "restart_workers")
SHARD_OPTION = "_shard"  # by which a driver gives a shard the blueprint and its first env's index
MAX_ENVS = 2**20


def count_envs(settings: _core.Settings) -> int:
    """Check the sizes before any env is made, as the engine does only afterwards."""
    num_envs, batch_size = settings["num_envs"] or 1, settings["batch_size"]
    if num_envs > MAX_ENVS:
        raise ValueError(f"num_envs must be from 1 to {MAX_ENVS} for a Python env, not {num_envs}")
    if batch_size > num_envs:
        raise ValueError(f"batch_size must be from 1 to {num_envs}, not {batch_size}")
    return num_envs


def read_timeout(timeout: object) -> float:
    if timeout is None:
        return 0
    if (
        isinstance(timeout, bool)
        or not isinstance(timeout, numbers.Real)
        or not 0 < float(timeout) < math.inf
    ):
        raise ValueError(f"worker_timeout must be a positive number of seconds, not {timeout!r}")
    return float(timeout)


def close_in(process: int, host: Host) -> None:
    if os.getpid() == process:  # a fork's copies of the envs may share what they would close
        host.close()


def open_here(
    name: str, order: Order, shard: tuple[Blueprint, int] | None, settings: _core.Settings
) -> HostedPool:
    blueprint, first_index = shard or (probe(*order), 0)
    host = Host(blueprint, Notes(settings["num_envs"]), {})
    host.is_callers = shard is None
    pool = HostedPool.open(name, host, None, host.close, settings)
    weakref.finalize(pool, close_in, os.getpid(), host)
    host.envs |= make_envs(*order, range(settings["num_envs"]), first_index)
    host.unstarted |= set(host.envs)
    try:
        for index, spaces in spaces_of(host.envs).items():
            host.blueprint.check(spaces, index)
    except ValueError:
        pool.close()
        raise
    return pool


def open_in_children(name: str, children: Children, settings: _core.Settings) -> HostedPool:
    try:
        host = Host(children.start(), children.notes, {})
        backend = PARENT, len(children.children), children.file, children
        pool = HostedPool.open(name, host, backend, children.close, settings)
        children.attach(name, settings)
    except KeyboardInterrupt:
        children.abort()
        raise
    except BaseException:
        children.close()
        raise
    return pool


def open_pool(
    name: str, factory: Factory, given: Mapping[str, Any], settings: _core.Settings
) -> HostedPool:
    """Open a pool on this machine. `given` has the workers' options and the env's own."""
    options, num_envs = dict(given), count_envs(settings)
    shard, workers = options.pop(SHARD_OPTION, None), options.pop("num_workers", None)
    timeout = read_timeout(options.pop("worker_timeout", None))
    restarts = arguments.read_flag("restart_workers", options.pop("restart_workers", False))
    if isinstance(workers, numbers.Integral) and int(workers) < 0:
        raise ValueError(f"num_workers must be at least 0, not {workers}")
    count = arguments.read_optional_size("num_workers", workers)
    if workers is None:
        count = settings["num_threads"] or _core.count_cores()
    settings = {**settings, "num_envs": num_envs, "num_threads": 1}

    if not count:
        if timeout or restarts:
            raise ValueError(
                "worker_timeout and restart_workers need workers, but num_workers is 0"
            )
        return open_here(name, Order(factory, options), shard, settings)
    worker.check_not_importing()
    order = Order(dataclasses.replace(factory, parents_ids=export_registry()), options)
    children = Children(order, min(count, num_envs), Notes(num_envs), timeout, restarts)
    return open_in_children(name, children, settings)


def open_driver(
    name: str,
    factory: Factory,
    options: Mapping[str, Any],
    backend: _core.Backend,
    settings: _core.Settings,
) -> HostedPool:
    """Open the pool of a driver, whose shards have the envs."""
    if refused := [option for option in WORKER_OPTIONS if option in options]:
        raise ValueError(f"envs on Ray run in its actors, and take no {refused[0]}")
    host = Host(probe(factory, options), Notes(count_envs(settings)), {})
    return HostedPool.open(name, host, backend, host.close, settings)
