"""Frames of the Box2D envs, drawn by Gymnasium's own classes from Shoal's state.

Each rendered env has a twin in Gymnasium. The twin's reset, with the random stream as it was when
the episode began, makes the same terrain and clouds. Its bodies are then put where Shoal's are.
The twin also keeps what changes from frame to frame: the exhaust, and which lidar ray shows.
"""

import math
from typing import Any

import numpy as np
from gymnasium.envs.registration import load_env_creator
from numpy.typing import ArrayLike, NDArray

from shoal import _extras
from shoal._engine import references, streams
from shoal._engine.rendering import DRAWING, Frame, PoolView, Renderer

MAX_METRES = 200  # far outside any scene, and within what pygame can draw
EXHAUST_DENSITIES = 3.5, 0.7  # of the main engine's particles, and of a side engine's
LIDAR_RANGE = 160 / 30


def generator_at(words: NDArray[np.uint64]) -> np.random.Generator:
    """Return NumPy's generator in the state of a `shoal_random`."""
    state: Any = streams.as_numpy_state(words.tobytes())
    state["state"]["inc"] |= 1  # the state may be any bytes, and PCG's increment must be odd
    bits = np.random.PCG64()
    bits.state = state
    return np.random.Generator(bits)


def drawable(values: NDArray[Any]) -> Any:
    """Return numbers as lists of floats that Box2D and pygame accept, whatever the state holds."""
    return np.clip(np.nan_to_num(values), -MAX_METRES, MAX_METRES).tolist()


class Twin:
    """Gymnasium's env, in one of Shoal's episodes."""

    def __init__(self, reference: Any, task: np.void) -> None:
        self.reference, self.start, self.steps = reference, task["start"].tolist(), 0
        reference.np_random = generator_at(task["start"])
        reference.reset()
        self.is_lander = hasattr(reference, "lander")
        self.bodies = [reference.lander if self.is_lander else reference.hull, *reference.legs]
        for body in self.bodies:
            body.active = False  # so that a step of the world moves only the exhaust

    def can_show(self, task: np.void) -> bool:
        """Tell whether a state is later in this episode. One at a start may be a new one's."""
        return bool(task["start"].tolist() == self.start and task["steps"] >= max(self.steps, 1))

    def move_exhaust(self, task: np.void) -> None:
        thrusts = drawable(task["thrusts"].reshape(2, -1))
        for density, (power, x, y, *impulse) in zip(EXHAUST_DENSITIES, thrusts, strict=True):
            if power:
                particle = self.reference._create_particle(density, x, y, min(power, 1))  # noqa: SLF001
                particle.ApplyLinearImpulse(impulse, (x, y), True)
        self.reference.world.Step(1 / 50, 180, 60)

    def follow_walker(self) -> None:
        x, y = self.bodies[0].position
        self.reference.scroll = x - 4
        for index, ray in enumerate(self.reference.lidar):
            angle = 1.5 * index / 10
            ray.p1 = x, y
            ray.p2 = x + LIDAR_RANGE * math.sin(angle), y - LIDAR_RANGE * math.cos(angle)
            self.reference.world.RayCast(ray, ray.p1, ray.p2)  # which moves p2 to the terrain

    def draw(self, task: np.void, positions: NDArray[Any], angles: NDArray[Any]) -> Frame:
        angles = np.nan_to_num(angles).tolist()
        for body, position, angle in zip(self.bodies, drawable(positions), angles, strict=True):
            body.transform = position, angle
        if not self.is_lander:
            self.follow_walker()
        elif task["steps"] > self.steps:
            self.move_exhaust(task)
        self.steps = int(task["steps"])
        frame: Frame = self.reference.render().copy()
        del self.reference.surf  # megabytes, which the next frame does not reuse
        return frame


class Box2DRenderer(Renderer):
    def __init__(self, view: PoolView) -> None:
        super().__init__(view)
        for module in "Box2D", "pygame":
            _extras.require(module, extra="box2d")
        self.spec = references.spec(view.description.id)
        self.twins: dict[int, Twin] = {}

    def make_reference(self, gravity: float | None) -> Any:
        reference: Any = load_env_creator(str(self.spec.entry_point))(render_mode="rgb_array")
        if gravity is None:
            options = self.spec.kwargs | dict(self.view.resolved_options)
            reference.hardcore = options.get("hardcore", False)
        else:
            reference.gravity = gravity
        return reference

    def frames(self, env_id: ArrayLike | None = None) -> tuple[Frame, ...]:
        tasks = [state["task"] for state in self.view.states(["task"], env_id)]
        positions, angles = self.view.get("position", env_id), self.view.get("angle", env_id)
        has_gravity = "gravity" in self.view.description.params
        gravities = (
            self.view.get("gravity", env_id).tolist() if has_gravity else [None] * len(tasks)
        )

        frames = []
        for row, env in enumerate(range(len(tasks)) if env_id is None else np.ravel(env_id)):
            with DRAWING.held():
                if env not in self.twins or not self.twins[env].can_show(tasks[row]):
                    self.twins[env] = Twin(self.make_reference(gravities[row]), tasks[row])
                frames.append(self.twins[env].draw(tasks[row], positions[row], angles[row]))
        return tuple(frames)
