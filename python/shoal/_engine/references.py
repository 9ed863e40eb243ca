"""The references' own entries in Gymnasium's registry, which `compat.gymnasium` may replace."""

import gymnasium
from gymnasium.envs.registration import EnvSpec

REPLACED: dict[str, EnvSpec] = {}


def spec(env_id: str) -> EnvSpec:
    """Return the spec that makes an id's reference, and not Shoal's env."""
    return REPLACED.get(env_id) or gymnasium.spec(env_id)
