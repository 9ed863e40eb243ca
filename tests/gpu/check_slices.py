"""Every kind of call, with its arrays sliced, stacked and aliased in the ways that XLA would fuse.

Each must run once for each row, and give what NumPy does. XLA fuses rows of a multiple of 256
bytes, which 64 floats are and 67 are not.
"""

import contextlib
import functools
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import shoal
from gpu import programs
from op.sources import AXPY
from support import ROOT, as_pure, as_under_jax, assert_same, draw_actions, rows, stack, started

ROWS = 4
WIDTHS = [64, 67]

# A kernel that gives 3 * x reversed, and so goes wrong if its output overlaps its input.
REVERSE = """
extern "C" __global__ void reverse(const float* x, float* y) {
  y[blockIdx.x] = 3 * x[gridDim.x - 1 - blockIdx.x];
}
"""


class Subject(NamedTuple):
    """A call that turns a row of floats into another, and NumPy's version of it."""

    ours: Callable[[Any], Any]
    numpys: Callable[[Any], Any]


@contextlib.contextmanager
def open_subject(kind, width):
    row = jax.ShapeDtypeStruct((width,), np.float32)
    if kind == "kernel":
        reverse = shoal.op.kernel(REVERSE)
        yield Subject(lambda x: reverse(x, row, grid=width, block=1), lambda x: 3 * x[::-1])
    elif kind == "kernel in place":
        axpy = functools.partial(shoal.op.kernel(AXPY), in_place=[2], grid=1, block=width)
        yield Subject(lambda x: axpy(2, x, x, width), lambda x: 3 * x)
    elif kind == "handler":
        handler = shoal.op.load_handler(
            ROOT / "tests/gpu/reverse.cc", cuda="Reverse", flags=["-ldl"]
        )
        yield Subject(lambda x: handler(x, out=x), lambda x: x[::-1])
    else:
        calls = itertools.count(1)
        with shoal.op.load(ROOT / "tests/gpu/counted.c", flags=[f"-D{kind}"]) as op:
            yield Subject(op, lambda x: x[::-1] + next(calls))


# The ways to use a call. Each is a function of (call, array) for JAX, with an equivalent for NumPy.


def scan_over_rows(call, x):
    return jax.lax.map(call, x)


def scan_of_a_carry(call, x):
    return jax.lax.scan(lambda y, _: (call(y),) * 2, x[0], length=ROWS)[1]


def update_in_a_loop(call, x):
    return jax.lax.fori_loop(0, ROWS, lambda i, x: x.at[i].set(call(x[i])), x)


def static_slices(call, x):
    return x.at[2].set(call(x[1]))


def shifted_slice(call, x):
    return call(x.ravel()[1 : 1 + x.shape[1]])


def under_vmap(call, x):
    return jax.vmap(call)(x)


def under_two_vmaps(call, x):
    return jax.vmap(jax.vmap(call))(x.reshape(2, 2, -1)).reshape(x.shape)


def each_row(call, x):
    return np.stack([call(row) for row in x])


WAYS = {
    scan_over_rows: each_row,
    scan_of_a_carry: lambda call, x: np.stack(
        list(itertools.accumulate(x, lambda y, _: call(y), initial=x[0]))[1:]
    ),
    update_in_a_loop: each_row,
    static_slices: lambda call, x: np.stack([x[0], x[1], call(x[1]), x[3]]),
    shifted_slice: shifted_slice,
    under_vmap: each_row,
    under_two_vmaps: lambda call, x: each_row(call, x[[0, 2, 1, 3]])[[0, 2, 1, 3]],  # JAX's order
}


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("kind", ["kernel", "kernel in place", "handler", "ON_HOST", "ON_DEVICE"])
def test_kernels_handlers_and_ops_with_effects(kind, width):
    x = np.arange(ROWS * width, dtype=np.float32).reshape(ROWS, width)
    with open_subject(kind, width) as subject:
        for ours, numpys in WAYS.items():
            given = jnp.asarray(x)
            result = jax.jit(functools.partial(ours, subject.ours))(given)
            assert_same(result, numpys(subject.numpys, x), path=ours.__name__)
            assert_same(given, x, path=f"the argument of {ours.__name__}")


