"""What every env must keep to. Each check raises on a breach."""

from __future__ import annotations

import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from shoal._cli.check.subject import (
    FEWEST_STEPS,
    MOST_STEPS,
    NUM_ENVS,
    SECONDS,
    Record,
    Subject,
    by_name,
    record,
    stack,
    unpack,
)
from shoal._engine import spaces as _spaces
from shoal._engine import trees
from shoal._engine.description import Field

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import NDArray

THREAD_NANOS = 200_000  # a call that costs this much is shared among threads


class BreachError(Exception):
    pass


def compare(got: Record, wanted: Record, situation: str, advice: str) -> None:
    """Raise over the first difference, bit for bit."""
    differences: list[tuple[int, int, str]] = []
    for name, values in wanted.items():
        bits = (
            np.ascontiguousarray(a).reshape(*a.shape[:2], -1).view(np.uint8)
            for a in (got[name], values)
        )
        firsts = np.argwhere(np.not_equal(*bits).any(-1))[:1]
        differences += [(step, env, name) for step, env in firsts]
    if differences:
        step, env, name = min(differences)
        with np.printoptions(threshold=12):
            shown = f"{got[name][step, env]!s} and not {wanted[name][step, env]!s}"
        raise BreachError(
            f"{situation}: at step {step + 1} of env {env}, {name} is {shown}.\n{advice}"
        )


def check_bounds(subject: Subject) -> None:
    subject.play_with_canaries(FEWEST_STEPS)  # before a pool's memory is at risk
    steps, start = FEWEST_STEPS, time.perf_counter()
    while steps < NUM_ENVS * MOST_STEPS and time.perf_counter() - start < SECONDS:
        subject.play_with_canaries(steps := 4 * steps)


def check_globals(subject: Subject) -> None:
    # a table that is filled once is no state
    record(subject.start(), subject.actions)
    before, pool = subject.core.static_data(), subject.start(seed=NUM_ENVS)
    for row in subject.actions[:64]:
        pool.step(unpack(pool, row))
        if subject.core.static_data() != before:
            raise BreachError(
                "The env has hidden state: it changes a global or static variable.\nAll envs and "
                "threads share that, and no snapshot has it. Move it into the env's state."
            )


def check_determinism(subject: Subject) -> None:
    compare(
        record(subject.start(), subject.actions),
        subject.expected,
        "The env is not deterministic. Played twice with the same seeds and actions, it differs",
        "Draw only from the env's own random stream: not from rand(), the clock or memory that was "
        "never set.",
    )


def check_replay(subject: Subject) -> None:
    pool = subject.start()
    own = [field for field in subject.spec.state if not field.name.startswith("_")]
    saved, columns = pool.snapshot(), [pool._core.column(index, None) for index in range(len(own))]
    record(pool, subject.actions[::-1])
    pool.restore(saved)
    # what a snapshot leaves out is for a later check
    for index, column in enumerate(columns):
        pool._core.set_column(index, column)
    compare(
        record(pool, subject.actions),
        subject.expected,
        "The env has hidden state. Put back in an earlier state, it plays differently",
        "Something that decides the future is in the model, in the scratch or behind a pointer. "
        "Move it into the env's state.",
    )


def check_order(subject: Subject) -> None:
    # each env also sits in another row
    random = np.random.default_rng(0)
    seats, pool, rows = random.permutation(NUM_ENVS), subject.make(NUM_ENVS), []
    pool.reset(seed=range(NUM_ENVS), env_id=seats)
    for actions in subject.actions:
        groups = np.array_split(random.permutation(NUM_ENVS), 3)
        parts = [by_name(pool, pool.step(unpack(pool, actions[g]), seats[g])) for g in groups]
        order = np.argsort(np.concatenate(groups))
        rows.append({name: np.concatenate([p[name] for p in parts])[order] for name in parts[0]})
    compare(
        stack(rows),
        subject.expected,
        "The env depends on the batch order. In other rows and groups, it plays differently",
        "An env must not depend on its row's number, on its neighbours, or on how many are stepped "
        "together.",
    )


def check_threads(subject: Subject) -> None:
    num_envs = max(NUM_ENVS, min(2**16, int(THREAD_NANOS / subject.spec.step_nanos)))
    actions = subject.draw_actions(subject.steps_for(num_envs), num_envs)
    compare(
        record(subject.start(num_envs, num_threads=4), actions),
        record(subject.start(num_envs), actions),
        "The env depends on the threads. On four of them, it plays differently than on one",
        "Several envs are stepped at once, so they must not write to anything that they share, "
        "such as the model. Work space belongs in the scratch.",
    )


def find_stray(values: NDArray[Any], space: spaces.Space[Any], field: Field) -> Any:
    """Return which values are outside a field's space."""
    if field.choices:
        return (values < 0) | (values >= _spaces.choices(field))
    assert isinstance(space, spaces.Box)
    return ~((values >= space.low) & (values <= (126 if field.is_text else space.high)))


def check_spaces(subject: Subject) -> None:
    first, _ = subject.make(NUM_ENVS).reset(seed=0)
    starts = trees.flatten(trees.observation_outline(subject.spec.outputs), first)
    for field in (f for f in subject.spec.outputs if not f.is_info):
        name, space = field.name, _spaces.field_space(field)
        values = np.concatenate([starts[name][None], subject.expected[name]])
        for step, env, *at in np.argwhere(find_stray(values, space, field))[:1].tolist():
            when = f"At step {step}" if step else "After the reset"
            allowed = "ASCII" if field.is_text else space
            raise BreachError(
                f"An observation is outside its space. {when} of env {env}, {name}{at or ''} is "
                f"{values[step, env, *at]!s}, but the space is {allowed}."
            )
    for step, env in np.argwhere(~np.isfinite(subject.expected["the reward"]))[:1]:
        raise BreachError(f"At step {step + 1} of env {env}, the reward is not a finite number.")


def check_snapshots(subject: Subject) -> None:
    middle, pool = len(subject.actions) // 2, subject.start()
    record(pool, subject.actions[:middle])
    situation = "A snapshot does not hold the whole state. Restored in another process, the env"
    advice = "The state must hold no pointer, and any list of `parts` must name every member."
    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder, "pickle")
        exchange.write_bytes(pickle.dumps((pool, subject.actions[middle:])))
        if subprocess.run([sys.executable, "-P", "-m", __name__, exchange]).returncode:
            raise BreachError(f"{situation} crashes.\n{advice}")
        got = pickle.loads(exchange.read_bytes())
    wanted = {name: values[middle:] for name, values in subject.expected.items()}
    compare(got, wanted, f"{situation} plays differently", advice)


# A breach would upset the checks after it too, so the most telling come first.
CHECKS: dict[str, Callable[[Subject], None]] = {
    "writes only within bounds": check_bounds,
    "changes no global variable": check_globals,
    "is deterministic": check_determinism,
    "has no hidden state": check_replay,
    "is independent of the batch order": check_order,
    "is independent of the threads": check_threads,
    "keeps observations inside their space": check_spaces,
    "goes on from a snapshot": check_snapshots,
}

if __name__ == "__main__":  # the other process of check_snapshots
    path = Path(sys.argv[1])
    path.write_bytes(pickle.dumps(record(*pickle.loads(path.read_bytes()))))
