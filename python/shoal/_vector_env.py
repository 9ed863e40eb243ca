"""A pool as a Gymnasium vector env."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from shoal import _arguments, _registry, _render
from shoal._pool import Pool

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode

    from shoal._arguments import Autoreset, Seed
    from shoal._xla import Interface

NO_LIMIT = 2**31 - 1


class VectorEnv(gymnasium.vector.VectorEnv[Any, ArrayLike, NDArray[Any]]):
    """What `shoal.make` returns. It gives the results that Gymnasium's `SyncVectorEnv` would."""

    __module__ = "shoal"  # pickles keep this name

    def __init__(self, pool: Pool, render_mode: str | None = None) -> None:
        if pool.batch_size != pool.num_envs:
            raise ValueError("a vector env steps every env, so its pool cannot have a batch_size")
        self.pool = pool
        self.num_envs = pool.num_envs
        self.single_observation_space = pool.single_observation_space
        self.single_action_space = pool.single_action_space
        self.metadata = _render.metadata(pool)
        self.metadata["autoreset_mode"] = _arguments.AUTORESET_MODES[pool.autoreset]
        self._core = pool._core
        self._step_only = frozenset(f["name"] for f in pool._spec["outputs"] if f["is_step_only"])
        self._report_seeds = _registry.find(pool.id).traits.seed_reporter(pool._spec["outputs"])

        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(
                f"render_mode must be None or one of {self.metadata['render_modes']}, not "
                f"{render_mode!r}; for a window, add gymnasium.wrappers.vector.HumanRendering"
            )
        self.render_mode = render_mode
        self._renderer = _render.renderer(pool, render_mode) if render_mode else None

    # A batched space repeats its bounds for every env, which can outweigh the envs themselves.
    @functools.cached_property
    def observation_space(self) -> gymnasium.Space[Any]:  # type: ignore[override]
        return batch_space(self.single_observation_space, self.num_envs)

    @functools.cached_property
    def action_space(self) -> gymnasium.Space[Any]:  # type: ignore[override]
        return batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: Seed = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Reset every env, or those in options["reset_mask"]. Env i gets `seed + i`."""
        seeds, own_options, _, mask = _arguments.read_reset(seed, options, None)
        obs, info = self._core.reset(seeds, own_options, None, mask, True)
        if isinstance(seed, int):
            super().reset(seed=seed)
        if info:
            info = {k: v for k, v in info.items() if k not in {*self._step_only, "elapsed_step"}}
            info = with_masks(info, np.ones(self.num_envs, bool) if mask is None else mask)
        if seed is not None and self._report_seeds:
            info |= self._report_seeds(each_seed(seeds, mask, self.num_envs))
        return obs, info

    def step(
        self, actions: ArrayLike
    ) -> tuple[Any, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        timestep = self._core.step(actions, None, True)
        if not timestep[4]:
            return timestep
        obs, reward, terminated, truncated, info = timestep
        return (
            obs,
            reward,
            terminated,
            truncated,
            step_info(info, terminated | truncated, self._step_only),
        )

    def render(self) -> tuple[Any, ...]:
        """Return one RGB frame per env."""
        if self._renderer is None:
            raise RuntimeError("render() needs an env that was made with render_mode='rgb_array'")
        return self._renderer.frames()

    def xla(self) -> Interface:
        """Return (handle, recv, send, step) for this env's pool. See `Pool.xla`."""
        return self.pool.xla()

    def close_extras(self, **kwargs: Any) -> None:
        self.pool.close()

    def __getstate__(self) -> dict[str, Any]:
        # the rest follows from the pool; what is kept includes the spaces' and the env's generators
        derived = ("pool", "render_mode", "_core", "_renderer", "_report_seeds", "_step_only")
        return {
            "format": _arguments.PICKLE_FORMAT,
            "arguments": (self.pool, self.render_mode),
            "attributes": {name: v for name, v in vars(self).items() if name not in derived},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        _arguments.check_pickle(state)
        VectorEnv.__init__(self, *state["arguments"])
        vars(self).update(state["attributes"])

    def __del__(self) -> None:
        """Leave the pool open for whoever else holds it. Older Gymnasiums would close it here."""


def each_seed(seeds: Any, mask: ArrayLike | None, num_envs: int) -> list[int | None]:
    """Return the seed that a reset gave to each env, or None."""
    if not isinstance(seeds, tuple):
        seeds = range(int(seeds), int(seeds) + num_envs)
    was_reset = np.ones(num_envs, bool) if mask is None else np.asarray(mask)
    return [seed if reset else None for seed, reset in zip(seeds, was_reset, strict=True)]


def with_masks(info: dict[str, NDArray[Any]], present: ArrayLike) -> dict[str, Any]:
    """Give each key Gymnasium's `_key` mask, and zeros where it is absent."""
    masked: dict[str, Any] = {}
    for key, values in info.items():
        mask = np.array(present)
        values[~mask] = 0
        masked |= {key: values, f"_{key}": mask}
    return masked


def step_info(
    dense: dict[str, Any], ended: NDArray[np.bool_], step_only: frozenset[str]
) -> dict[str, Any]:
    final_obs = dense.pop("final_obs", None)
    final_info = dense.pop("final_info", {})
    info = {}
    if step_only:
        stepped = dense.pop("elapsed_step") > 0
        of_steps = {key: dense.pop(key) for key in list(dense) if key in step_only}
        info = with_masks(of_steps, stepped) if stepped.any() else {}
    info |= with_masks(dense, np.ones_like(ended))
    if final_obs is not None and ended.any():
        # picking the rows first keeps a stored observation from holding the whole batch
        envs = np.flatnonzero(ended)
        if isinstance(final_obs, dict):
            columns = (values[envs] for values in final_obs.values())
            rows = [dict(zip(final_obs, row, strict=True)) for row in zip(*columns, strict=True)]
        else:
            rows = final_obs[envs]
        finals = np.empty(len(ended), object)
        finals[envs] = np.fromiter(rows, object, len(envs))
        info |= {"final_obs": finals, "_final_obs": ended}
        info |= {"final_info": with_masks(final_info, ended), "_final_info": ended.copy()}
    return info


def make(
    id: str,
    num_envs: int = 1,
    *,
    num_threads: int | None = None,
    autoreset: Autoreset | AutoresetMode = "next_step",
    max_episode_steps: int | None = None,
    render_mode: str | None = None,
    **options: Any,
) -> VectorEnv:
    """Make a Gymnasium vector env. `render_mode` may be "rgb_array"; `Pool` explains the rest."""
    entry = _registry.find(id)
    if "batch_size" in options:
        raise ValueError("a vector env steps every env; for a batch_size, use shoal.Pool")
    _arguments.check_option_names(entry, options, ("num_envs", "render_mode"))
    common: dict[str, Any] = {"num_threads": num_threads, "autoreset": autoreset}
    pool = Pool(id, num_envs, max_episode_steps=max_episode_steps, **common, **options)
    envs = VectorEnv(pool, render_mode)

    # gymnasium.make_vec(envs.spec) makes this env again
    kwargs = {"num_envs": pool.num_envs, "render_mode": render_mode, **common, **options}
    limit = pool.max_episode_steps
    if max_episode_steps == -1:
        kwargs["max_episode_steps"] = -1
    envs.spec = gymnasium_spec(entry, None if limit == NO_LIMIT else limit, kwargs)
    return envs


def gymnasium_spec(entry: _registry.Entry, limit: int | None, kwargs: dict[str, Any]) -> EnvSpec:
    return EnvSpec(
        f"shoal/{entry.id.replace('/', '-')}",  # an id has room for one namespace
        vector_entry_point="shoal:make",
        reward_threshold=entry.reward_threshold,
        max_episode_steps=limit,
        kwargs={"id": entry.id, **kwargs},
    )


def register_with_gymnasium() -> None:
    for entry in _registry.ENTRIES.values():
        spec = gymnasium_spec(entry, entry.max_episode_steps, {})
        gymnasium.registry[spec.id] = spec
