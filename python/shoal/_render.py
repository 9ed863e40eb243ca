"""Pictures of our state: drawn by the env itself, or else by the reference env's renderer."""

from collections.abc import Callable
from typing import Any, Protocol

import gymnasium
import numpy as np
from gymnasium.envs.registration import load_env_creator
from numpy.typing import ArrayLike, NDArray

from shoal import _extras, _registry
from shoal._pool import Pool


class Renderer(Protocol):
    """In "human" mode the frames go to a window, and what is returned means nothing."""

    def frames(self, env_id: ArrayLike | None = None) -> tuple[NDArray[np.uint8], ...]: ...
    def close(self) -> None: ...


def reference_class(env_id: str) -> Any:
    return load_env_creator(str(gymnasium.spec(env_id).entry_point))


def metadata(pool: Pool) -> dict[str, Any]:
    traits = _registry.find(pool.id).traits
    fps = traits.render_fps(pool) if traits.render_fps else None
    fps = reference_class(pool.id).metadata["render_fps"] if traits.pose else fps
    return {"render_modes": ["rgb_array"], "render_fps": fps} if fps else {"render_modes": []}


def renderer(pool: Pool, mode: str) -> Renderer:
    traits = _registry.find(pool.id).traits
    if traits.pose:
        return ReferenceRenderer(pool, mode, traits.pose)
    if traits.render_fps and traits.render_fps(pool):
        return OwnRenderer(traits.painter(pool) if traits.painter else pool._core.render, mode)
    raise ValueError(f"render_mode must be None, as {pool.id} has no renderer")


class ReferenceRenderer:
    def __init__(self, pool: Pool, mode: str, pose: Any) -> None:
        _extras.require("pygame", extra="render")
        self.pool = pool
        self.pose = pose
        self.reference = reference_class(pool.id)(render_mode=mode)

    def frames(self, env_id: ArrayLike | None = None) -> tuple[NDArray[np.uint8], ...]:
        names = [field.name for field in self.pool._spec.state if field.name[0] != "_"]
        columns = [self.pool._core.column(index, env_id) for index in range(len(names))]
        frames = []
        for state in zip(*columns, strict=True):
            self.pose(self.reference, dict(zip(names, state, strict=True)))
            frames.append(self.reference.render())
        return tuple(frames)

    def close(self) -> None:
        self.reference.close()


class OwnRenderer:
    def __init__(self, paint: Callable[[ArrayLike | None], NDArray[np.uint8]], mode: str) -> None:
        self.paint = paint
        self.pygame = _extras.require("pygame", extra="render") if mode == "human" else None

    def frames(self, env_id: ArrayLike | None = None) -> tuple[NDArray[np.uint8], ...]:
        frames = self.paint(env_id)
        if pygame := self.pygame:
            picture = pygame.surfarray.make_surface(frames[0].swapaxes(0, 1))
            pygame.display.init()
            window = pygame.display.get_surface() or pygame.display.set_mode(
                picture.get_size(), pygame.SCALED
            )
            window.blit(picture, (0, 0))
            pygame.event.pump()
            pygame.display.flip()
        return tuple(frames)

    def close(self) -> None:
        if self.pygame:
            self.pygame.display.quit()
