"""Gymnasium's LunarLander and BipedalWalker."""

from typing import Any

from shoal._engine.rendering import PoolView, Renderer
from shoal._families import Family
from shoal._families.box2d.renderer import Box2DRenderer

NAMES = "BipedalWalker", "BipedalWalkerHardcore", "LunarLander", "LunarLanderContinuous"
RETIRED_IDS = {f"{name}-v2": f"use {name}-v3" for name in NAMES}


class Box2D(Family):
    reference = "Gymnasium"
    retired_ids = RETIRED_IDS

    def render_fps(self, view: PoolView) -> int:
        return 50

    def make_renderer(self, view: PoolView) -> Renderer:
        return Box2DRenderer(view)

    def env_attributes(self, view: PoolView) -> dict[str, Any]:
        """Return `continuous`, which Gymnasium's heuristic for the lander reads."""
        option = view.description.options.get("continuous")
        return {"continuous": bool(option.number)} if option else {}


FAMILY = Box2D()
