"""`shoal bench`: steps per second, for Shoal and for whichever peer libraries are installed."""

from __future__ import annotations

import functools
import importlib.util
import math
import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import gymnasium
import numpy as np

import shoal
from shoal._cli.moves import play_legal_moves
from shoal._env_base import describe

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_ENVS = 2**18
MAX_BYTES = 2**31  # of the observations that one scan stacks


class Scale(NamedTuple):
    """The benchmark's sizes, which depend on what one step of the env costs."""

    num_envs: int  # the default
    steps: int  # in one loop or scan
    max_sync_envs: int  # Gymnasium's SyncVectorEnv gets no faster past this, and takes minutes


CHEAP, COSTLY = Scale(4096, 128, 64), Scale(64, 16, 4)


class Contender(NamedTuple):
    """One configuration to time. Of those that share a name, the fastest is reported."""

    name: str
    run: Callable[[], object]
    steps: int  # env steps in one run


def is_installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


@functools.cache
def scale_of(env_id: str) -> Scale:
    return COSTLY if describe(shoal.Pool(env_id)).step_nanos >= 1000 else CHEAP


def check_size(env_id: str, num_envs: int) -> None:
    """Refuse a number of envs whose stacked observations would take too much memory."""
    steps = scale_of(env_id).steps
    obs_bytes = sum(
        math.prod(field.shape) * np.dtype(field.dtype).itemsize
        for field in describe(shoal.Pool(env_id)).outputs
        if not field.is_info
    )
    most = min(MAX_ENVS, MAX_BYTES // (steps * obs_bytes))
    if num_envs > most:
        raise ValueError(
            f"the benchmark keeps {steps} steps of every env in memory, so it takes at most "
            f"{most} envs"
        )


def draw_actions(env_id: str, num_envs: int, steps: int | None = None) -> NDArray[Any]:
    """Return seeded, uniformly random actions with the axes [step, env, ...].

    If the env has a mask, they are legal moves from a reset with seed 0.
    """
    steps = steps or scale_of(env_id).steps
    pool, random = shoal.Pool(env_id), np.random.default_rng(0)
    if describe(pool).has_mask:
        return play_legal_moves(shoal_envs(env_id, num_envs, None).pool, steps, random)
    space = pool.single_action_space
    if isinstance(space, gymnasium.spaces.MultiDiscrete):
        return random.integers(space.nvec, size=(steps, num_envs, *space.shape), dtype=np.int32)
    if isinstance(space, gymnasium.spaces.Discrete):
        return random.integers(int(space.n), size=(steps, num_envs), dtype=np.int32)
    assert isinstance(space, gymnasium.spaces.Box)
    shape = (steps, num_envs, *space.shape)
    low, high = np.clip([space.low, space.high], -100, 100)  # huge bounds mean "unbounded"
    return random.uniform(low, high, shape).astype(space.dtype)


def envpools(env_id: str, num_envs: int, batch_size: int = 0) -> Iterator[Any]:
    """Yield EnvPool at each thread count worth trying, if it is installed and has the id."""
    if not is_installed("envpool") or shoal.Pool(env_id).players:  # its rows are per player
        return
    import envpool

    if env_id not in envpool.list_all_envs():
        return
    cores = shoal.Pool(env_id, num_envs).num_threads
    fewer = {1, max(1, cores // 4), max(1, cores // 2)} if scale_of(env_id) is CHEAP else set()
    for threads in sorted(fewer | {cores}):
        with warnings.catch_warnings(action="ignore"):
            envs = envpool.make_gymnasium(
                env_id, num_envs=num_envs, batch_size=batch_size, num_threads=threads
            )
        (envs.async_reset if batch_size else envs.reset)()
        yield envs


def gymnasium_envs(env_id: str, num_envs: int) -> list[Any]:
    """Return Gymnasium's SyncVectorEnv, and any native vector env with the same observations."""
    if env_id not in gymnasium.registry:
        return []
    with warnings.catch_warnings(action="ignore"):
        made = [gymnasium.make_vec(env_id, min(num_envs, scale_of(env_id).max_sync_envs), "sync")]
        if gymnasium.spec(env_id).vector_entry_point:
            space = gymnasium.make_vec(env_id, 1, "vector_entry_point").single_observation_space
            if space.shape == made[0].single_observation_space.shape:
                made.append(gymnasium.make_vec(env_id, num_envs, "vector_entry_point"))
    return made


def loop(name: str, envs: Any, actions: NDArray[Any]) -> Contender:
    """Return a contender that calls `envs.step` on each row of `actions`."""
    rows = list(actions)

    def run() -> None:
        for row in rows:
            _ = envs.step(row)

    return Contender(name, run, actions.shape[0] * actions.shape[1])


def shoal_envs(
    env_id: str, num_envs: int, num_threads: int | None, physics: str | None = None
) -> shoal.VectorEnv:
    options: dict[str, Any] = {"physics": physics} if physics else {}
    envs = shoal.make(env_id, num_envs, num_threads=num_threads, **options)
    envs.reset(seed=0)
    return envs


def replaying(pool: shoal.Pool, make: Callable[[], Contender]) -> Contender:
    """Return a contender whose runs all start from the pool's present state, if it has a mask.

    The moves that were drawn beforehand are legal only from there. The restore is timed with them.
    """
    if not describe(pool).has_mask:
        return make()
    saved, contender = pool.snapshot(), make()
    return contender._replace(run=lambda: (pool.restore(saved), contender.run()))


def loop_contenders(
    env_id: str, num_envs: int, num_threads: int | None = None, *, physics: str | None = None
) -> list[Contender]:
    """Return the contenders for a Python loop that calls `step` with NumPy arrays."""
    actions = draw_actions(env_id, num_envs)
    ours = shoal_envs(env_id, num_envs, num_threads, physics)
    contenders = [replaying(ours.pool, lambda: loop("Shoal", ours, actions))]
    contenders += [loop("EnvPool", envs, actions) for envs in envpools(env_id, num_envs)]
    for envs in gymnasium_envs(env_id, num_envs):
        envs.reset(seed=0)
        contenders.append(loop("Gymnasium", envs, actions[:, : envs.num_envs]))
    return contenders


def scan(
    name: str,
    step: Callable[[Any, Any], Any],
    carry: Any,
    inputs: Any,
    scans: int,
    *,
    donates: bool = True,
) -> Contender:
    """Return a jitted contender: `scans` scans of `step(carry, input) -> (carry, timestep)`."""
    import jax

    def body(carry: Any, step_input: Any) -> Any:
        carry, (obs, reward, terminated, truncated, *_) = step(carry, step_input)
        return carry, (obs, reward, terminated, truncated)

    # With `donates`, each call reuses the previous call's output buffers. Whether new ones cause
    # page faults is up to malloc, and those faults can take longer than the fastest contenders do.
    @functools.partial(jax.jit, donate_argnums=2 if donates else (), keep_unused=True)
    def rollout(carry: Any, inputs: Any, _: Any) -> Any:
        result = jax.lax.scan(body, carry, inputs)
        if scans == 1:
            return result
        return jax.lax.fori_loop(1, scans, lambda _, r: jax.lax.scan(body, r[0], inputs), result)

    inputs = jax.device_put(inputs)
    carry, stacked = jax.block_until_ready(rollout(carry, inputs, None))

    def run() -> None:
        nonlocal carry, stacked
        carry, stacked = rollout(carry, inputs, stacked)
        _, rewards, _, _ = stacked
        rewards.block_until_ready()

    steps, num_envs = jax.tree.leaves(inputs)[0].shape[:2]
    return Contender(name, run, scans * steps * num_envs)


def gymnax_scan(
    env_id: str, actions: NDArray[Any], scans: int, *, donates: bool = True
) -> Contender:
    import gymnax
    import jax

    env, params = gymnax.make(env_id)
    # Draw gymnax's keys beforehand, like the actions: that is faster than splitting in the scan.
    keys = jax.random.split(jax.random.key(0), actions.shape[:2])
    _, start = jax.vmap(functools.partial(env.reset, params=params))(keys[0])

    def step(state: Any, step_input: Any) -> Any:
        action, key = step_input
        obs, state, reward, *flags, _ = jax.vmap(functools.partial(env.step, params=params))(
            key, state, action
        )
        return state, (obs, reward, flags[0], flags[-1])

    return scan("gymnax", step, start, (actions, keys), scans, donates=donates)


def scan_contenders(
    env_id: str,
    num_envs: int,
    num_threads: int | None = None,
    scans: int = 1,
    *,
    donates: bool = True,
    physics: str | None = None,
) -> list[Contender]:
    """Return the contenders for a jitted scan that stacks observations, rewards and flags."""
    import jax

    actions = draw_actions(env_id, num_envs)
    ours = shoal_envs(env_id, num_envs, num_threads, physics)
    handle, _, _, step = ours.xla()
    contenders = [
        replaying(ours.pool, lambda: scan("Shoal", step, handle, actions, scans, donates=donates))
    ]
    # EnvPool can hang in repeated scans, and is too slow for a call's overhead to matter anyway.
    for envs in envpools(env_id, num_envs) if scans == 1 else ():
        dtype = envs.spec.action_array_spec["action"].dtype  # a Discrete space's own is int64
        if dtype != jax.dtypes.canonicalize_dtype(dtype):
            continue  # it would need x64
        handle, _, _, step = envs.xla()
        contenders.append(scan("EnvPool", step, handle, actions, scans, donates=donates))
    if is_installed("gymnax"):
        import gymnax

        if env_id in gymnax.registered_envs:
            contenders.append(gymnax_scan(env_id, actions, scans, donates=donates))
    return contenders


def race(contenders: list[Contender], rounds: int = 7, seconds: float = 0.04) -> dict[str, float]:
    """Return steps per second by name, as the median over rounds of at least `seconds` each.

    The contenders alternate, so that a change in the machine's speed reaches all of them.
    """
    rates: list[list[float]] = [[] for _ in contenders]
    for contender in contenders:
        contender.run()
    for _ in range(rounds):
        for contender, samples in zip(contenders, rates, strict=True):
            runs, elapsed, start = 0, 0.0, time.perf_counter()
            while elapsed < seconds:
                contender.run()
                runs, elapsed = runs + 1, time.perf_counter() - start
            samples.append(runs * contender.steps / elapsed)

    best: dict[str, float] = {}
    for contender, samples in zip(contenders, rates, strict=True):
        best[contender.name] = max(best.get(contender.name, 0), statistics.median(samples))
    return best
