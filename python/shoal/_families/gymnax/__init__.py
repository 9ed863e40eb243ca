"""gymnax's bsuite and misc envs."""

import sys
from collections.abc import Mapping
from typing import Any

from shoal._engine.rendering import PoolView
from shoal._families import Family, Options
from shoal._families.gymnax import frozen_lake


class Gymnax(Family):
    reference = "gymnax"

    def python_options(self, env_id: str) -> tuple[str, ...]:
        return frozen_lake.OPTIONS if env_id == "FrozenLake-misc" else ()

    def explain_missing(self, env_id: str, ids: Mapping[str, Options]) -> str | None:
        if env_id != "MNISTBandit-bsuite":
            return None
        return (
            f"{env_id} is the one env of gymnax's bsuite that Shoal does not have: its "
            "observations are the MNIST images, which gymnax downloads, and Shoal downloads nothing"
        )

    def pin_object(self, value: Any) -> Any:
        """Return a JAX key as its words, which is how DeepSea's `action_mapping_key` is kept."""
        jax = sys.modules.get("jax")
        if jax and isinstance(value, jax.Array):
            is_key = jax.dtypes.issubdtype(value.dtype, jax.dtypes.prng_key)
            return (jax.random.key_data(value) if is_key else value).tolist()
        return value

    def resolve_options(self, implied: Options, given: Options) -> Options:
        return frozen_lake.resolve_options(given)

    def render_fps(self, view: PoolView) -> int:
        return 10


FAMILY = Gymnax()
