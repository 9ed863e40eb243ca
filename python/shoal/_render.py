"""Rendering for adapters: a pool's render metadata, and its family's renderer."""

import functools
from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from shoal import _extras, _forks, _registry
from shoal._engine import arguments
from shoal._engine.rendering import Frame, PoolView, Renderer
from shoal._env_base import describe, family_of, resolved_options
from shoal._pool import Pool, backend_of, hosted_of, read_column, write_column


class PixelRenderer(Renderer):
    """Copies each env in turn into a pool of one, which was opened to draw frames in C."""

    def __init__(self, pool: Pool, options: Mapping[str, Any]) -> None:
        super().__init__(view_of(pool))
        description = describe(pool)
        given = description.given_options
        varying = _registry.find(description.id).per_env_options(given)
        kept = {k: v for k, v in given.items() if k not in (*varying, "wrappers", "physics")}
        self.twin = Pool(description.id, **{**kept, **options, "from_pixels": True})
        self.twin.reset(seed=0)  # only an env that has started takes a state
        self.lock = _forks.Lock()

    def frames(self, env_id: ArrayLike | None = None) -> tuple[Frame, ...]:
        view = self.view
        names = arguments.public(field.name for field in view.description.state)
        columns = {name: view.read_column(name, env_id) for name in names}
        arrays = {f.name: view.get(f.name, env_id) for f in view.description.array_params}
        frames = []
        with self.lock.held():
            for row in range(len(columns[names[0]])):
                for name, rows in columns.items():
                    write_column(self.twin, name, rows[row : row + 1])
                self.twin.set({name: rows[row : row + 1] for name, rows in arrays.items()})
                frames.append(backend_of(self.twin).render(None)[0])
        return tuple(frames)


class HostedRenderer(Renderer):
    """Has Python envs draw themselves."""

    def __init__(self, pool: Pool) -> None:
        super().__init__(view_of(pool))
        self.pool = pool

    def frames(self, env_id: ArrayLike | None = None) -> tuple[Frame, ...]:
        return self.pool.call("render", env_ids=env_id)


def view_of(pool: Pool) -> PoolView:
    """Return the read-only view of a pool that its family is given."""
    return PoolView(
        describe(pool),
        resolved_options(pool),
        functools.partial(read_column, pool),
        pool.get,
        backend_of(pool).render,
        functools.partial(PixelRenderer, pool),
    )


def render_options(env_id: str, render_mode: str | None) -> dict[str, Any]:
    """Return the options that a pool needs for a render mode. Only Python envs take one."""
    return {"render_mode": render_mode} if render_mode and _registry.find(env_id).factory else {}


@_forks.delayed()  # families import their references on first use
def metadata(pool: Pool) -> dict[str, Any]:
    """Return the render modes and the frame rate, under the keys of Gymnasium's `metadata`."""
    if hosted := hosted_of(pool):
        return {"render_modes": [], **hosted.host.blueprint.metadata}
    fps = family_of(pool).render_fps(view_of(pool))
    return {"render_modes": ["rgb_array"], "render_fps": fps} if fps else {"render_modes": []}


@_forks.delayed()
def make_renderer(pool: Pool) -> Renderer:
    """Return a renderer of a pool's envs, or raise ValueError if they cannot be drawn."""
    if hosted := hosted_of(pool):
        if hosted.host.blueprint.render_mode is None:
            raise ValueError(f"the envs of {pool.id} were made with no render_mode")
        return HostedRenderer(pool)
    family, view = family_of(pool), view_of(pool)
    if not family.render_fps(view):
        raise ValueError(f"render_mode must be None, as {pool.id} has no renderer")
    return family.make_renderer(view)


class SingleRenderer:
    """Draws a pool of one env, as a frame or in a window. It makes its renderer on first use."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.renderer: Renderer | None = None
        self.clock: Any = None

    def draw(self, has_window: bool, fps: float) -> Frame | None:
        """Return a frame, or else show it in a window and wait for the next to be due."""
        self.renderer = self.renderer or make_renderer(self.pool)
        if not has_window:
            return self.renderer.frames()[0]
        self.renderer.show([0])
        self.clock = self.clock or _extras.require("pygame", extra="render").time.Clock()
        self.clock.tick(fps)
        return None

    def close(self) -> None:
        if self.renderer:
            self.renderer.close()
        self.renderer = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"renderer": None, "clock": None}
