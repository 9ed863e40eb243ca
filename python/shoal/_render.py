"""Rendering for adapters: a pool's render metadata, and its family's renderer."""

import functools
from typing import Any

from shoal import _forks, _registry
from shoal._engine.rendering import PoolView, Renderer
from shoal._env_base import describe, resolved_options
from shoal._pool import Pool, backend_of, read_column


def view_of(pool: Pool) -> PoolView:
    """Return the read-only view of a pool that its family is given."""
    read = functools.partial(read_column, pool)
    return PoolView(describe(pool), resolved_options(pool), read, pool.get, backend_of(pool).render)


@_forks.delayed()  # families import their references on first use
def metadata(pool: Pool) -> dict[str, Any]:
    """Return the render modes and the frame rate, under the keys of Gymnasium's `metadata`."""
    fps = _registry.find(describe(pool).id).python_family.render_fps(view_of(pool))
    return {"render_modes": ["rgb_array"], "render_fps": fps} if fps else {"render_modes": []}


@_forks.delayed()
def make_renderer(pool: Pool) -> Renderer:
    """Return a renderer of a pool's envs, or raise ValueError if they cannot be drawn."""
    family, view = _registry.find(describe(pool).id).python_family, view_of(pool)
    if not family.render_fps(view):
        raise ValueError(f"render_mode must be None, as {pool.id} has no renderer")
    return family.make_renderer(view)
