"""Shoal's envs as a VecEnv of Stable-Baselines3: `sb3.make("CartPole-v1", num_envs=8)`."""

from __future__ import annotations

import operator as _operator
import typing as _typing

import numpy as _np

from shoal import _env_base, _extras, _pool, _registry, _render
from shoal._engine import fields as _fields
from shoal._engine import trees as _trees
from shoal._hosted import host as _host
from shoal._hosted import infos as _own_infos
from shoal.compat import _old_pickles

_extras.require("stable_baselines3", extra="sb3")

from stable_baselines3.common import monitor as _monitor  # noqa: E402
from stable_baselines3.common import vec_env as _vec_env  # noqa: E402

if _typing.TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from numpy.typing import NDArray

    _Indices = int | Iterable[int] | None

__all__ = ["VecEnv", "make"]

_old_pickles.install()


def _row(tree: Any, env: int) -> Any:
    return _trees.apply(_operator.itemgetter(env), tree)


class VecEnv(_vec_env.VecEnv):  # type: ignore[misc]
    """What `make` returns. It gives what `DummyVecEnv` would, over the reference's envs."""

    reset_infos: list[dict[str, Any]]

    def __init__(self, pool: _pool.Pool, render_mode: str | None = None) -> None:
        if pool.autoreset != "same_step" or pool.batch_size != pool.num_envs:
            raise ValueError("a VecEnv needs a pool with autoreset='same_step' and no batch_size")
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f"render_mode must be None or 'rgb_array', not {render_mode!r}")
        _env_base.describe(pool).check_one_reward("a VecEnv")
        self.pool, self.render_mode = pool, render_mode
        self._derive_from_pool()
        super().__init__(pool.num_envs, pool.single_observation_space, pool.single_action_space)
        self.metadata = _render.metadata(pool)

    def _derive_from_pool(self) -> None:
        """Set the attributes that pickles leave out."""
        self._renderer = _render.make_renderer(self.pool) if self.render_mode else None
        self._infos = [field for field in _env_base.describe(self.pool).outputs if field.is_info]

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("_renderer", "_infos")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._derive_from_pool()

    def _split(self, info: dict[str, Any], env: int, is_step: bool) -> dict[str, Any]:
        """Return one env's info, from the arrays of all."""
        if _pool.hosted_of(self.pool):
            return _own_infos.split(info, env, _pool.log_of(self.pool).keys)
        names = (f.name for f in self._infos if is_step or not f.is_step_only)
        return {name: info[name][env] for name in names}

    def reset(self) -> Any:
        """Reset every env, and return the observations."""
        # a pool's reset takes one set of options, so envs that differ are reset one by one
        if any(options != self._options[0] for options in self._options):
            for env, (seed, options) in enumerate(zip(self._seeds, self._options, strict=True)):
                _, info = self.pool.reset(seed=[seed], options=options, env_id=[env])
                self.reset_infos[env] = self._split(info, 0, False)
            obs = self.pool.observe()
        else:
            obs, info = self.pool.reset(seed=self._seeds, options=self._options[0])
            self.reset_infos = [self._split(info, env, False) for env in range(self.num_envs)]
        self._reset_seeds()
        self._reset_options()
        return obs

    def step_async(self, actions: NDArray[Any]) -> None:
        """Keep the actions for `step_wait`, which takes the step."""
        self._actions = actions

    def step_wait(self) -> tuple[Any, NDArray[Any], NDArray[Any], list[dict[str, Any]]]:
        """Step every env, and return (obs, rewards, dones, infos)."""
        obs, reward, terminated, truncated, info = self.pool.step(self._actions)
        dones = terminated | truncated
        infos = [{"TimeLimit.truncated": cut} for cut in (truncated & ~terminated).tolist()]
        hosted = _pool.hosted_of(self.pool)  # whose final infos are only those of ended episodes
        for env, own in enumerate(infos) if self._infos or hosted else ():
            source = info if hosted and not dones[env] else info["final_info"]
            own.update(self._split(source, env, True))
        for env in _np.flatnonzero(dones).tolist():
            final = _trees.apply(_np.copy, _row(info["final_obs"], env))
            infos[env]["terminal_observation"] = final
            self.reset_infos[env] = self._split(info, env, False)
        for key in _pool.log_of(self.pool).keys:
            for env in _np.flatnonzero(info[f"_{key}"]).tolist():
                infos[env][key] = {name: each[env].item() for name, each in info[key].items()}
        return obs, reward, dones, infos

    def get_images(self) -> list[Any]:
        """Return each env's RGB frame, or None for each without a render mode."""
        return list(self._renderer.frames()) if self._renderer else [None] * self.num_envs

    def close(self) -> None:
        """Free the envs."""
        self.pool.close()

    def get_attr(self, attr_name: str, indices: _Indices = None) -> list[Any]:
        """Return a field, a space or a Python env's attribute, for each listed env."""
        envs = list(self._get_indices(indices))
        if attr_name in ("render_mode", "metadata", "observation_space", "action_space"):
            return [getattr(self, attr_name) for _ in envs]
        if (hosted := _pool.hosted_of(self.pool)) and attr_name not in self.pool.fields:
            return hosted.ask(envs, "get_attr", _host.Host.get_attr, attr_name)
        _fields.check_attribute(self.pool.fields, attr_name)
        return _fields.each_row(self.pool.get(attr_name, envs))

    def set_attr(self, attr_name: str, value: Any, indices: _Indices = None) -> None:
        """Set a field or a Python env's attribute, in each listed env."""
        envs = list(self._get_indices(indices))
        if (hosted := _pool.hosted_of(self.pool)) and attr_name not in self.pool.fields:
            hosted.ask(envs, "set_attr", _host.Host.set_attr, attr_name, value)
            return
        _fields.check_attribute(self.pool.fields, attr_name)
        self.pool.set({attr_name: value}, envs)

    def env_method(
        self, method_name: str, *arguments: Any, indices: _Indices = None, **named: Any
    ) -> list[Any]:
        """Call a method of each listed env. Only Python envs have any."""
        if not (hosted := _pool.hosted_of(self.pool)):
            raise AttributeError(f"these envs are not Python objects, and have no {method_name!r}")
        return hosted.call(list(self._get_indices(indices)), method_name, arguments, named)

    def env_is_wrapped(self, wrapper_class: type, indices: _Indices = None) -> list[bool]:
        """Count Monitor if the pool records episodes under its key, and a Python env's wrappers."""
        is_monitor = wrapper_class is _monitor.Monitor and "episode" in _pool.log_of(self.pool).keys
        envs = list(self._get_indices(indices))
        if (hosted := _pool.hosted_of(self.pool)) and not is_monitor:
            return hosted.ask(envs, "env_is_wrapped", _host.Host.is_wrapped, wrapper_class)
        return [is_monitor for _ in envs]


def make(id: str, num_envs: int = 1, *, render_mode: str | None = None, **options: Any) -> VecEnv:
    """Make a VecEnv. It takes the options of `shoal.make`, except `autoreset`.

    It also takes `n_envs`, `seed` and `env_kwargs`, as Stable-Baselines3's `make_vec_env` does.
    """
    own = _registry.find(id).option_names
    theirs = {
        k: options.pop(k) for k in ("n_envs", "seed", "env_kwargs") if k in options.keys() - own
    }
    if "n_envs" in theirs and num_envs not in (1, theirs["n_envs"]):
        raise ValueError(f"n_envs is {theirs['n_envs']!r}, but num_envs is {num_envs!r}")
    options = {"autoreset": "same_step", **(theirs.get("env_kwargs") or {}), **options}
    render_mode = options.pop("render_mode", render_mode)
    options |= _render.render_options(id, render_mode)
    envs = VecEnv(_pool.Pool(id, theirs.get("n_envs", num_envs), **options), render_mode)
    if theirs.get("seed") is not None:
        envs.seed(theirs["seed"])
    return envs
