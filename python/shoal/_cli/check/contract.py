"""The checks of `shoal check`. Each raises an error that explains how the env broke the rule."""

from __future__ import annotations

import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Box, Space

from shoal._cli.check.harness import (
    MAX_STEPS,
    MIN_STEPS,
    NUM_ENVS,
    ROLLOUT_SECONDS,
    Harness,
    Trajectory,
    by_name,
    outputs_by_name,
    rollout,
    stack,
    unpack,
)
from shoal._engine import spaces, trees
from shoal._engine.description import CURRENT_PLAYER, MASK, Field
from shoal._pool import backend_of, read_column, write_column

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import NDArray

    import shoal

THREAD_NANOS = 200_000  # a call that costs this much is shared among threads


class ContractWarning(Exception):  # noqa: N818
    """The env does something that is allowed, but is most often a mistake."""


class ContractError(Exception):
    """The env broke the contract. The message is printed for the user."""


def first_difference(got: Trajectory, wanted: Trajectory, first_step: int = 1) -> str | None:
    """Compare two trajectories bit for bit, and describe their first difference, if any."""
    differences: list[tuple[int, int, str]] = []
    for name, values in wanted.items():
        bits = (
            np.ascontiguousarray(a).reshape(*a.shape[:2], -1).view(np.uint8)
            for a in (got[name], values)
        )
        firsts = np.argwhere(np.not_equal(*bits).any(-1))[:1]
        differences += [(step, env, name) for step, env in firsts]
    if not differences:
        return None
    step, env, name = min(differences)
    when = f"at step {step + first_step}" if step + first_step else "after the reset"
    with np.printoptions(threshold=12):
        shown = f"{got[name][step, env]!s} and not {wanted[name][step, env]!s}"
    return f"{when} of env {env}, {name} is {shown}"


def compare(got: Trajectory, wanted: Trajectory, situation: str, advice: str) -> None:
    """Raise an error that shows the first difference between two trajectories, if they differ."""
    if difference := first_difference(got, wanted):
        raise ContractError(f"{situation}: {difference}.\n{advice}")


def check_bounds(harness: Harness, renders: bool = False) -> None:
    """Play ever longer runs with canaries: guard bytes around each of the env's arrays."""
    harness.play_with_canaries(MIN_STEPS, renders)  # first, since an overrun would corrupt a pool
    steps, start = MIN_STEPS, time.perf_counter()
    while steps < NUM_ENVS * MAX_STEPS and time.perf_counter() - start < ROLLOUT_SECONDS:
        harness.play_with_canaries(steps := 4 * steps, renders)


def check_render(harness: Harness) -> None:
    """Check the bounds again, with frames, and that a frame follows from its env's state alone."""
    check_bounds(harness, renders=True)  # apart, as frames may be too slow for long runs
    if harness.description.has_half_a_renderer:
        raise ContractWarning(
            "The env has only one of `.render` and `.layout.frame`, so it cannot be drawn.\nGive "
            "it both, or neither."
        )
    if not harness.description.can_render:
        return
    pool = harness.start()
    rollout(pool, harness.actions[:MIN_STEPS])
    frames = backend_of(pool).render(None)
    pool.restore(pool.snapshot(), np.arange(NUM_ENVS)[::-1])
    if not np.array_equal(backend_of(pool).render(None)[::-1], frames):
        raise ContractError(
            "A frame does not follow from its env's state. Drawn again in another row, it differs."
            "\nDraw from the state of `row` alone, and keep nothing from one frame to the next."
        )


def check_globals(harness: Harness) -> None:
    """Check that stepping changes none of the library's global or static variables."""
    # Play once beforehand, so that a table which is filled on first use does not count.
    rollout(harness.start(), harness.actions)
    before, pool = harness.core.static_data(), harness.start(seed=NUM_ENVS)
    for row in harness.actions[:64]:
        pool.step(unpack(pool, row))
        if harness.core.static_data() != before:
            raise ContractError(
                "The env has hidden state: it changes a global or static variable.\nAll envs and "
                "threads share that, and no snapshot has it. Move it into the env's state."
            )


def check_determinism(harness: Harness) -> None:
    compare(
        rollout(harness.start(), harness.actions),
        harness.expected,
        "The env is not deterministic. Played twice with the same seeds and actions, it differs",
        "Draw only from the env's own random stream: not from rand(), the clock or memory that was "
        "never set.",
    )


def check_replay(harness: Harness) -> None:
    """Check that putting the state columns back makes the env play the same steps again."""
    pool = harness.start()
    own = [field.name for field in harness.description.state if not field.name.startswith("_")]
    saved, columns = pool.snapshot(), {name: read_column(pool, name) for name in own}
    rollout(pool, harness.actions[::-1])
    pool.restore(saved)
    # Restore the env's raw columns too. Whether a snapshot omits bytes is for check_snapshots.
    for name, column in columns.items():
        write_column(pool, name, column)
    compare(
        rollout(pool, harness.actions),
        harness.expected,
        "The env has hidden state. Put back in an earlier state, it plays differently",
        "Something that decides the future is in the model, in the scratch or behind a pointer. "
        "Move it into the env's state.",
    )


def check_order(harness: Harness) -> None:
    """Check that envs play the same in other rows, when stepped in random groups."""
    random = np.random.default_rng(0)
    env_ids, pool, rows = random.permutation(NUM_ENVS), harness.make(NUM_ENVS), []
    pool.reset(seed=range(NUM_ENVS), env_id=env_ids)
    for actions in harness.actions:
        groups = np.array_split(random.permutation(NUM_ENVS), 3)
        parts = [by_name(pool, pool.step(unpack(pool, actions[g]), env_ids[g])) for g in groups]
        order = np.argsort(np.concatenate(groups))
        rows.append({name: np.concatenate([p[name] for p in parts])[order] for name in parts[0]})
    compare(
        stack(rows),
        harness.expected,
        "The env depends on the batch order. In other rows and groups, it plays differently",
        "An env must not depend on its row's number, on its neighbours, or on how many are stepped "
        "together.",
    )


