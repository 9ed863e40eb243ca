"""Users' ops in C, on whichever backend JAX has."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import shoal
from op.sources import twice_with, write
from support import ROOT, assert_same, import_example

TALLY = ROOT / "tests/op/tally.c"


@pytest.fixture(scope="module")
def example():
    return import_example("advantages")


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setenv("TALLY_LOG", str(tmp_path / "log"))
    return lambda: (tmp_path / "log").read_text().splitlines()


def draw_rollout(*batch, time=9, envs=150):
    random = np.random.default_rng(0)
    rewards, values = (random.normal(size=(*batch, t, envs)) for t in (time, time + 1))
    return [x.astype(np.float32) for x in (rewards, values, random.random(rewards.shape) > 0.2)]


def assert_close(ours, plain):
    assert_same(jax.device_get(ours), jax.device_get(plain), atol=1e-4)


@pytest.mark.parametrize("wrap", [lambda f: f, jax.jit], ids=["eager", "jit"])
@pytest.mark.parametrize("attributes", [{}, {"gamma": 0.5, "decay": 1}])
def test_advantages_are_plain_jaxs(example, wrap, attributes, x64):
    rollout = draw_rollout()
    ours = wrap(lambda *arrays: example.advantages(*arrays, **attributes))(*rollout)
    assert_close(ours, example.plain_advantages(*rollout, **attributes))


def test_vmap_makes_one_call_of_an_op_that_takes_batches(example):
    rewards, values, discounts = draw_rollout(2, 3)

    def nested(function):
        return jax.jit(jax.vmap(jax.vmap(function, (1, 0, None)), (0, 0, None)))

    arguments = rewards.swapaxes(1, 2), values, discounts[0, 0]
    assert_close(*(nested(f)(*arguments) for f in (example.advantages, example.plain_advantages)))
    assert "while" not in nested(example.advantages).lower(*arguments).as_text()


def test_vmap_calls_any_other_op_in_turn(tmp_path):
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    assert_same(jax.vmap(twice_with(tmp_path, '"..."', '"n"'), 1)(x), 2 * x.T)


@pytest.mark.parametrize("wrap", [lambda f: f, jax.checkpoint], ids=["plain", "checkpoint"])
def test_the_gradient_is_plain_jaxs(example, wrap):
    def gradients(function):
        def loss(*arrays):
            return jnp.sin(wrap(lambda *x: function(*x, gamma=0.9))(*arrays)).sum()

        return jax.jit(jax.vmap(jax.grad(loss, (0, 1))))(*draw_rollout(2))

    assert_close(gradients(example.advantages), gradients(example.plain_advantages))


def test_a_missing_gradient_is_never_taken_for_zero(example, tmp_path):
    with pytest.raises(TypeError, match="advantages has no gradient for discounts"):
        jax.grad(lambda *arrays: example.advantages(*arrays).sum(), 2)(*draw_rollout())
    twice = shoal.op.load(write(tmp_path))
    with pytest.raises(TypeError, match="twice has no gradient for x"):
        jax.grad(twice)(1.0)
    assert jax.grad(lambda x: x * twice(jax.lax.stop_gradient(x)))(3.0) == 6


@pytest.mark.parametrize("sizes", [{"time": 0}, {"envs": 0}])
def test_empty_arrays(example, sizes):
    rollout = draw_rollout(**sizes)
    assert example.advantages(*rollout).shape == rollout[0].shape


@pytest.mark.parametrize(
    ("index", "spoil", "error", "message"),
    [
        (
            1,
            lambda x: x[1:],
            ValueError,
            "[... time+1 envs], but is float32[9 150]; time is 9, from rewards",
        ),
        (2, lambda x: x[None], ValueError, "but is float32[1 9 150]; ... is [], from rewards"),
        (
            0,
            lambda x: x[0],
            ValueError,
            "advantages: rewards must be float32[... time envs], but is float32[150]",
        ),
        (
            2,
            lambda x: x > 0,
            TypeError,
            "discounts must be float32[... time envs], but is bool[9 150]",
        ),
        (0, lambda x: x + 1j, TypeError, "but is of another type"),
    ],
)
def test_arrays_that_do_not_fit(example, index, spoil, error, message):
    rollout = draw_rollout()
    rollout[index] = spoil(rollout[index])
    with pytest.raises(error) as raised:
        jax.eval_shape(example.advantages, *rollout)
    assert message in str(raised.value)


def test_arguments_by_name_and_mistakes_in_them(example):
    rewards, values, discounts = rollout = draw_rollout()
    op = example.advantages
    assert_same(op(rewards, discounts=discounts, values=values), op(*rollout))
    with pytest.raises(TypeError, match=r"takes the arrays \(rewards, values, discounts\)"):
        op(rewards, values)
    with pytest.raises(ValueError, match=r"unknown attribute of advantages 'gama'.*gamma"):
        op(*rollout, gama=1)
    with pytest.raises(TypeError, match="gamma must be a number, not '1'"):
        op(*rollout, gamma="1")
    with pytest.raises(TypeError, match="gamma must be known while tracing"):
        jax.jit(op)(*rollout, gamma=0.5)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "int8", "uint64"])
def test_other_dtypes(tmp_path, dtype, x64):
    copy = f"""
        #include <shoal/op.h>
        #include <string.h>
        static shoal_status run(const shoal_op_call* call, shoal_error* error) {{
          memcpy(call->outputs[0].data, call->inputs[0].data, 3 * {jnp.dtype(dtype).itemsize});
          return SHOAL_OK;
        }}
        SHOAL_OP = {{"copy", {{{{"x", T, "3"}}}}, {{{{"y", T, "3"}}}}, .cpu = run}};
    """
    op = shoal.op.load(write(tmp_path, copy), flags=[f"-DT=SHOAL_{dtype.upper()}"])
    if dtype == "uint64" and not x64:
        with pytest.raises(TypeError, match="x is uint64, which needs jax_enable_x64"):
            op([1, 2, 3])
    else:
        assert_same(op([1, 2, 3]), jnp.array([1, 2, 3], dtype))


def test_attributes_arrive_whole_and_size_outputs(log, x64):
    with shoal.op.load(TALLY, constants={"start": 0}) as tally:
        _, letters, halves = tally(0, width=7, word=b"a\0\xff", wide=-(2**40) + 5)
        assert bytes(np.asarray(letters)) == b"a\0\xff..."
        assert np.asarray(halves).view(np.int64) == -(2**40) + 5
        assert bytes(np.asarray(tally(0, word="é")[1])) == "é.".encode()
        with pytest.raises(ValueError, match=r"letters \[width-1\] would have an axis of size -1"):
            tally(0, width=0)
        for wrong in (1.5, 2**63, "3"):
            with pytest.raises(TypeError, match="width must be a 64-bit integer"):
                tally(0, width=wrong)


def test_state_is_set_up_once_for_every_program_and_torn_down(log):
    tally, other = (shoal.op.load(TALLY, constants={"start": start}) for start in (100, 7))
    assert shoal.op.load(TALLY, constants={"start": np.int32(100)}) is tally
    add_five = jax.jit(lambda: jax.lax.scan(lambda *_: (None, tally(1)[0]), None, length=5)[1])
    assert_same(add_five(), np.arange(101, 106, dtype=np.int32))
    jax.jit(lambda: [tally(10), tally(10), None][2])()  # XLA must keep both calls
    jax.effects_barrier()
    jax.clear_caches()
    assert (tally(0)[0], other(1)[0], add_five()[-1]) == (125, 8, 130)

    pending = add_five()
    tally.close()
    tally.close()
    assert pending[-1] == 135
    assert sorted(log()) == ["set_up 0 100", "set_up 0 7", "tear_down 0 100"]
    with pytest.raises(RuntimeError, match="the op tally is closed"):
        tally(1)
    with pytest.raises(Exception, match="the op tally is closed, or this process has not loaded"):
        jax.block_until_ready(add_five())

    with other, shoal.op.load(TALLY, constants={"start": 100}):
        assert add_five()[-1] == 105


def test_a_hooks_error_reaches_the_user(log):
    with shoal.op.load(TALLY, constants={"start": 1}) as tally:
        with pytest.raises(Exception, match="tally: -3 is negative"):
            jax.block_until_ready(tally(-3))
        assert tally(1)[0] == 2
    with (
        shoal.op.load(TALLY, constants={"start": -1}) as tally,
        pytest.raises(Exception, match="tally: -1 is too low a start"),
    ):
        jax.block_until_ready(tally(1))
    assert log() == ["set_up 0 1", "tear_down 0 1"]


def test_the_sampler_is_numpys_search():
    random = np.random.default_rng(0)
    weights, fractions = random.random(1000, np.float32), random.random((3, 200), np.float32)
    totals = weights.astype(float).cumsum()
    with shoal.op.load(ROOT / "examples/ops/sampler.c", constants={"weights": weights}) as sampler:
        weights[:] = 0  # the op has its own copy
        drawn = jax.jit(jax.vmap(sampler))(fractions)
    assert_same(drawn, totals.searchsorted(fractions * totals[-1], "right").astype(np.int32))