def test_an_op_with_effects_whose_result_is_not_used_still_runs_once_for_each_row():
    x = np.zeros((ROWS, 64), np.float32)
    with open_subject("ON_HOST", 64) as (op, _):
        jax.jit(lambda x: [jax.vmap(op)(x), op(x[1]), None][2])(x)
        jax.effects_barrier()
        assert op(x[0])[0] == ROWS + 2


def test_an_export_with_effects():
    x = np.zeros((ROWS, 64), np.float32)
    with open_subject("ON_HOST", 64) as subject:
        exported = shoal.jax.export(jax.jit(jax.vmap(subject.ours)))(x)
        assert_same(exported.call(x), each_row(subject.numpys, x))


@pytest.mark.parametrize("num_envs", [*WIDTHS, 256])
@pytest.mark.parametrize("form", ["step", "step with ids", "send and recv", "unrolled"])
def test_a_handle(form, num_envs):
    ours, twin = started(num_envs=num_envs), started(num_envs=num_envs)
    handle, recv, send, step = ours.xla()
    actions = draw_actions(twin, ROWS + 1).astype(np.int32)
    ids = np.tile(np.arange(num_envs, dtype=np.int32), (ROWS, 1))

    def turn(handle, given):
        if form == "send and recv":
            return recv(send(handle, *given))
        return step(handle, *given[: 2 if form == "step with ids" else 1])

    unroll = ROWS if form == "unrolled" else 1
    rollout = jax.jit(functools.partial(jax.lax.scan, turn, unroll=unroll))
    timesteps = rollout(handle, (actions[:-1], ids))[1]
    assert_same(timesteps, as_under_jax(stack([twin.step(row) for row in actions[:-1]])))
    assert_same(ours.step(actions[-1]), twin.step(actions[-1]))


def test_a_handle_that_is_used_again_steps_each_time():
    ours, twin = started(num_envs=64), started(num_envs=64)
    handle, _, _, step = ours.xla()
    actions = draw_actions(twin, ROWS).astype(np.int32)
    timesteps = jax.jit(lambda a: jax.lax.map(lambda row: step(handle, row)[1], a))(actions)
    assert_same(timesteps, as_under_jax(stack([twin.step(row) for row in actions])))


@pytest.mark.parametrize("num_envs", WIDTHS)
@pytest.mark.parametrize("resident", [False, True])
def test_a_pure_env(resident, num_envs):
    pool = started(num_envs=num_envs, autoreset="same_step")
    env, actions = shoal.jax.make("CartPole-v1", resident=resident), draw_actions(pool, ROWS)

    def turn(state, row):
        following, timestep = env.step(state, row)
        return following, (state, timestep)

    def shifted(leaf):
        """Return the leaf as a slice at offset 1, which would misalign a state's 64-bit values."""
        longer = jax.lax.optimization_barrier(jnp.pad(leaf.ravel(), (1, 0)))
        return longer[1:].reshape(leaf.shape)

    @jax.jit
    def play(actions):
        first = env.reset(seed=np.arange(num_envs))[0]
        states, timesteps = jax.lax.scan(turn, jax.tree.map(shifted, first), actions)[1]
        again = jax.lax.map(lambda given: env.step(*given), (states, actions))
        return states, timesteps, again, jax.lax.map(env.observe, again[0])

    states, timesteps, (following, again), observed = jax.device_get(play(actions))
    expected = as_pure(stack([pool.step(row) for row in actions]))
    assert_same((tuple(timesteps), tuple(again), observed), (expected, expected, expected[0]))
    assert_same(rows(following, slice(-1)), rows(states, slice(1, None)))


def test_calls_with_nothing_to_do_in_a_graph():
    x = np.arange(64, dtype=np.float32)
    axpy, env = shoal.op.kernel(AXPY), shoal.jax.make("CartPole-v1", resident=True)

    @functools.partial(jax.jit, compiler_options=programs.EAGER_TO_CAPTURE)
    def idle(x):
        none = env.step(env.reset(seed=np.arange(0))[0], x[:0])[1].obs
        return axpy(2, x, x + 1, 64, in_place=[2], grid=0, block=64), none

    for _ in range(3):
        assert_same(idle(x), (x + 1, np.zeros((0, 4), np.float32)))
