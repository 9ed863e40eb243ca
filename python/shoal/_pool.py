"""`shoal.Pool`, the NumPy interface to a batch of envs, and what adapters may ask of one."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from shoal import _core, _extras, _registry
from shoal._engine import arguments, episode_log, fields, spaces, stack, trees
from shoal._engine.snapshot import Snapshot, body_of, wrap_body
from shoal._env_base import EnvBase
from shoal._hosted import opening
from shoal._hosted.pool import HostedPool

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from gymnasium import Space
    from gymnasium.vector import AutoresetMode
    from numpy.typing import ArrayLike, NDArray

    from shoal._engine.arguments import Actions, Autoreset, Seed
    from shoal._xla.handle import Interface

    Out = Sequence[Any] | None
    TimeStep = tuple[Any, NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]


class Pool(EnvBase[_core.Pool]):
    """A batch of envs that can be stepped all together, in any subset, or asynchronously.

    ```python
    import numpy as np
    import shoal

    with shoal.Pool("Acrobot-v1", num_envs=64, batch_size=16) as pool:
        pool.async_reset(seed=0)
        for _ in range(100):
            obs, reward, terminated, truncated, info = pool.recv()  # the first 16 to finish
            pool.send(np.where(obs[:, 5] > 0, 2, 0), info["env_id"])
    ```

    A step's result, or *timestep*, is `(obs, reward, terminated, truncated, info)`. Its arrays are
    new and writable. With [several players](players.md), the reward has an axis of players. The
    timesteps of a pool and of its `xla()` differ from those of `shoal.make` in these ways:

    - `obs` has the reference's dtype in both, but is 32-bit under JAX with x64 off.
    - Text in `obs` is `uint8`, padded with zeros, and not a tuple of strings.
    - `reward` is float32, and not float64.
    - `info` is dense: every key has a value for every env, and there are no `_key` masks. Its keys
      are `env_id`, `elapsed_step` (0 after a reset), and the env's own, which narrow as `obs` does.
    - In same-step mode, `info["final_obs"]` is shaped like `obs`, and not Gymnasium's object array.
      It equals `obs` where no episode ended.
    - In same-step mode, `info["final_info"]` has the env's own keys and `elapsed_step` from before
      any reset, without masks. Where an episode ended, `elapsed_step` is its length; when an
      [Atari life](envs/atari.md) ended it, that is the length of the game so far.

    The keys of a dict observation come in the reference's order from NumPy, but sorted from JAX and
    in the spaces. So concatenating `obs.values()` gives a different vector in each. Flatten by the
    space's keys, or with `gymnasium.spaces.flatten`.

    Args:
        id: One of `shoal.list_envs()`.
        num_envs: The number of envs.
        batch_size: How many envs `recv` returns, by default all. If it is below `num_envs`, `step`
            is `send` followed by `recv`.
        num_threads: The most threads to use at once, by default one per usable core.
        autoreset: `"next_step"`, `"same_step"` or `"disabled"`, as for `shoal.make`.
        max_episode_steps: The time limit, by default the reference's. -1 lifts it.
        **options: The other options of `shoal.make`, except `render_mode`. A Python env also takes
            [`num_workers`, `worker_timeout` and `restart_workers`](python-envs.md#workers).
    """

    __module__ = "shoal"  # pickles keep this name

    def __init__(
        self,
        id: str,
        num_envs: int = 1,
        batch_size: int | None = None,
        *,
        num_threads: int | None = None,
        autoreset: Autoreset | AutoresetMode = "next_step",
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        sizes = {"num_envs": num_envs, "batch_size": batch_size}
        self._open(id, sizes, num_threads, autoreset, max_episode_steps, options)

        # the extension returns one array or a flat dict; any deeper observation is nested here
        form, actions = trees.observation_outline(self._spec.outputs), self._spec.actions
        self._form = form
        is_flat = form == "obs" or (isinstance(form, dict) and all(k == v for k, v in form.items()))
        self._arrange = None if is_flat else functools.partial(trees.fill, form)
        self._pack = trees.Packer(actions, np, arguments.as_numbers) if actions else None
        self._core.adapt(self._arrange, self._pack)
        reward = self._spec.step_columns[0]
        self._log = episode_log.EpisodeLog(self._wrappers, self.num_envs, reward.shape)
        self._set_params = fields.SetParams(self._spec.param_fields)
        self._space_with_strings = self._observation_space
        has_text = any(field.is_text and not field.is_info for field in self._spec.outputs)
        if has_text:
            self._space_with_strings = spaces.observation_space(
                self._spec.outputs, has_strings=True
            )
        if isinstance(self._core, HostedPool):
            self._keep_own_spaces(self._core, has_text)

    def _open_core(self, entry: _registry.Entry, settings: _core.Settings) -> _core.Pool:
        if entry.factory:
            return opening.open_pool(entry.id, entry.factory, self._resolved, settings)
        return _core.Pool(entry.address or entry.id, **settings)

    def _keep_own_spaces(self, core: HostedPool, has_text: bool) -> None:
        """Use a Python env's own spaces, with their order, unless a wrapper changes them."""
        blueprint, names = core.host.blueprint, set(map(stack.engine_name, self._wrappers))
        if not any(name.endswith("Observation") for name in names):
            self._space_with_strings = blueprint.observation_space
            if not has_text:
                self._observation_space = blueprint.observation_space
        if names.isdisjoint(["ClipAction", "RescaleAction"]):
            self._action_space = blueprint.action_space

    @property
    def num_envs(self) -> int:
        """The number of envs."""
        return self._spec.num_envs

    @property
    def batch_size(self) -> int:
        """How many envs `recv` returns by default."""
        return self._spec.batch_size

    @property
    def num_threads(self) -> int:
        """The most threads that work on this pool at once."""
        return self._spec.num_threads

    @property
    def single_observation_space(self) -> Space[Any]:
        """Gymnasium's space for one env's observation."""
        return self._observation_space

    @property
    def single_action_space(self) -> Space[Any]:
        """Gymnasium's space for one env's action."""
        return self._action_space

    def reset(
        self,
        *,
        seed: Seed = None,
        options: Mapping[str, Any] | None = None,
        env_id: ArrayLike | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Start new episodes in the listed envs, or in all, and return their (obs, info).

        Resetting the whole pool is always allowed: it lets any envs in flight finish, and discards
        their results.

        Args:
            seed: An integer, which gives env `i` the seed `seed + i`, or a list with a seed or None
                for each listed env. None continues each env's random stream.
            options: The reference's reset options, and optionally a boolean `"reset_mask"`.
            env_id: The indices of the envs to reset, by default all.
        """
        seeds, own_options, ids, mask = arguments.read_reset(seed, options, env_id)
        results = self._core.reset(seeds, own_options, ids, mask)
        self._log.start(ids, mask)
        return results

    def async_reset(
        self,
        *,
        seed: Seed = None,
        options: Mapping[str, Any] | None = None,
        env_id: ArrayLike | None = None,
    ) -> None:
        """Reset as `reset` does, but leave the results for `recv`."""
        seeds, own_options, ids, mask = arguments.read_reset(seed, options, env_id)
        self._core.async_reset(seeds, own_options, ids, mask)
        self._log.start(ids, mask)

    def step(
        self, actions: Actions, env_id: ArrayLike | None = None, *, out: Out = None
    ) -> TimeStep:
        """Step the listed envs, or all, and return (obs, reward, terminated, truncated, info).

        The rows are the listed envs, in the order listed. If `batch_size` is below `num_envs`, they
        are instead the envs that `recv` returns.

        Without `out`, no call changes an array that you still hold. The pool keeps the memory of up
        to four results of 32 to 256 MB, and reuses it once nothing refers to it. With `out`, the
        engine writes straight into your own buffers:

        ```python
        import numpy as np
        import shoal

        pool = shoal.Pool("CartPole-v1", num_envs=64)
        pool.reset(seed=0)
        observations = np.empty((128, 64, 4), np.float32)
        for obs in observations:
            pool.step(np.zeros(64, int), out=(obs, None, None, None))
        ```

        Args:
            actions: One for each listed env.
            env_id: The indices of the envs to step, by default all.
            out: `(obs, reward, terminated, truncated)`: NumPy arrays or torch CPU tensors, with
                None for any that is to be new. Each must be contiguous, with the result's dtype and
                shape.
        """
        results = self._core.step(actions, env_id, None if out is None else self._read_out(out))
        if self._log.keys:
            self._log.record(results[-1])
        return results

    def send(self, actions: Actions, env_id: ArrayLike | None = None) -> None:
        """Start stepping the listed envs, or all. They are in flight until `recv` returns them."""
        self._core.send(actions, env_id)

    def recv(self, count: int | None = None, *, out: Out = None) -> TimeStep:
        """Wait for envs in flight, and return their timestep. `info["env_id"]` has their indices.

        Among the envs that have finished, it returns those that were sent first, in the order sent.

        Args:
            count: How many envs to wait for, by default `batch_size`.
            out: As for `step`.
        """
        rows = arguments.read_size("count", count)
        if rows and rows > self.num_envs:
            raise ValueError(f"count must be from 1 to {self.num_envs}, not {rows}")
        results = self._core.recv(rows, None if out is None else self._read_out(out))
        if self._log.keys:
            self._log.record(results[-1])
        return results

    def _read_out(self, out: Sequence[Any]) -> _core.OutArrays:
        """Convert the caller's `out` to NumPy views, by name."""
        if not isinstance(out, tuple | list) or len(out) != 4:
            raise TypeError("out must be a tuple of four: obs, reward, terminated and truncated")
        obs, reward, terminated, truncated = out
        leaves = {} if obs is None else trees.flatten(self._form, obs, "out[0]")
        view = arguments.as_view
        return {
            "reward": view(reward),
            "terminated": view(terminated),
            "truncated": view(truncated),
            "obs": {name: view(leaf) for name, leaf in leaves.items()},
        }

    def observe(self, env_ids: ArrayLike | None = None) -> Any:
        """Return the observation that the listed envs, or all, have now."""
        mask = np.zeros(self.num_envs if env_ids is None else np.size(env_ids), bool)
        return self._core.reset(None, {}, env_ids, mask)[0]

    def get(self, name: str, env_ids: ArrayLike | None = None) -> Any:
        """Return a copy of one of `fields`, with a row for each listed env, or for all.

        Fields are [named state](state.md). Given a group's name, such as `"obs_rms"` for
        `"obs_rms/mean"` and its siblings, it returns a dict of the group's fields.
        """
        return fields.gather(self._fields, name, lambda field: self._core.get(field.name, env_ids))

    def set(self, values: Mapping[str, Any], env_ids: ArrayLike | None = None) -> None:
        """Change some of `fields` in the listed envs, or in all. A refused call changes nothing.

        Each value has a row for each listed env, or is a single env's value, which they all get.
        """
        count = self.num_envs if env_ids is None else np.size(env_ids)
        rows = fields.read_rows(self._fields, values, count)
        try:
            self._core.set(rows, env_ids)
        except (TypeError, ValueError, RuntimeError, MemoryError):
            raise
        except BaseException:  # a signal handler's, which may be too late to stop the change
            self._set_params.note(rows, env_ids, self.num_envs)
            raise
        self._set_params.note(rows, env_ids, self.num_envs)

    def call(
        self, name: str, /, *args: Any, env_ids: ArrayLike | None = None, **kwargs: Any
    ) -> tuple[Any, ...]:
        """Call a method of the listed Python envs, or of all, or return an attribute."""
        if not isinstance(self._core, HostedPool):
            raise AttributeError(f"{self.id} is not a Python env, so it has no {name!r} to call")
        return tuple(self._core.call(env_ids, name, args, kwargs))

    def snapshot(self, env_ids: ArrayLike | None = None) -> Snapshot:
        """Save the state of the listed envs, or of all. None of them may be in flight."""
        body = self._core.snapshot(env_ids)
        return wrap_body(body, (self.num_envs if env_ids is None else np.size(env_ids),))

    def restore(
        self, saved: Snapshot, env_ids: ArrayLike | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Put the listed envs, or all, in a saved state, and return their (obs, info).

        The [snapshot](snapshots.md) holds as many envs as are listed, or one that is copied to all.
        """
        results = self._core.restore(body_of(saved), env_ids)
        self._log.start(env_ids, None)
        return results

    def xla(self) -> Interface:
        """Return (handle, recv, send, step), which drive this same pool from inside `jax.jit`.

        The handle is a small JAX array that names the pool. The functions work in `jit`, `scan`,
        `fori_loop`, `while_loop` and `cond`, with x64 off or on, and need `shoal[jax]`. Reset the
        pool from Python first.

        - `step(handle, actions, env_id=None)` returns `(handle, timestep)`.
        - `send(handle, actions, env_id=None)` returns the handle.
        - `recv(handle)` returns `(handle, timestep)`.

        ```python
        import jax
        import shoal

        pool = shoal.Pool("CartPole-v1", num_envs=64, batch_size=16)
        pool.async_reset(seed=0)
        handle, recv, send, step = pool.xla()


        def act(_, handle):
            handle, (obs, reward, terminated, truncated, info) = recv(handle)
            return send(handle, obs[:, 2] > 0, info["env_id"])


        handle = jax.jit(lambda handle: jax.lax.fori_loop(0, 1000, act, handle))(handle)
        ```

        The rules for handles:

        - **Pass each call the handle that the last one returned.** That data dependence orders the
          calls. An old handle stays valid, but XLA may run calls on it in any order, and `grad` may
          hoist them out of a loop.
        - **Pass the handle to a jitted function as an argument.** Pools of the same shape then
          share one compilation, also through JAX's persistent cache. A handle in a closure is
          compiled in as a constant.
        - **Keep a reference to the pool, or to one of the three functions.** The handle alone does
          not keep the pool alive.
        - A Python call on a pool that has a handle first waits for the programs that its thread has
          dispatched, through `jax.effects_barrier()`. Their errors stay in their own results. That
          wait is JAX's, so Ctrl-C takes effect only when it ends. A `fork` waits in the same way.
        - An invalid action stops the program with an error. The steps before it stand, and
          `pool.xla()` gives the handle again. The extra key `info["error"]` is 0, except
          [on several devices](jax.md#several-devices) and for an env whose
          [simulation fails](envs/mujoco.md#when-a-simulation-fails).
        - No gradient flows through an env. The calls cannot be vmapped, and under `jax.checkpoint`
          they would step twice. [The pure form](jax.md#the-pure-form) supports both.
        """
        _extras.require("jax", extra="jax")
        from shoal._xla import handle

        return handle.interface(self._core, self._spec, self._autoreset)

    def close(self) -> None:
        """Free the envs. Later calls, and the pool's handle, give an error."""
        self._core.close()

    def __getstate__(self) -> dict[str, Any]:
        positional = self._spec.id, self.num_envs, self.batch_size
        state = self._pickle_head() | {"arguments": positional, "snapshot": self.snapshot()}
        return state | self._set_params.for_pickle(self._core)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._read_pickle_head(state)
        Pool.__init__(self, *state["arguments"], **state["options"])
        self._resume(state)

    def _resume(self, state: Mapping[str, Any]) -> None:
        """Give a new pool the params and the state that a pickle has."""
        self._set_params.repeat(self._core, state.get("params", {}))
        self.restore(state["snapshot"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Pool({self.id!r}, num_envs={self.num_envs}, batch_size={self.batch_size})"


# The functions below are for adapters. As methods, they would be public.


def backend_of(pool: Pool) -> _core.Pool:
    """Return the object that steps a pool's envs, for a caller that cannot afford a method call."""
    return pool._core  # noqa: SLF001


def hosted_of(pool: Pool) -> HostedPool | None:
    """Return that object if the envs are written in Python."""
    core = backend_of(pool)
    return core if isinstance(core, HostedPool) else None


def space_with_strings(pool: Pool) -> Space[Any]:
    """Return one env's observation space, with Text where the pool's own has bytes."""
    return pool._space_with_strings  # noqa: SLF001


def log_of(pool: Pool) -> episode_log.EpisodeLog:
    """Return a pool's log of episodes, for a caller that steps it through `backend_of`."""
    return pool._log  # noqa: SLF001


def read_column(pool: Pool, name: str, env_id: ArrayLike | None = None) -> NDArray[Any]:
    """Return a copy of one state column, with a row for each listed env, or for all."""
    return backend_of(pool).column(name, env_id)


def write_column(pool: Pool, name: str, rows: ArrayLike) -> None:
    """Overwrite one of the env's own columns, with a row for every env. It is not checked."""
    backend_of(pool).set_column(name, rows)


def reseed(pool: Pool, seed: Seed) -> None:
    """Seed every env for its next episode, without resetting it."""
    backend_of(pool).seed(*arguments.read_reset(seed, None, None))


def count_in_flight(pool: Pool) -> int:
    """Return how many envs were sent a step or a reset that `recv` has not yet returned."""
    return backend_of(pool).count_in_flight()
