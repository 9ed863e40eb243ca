"""Gymnasium's classic control envs, drawn by Gymnasium's own classes from Shoal's state."""

import math
from typing import Any

import numpy as np
from gymnasium.envs.registration import load_env_creator
from numpy.typing import ArrayLike

from shoal import _extras
from shoal._engine import arguments, references
from shoal._engine.rendering import DRAWING, Frame, PoolView, Renderer
from shoal._families import Family
from shoal._families.classic_control import scenes

RETIRED_IDS = {"Pendulum-v0": "use Pendulum-v1"}

# The params that show in a frame, with the names that Gymnasium's envs have for them.
DRAWN_PARAMS = {name: name for name in ("length", "x_threshold")}
DRAWN_PARAMS |= {name: name for name in ("min_position", "max_position", "goal_position")}
DRAWN_PARAMS |= {name: name.upper() for name in ("link_length_1", "link_length_2")}


def reference_class(env_id: str) -> Any:
    return load_env_creator(str(references.spec(env_id).entry_point))


def attributes_to_draw(
    columns: dict[str, Any], params: dict[str, float], usual: dict[str, float]
) -> dict[str, Any]:
    """Return one env as attributes of Gymnasium's, whose `state` has the columns in their order."""
    columns.pop("is_float32", None)
    torque = np.clip(columns.pop("last_torque", math.nan), -scenes.MAX_TORQUE, scenes.MAX_TORQUE)
    state = np.array(list(columns.values()))
    if not scenes.can_draw(params, state):
        params, state = usual, scenes.nearest_state(usual, state)
    return {**params, "state": state, "last_u": None if math.isnan(torque) else np.float32(torque)}


class ClassicControlRenderer(Renderer):
    def __init__(self, view: PoolView) -> None:
        super().__init__(view)
        _extras.require("pygame", extra="render")
        self.columns = arguments.public(field.name for field in view.description.state)
        self.params = [name for name in view.description.params if name in DRAWN_PARAMS]
        self.reference = reference_class(view.description.id)(render_mode="rgb_array")
        attributes = (DRAWN_PARAMS[name] for name in self.params)
        self.usual = {name: getattr(self.reference, name) for name in attributes}

    def frames(self, env_id: ArrayLike | None = None) -> tuple[Frame, ...]:
        frames = []
        params = {DRAWN_PARAMS[name]: self.view.get(name, env_id) for name in self.params}
        for row, state in enumerate(self.view.states(self.columns, env_id)):
            own = {name: float(values[row]) for name, values in params.items()}
            with DRAWING.held():
                vars(self.reference).update(attributes_to_draw(state, own, self.usual))
                frames.append(self.reference.render())
        return tuple(frames)

    def show(self, env_id: ArrayLike) -> None:
        """Use Gymnasium's own window, which also keeps to the frame rate."""
        with DRAWING.held():
            if self.reference.render_mode != "human":
                self.reference = type(self.reference)(render_mode="human")
        self.frames(env_id)

    @DRAWING.held()
    def close(self) -> None:
        self.reference.close()


class ClassicControl(Family):
    reference = "Gymnasium"
    retired_ids = RETIRED_IDS

    def render_fps(self, view: PoolView) -> int:
        return int(reference_class(view.description.id).metadata["render_fps"])

    def make_renderer(self, view: PoolView) -> Renderer:
        return ClassicControlRenderer(view)


FAMILY = ClassicControl()
