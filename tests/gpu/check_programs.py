"""Whole programs: those in the docs, the examples, CUDA graphs, and envs at full size."""

import functools
import subprocess
import sys

import jax
import numpy as np
import pytest

import manual
import shoal
from gpu import programs
from op.sources import AXPY
from shoal.compat import envpool
from support import (
    CLASSIC_IDS,
    ROOT,
    as_pure,
    assert_same,
    draw_actions,
    import_example,
    long_but,
    stack,
    started,
)

TURNS = 60


def run(*arguments):
    """Return the output of a new Python, which shares the card and must exit cleanly."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        return subprocess.check_output([sys.executable, *arguments], text=True)


def test_the_doctor_is_content_and_xla_has_no_warning_about_the_barriers(capfd):
    assert jax.default_backend() == "gpu"
    assert "GPU kernels  ok, on sm_" in run("-m", "shoal", "doctor")
    assert "barrier" not in capfd.readouterr().err


@pytest.mark.parametrize(
    ("example", "words"),
    [
        ("xla_actor_loop.py --steps=150", "dm_env async"),
        ("ops/advantages.py", "d_values: within"),
        ("ops/sampler.py", "drawn  [0.1 0.  0.3 0.6]"),
        ("ops/triton_kernel.py", "0 of 1000 poles fell"),
    ],
)
def test_the_examples(example, words):
    name, *arguments = example.split()
    assert words in run(ROOT / "examples" / name, *arguments)


def test_the_first_jax_example_plays_numpys_episodes(monkeypatch):
    taken, sample = [], np.random.default_rng(0).integers(2, size=(128, 4096))
    step = shoal.VectorEnv.step
    monkeypatch.setattr(shoal.VectorEnv, "step", lambda *x: taken.append(x[1]) or step(*x))
    script = "".join(manual.blocks("docs/getting-started.md", "python")[:2])
    names = {}
    exec(script.replace("default_rng()", "default_rng(0)"), names)

    twin = started(num_envs=4096)
    expected = stack([twin.step(row) for row in (*taken, *sample)][1:])
    assert_same((names["obs"], names["reward"]), expected[:2])
    assert_same(names["_"][-1]["elapsed_step"], expected[4]["elapsed_step"])


def play_pong(act, carry):
    return jax.jit(lambda carry: jax.lax.fori_loop(0, TURNS, lambda _, x: act(*x)[0], carry))(carry)


def pong_from_numpy(policy, num_envs, steps):
    """Return the frames and the RAM at each step, for a policy that is not jitted with the envs."""
    envs = envpool.make_gymnasium("Pong-v5", num_envs=num_envs)
    history = [envs.reset()]
    for _ in range(steps):
        obs, *_, info = envs.step(np.asarray(policy(history[-1][0])))
        history.append((obs, info))
    return stack([(obs, info["ram"]) for obs, info in history])


def test_the_synchronous_pong_loops_play_numpys_episodes():
    example = import_example("xla_actor_loop")
    frames, _ = pong_from_numpy(example.policy, example.NUM_ENVS, TURNS)
    assert_same(play_pong(*example.gymnasium_sync())[1], frames[-1])
    assert_same(play_pong(*example.dm_env_sync())[1].observation.obs, frames[-1])


def test_the_asynchronous_pong_loop_plays_numpys_episodes(monkeypatch):
    """The envs finish in any order, so each one's step count is found by matching its RAM."""
    example, made, make = import_example("xla_actor_loop"), [], envpool.make_dm
    monkeypatch.setattr(envpool, "make_dm", lambda *x, **y: made.append(make(*x, **y)) or made[0])
    play_pong(*example.dm_env_async())

    frames, rams = pong_from_numpy(example.policy, 2 * example.NUM_ENVS, TURNS)
    total = 0
    for seen in (made[0].recv().observation for _ in range(2)):
        for env, obs, ram in zip(seen.env_id, seen.obs, seen.ram, strict=True):
            (steps,) = np.flatnonzero((rams[:, env] == ram).all(1))
            assert_same(obs, frames[steps, env])
            total += steps
    assert total == TURNS * example.NUM_ENVS


@pytest.mark.parametrize("form", ["handle", "host", "resident"])
def test_every_step_is_taken_whatever_xla_captures(form):
    twin = started(num_envs=256, autoreset="same_step")
    if form == "handle":
        carry, _, _, step = started(num_envs=256, autoreset="same_step").xla()
    else:
        env = shoal.jax.make("CartPole-v1", resident=form == "resident")
        carry, step = env.reset(seed=np.arange(256))[0], env.step
    rollout = jax.jit(
        functools.partial(jax.lax.scan, step), compiler_options=programs.EAGER_TO_CAPTURE
    )
    for actions in draw_actions(twin, 200).reshape(10, 20, -1):
        carry, timesteps = rollout(carry, actions)
        assert_same(timesteps[0], np.stack([twin.step(row)[0] for row in actions]))


def test_a_captured_op_and_kernel_are_replayed_on_new_values():
    example, axpy = import_example("advantages"), shoal.op.kernel(AXPY)

    @functools.partial(jax.jit, compiler_options=programs.EAGER_TO_CAPTURE)
    def both(x):
        tripled = axpy(2, x, x, x.size, in_place=[2], grid=1, block=x.size)
        return example.advantages(tripled[1:], x, 0 * x[1:])

    for x in np.random.default_rng(0).integers(99, size=(40, 5, 8)).astype(np.float32):
        assert_same(both(x), 3 * x[1:] - x[:-1])


@pytest.mark.parametrize(
    ("env_id", "num_envs", "steps"),
    long_but(
        [("CartPole-v1", 16384, 520)],
        [*((i, 16384, 520) for i in CLASSIC_IDS), ("Pong-v5", 128, 60)],
    ),
)
def test_the_pure_form_at_full_size(env_id, num_envs, steps):
    pool, env = started(env_id, num_envs, autoreset="same_step"), shoal.jax.make(env_id)
    actions = draw_actions(pool, steps)
    state, timesteps = jax.lax.scan(env.step, env.reset(seed=np.arange(num_envs))[0], actions)
    assert_same(tuple(timesteps), as_pure(stack([pool.step(row) for row in actions])))
    assert env.snapshot(state).to_bytes() == pool.snapshot().to_bytes()


def test_a_triton_kernel_with_much_shared_memory():
    a, b = np.random.default_rng(0).integers(-4, 5, (2, 128, 128))
    assert_same(programs.multiply(a.astype(np.float16), b.astype(np.float16)), np.float32(a @ b))


@programs.pallas_is_deprecated
def test_compiled_pallas_and_envs_in_one_scan():
    programs.check_beside_envs(functools.partial(programs.pallas_policy, interpret=False))


@programs.needs_nvcc
def test_an_op_and_a_handler_from_nvcc():
    x = np.arange(300, dtype=np.float32)
    assert_same(jax.jit(programs.add_two_by_nvcc())(x), x + 2)