def check_threads(harness: Harness) -> None:
    num_envs = max(NUM_ENVS, min(2**16, int(THREAD_NANOS / harness.description.step_nanos)))
    actions = harness.draw_actions(harness.steps_for(num_envs), num_envs)
    compare(
        rollout(harness.start(num_envs, num_threads=4), actions),
        rollout(harness.start(num_envs), actions),
        "The env depends on the threads. On four of them, it plays differently than on one",
        "Several envs are stepped at once, so they must not write to anything that they share, "
        "such as the model. Work space belongs in the scratch.",
    )


def outside_space(values: NDArray[Any], space: Space[Any], field: Field) -> Any:
    """Return a mask of the values that are outside a field's space."""
    if field.choices:
        return (values < 0) | (values >= spaces.choices(field))
    assert isinstance(space, Box)
    return ~((values >= space.low) & (values <= (126 if field.is_text else space.high)))


def check_spaces(harness: Harness) -> None:
    """Check that observations are inside their spaces, and that rewards are finite."""
    first, _ = harness.make(NUM_ENVS).reset(seed=0)
    starts = trees.flatten(trees.observation_outline(harness.description.outputs), first)
    for field in (f for f in harness.description.outputs if not f.is_info):
        name, space = field.name, spaces.field_space(field)
        values = np.concatenate([starts[name][None], harness.expected[name]])
        for step, env, *at in np.argwhere(outside_space(values, space, field))[:1].tolist():
            when = f"At step {step}" if step else "After the reset"
            allowed = "ASCII" if field.is_text else space
            raise ContractError(
                f"An observation is outside its space. {when} of env {env}, {name}{at or ''} is "
                f"{values[step, env, *at]!s}, but the space is {allowed}."
            )
    for step, env, *_ in np.argwhere(~np.isfinite(harness.expected["the reward"]))[:1]:
        raise ContractError(f"At step {step + 1} of env {env}, the reward is not a finite number.")
    check_turns(harness)


def check_turns(harness: Harness) -> None:
    """Check that a game which goes on has a player to move, and a legal move."""
    spec, played = harness.description, harness.expected
    goes_on = ~(played["terminated"] | played["truncated"])
    faults = {}
    if spec.takes_turns:
        movers = played[f"info {CURRENT_PLAYER}"]
        faults[f"{CURRENT_PLAYER} is no player"] = (movers < 0) | (movers >= len(spec.players))
    if spec.has_mask:
        is_stuck = ~played[f"info {MASK}"].any(-1)
        faults[f"{MASK} allows no action"] = is_stuck.reshape(*goes_on.shape, -1).any(-1)
    for fault, is_faulty in faults.items():
        for step, env in np.argwhere(is_faulty & goes_on)[:1]:
            raise ContractError(f"At step {step + 1} of env {env}, the game goes on, but {fault}.")


def check_snapshots(harness: Harness) -> None:
    """Check that a pickled pool continues identically in another process."""
    middle, pool = len(harness.actions) // 2, harness.start()
    rollout(pool, harness.actions[:middle])
    situation = "A snapshot does not hold the whole state. Restored in another process, the env"
    advice = "The state must hold no pointer, and any list of `parts` must name every member."
    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder, "pickle")
        exchange.write_bytes(pickle.dumps((pool, harness.actions[middle:])))
        if subprocess.run([sys.executable, "-P", "-m", __name__, exchange]).returncode:
            raise ContractError(f"{situation} crashes.\n{advice}")
        got = pickle.loads(exchange.read_bytes())
    wanted = {name: values[middle:] for name, values in harness.expected.items()}
    compare(got, wanted, f"{situation} plays differently", advice)


def check_reset(harness: Harness) -> None:
    """Warn if a seeded reset starts other episodes in a played pool than in a new one.

    A pool is stopped at once, at the first end of an episode of each kind, and after a long run.
    """

    def restart(pool: shoal.Pool) -> Trajectory:
        return stack([outputs_by_name(pool, *pool.reset(seed=0))])

    start = restart(harness.make(NUM_ENVS))
    ends = (int(harness.expected[f].any(1).argmax()) + 1 for f in ("terminated", "truncated"))
    for steps in sorted({1, *ends, len(harness.actions)}):
        pool = harness.start()
        rollout(pool, harness.actions[:steps])
        difference = first_difference(restart(pool), start, first_step=0) or first_difference(
            rollout(pool, harness.actions), harness.expected
        )
        if difference:
            raise ContractWarning(
                "A reset depends on the last episode. Reset with the same seed, an env that has "
                f"been played differs from a new one: {difference}.\nUnless something is meant to "
                "last across episodes, set all of the state in reset."
            )


# The checks by title, in order. One fault can fail several, so the most specific come first.
CHECKS: dict[str, Callable[[Harness], None]] = {
    "writes only within bounds": check_bounds,
    "renders only its frame, and all of it": check_render,
    "changes no global variable": check_globals,
    "is deterministic": check_determinism,
    "has no hidden state": check_replay,
    "is independent of the batch order": check_order,
    "is independent of the threads": check_threads,
    "keeps observations inside their space": check_spaces,
    "goes on from a snapshot": check_snapshots,
    "resets whatever came before": check_reset,
}

if __name__ == "__main__":  # the second process of check_snapshots
    path = Path(sys.argv[1])
    path.write_bytes(pickle.dumps(rollout(*pickle.loads(path.read_bytes()))))
