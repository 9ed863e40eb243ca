"""The renderer interface, and the read-only view of a pool from which renderers draw."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shoal import _extras, _forks
from shoal._engine.description import Description

Frame: TypeAlias = NDArray[np.uint8]  # RGB, with the shape (height, width, 3)

# Held while a reference draws. pygame's state is global, and a renderer has one reference for all
# its envs. Read the pool first: that may wait for a JAX program whose callback also renders.
DRAWING = _forks.Lock()


@dataclasses.dataclass(frozen=True)
class PoolView:
    """What a family may read of a pool. Env ids select rows, and None selects every env."""

    description: Description
    resolved_options: Mapping[str, Any]  # as `Family.resolve_options` returned them
    read_column: Callable[[str, ArrayLike | None], NDArray[Any]]
    get: Callable[[str, ArrayLike | None], NDArray[Any]]  # as `Pool.get`
    render_in_engine: Callable[[ArrayLike | None], NDArray[np.uint8]]
    # Returns a renderer of what the envs would observe with `from_pixels` and some other options.
    draw_in_engine: Callable[[Mapping[str, Any]], "Renderer"]

    def states(self, names: Iterable[str], env_id: ArrayLike | None) -> Iterator[dict[str, Any]]:
        """Yield each env's values of the named columns. A struct's members are indexed by name."""
        columns = {
            name: self.description.column(name).as_records(self.read_column(name, env_id))
            for name in names
        }
        for row in zip(*columns.values(), strict=True):
            yield dict(zip(columns, row, strict=True))


class Renderer:
    """Draws a pool's envs. This one has the engine draw; subclasses override `frames`."""

    def __init__(self, view: PoolView) -> None:
        self.view = view
        self.pygame: ModuleType | None = None  # set while `show` has a window open

    def frames(self, env_id: ArrayLike | None = None) -> tuple[Frame, ...]:
        """Return a frame for each listed env, or for all."""
        return tuple(self.view.render_in_engine(env_id))

    def show(self, env_id: ArrayLike) -> None:
        """Draw the one listed env in a window."""
        pygame = self.pygame = _extras.require("pygame", extra="render")
        (frame,) = self.frames(env_id)
        with DRAWING.held():
            picture = pygame.surfarray.make_surface(frame.swapaxes(0, 1))
            pygame.display.init()
            window = pygame.display.get_surface() or pygame.display.set_mode(
                picture.get_size(), pygame.SCALED
            )
            window.blit(picture, (0, 0))
            pygame.event.pump()
            pygame.display.flip()

    def close(self) -> None:
        """Close any window."""
        if self.pygame:
            with DRAWING.held():
                self.pygame.display.quit()
