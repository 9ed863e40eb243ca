"""Craftax's survival games, with symbolic observations."""

import re
from collections.abc import Mapping

from shoal._engine.rendering import PoolView
from shoal._families import Family, Options


class Craftax(Family):
    reference = "craftax"
    has_sparse_finals = True

    def explain_missing(self, env_id: str, ids: Mapping[str, Options]) -> str | None:
        """Explain the ids of pixels, and the other spellings of craftax and of EnvPool."""
        pattern = r"Craftax[-/](Classic-)?(Symbolic|Pixels)(-AutoReset)?-v1"
        if not (match := re.fullmatch(pattern, env_id)):
            return None
        own = f"Craftax-{match[1] or ''}Symbolic-v1"
        if match[2] == "Pixels":
            return f"{env_id} observes Craftax's textures, which Shoal does not draw; use {own}"
        return f"{env_id} is another name of a Craftax game; use {own}"

    def render_fps(self, view: PoolView) -> int:
        return 10


FAMILY = Craftax()
