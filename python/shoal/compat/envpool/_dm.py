"""The pool class that returns a batched `dm_env.TimeStep`."""

from typing import Any

import dm_env
import numpy as np

from shoal.compat.envpool._dm_specs import as_state
from shoal.compat.envpool._players import pop_players
from shoal.compat.envpool._pool import EnvPool
from shoal.compat.envpool._spec import EnvSpec, plan_of


class DMEnvPool(EnvPool, dm_env.Environment):  # type: ignore[misc]
    """What `make_dm` returns."""

    _is_dm = True
    _has_pixels = False  # for pickles from before it was an attribute

    def __init__(self, spec: EnvSpec) -> None:
        super().__init__(spec)
        self._keeps_discount = plan_of(spec).form.is_dm_control
        self._has_pixels = plan_of(spec).has_pixels

    def observation_spec(self) -> Any:
        return self.spec.observation_spec()

    def action_spec(self) -> Any:
        return self.spec.action_spec()

    def _as_step(self, obs: Any, reward: Any, terminated: Any, truncated: Any, info: Any) -> Any:
        info = self._before_any_reset(info)
        own_info = self._own_info(info, terminated, truncated)
        players = {"env_id": self._players_env_id(info)}
        if self._players:
            players |= pop_players(own_info)
        state = as_state(info["env_id"], players, obs, own_info, self._has_pixels)

        # FIRST, MID and LAST are 0, 1 and 2. As in EnvPool, a time limit zeroes the discount too,
        # except in dm_control's tasks.
        is_last = terminated | truncated
        is_first = info["_is_first"] if "_is_first" in info else info["elapsed_step"] == 0
        step_type = (~is_first).astype(np.int32) + is_last
        discount = (~terminated if self._keeps_discount else ~is_last).astype(np.float32)
        if "_discount" in info:
            discount = discount * info["_discount"]
        if self._players:
            discount = discount.repeat(self._players.count)
        return dm_env.TimeStep(step_type, reward, discount, state)
