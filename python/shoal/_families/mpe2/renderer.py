"""Frames of MPE2's tasks, drawn by its own classes from Shoal's fields."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shoal import _extras
from shoal._engine.rendering import DRAWING, Frame, PoolView, Renderer

DRAWN_OPTIONS = (
    "N",
    "continuous_actions",
    "dynamic_rescaling",
    "num_adversaries",
    "num_collectors",
    "num_deposits",
    "num_food",
    "num_forests",
    "num_good",
    "num_obstacles",
    "num_treasures",
)
# The fields that MPE2's reset draws as integers, in its order. They decide the colours.
CHOICES = "goal", "key", "type"
DRAWN_FIELDS = "p_pos", "c", "original_cam_range", "alive", "holding", *CHOICES
# The bounds on the largest coordinate. MPE2 divides by it, and the state may hold anything.
MIN_RANGE, MAX_RANGE = 1e-3, 1e100


class ChosenIntegers:
    """A random generator for MPE2's reset, whose integers are given."""

    def __init__(self, integers: Iterable[int]) -> None:
        self.left = list(integers)
        self.uniform = np.random.default_rng(0).uniform

    def integers(self, *bounds: int) -> int:
        return self.left.pop(0) % bounds[-1]


def show_treasures(world: Any, state: Mapping[str, NDArray[Any]]) -> None:
    for treasure, is_alive in zip(world.landmarks, state["alive"], strict=True):
        treasure.alive = is_alive
    for collector, held in zip(world.agents, state["holding"], strict=False):
        if 0 <= held < world.num_deposits:
            collector.color = 0.85 * world.treasure_colors[held]


def draw(reference: Any, state: Mapping[str, NDArray[Any]]) -> Frame:
    world = reference.world
    choices = (int(each) for name in CHOICES if name in state for each in state[name].flat)
    reference.scenario.reset_world(world, ChosenIntegers(choices))
    if "alive" in state:
        show_treasures(world, state)

    positions = np.clip(np.nan_to_num(state["p_pos"]), -MAX_RANGE, MAX_RANGE)
    is_shown = [getattr(entity, "alive", True) for entity in world.entities]
    if np.abs(positions[is_shown]).max() < MIN_RANGE:
        positions[0, 0] = MIN_RANGE
    for entity, position in zip(world.entities, positions, strict=True):
        entity.state.p_pos = position
    for agent, message in zip(world.agents, state.get("c", ()), strict=False):
        agent.state.c = message
    reference.original_cam_range = np.clip(np.nan_to_num(state["original_cam_range"]), 0, 1)
    return np.ascontiguousarray(reference.render())


class MPE2Renderer(Renderer):
    def __init__(self, view: PoolView) -> None:
        super().__init__(view)
        _extras.require("mpe2", extra="mpe2")
        self.module = _extras.require(view.description.id.replace("/", "."), extra="mpe2")
        options = view.description.options
        self.options = {key: int(options[key].number) for key in DRAWN_OPTIONS if key in options}

    def frames(self, env_id: ArrayLike | None = None) -> tuple[Frame, ...]:
        names = [name for name in DRAWN_FIELDS if name in self.view.description.fields]
        rows = zip(*(self.view.get(name, env_id) for name in names), strict=True)
        with DRAWING.held():
            # A new one each time, as closing any MPE2 env ends pygame, and with it this one's font.
            reference = self.module.raw_env(render_mode="rgb_array", **self.options)
            return tuple(draw(reference, dict(zip(names, row, strict=True))) for row in rows)
