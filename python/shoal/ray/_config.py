"""The arguments of a pool on Ray, from which any process can make some of its envs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from shoal import _registry
from shoal._pool import Pool

if TYPE_CHECKING:
    from collections.abc import Sequence


class PoolConfig(NamedTuple):
    """A pool's arguments. Its id and options are pinned, so they carry its code and files."""

    id: str
    num_envs: int
    options: dict[str, Any]

    def select(self, ids: Sequence[int]) -> PoolConfig:
        """Return the arguments of a pool whose first envs are these.

        An env builds its model and its spaces from the least and the greatest value of each param.
        So if there are any per env, two more envs hold those, and are never reset.
        """
        params = {
            name: np.concatenate([values[ids], [values.min(0), values.max(0)]])
            for name, given in _registry.find(self.id).per_env_options(self.options).items()
            for values in [np.asarray(given, float)]
        }
        num_envs = len(ids) + 2 if params else len(ids)
        return PoolConfig(self.id, num_envs, self.options | params)

    def make(self) -> Pool:
        return Pool(self.id, self.num_envs, **self.options)
