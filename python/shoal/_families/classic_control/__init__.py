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

RETIRED_IDS = {"Pendulum-v0": "use Pendulum-v1"}

# The params that show in a frame, with the names that Gymnasium's envs have for them.
DRAWN_PARAMS = {name: name for name in ("length", "x_threshold")}
DRAWN_PARAMS |= {name: name for name in ("min_position", "max_position", "goal_position")}
DRAWN_PARAMS |= {name: name.upper() for name in ("link_length_1", "link_length_2")}


def reference_class(env_id: str) -> Any:
    return load_env_creator(str(references.spec(env_id).entry_point))


def load_state_into_reference(reference: Any, state: dict[str, Any]) -> None:
    """Copy one env's columns into Gymnasium's env, whose `state` has them in the same order."""
    state.pop("is_float32", None)
    torque = state.pop("last_torque", math.nan)
    reference.last_u = None if math.isnan(torque) else np.float32(torque)
    reference.state = np.array(list(state.values()))


class ClassicControlRenderer(Renderer):
    def __init__(self, view: PoolView) -> None:
        super().__init__(view)
        _extras.require("pygame", extra="render")
        self.columns = arguments.public(field.name for field in view.description.state)
        self.params = [name for name in view.description.params if name in DRAWN_PARAMS]
        self.reference = reference_class(view.description.id)(render_mode="rgb_array")

    def frames(self, env_id: ArrayLike | None = None) -> tuple[Frame, ...]:
        frames = []
        params = {DRAWN_PARAMS[name]: self.view.get(name, env_id) for name in self.params}
        for row, state in enumerate(self.view.states(self.columns, env_id)):
            with DRAWING.held():
                vars(self.reference).update({k: float(own[row]) for k, own in params.items()})
                load_state_into_reference(self.reference, state)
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
    retired_ids = RETIRED_IDS

    def render_fps(self, view: PoolView) -> int:
        return int(reference_class(view.description.id).metadata["render_fps"])

    def make_renderer(self, view: PoolView) -> Renderer:
        return ClassicControlRenderer(view)


FAMILY = ClassicControl()
