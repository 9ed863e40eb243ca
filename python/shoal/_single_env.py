"""`shoal.Env`: a pool of one env, with Gymnasium's interface for one env."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np

from shoal import _core, _registry, _render
from shoal._engine import arguments, trees
from shoal._engine.description import Field
from shoal._env_base import describe, family_of
from shoal._np_random import SharedStream
from shoal._pool import Pool, backend_of, hosted_of, space_with_strings, write_column
from shoal._vector_info import decode

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from numpy.typing import NDArray

    from shoal._engine.rendering import Frame

    Converter = Callable[[NDArray[Any]], Any]

RENDER_MODES = ["human", "rgb_array"]
VECTOR_OPTIONS = ("num_envs", "batch_size", "autoreset", "autoreset_mode")


def converter_of(field: Field) -> Converter | None:
    """Return what gives an output the type that the reference has, unless that is an array."""
    if field.is_text:
        return decode
    if field.shape or not (field.is_info or field.choices):
        return None
    has_python_type = field.choices or field.dtype in ("bool", "int64", "float64")
    return np.ndarray.item if has_python_type else lambda array: array[()]


class Results:
    """Converts the arrays of a reset or a step, where the reference has numbers and strings."""

    def __init__(self, outputs: Sequence[Field]) -> None:
        found = [(field, convert) for field in outputs if (convert := converter_of(field))]
        self.form = trees.observation_outline(outputs)
        self.in_obs = {field.name: convert for field, convert in found if not field.is_info}
        self.in_info = [(field.name, convert) for field, convert in found if field.is_info]
        self.step_only = {field.name for field in outputs if field.is_step_only}
        self.converts = bool(found)

    def read(self, obs: Any, info: dict[str, Any]) -> Any:
        """Return the converted observation, and convert the info in place."""
        for name, convert in self.in_info:
            info[name] = convert(info[name])
        return trees.convert(self.form, obs, self.in_obs) if self.in_obs else obs


def start_unseen(pool: Pool) -> None:
    """Reset a new pool, so that its state can be read at once, without changing later episodes."""
    pool.reset()
    for column in describe(pool).state:
        if column.is_carried:
            write_column(pool, column.name, np.zeros((1, *column.shape), column.dtype))


class Env(gymnasium.Env[Any, Any]):
    """What `gymnasium.make("shoal/ID")` wraps. It gives the results of the reference's own env.

    Args:
        id: One of `shoal.list_envs()`.
        render_mode: None, "rgb_array" or "human".
        **options: The reference env's own options. As there, the time limit is left to the wrapper
            that `gymnasium.make` adds.
    """

    __module__ = "shoal"  # pickles and specs keep this name
    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012  # gymnasium.make reads the class's

    def __init__(self, id: str = "", *, render_mode: str | None = None, **options: Any) -> None:
        id = options.pop("_id", id)  # see _registry.SpecKwargs
        if refused := [name for name in VECTOR_OPTIONS if name in options]:
            raise ValueError(f"one env has no {refused[0]}; use gymnasium.make_vec or shoal.make")
        if "wrappers" in options and "wrappers" not in _registry.find(id).option_names:
            raise ValueError("one env takes Gymnasium's own wrappers; Shoal's are for shoal.make")
        if render_mode not in (None, *RENDER_MODES):
            _core.fail_unknown("render_mode", str(render_mode), RENDER_MODES)
        if _registry.find(id).max_episode_steps:
            options.setdefault("max_episode_steps", -1)
        if is_python := bool(_registry.find(id).factory):
            drawn = _render.render_options(id, render_mode and "rgb_array")
            options = {"num_workers": 0, **drawn, **options}
        self.pool = Pool(id, autoreset="disabled", **options)
        describe(self.pool).check_one_reward("gymnasium.Env")
        if not is_python:
            start_unseen(self.pool)
        self.render_mode = render_mode
        self.observation_space = space_with_strings(self.pool)
        self.action_space = self.pool.single_action_space
        self.metadata = _render.metadata(self.pool)
        if self.metadata["render_modes"]:
            self.metadata["render_modes"] = list(RENDER_MODES)
        self._attach()

    def _attach(self) -> None:
        """Set the attributes that pickles leave out, and note their names."""
        description, kept = describe(self.pool), set(vars(self))
        self._core = backend_of(self.pool)
        family = family_of(self.pool)
        self._results = Results(
            [f for f in description.outputs if not (f.is_info and hosted_of(self.pool))]
        )
        self._report_seeds = family.seed_reporter(description)
        self._stream: SharedStream | None = None  # once somebody has asked for np_random
        self._renderer = _render.SingleRenderer(self.pool)
        vars(self).update(family.env_attributes(_render.view_of(self.pool)))
        # Gymnasium's MuJoCo tasks keep their params under an underscore
        names = {name: name for name in self.pool.fields if name != "max_episode_steps"}
        names |= {f"_{name}": name for name in description.params}
        self._field_names = {k: v for k, v in names.items() if k not in dir(self)}
        self._fixed_options = frozenset(description.options).difference(dir(self))
        self._rebuilt = {"_rebuilt", *vars(self)} - kept

    # The pool's fields are attributes, as they are in the reference.
    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_field_names", ()):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        try:
            rows = self.pool.get(self._field_names[name])
        except RuntimeError as error:
            raise AttributeError(f"{name} cannot be read: {error}") from None
        rows.flags.writeable = False  # it is a copy, so a change in place would be lost
        return rows[0] if rows.ndim > 1 else None if np.isnan(rows.item()) else rows.item()

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self).get("_field_names", ()):
            self.pool.set({self._field_names[name]: value})
        elif name.removeprefix("_") in vars(self).get("_fixed_options", ()):
            raise AttributeError(f"{name} cannot change once the env is made; give it to make")
        else:
            super().__setattr__(name, value)

    # Gymnasium's `np_random` and its env checker go through this name.
    @property
    def _np_random(self) -> np.random.Generator | None:
        self._stream = self._stream or SharedStream(self._core, None)
        if self._np_random_seed is None:
            self._np_random_seed = -1  # "unknown"; for None, Gymnasium would replace the generator
        return self._stream.generator

    @_np_random.setter
    def _np_random(self, generator: np.random.Generator | None) -> None:
        self._stream = SharedStream(self._core, generator)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start a new episode, and return (obs, info)."""
        seeds, own_options, _, mask = arguments.read_reset(seed, options, None)
        if mask is not None or isinstance(seeds, tuple):
            raise ValueError("one env takes one seed, and no reset_mask")
        with self._stream.lent() if self._stream and seed is None else contextlib.nullcontext():
            obs, info = self._core.reset_one(seed, own_options, None, None)

        obs = self._results.read(obs, info)
        info = {name: value for name, value in info.items() if name not in self._results.step_only}
        if seed is not None:
            self._stream, self._np_random_seed = None, seed
            added = self._report_seeds([seed]) if self._report_seeds else {}
            info |= {name: added[name][0] for name in arguments.public(added)}
        if self.render_mode == "human":
            self.render()
        return obs, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take one action, and return (obs, reward, terminated, truncated, info)."""
        if self._stream:
            with self._stream.lent():
                obs, reward, terminated, truncated, info = self._core.step_one(action)
        else:
            obs, reward, terminated, truncated, info = self._core.step_one(action)
        if self._results.converts:
            obs = self._results.read(obs, info)
        if self.render_mode == "human":
            self.render()
        return obs, reward, terminated, truncated, info

    def render(self) -> Frame | None:
        """Return an RGB frame or, in "human" mode, show it in a window at the env's frame rate."""
        if self.render_mode is None:
            gymnasium.logger.warn("render() needs an env that was made with a render_mode")
            return None
        return self._renderer.draw(self.render_mode == "human", self.metadata.get("render_fps", 30))

    def close(self) -> None:
        """Close any window, and free the env."""
        self._renderer.close()
        self.pool.close()

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: v for name, v in vars(self).items() if name not in self._rebuilt}
        generator = self._stream and self._stream.generator
        return {"format": arguments.PICKLE_FORMAT, "attributes": attributes, "np_random": generator}

    def __setstate__(self, state: dict[str, Any]) -> None:
        arguments.check_pickle(state)
        vars(self).update(state["attributes"])
        self._attach()
        if state["np_random"]:
            self._np_random = state["np_random"]
