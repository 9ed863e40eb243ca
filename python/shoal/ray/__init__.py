"""Envs that are sharded over Ray actors, on one machine or on many.

A shard is a run of consecutive envs, which one actor steps in an ordinary `shoal.Pool`. The driver,
which is the calling process, checks each call, splits it among the shards and joins their results.
The episodes are a local pool's, whatever the sharding, and even if a worker dies.
"""

from shoal import _extras

_extras.require("ray", extra="ray")

# _link.py explains how the parts fit together.
from shoal.ray._pool import Pool, make  # noqa: E402

__all__ = ["Pool", "make"]
