"""The contenders for an env in C: Shoal and its peers, in a NumPy loop and in a jitted scan."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shoal import _registry
from shoal._cli.bench.peers import Peers
from shoal._cli.bench.timing import Contender, loop, replaying, scan
from shoal._cli.bench.workload import actions_for, scale_for, shoal_envs
from shoal._cli.target import Target
from shoal._env_base import describe

if TYPE_CHECKING:
    import shoal


def in_loop(ours: shoal.VectorEnv, peers: Peers) -> list[Contender]:
    """Return the contenders for a Python loop that calls `step` with NumPy arrays."""
    actions = actions_for(ours.pool, scale_for(describe(ours.pool)).steps)
    contenders = [replaying(ours.pool, lambda: loop("Shoal", ours, actions))]
    contenders += [loop("EnvPool", envs, actions) for envs in peers.envpools(ours.num_envs)]
    for envs in peers.gymnasium_envs(ours.num_envs):
        contenders.append(loop("Gymnasium", envs, actions[:, : envs.num_envs]))
    return contenders


def in_scan(
    ours: shoal.VectorEnv, peers: Peers, scans: int = 1, donates: bool = True
) -> list[Contender]:
    """Return the contenders for a jitted scan that stacks observations, rewards and flags."""
    import jax

    actions = actions_for(ours.pool, scale_for(describe(ours.pool)).steps)
    handle, _, _, step = ours.xla()
    contenders = [
        replaying(ours.pool, lambda: scan("Shoal", step, handle, actions, scans, donates=donates))
    ]
    # EnvPool can hang in repeated scans, and is too slow for a call's overhead to matter anyway.
    for envs in peers.envpools(ours.num_envs) if scans == 1 else ():
        dtype = envs.spec.action_array_spec["action"].dtype  # a Discrete space's own is int64
        if dtype != jax.dtypes.canonicalize_dtype(dtype):
            continue  # it would need x64
        handle, _, _, step = envs.xla()
        contenders.append(scan("EnvPool", step, handle, actions, scans, donates=donates))
    return contenders + peers.gymnax_scans(actions, scans, donates)


def with_defaults(env_id: str, num_envs: int) -> tuple[shoal.VectorEnv, Peers]:
    return shoal_envs(env_id, num_envs, None), Peers(Target(_registry.find(env_id), {}))


def loop_contenders(env_id: str, num_envs: int) -> list[Contender]:
    """Return what `in_loop` does, for an id with its default options."""
    return in_loop(*with_defaults(env_id, num_envs))


def scan_contenders(
    env_id: str, num_envs: int, *, scans: int = 1, donates: bool = True
) -> list[Contender]:
    """Return what `in_scan` does, for an id with its default options."""
    return in_scan(*with_defaults(env_id, num_envs), scans, donates)
