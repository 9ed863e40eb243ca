"""The pure env: its methods check their arguments, and emit one XLA custom call each."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.export
import jax.numpy as jnp
import numpy as np

from shoal import _core, _forks, _registry
from shoal._engine import arguments, fields, trees
from shoal._engine.description import ELAPSED, PHASE, Field
from shoal._engine.snapshot import Snapshot, body_of, wrap_body
from shoal._env_base import EnvBase
from shoal._pool import Pool
from shoal._xla import ffi, sharding, timesteps
from shoal.jax import _frames, _keys, _operands, _resident

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from gymnasium import Space
    from gymnasium.vector import AutoresetMode
    from numpy.typing import ArrayLike

    from shoal._engine.arguments import Actions, Autoreset
    from shoal.jax._operands import Axes, State

# These are registered on import, so that an exported program runs where no env has been made.
TARGETS = [ffi.target(call) for call in ffi.PURE_CALLS]


class TimeStep(NamedTuple):
    """What a reset or a step returns beside the state: a pool's arrays, without `env_id`.

    A reset's timestep has the same structure as a step's. Where an episode ended,
    `info["final_info"]["elapsed_step"]` is its length.
    """

    obs: Any
    reward: jax.Array
    terminated: jax.Array
    truncated: jax.Array
    info: dict[str, Any]


TimeStep.__module__ = "shoal.jax"  # pickles keep this name
jax.export.register_namedtuple_serialization(TimeStep, serialized_name="shoal.jax.TimeStep")


class Env(EnvBase[_core.Pure]):
    """What `shoal.jax.make` returns. Its functions take one env, or any leading axes of them.

    A state is an opaque pytree, all of whose leaves start with the env axes. It lasts for one
    version of Shoal; to store it, take a snapshot.
    """

    __module__ = "shoal.jax"
    _DEFAULT_AUTORESET = "same_step"

    def __init__(
        self,
        id: str,
        *,
        num_threads: int | None = None,
        autoreset: Autoreset | AutoresetMode = "same_step",
        max_episode_steps: int | None = None,
        resident: bool | None = None,
        **options: Any,
    ) -> None:
        if "num_envs" in options:
            raise ValueError("a pure env has no num_envs; give reset a key for each env")
        self._open(id, {}, num_threads, autoreset, max_episode_steps, options)
        self._env_key = self._core.env_key_with_digest()
        self._kernel_source = _resident.source(self._core, id, self._origin, resident)
        self._resident = resident
        if resident is not None:
            self._options["resident"] = resident

    def _open_core(self, entry: _registry.Entry, settings: _core.Settings) -> _core.Pure:
        if entry.factory:
            raise ValueError(
                f"{entry.id} has no pure form, as its state is Python objects and not arrays; "
                "inside jax.jit, use shoal.make(...).xla()"
            )
        return _core.Pure(entry.address or entry.id, **settings)

    @property
    def observation_space(self) -> Space[Any]:
        """Gymnasium's space for one env."""
        return self._observation_space

    @property
    def action_space(self) -> Space[Any]:
        """Gymnasium's space for one env."""
        return self._action_space

    def reset(
        self,
        key: Any = None,
        *,
        seed: Any = None,
        params: Mapping[str, ArrayLike] | None = None,
        options: Mapping[str, Any] | None = None,
        state: State | None = None,
        mask: ArrayLike | None = None,
    ) -> tuple[State, TimeStep]:
        """Start an env for each JAX key or integer seed, and return (state, timestep).

        Args:
            key: A JAX key, or an array of them with any axes.
            seed: In place of `key`, integers, which give the reference's episodes for those seeds.
            params: As for `step`, and they last for this reset. An env with an invalid param starts
                as it would without any, with a code in `info["error"]`.
            options: The reference's reset options. They cannot be traced.
            state: The envs to reset, if they exist already. They keep their wrappers' statistics.
            mask: With `state`, which of its envs to reset. The others are only observed.
        """
        if (key is None) == (seed is None):
            raise TypeError("reset takes either a key or a seed")
        if state is None and mask is not None:
            raise TypeError("a reset with a mask needs the state of the envs that it leaves")
        words = self._seed_words(key) if seed is None else _operands.seed_words(seed)
        leaves, axes = ({}, words.shape[:-1]) if state is None else self._read(state)
        if words.shape[:-1] != axes:
            raise ValueError(f"there are keys or seeds for {words.shape[:-1]} envs, not for {axes}")
        extras = {"m": _operands.read_mask(mask, axes)} if leaves else {}
        extras |= _operands.read_params(self._spec, params or {}, axes)

        operands = [*leaves.values(), words, *extras.values()]
        types = timesteps.output_types(self._spec, axes)
        if extras:
            types.append(jax.ShapeDtypeStruct(axes, np.int32))
        text = self._reset_options(options)
        state, outputs = self._run(
            "reset", operands, axes, types, len(leaves), "".join(extras), text
        )

        # under shard_map, a loop's carry must vary over the same mesh axes as a step's results
        def zeros(shape: Axes, dtype: Any) -> Any:
            return sharding.vary(jnp.zeros(shape, dtype), sharding.varying_axes(state[PHASE]))

        error = outputs.pop() if extras else zeros(axes, np.int32)
        elapsed = state[ELAPSED].copy() if leaves else zeros(axes, np.int32)
        columns = timesteps.step_column_types(self._spec, axes)
        common = [*(zeros(column.shape, column.dtype) for column in columns), elapsed]
        finals = [array.copy() for array in (*outputs, elapsed) if self.autoreset == "same_step"]
        timestep = TimeStep(*timesteps.nest_timestep(self._spec, common + outputs + finals, error))
        return sharding.shard_like((state, timestep), leaves.get(PHASE, words), len(axes))

    def _seed_words(self, key: Any) -> jax.Array:
        """Return the words of the seeds that some keys stand for."""
        return _keys.as_seed(key) if self._spec.takes_jax_keys else _operands.key_words(key)

    def _reset_options(self, options: Mapping[str, Any] | None) -> str:
        """Return reset options as a call's attribute."""
        _, own, _, mask = arguments.read_reset(None, options, None)
        if mask is not None:
            raise ValueError("a pure env's reset takes state= and mask=, not a reset_mask")
        if ffi.is_traced(own):
            raise TypeError("reset options cannot be traced; use `set` for a start that is")
        return self._core.reset_options(own) if own else ""

    def step(
        self,
        state: State,
        action: Actions,
        params: Mapping[str, ArrayLike] | None = None,
        *,
        key: Any = None,
    ) -> tuple[State, TimeStep]:
        """Step each env. One with a bad action is left unchanged, with a code in info["error"].

        Args:
            state: From `reset`, `step` or `restore`.
            action: One per env.
            params: Physical constants, model arrays or max_episode_steps, for all envs or each.
                They last for this step, and any automatic reset in it.
            key: If given, an automatic reset starts the episode that `reset(key)` would.
        """
        leaves, axes = self._read(state)
        actions = timesteps.read_actions(self._spec, action, axes)
        extras = _operands.read_params(self._spec, params or {}, axes)
        if key is not None:
            words = self._seed_words(key)
            extras["k"] = _operands.spread("key", words, axes, words.shape[-1:])

        operands = [*leaves.values(), actions, *extras.values()]
        types = timesteps.timestep_types(self._spec, axes, self.autoreset == "same_step")
        types.append(jax.ShapeDtypeStruct(axes, np.int32))
        state, (*results, error) = self._run(
            "step", operands, axes, types, len(leaves), "".join(extras)
        )
        if self._has_sparse_finals():
            results = self._complete_finals(results)
        timestep = TimeStep(*timesteps.nest_timestep(self._spec, results, error))
        return sharding.shard_like((state, timestep), leaves[PHASE], len(axes))

    def _has_sparse_finals(self) -> bool:
        is_bare = not self._wrappers and not self._options.get("from_pixels")
        return self._family.has_sparse_finals and is_bare and self.autoreset == "same_step"

    def _complete_finals(self, results: list[jax.Array]) -> list[jax.Array]:
        """Fill in the final outputs of the envs that go on. XLA drops this if nothing reads it."""
        _, terminated, truncated, elapsed, *arrays, final_elapsed = results
        ended, outputs = terminated | truncated, arrays[: len(arrays) // 2]
        finals = [
            jnp.where(ended.reshape(ended.shape + (1,) * (output.ndim - ended.ndim)), final, output)
            for output, final in zip(outputs, arrays[len(outputs) :], strict=True)
        ]
        return [*results[:3], elapsed, *outputs, *finals, final_elapsed]

    def observe(self, state: State) -> Any:
        """Return a state's observation."""
        leaves, axes = self._read(state)
        types = timesteps.output_types(self._spec, axes)
        outputs = self._call("observe", list(leaves.values()), axes, types)
        obs, _ = trees.nest(self._spec.outputs, outputs)
        return sharding.shard_like(obs, leaves[PHASE], len(axes))

    def get(self, state: State, name: str) -> Any:
        """Return each env's value of one of `fields`. The name may be a group's, as for a pool."""
        leaves, axes = self._read(state)

        def read(field: Field) -> jax.Array:
            types = [timesteps.array_type(field, axes)]
            return self._call("get", list(leaves.values()), axes, types, options=field.name)[0]

        values = fields.gather(self._fields, name, read)
        return sharding.shard_like(values, leaves[PHASE], len(axes))

    def set(self, state: State, values: Mapping[str, Any], *, with_error: bool = False) -> Any:
        """Return the state with new values of some of `fields`, for all envs or for each.

        A bad value raises, unless the call is traced or `with_error`. Its env then keeps its state.
        With `with_error` the result is (state, error), and such an env has a code there.
        """
        leaves, axes = self._read(state)
        params = {*self._spec.params, *(field.name for field in self._spec.array_params)}
        for name in params.intersection(values if isinstance(values, dict) else ()):
            raise ValueError(f"a pure env keeps no {name}; give it in the params of reset and step")
        given = _operands.read_values(self._fields, values, axes)
        error = jnp.zeros(axes, np.int32)
        if given:
            operands, types = (
                [*leaves.values(), *given.values()],
                [jax.ShapeDtypeStruct(axes, np.int32)],
            )
            names = "\n".join(given)
            state, (error,) = self._run("set", operands, axes, types, len(leaves), options=names)
        if not with_error and not ffi.is_traced(error) and error.any():
            self._explain_refusal(leaves, tuple(np.argwhere(error)[0].tolist()), values)
        result = (state, error) if with_error else state
        return sharding.shard_like(result, leaves[PHASE], len(axes))

    def _explain_refusal(self, state: State, env: Axes, values: Mapping[str, Any]) -> None:
        """Raise the error that a pool gives for the values of the env at this index."""
        axes, cause = state[PHASE].shape, "it failed on the new values"
        own = {
            field.name: np.broadcast_to(value, (1, *axes, *field.shape))[0][env]
            for field, value in fields.pair_up(self._fields, values)
        }
        with self._make_pool(1) as pool:
            pool.restore(self._snapshot_of({k: np.asarray(leaf)[env] for k, leaf in state.items()}))
            try:
                pool.set(own)
            except ValueError as error:
                cause = str(error).removeprefix("in env 0, ")
        raise ValueError(f"in env {', '.join(map(str, env or [0]))}, {cause}")

    def render(self, state: State) -> jax.Array:
        """Return each env's uint8 RGB frame, as `render_mode="rgb_array"` gives.

        A callback draws the frames on the host, with the params that were given to `make`. It works
        under `jit`, but cannot be exported.
        """
        return self._frames.draw(*self._read(state))

    @_forks.cached_property
    def _frames(self) -> _frames.Frames:
        return _frames.Frames(self._make_pool, self._snapshot_of)

    def _make_pool(self, num_envs: int) -> Pool:
        """Return a pool that holds this env's states as they are, without resetting any."""
        options = {k: v for k, v in self._options.items() if k != "resident"}
        options["autoreset"] = "disabled"
        return Pool(self._spec.id, num_envs, **options)

    def snapshot(self, state: State) -> Snapshot:
        """Save a state, for storing or for a pool. This cannot be traced."""
        return self._snapshot_of(self._read(state)[0])

    def _snapshot_of(self, leaves: Mapping[str, Any]) -> Snapshot:
        """Save a state that has been checked. It calls nothing of JAX's, so a callback may."""
        axes = np.shape(leaves[PHASE])
        rows = math.prod(axes)
        columns = {
            f.name: np.ascontiguousarray(leaves[f.name])
            .reshape(-1)
            .view(f.dtype)
            .reshape(rows, *f.shape)
            for f in self._spec.state
        }
        return wrap_body(self._core.snapshot(columns, rows), axes)

    def restore(self, saved: Snapshot, shape: int | tuple[int, ...] | None = None) -> State:
        """Return a saved state. With `shape`, its envs are rearranged, or its one env repeated."""
        body = body_of(saved)
        axes = saved.shape if shape is None else np.broadcast_shapes(shape)
        columns = self._core.restore(body, math.prod(axes))
        return {
            field.name: jnp.asarray(columns[field.name].view(leaf.dtype).reshape(leaf.shape))
            for field in self._spec.state
            for leaf in [_operands.leaf_type(field, axes)]
        }

    def _read(self, state: State) -> tuple[State, Axes]:
        return _operands.read_state(self._spec.state, state, self.id)

    def _run(
        self,
        call: str,
        operands: list[Any],
        axes: Axes,
        types: list[Any],
        in_place: int = 0,
        extras: str = "",
        options: str = "",
    ) -> tuple[State, list[jax.Array]]:
        """Make a call whose results start with a state."""
        columns = self._spec.state
        types = [_operands.leaf_type(field, axes) for field in columns] + types
        results = self._call(call, operands, axes, types, in_place, extras, options)
        return {f.name: results[i] for i, f in enumerate(columns)}, results[len(columns) :]

    def _call(
        self,
        call: str,
        operands: list[Any],
        axes: Axes,
        types: list[Any],
        in_place: int = 0,
        extras: str = "",
        options: str = "",
    ) -> list[jax.Array]:
        """Emit a custom call. Its first `in_place` results reuse their operands' buffers."""
        ffi.check_backend()
        has_params = bool(extras.strip("klm") or options)
        source = None if call in ("get", "set") else self._kernel_source
        kernel = _resident.attributes(source, call, has_params, bool(self._resident))
        name = ffi.target(f"{'resident' if kernel else 'pure'}_{call}")
        attributes: dict[str, Any] = {"env": self._env_key, "extras": extras, **kernel}
        if options:
            attributes["options"] = options
        if call == "step" and self._has_sparse_finals():
            attributes["sparse_finals"] = np.int64(1)

        room = []
        if self._spec.shares_statistics and call in ("reset", "step"):
            attributes["shared_axes"] = np.int64(len(axes))  # a vmap puts its own before these
            if kernel:
                room.append(jax.ShapeDtypeStruct((*axes, self._core.resident_room()), np.uint8))
        aliases = enumerate(range(in_place))
        return ffi.run(name, operands, types + room, attributes, aliases)[: len(types)]

    def _identity(self) -> tuple[str, bool | None]:
        return self._env_key, self._resident

    # Equal envs share compilations, where they are static arguments.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Env) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __getstate__(self) -> dict[str, Any]:
        return self._pickle_head() | {"id": self._spec.id}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._read_pickle_head(state)
        Env.__init__(self, state["id"], **state["options"])

    def __repr__(self) -> str:
        return f"shoal.jax.Env({self.id!r}, autoreset={self.autoreset!r})"


def make(id: str, **options: Any) -> Env:
    """Make a pure env: functions that take and return the state, for `jit`, `vmap` and `scan`.

    Args:
        id: One of `shoal.list_envs()`.
        **options: Those of `shoal.make`, except `num_envs` and `render_mode`. `autoreset` defaults
            to `"same_step"`.

    Other Args:
        resident (bool | None): Whether the env [steps on the GPU](gpu.md#resident-envs). By default
            it does if it can. With False it steps on the host, and with True it is an error if the
            env cannot step on the GPU.
    """
    return Env(id, **options)


def export(function: Any, **options: Any) -> Callable[..., jax.export.Exported]:
    """Call `jax.export.export`, allowing the custom calls of pure envs, ops and kernels."""
    allowed = map(jax.export.DisabledSafetyCheck.custom_call, sorted(ffi.EXPORTABLE))
    checks = [*options.pop("disabled_checks", ()), *allowed]
    return jax.export.export(function, disabled_checks=checks, **options)
