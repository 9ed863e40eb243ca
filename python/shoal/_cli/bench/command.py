"""The run of `shoal bench`, and the tables that it prints."""

from __future__ import annotations

import contextlib
import math
from typing import TYPE_CHECKING

from shoal._cli.bench import contenders, python_envs, workload
from shoal._cli.bench.peers import Peers, is_installed
from shoal._cli.bench.timing import Contender, race
from shoal._env_base import describe

if TYPE_CHECKING:
    from shoal._cli.target import Target


def print_rates(title: str, entrants: list[Contender]) -> None:
    rates = race(entrants)
    print(f"\n{title}")
    unit, prefix = (1e6, "M") if rates["Shoal"] >= 1e6 else (1e3, "k")
    for name, rate in rates.items():
        decimals = max(0, 2 - math.floor(math.log10(rate / unit)))
        ratio = "" if name == "Shoal" else f"   Shoal is {rates['Shoal'] / rate:.1f}x as fast"
        print(f"  {name:10}{rate / unit:9.{decimals}f} {prefix} steps/s{ratio}", flush=True)


def time_python_env(peers: Peers, num_envs: int | None, num_threads: int | None) -> None:
    count = python_envs.NUM_ENVS if num_envs is None else num_envs
    with contextlib.closing(peers.target.make(count, num_threads=num_threads)) as envs:
        print(f"{envs.pool.id}: {envs.num_envs} envs")
        print_rates("NumPy loop", python_envs.contenders(envs, peers))


def time_c_env(
    peers: Peers, num_envs: int | None, num_threads: int | None, physics: str | None
) -> None:
    target = peers.target
    with target.make(target.count_envs(1)).pool as pool:
        description = describe(pool)
    scale = workload.scale_for(description)
    count = target.count_envs(scale.num_envs) if num_envs is None else num_envs
    workload.check_size(description, count)

    envs = target.make(count, num_threads=num_threads, **({"physics": physics} if physics else {}))
    with envs.pool as pool:
        print(f"{pool.id}: {pool.num_envs} envs, {pool.num_threads} threads, {describe(pool).isa}")
        envs.reset(seed=0)
        print_rates("NumPy loop", contenders.in_loop(envs, peers))
        if is_installed("jax"):
            envs.reset(seed=0)
            print_rates(f"jitted scan of {scale.steps} steps", contenders.in_scan(envs, peers))
    if absent := [name for name in ("jax", "envpool", "gymnax") if not is_installed(name)]:
        print(f"\nNot installed, so not measured: {', '.join(absent)}")


def report(
    target: Target, num_envs: int | None, num_threads: int | None, physics: str | None
) -> None:
    """Time an env beside its peers. `physics` is Shoal's alone, as it does not change the task."""
    peers = Peers(target)
    if not target.entry.factory:
        time_c_env(peers, num_envs, num_threads, physics)
    elif physics:
        raise ValueError("--physics is for Shoal's own MuJoCo tasks")
    else:
        time_python_env(peers, num_envs, num_threads)
    if peers.left_out:
        print(
            "", *(f"{name} is left out, as {why}" for name, why in peers.left_out.items()), sep="\n"
        )
