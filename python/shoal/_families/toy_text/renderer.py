"""Frames of the toy text envs, drawn by Gymnasium's own classes from Shoal's state."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from gymnasium.envs.registration import load_env_creator
from numpy.typing import ArrayLike

from shoal import _extras
from shoal._engine.rendering import DRAWING, Frame, PoolView, Renderer

# Each of these copies the `state` struct of an env's C file into Gymnasium's env.


def load_blackjack(reference: Any, state: np.void) -> None:
    total, shown = int(state["sum"]), int(state["shown"])
    reference.player = [1, total - 1] if state["has_ace"] else [total]
    reference.dealer = [shown, int(state["hidden"])]
    reference.dealer_top_card_suit = "CDHS"[state["suit"]]
    reference.dealer_top_card_value_str = {1: "A", 10: "JQK"[state["face"]]}.get(shown, str(shown))


def load_cell(reference: Any, state: np.void) -> None:
    reference.s = int(state["cell"])


def load_taxi(reference: Any, state: np.void) -> None:
    reference.s = int(state["scene"])
    reference.lastaction = int(state["heading"])


class ReferenceClass(NamedTuple):
    """The Gymnasium class that draws an id."""

    class_name: str
    load_state_into_reference: Callable[[Any, np.void], None]
    map_name: str | None = None  # FrozenLake's default

    def find_class(self) -> Any:
        return load_env_creator(f"gymnasium.envs.toy_text:{self.class_name}")


REFERENCE_CLASSES = {
    "Blackjack-v1": ReferenceClass("BlackjackEnv", load_blackjack),
    "CliffWalking-v1": ReferenceClass("CliffWalkingEnv", load_cell),
    "CliffWalkingSlippery-v1": ReferenceClass("CliffWalkingEnv", load_cell),
    "FrozenLake-v1": ReferenceClass("FrozenLakeEnv", load_cell, "4x4"),
    "FrozenLake8x8-v1": ReferenceClass("FrozenLakeEnv", load_cell, "8x8"),
    "Taxi-v4": ReferenceClass("TaxiEnv", load_taxi),
}


def frame_rate(env_id: str) -> int | None:
    """Return Gymnasium's frame rate for an id, or None if Gymnasium cannot draw it."""
    return (
        REFERENCE_CLASSES[env_id].find_class().metadata["render_fps"]
        if env_id in REFERENCE_CLASSES
        else None
    )


def map_options(view: PoolView, default_name: str | None) -> dict[str, Any]:
    """Return the options that give Gymnasium's FrozenLake a pool's map. Other envs need none."""
    options = view.resolved_options
    if "desc" in options:
        return {"desc": options["desc"].split("/")}
    if size := options.get("_size"):
        default_name = f"{size:.0f}x{size:.0f}"
    name = options.get("map_name", default_name)
    return {"map_name": name} if name else {}


class ToyTextRenderer(Renderer):
    def __init__(self, view: PoolView) -> None:
        super().__init__(view)
        _extras.require("pygame", extra="render")
        self.source = REFERENCE_CLASSES[view.description.id]
        options = map_options(view, self.source.map_name)
        self.reference = self.source.find_class()(render_mode="rgb_array", **options)

    def frames(self, env_id: ArrayLike | None = None) -> tuple[Frame, ...]:
        frames = []
        for columns in self.view.states(["state"], env_id):
            with DRAWING.held():
                self.source.load_state_into_reference(self.reference, columns["state"])
                frames.append(np.array(self.reference.render(), np.uint8, order="C"))
        return tuple(frames)
