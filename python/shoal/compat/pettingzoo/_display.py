"""Rendering of a pool of one env, in PettingZoo's render modes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import gymnasium

from shoal import _core, _render
from shoal._pool import hosted_of

if TYPE_CHECKING:
    from shoal._pool import Pool


class Display(_render.SingleRenderer):
    """Renders a pool's env. A Python env has its own modes, and opens its own window."""

    def __init__(self, pool: Pool, mode: str | None) -> None:
        super().__init__(pool)
        self.mode, self.metadata = mode, _render.metadata(pool)
        hosted = hosted_of(pool)
        self.has_window = mode == "human" and not hosted
        if hosted:
            self.mode = hosted.host.blueprint.render_mode
            if mode not in (None, self.mode):
                raise ValueError(f"the env has render_mode={self.mode!r}, not {mode!r}")
        elif self.metadata["render_modes"]:
            self.metadata["render_modes"] = ["human", "rgb_array"]
            if mode not in (None, *self.metadata["render_modes"]):
                _core.fail_unknown("render_mode", str(mode), self.metadata["render_modes"])
        elif mode is not None:
            raise ValueError(f"render_mode must be None, as {pool.id} has no renderer")

    def render(self) -> Any:
        if self.mode is None:
            gymnasium.logger.warn("render() needs an env that was made with a render_mode")
            return None
        return self.draw(self.has_window, self.metadata.get("render_fps", 0))

    def refresh(self) -> None:
        """Draw the env in the window, if the mode has one."""
        if self.has_window:
            self.render()
