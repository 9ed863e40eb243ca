"""`shoal.make` and `shoal.VectorEnv`: a pool with Gymnasium's vector interface."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from shoal import _forks, _registry, _render
from shoal._engine import arguments, fields, stack
from shoal._env_base import describe, family_of
from shoal._hosted.host import Host
from shoal._hosted.pool import RESULTS
from shoal._pool import Pool, backend_of, hosted_of, log_of, space_with_strings
from shoal._vector_info import InfoMaker, Texts

if TYPE_CHECKING:
    from collections import deque

    from gymnasium.vector import AutoresetMode

    from shoal._engine.arguments import Actions, Autoreset, Seed
    from shoal._xla.handle import Interface

WRAPPERS_IN_SPEC = "_wrappers"  # gymnasium.make_vec would take "wrappers" for its own
STATISTICS = ("obs_rms", "return_rms")  # how the normalisers' fields start

# The attributes that `__init__` sets again when a pickle is opened.
REBUILT = frozenset(
    [
        "pool",
        "render_mode",
        "_core",
        "_renderer",
        "_report_seeds",
        "_info",
        "_log",
        "_texts",
        "_converts_steps",
    ]
)


class VectorEnv(gymnasium.vector.VectorEnv[Any, Any, NDArray[Any]]):
    """The Gymnasium vector env that `shoal.make` returns.

    It differs from Gymnasium's `SyncVectorEnv` in these ways:

    - An unknown reset option is an error.
    - `"reset_mask"` stays in the caller's options, where `RecordEpisodeStatistics` looks for it.
      The mask may be all false.
    - `get_attr`, `set_attr` and `call` take only the names of [fields](state.md), unless the envs
      are [Python objects](python-envs.md#reaching-the-envs).
    - `np_random` is not the envs' generator.
    - There is no `"human"` render mode. Use `gymnasium.wrappers.vector.HumanRendering`.

    Attributes:
        pool (Pool): The pool that holds the envs, for snapshots, named state and async steps.
    """

    __module__ = "shoal"  # pickles keep this name

    def __init__(self, pool: Pool, render_mode: str | None = None) -> None:
        if pool.batch_size != pool.num_envs:
            raise ValueError("a vector env steps every env, so its pool cannot have a batch_size")
        self.pool = pool
        self.num_envs = pool.num_envs
        description = describe(pool)
        outputs = description.outputs
        self._texts = Texts(outputs) if any(field.is_text for field in outputs) else None
        self.single_observation_space = space_with_strings(pool)
        self.single_action_space = pool.single_action_space
        self.metadata = _render.metadata(pool)
        self.metadata["autoreset_mode"] = arguments.AUTORESET_MODES[pool.autoreset]
        self._core = backend_of(pool)
        self._log = log_of(pool)
        self._info = InfoMaker(outputs, self._texts, self._log)
        self._report_seeds = family_of(pool).seed_reporter(description)
        has_info = pool.autoreset == "same_step" or any(field.is_info for field in outputs)
        if hosted := hosted_of(pool):
            has_info, own_mode = True, hosted.host.blueprint.render_mode
            if render_mode not in (None, own_mode):
                raise ValueError(f"the envs have render_mode={own_mode!r}, not {render_mode!r}")
            render_mode = own_mode
        self._converts_steps = has_info or self._texts is not None or bool(self._log.keys)

        if not hosted and render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(
                f"render_mode must be None or one of {self.metadata['render_modes']}, not "
                f"{render_mode!r}; for a window, add gymnasium.wrappers.vector.HumanRendering"
            )
        self.render_mode = render_mode
        self._renderer = _render.make_renderer(pool) if render_mode else None

    # Made on first use, as a batched space's bounds can take more memory than the envs themselves.
    @_forks.cached_property
    def observation_space(self) -> gymnasium.Space[Any]:  # type: ignore[override]
        """The batched space of all envs. `single_observation_space` is that of one."""
        return batch_space(self.single_observation_space, self.num_envs)

    @_forks.cached_property
    def action_space(self) -> gymnasium.Space[Any]:  # type: ignore[override]
        """The batched space of all envs. `single_action_space` is that of one."""
        return batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: Seed = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start new episodes, and return (obs, info).

        Args:
            seed: An integer, which gives env `i` the seed `seed + i`, or a list with a seed or None
                for each env. Without a seed, an env continues its random stream, as in Gymnasium.
                An env that has never had a seed starts from the operating system's entropy, so its
                episodes differ from run to run.
            options: The env's reset options and, to reset only some envs, a boolean `"reset_mask"`.
        """
        seeds, own_options, _, mask = arguments.read_reset(seed, options, None)
        obs, info = self._core.gymnasium_reset(seeds, own_options, None, mask)
        self._log.start(None, mask)
        if isinstance(seed, int):
            super().reset(seed=seed)
        if info:
            info = self._info.of_reset(info, np.ones(self.num_envs, bool) if mask is None else mask)
        if seed is not None and self._report_seeds:
            info |= self._report_seeds(each_seed(seeds, mask, self.num_envs))
        return self._texts.read(obs) if self._texts else obs, info

    def step(
        self, actions: Actions
    ) -> tuple[Any, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        """Step every env, and return (obs, reward, terminated, truncated, info)."""
        if not self._converts_steps:
            return self._core.gymnasium_step(actions)
        try:
            return self._convert_step(*self._core.gymnasium_step(actions))
        except Exception as error:
            if RESULTS in vars(error):
                vars(error)[RESULTS] = self._convert_step(*vars(error)[RESULTS])
            raise

    def _convert_step(
        self, obs: Any, reward: Any, terminated: Any, truncated: Any, info: dict[str, Any]
    ) -> tuple[Any, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        if info:
            info = self._info.of_step(info, terminated, truncated)
        return self._texts.read(obs) if self._texts else obs, reward, terminated, truncated, info

    @property
    def players(self) -> tuple[str, ...]:
        """The players' names, along the reward's last axis. An env with no such axis has none."""
        return self.pool.players

    @property
    def episode_count(self) -> int:
        """How many episodes have ended. This and the three queues need RecordEpisodeStatistics."""
        return self._log.checked().count

    @property
    def return_queue(self) -> deque[Any]:
        """The returns of the latest episodes."""
        return self._log.checked().queue("r")

    @property
    def length_queue(self) -> deque[int]:
        """The lengths of the latest episodes, in steps."""
        return self._log.checked().queue("l")

    @property
    def time_queue(self) -> deque[float]:
        """The wall times of the latest episodes, in seconds."""
        return self._log.checked().queue("t")

    def _is_envs_own(self, name: str) -> bool:
        """Return whether a name is that of a Python env's attribute, and of none of the fields."""
        is_field = any(
            field.partition("/")[0] == name.partition("/")[0] for field in self.pool.fields
        )
        return not is_field and hosted_of(self.pool) is not None

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call a method of each Python env. For any other attribute, do as `get_attr` does."""
        if (hosted := hosted_of(self.pool)) and self._is_envs_own(name):
            return tuple(hosted.call(None, name, args, kwargs))
        fields.check_attribute(self.pool.fields, name)
        return tuple(fields.each_row(self.pool.get(name)))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Return each env's value of one of the pool's `fields`, or of a Python env's attribute."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set what `get_attr` returns, from a list with each env's value or from one for all."""
        hosted = hosted_of(self.pool) if self._is_envs_own(name) else None
        if not hosted:
            fields.check_attribute(self.pool.fields, name)
        is_list = isinstance(values, list | tuple)
        if is_list and len(values) != self.num_envs:
            raise ValueError(f"there are {len(values)} values of {name} for {self.num_envs} envs")
        if hosted:
            rows = [(name, value) for value in (values if is_list else [values] * self.num_envs)]
            hosted.ask_each(None, "set_attr", Host.set_attr, rows)
        else:
            self.pool.set({name: fields.join_rows(values)})

    def __setattr__(self, name: str, value: Any) -> None:
        if name in (*STATISTICS, "update_running_mean") and any(
            field.startswith(STATISTICS) for field in self.pool.fields
        ):
            raise AttributeError(f"the engine cannot see {name}; set the pool's fields instead")
        super().__setattr__(name, value)

    def render(self) -> tuple[Any, ...]:
        """Return one RGB frame per env."""
        if self._renderer is None:
            raise RuntimeError("render() needs an env that was made with render_mode='rgb_array'")
        return self._renderer.frames()

    def xla(self) -> Interface:
        """Return (handle, recv, send, step) for this env's pool. See `Pool.xla`."""
        return self.pool.xla()

    def close_extras(self, **kwargs: Any) -> None:
        """Close the pool. Gymnasium's `close()` calls this."""
        self.pool.close()

    def __getstate__(self) -> dict[str, Any]:
        # the attributes that are kept include the random generators of the spaces and of the env
        return {
            "format": arguments.PICKLE_FORMAT,
            "arguments": (self.pool, self.render_mode),
            "attributes": {name: v for name, v in vars(self).items() if name not in REBUILT},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        arguments.check_pickle(state)
        VectorEnv.__init__(self, *state["arguments"])
        vars(self).update(state["attributes"])

    def __del__(self) -> None:
        """Do nothing. Older Gymnasiums close the env here, but others may still use its pool."""


def each_seed(seeds: Any, mask: ArrayLike | None, num_envs: int) -> list[int | None]:
    """Return the seed that a reset gave to each env, or None."""
    if not isinstance(seeds, tuple):
        seeds = range(operator.index(seeds), operator.index(seeds) + num_envs)
    was_reset = np.ones(num_envs, bool) if mask is None else np.asarray(mask)
    return [
        operator.index(seed) if reset and seed is not None else None
        for seed, reset in zip(seeds, was_reset, strict=True)
    ]


def from_spec(options: dict[str, Any]) -> dict[str, Any]:
    """Return options that may have come from a spec, under the names that a pool takes."""
    own = dict(options)
    if WRAPPERS_IN_SPEC in own:
        own["wrappers"] = stack.from_plain(own.pop(WRAPPERS_IN_SPEC))
    return own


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
    """Make a Gymnasium vector env, which gives the results of Gymnasium's `SyncVectorEnv`.

    ```python
    import gymnasium
    import shoal

    envs = shoal.make("Pendulum-v1", num_envs=8, autoreset="same_step", g=9.81)
    obs, info = envs.reset(seed=0, options={"x_init": 0.5})
    obs, reward, terminated, truncated, info = envs.step(envs.action_space.sample())

    envs = gymnasium.make_vec("shoal/CartPole-v1", num_envs=8)  # after `import shoal`
    ```

    In Gymnasium's registry, a slash in the id becomes a hyphen, as in `"shoal/ALE-Pong-v5"`.
    `gymnasium.make` takes the same ids, and gives [one env](one-env.md).

    The autoreset mode says what happens when an episode ends:

    - `"next_step"`: the following step is a reset, which ignores its action, even an invalid one.
    - `"same_step"`: the env resets at once, so `obs` and `info` are of the new episode. The old
      episode's last observation is `info["final_obs"]`, and its last info is `info["final_info"]`.
    - `"disabled"`: you reset the env yourself.

    The references' hints that change no result (`thread_affinity_offset`, `copy` and
    `disable_env_checker`) are accepted. A hint that asks for something warns that it is ignored.

    Args:
        id: One of `shoal.list_envs()`. As in Gymnasium, a name without a version, such as
            `"Hopper"`, means its newest.
        num_envs: The number of envs.
        num_threads: The most threads that work on these envs at once. The default, or 0, is one
            per usable core.
        autoreset: One of the modes above, or a Gymnasium `AutoresetMode` or its value, such as
            `"SameStep"`. `autoreset_mode` is another name for this option.
        max_episode_steps: The time limit, by default [the reference's](envs.md). -1 lifts it, to
            2³¹ - 1 steps.
        render_mode: With `"rgb_array"`, `render()` gives the reference's frame for each env.
        **options: [The env's own options](envs.md), under the reference's names, and those below.
            Params, such as masses, may [differ between envs](randomisation.md).

    Other Args:
        wrappers (list): [Wrappers](wrappers.md) from `shoal.wrappers`, the innermost first.
            Gymnasium's vector wrappers also work, around the result.
        from_pixels (bool): Whether the observation is [the env's rendered frame](pixels.md). By
            default it is not.
    """
    entry = _registry.find(id)
    options = from_spec(options)
    if options.pop("batch_size", None) not in (None, 0, num_envs):
        raise ValueError("a vector env steps every env; for a batch_size, use shoal.Pool")
    entry.check_option_names(options, ("num_envs", "render_mode"))
    common: dict[str, Any] = {"num_threads": num_threads, "autoreset": autoreset}
    own = options | _render.render_options(id, render_mode)
    pool = Pool(id, num_envs, max_episode_steps=max_episode_steps, **common, **own)
    return wrap_pool(
        pool,
        render_mode,
        "shoal:make",
        {**common, **options, "max_episode_steps": max_episode_steps},
    )


def wrap_pool(
    pool: Pool, render_mode: str | None, entry_point: str, options: dict[str, Any]
) -> VectorEnv:
    """Return a pool's vector env, with the spec from which gymnasium.make_vec makes it again."""
    envs = VectorEnv(pool, render_mode)
    kwargs = {"num_envs": pool.num_envs, "render_mode": render_mode, **options}
    if kwargs.get("max_episode_steps") != -1:  # the spec has its own field for any other value
        kwargs.pop("max_episode_steps", None)
    if "wrappers" in kwargs and "wrappers" not in _registry.find(pool.id).option_names:
        kwargs[WRAPPERS_IN_SPEC] = stack.as_plain(kwargs.pop("wrappers"))
    limit = None if pool.max_episode_steps == arguments.NO_LIMIT else pool.max_episode_steps
    envs.spec = _registry.gymnasium_spec(_registry.find(pool.id), limit, {"id": pool.id, **kwargs})
    envs.spec.vector_entry_point = entry_point
    return envs
