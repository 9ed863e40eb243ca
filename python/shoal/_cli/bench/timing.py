"""The timing of contenders: Python loops and jitted scans, which alternate in rounds."""

from __future__ import annotations

import functools
import operator
import statistics
import time
import warnings
from typing import TYPE_CHECKING, Any, NamedTuple

from shoal._engine import trees
from shoal._env_base import describe

if TYPE_CHECKING:
    from collections.abc import Callable

    import shoal

# The seconds over which the process must be idle. The kernel counts the processor time of other
# threads only at its ticks, which can be this far apart.
IDLE_SPAN = 0.01
MOST_IDLE_CHECKS = 50  # a library may have a thread that is never idle
# The seconds under which a run gets an untimed one before it. After the wait, waking the threads
# and filling the caches takes up to half a millisecond.
BRIEF_RUN = 0.05


class Contender(NamedTuple):
    """One configuration to time. Of those that share a name, the fastest is reported."""

    name: str
    run: Callable[[], object]
    steps: int  # env steps in one run


def loop(name: str, envs: Any, actions: Any) -> Contender:
    """Return a contender that calls `envs.step` on each row of an array, or of a tree of them."""
    leaves: list[Any] = []
    trees.apply(leaves.append, actions)
    steps, num_envs = leaves[0].shape[:2]
    rows = [trees.apply(operator.itemgetter(step), actions) for step in range(steps)]

    def run() -> None:
        for row in rows:
            _ = envs.step(row)

    return Contender(name, run, steps * num_envs)


def replaying(pool: shoal.Pool, make: Callable[[], Contender]) -> Contender:
    """Return a contender whose runs all start from the pool's present state, if it has a mask.

    The moves that were drawn beforehand are legal only from there. The restore is timed with them.
    """
    if not describe(pool).has_mask:
        return make()
    saved, contender = pool.snapshot(), make()
    return contender._replace(run=lambda: (pool.restore(saved), contender.run()))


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


def wait_until_idle() -> None:
    """Wait until this process's threads are idle, so that no contender pays for the last one.

    A library can work on after its call has returned. XLA frees a large scan's buffers on a worker
    thread, for as long as 0.1 s, and that halves the speed of whatever runs on two cores meanwhile.
    """
    for _ in range(MOST_IDLE_CHECKS):
        used = time.process_time()
        time.sleep(IDLE_SPAN)
        if time.process_time() - used < IDLE_SPAN / 10:
            return
    warnings.warn("a thread stays busy between turns, so speeds may be too low", stacklevel=1)


def race(contenders: list[Contender], rounds: int = 7, seconds: float = 0.04) -> dict[str, float]:
    """Return steps per second by name, as the median over rounds of at least `seconds` each.

    The contenders alternate, so that a change in the machine's speed reaches all of them.
    """
    rates: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds):
        for contender, samples in zip(contenders, rates, strict=True):
            wait_until_idle()
            if not samples or contender.steps / samples[-1] < BRIEF_RUN:
                contender.run()
            runs, elapsed, start = 0, 0.0, time.perf_counter()
            while elapsed < seconds:
                contender.run()
                runs, elapsed = runs + 1, time.perf_counter() - start
            samples.append(runs * contender.steps / elapsed)

    best: dict[str, float] = {}
    for contender, samples in zip(contenders, rates, strict=True):
        best[contender.name] = max(best.get(contender.name, 0), statistics.median(samples))
    return best
