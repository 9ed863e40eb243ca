"""Rendering of a pool of one env, in PettingZoo's render modes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import gymnasium

from shoal import _core, _extras, _render
from shoal._pool import hosted_of

if TYPE_CHECKING:
    from shoal._engine.rendering import Renderer
    from shoal._pool import Pool


class Display:
    """Renders a pool's env. A Python env has its own modes, and opens its own window."""

    def __init__(self, pool: Pool, mode: str | None) -> None:
        self.pool, self.mode, self.metadata = pool, mode, _render.metadata(pool)
        self.renderer: Renderer | None = None
        self.clock: Any = None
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
        self.renderer = self.renderer or _render.make_renderer(self.pool)
        if not self.has_window:
            return self.renderer.frames()[0]
        self.renderer.show([0])
        self.clock = self.clock or _extras.require("pygame", extra="render").time.Clock()
        self.clock.tick(self.metadata["render_fps"])
        return None

    def refresh(self) -> None:
        """Draw the env in the window, if the mode has one."""
        if self.has_window:
            self.render()

    def close(self) -> None:
        if self.renderer:
            self.renderer.close()
        self.renderer = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"renderer": None, "clock": None}
