"""Bad input gets an error that names the cause, and leaves the pool as it was."""

import contextlib
import itertools

import jax.numpy as jnp
import numpy as np
import pytest

import shoal
from support import assert_same, run_python, started

CART = "CartPole-v1"


@contextlib.contextmanager
def refused(error, match, env_id=CART, **options):
    """Yield a pool on which the block must fail, then check that it steps like an unused copy."""
    pool, twin = started(env_id, **options), started(env_id, **options)
    with pytest.raises(error, match=match):
        yield pool
    actions = np.ones((4, *pool.single_action_space.shape))
    for _ in range(12):
        assert_same(pool.step(actions), twin.step(actions))


@pytest.mark.parametrize("make", [shoal.make, shoal.Pool])
@pytest.mark.parametrize(
    ("arguments", "error", "match"),
    [
        ({"id": "cartpole-v1"}, ValueError, "'cartpole-v1'; the nearest: 'CartPole-v1'"),
        ({"id": "Pendlum"}, ValueError, "the nearest: 'Pendulum-v1'"),
        ({"id": "é" * 5000}, ValueError, "unknown env id"),
        ({"id": None}, TypeError, "env id is a string"),
        ({"id": "Pendulum-v1", "G": 1}, ValueError, "option 'G'; the nearest: 'g'"),
        ({"num_env": 3}, ValueError, "the nearest: 'num_envs'"),
        ({"auto_reset": "same_step"}, ValueError, "the nearest: 'autoreset'"),
        ({"autoreset": "samestep"}, ValueError, "the nearest: 'same_step'"),
        ({"autoreset": "disabled", "autoreset_mode": "SameStep"}, ValueError, "but autoreset is"),
        ({"seed": 0}, ValueError, "pass it to reset"),
        ({"sutton_barto_reward": 2}, ValueError, "sutton_barto_reward must be from 0 to 1"),
        ({"sutton_barto_reward": 0.5}, ValueError, "must be a whole number"),
        ({"sutton_barto_reward": "yes"}, TypeError, "sutton_barto_reward must be a number"),
        ({"id": "Pendulum-v1", "g": np.nan}, ValueError, "g must be a finite number"),
        ({"id": "Pendulum-v1", "g": [1, 2]}, ValueError, "g has 2 values for 1 envs"),
        ({"id": "Pendulum-v1", "g": [np.inf]}, ValueError, "g must be a finite number"),
        ({"id": "Pendulum-v1", "g": [[1]]}, TypeError, "g cannot be"),
        ({"id": "Pendulum-v1", "max_speed": -1}, ValueError, "max_speed must be from 0"),
        ({"id": "MountainCar-v0", "min_position": 1}, ValueError, r"\(1\) is above max_position"),
        ({"sutton_barto_reward": [1]}, TypeError, "must be a number, not a list"),
        ({"num_envs": 0}, ValueError, "num_envs must be at least 1"),
        ({"num_envs": 2.0}, TypeError, "num_envs must be an integer"),
        ({"num_envs": 2**28 + 1}, ValueError, "num_envs must be from 1 to 268435456"),
        ({"num_envs": 10**30}, ValueError, "num_envs is far too large"),
        ({"num_threads": -1}, ValueError, "num_threads must be at least 1"),
        ({"max_episode_steps": 0}, ValueError, "max_episode_steps must be at least 1"),
        ({"max_episode_steps": 2**31}, ValueError, "max_episode_steps must be from 1"),
        ({"batch_size": 2}, ValueError, "batch_size"),
    ],
)
def test_bad_options(make, arguments, error, match):
    with pytest.raises(error, match=match):
        make(**{"id": CART} | arguments)


def test_bad_family_isa_and_rendering(monkeypatch):
    with pytest.raises(ValueError, match="the nearest: 'classic_control'"):
        shoal.list_envs("classic")
    with pytest.raises(ValueError, match="HumanRendering"):
        shoal.make(CART, render_mode="human")
    with pytest.raises(RuntimeError, match="render_mode='rgb_array'"):
        shoal.make(CART).render()
    with pytest.raises(RuntimeError, match="never been reset"):
        shoal.make(CART, render_mode="rgb_array").render()
    monkeypatch.setenv("SHOAL_ISA", "sse9")
    with pytest.raises(ValueError, match="SHOAL_ISA is 'sse9'"):
        shoal.make(CART)


def test_sizes_past_memory_are_refused():
    with pytest.raises(MemoryError, match=r"num_envs=268435456 needs .* may use only"):
        shoal.Pool("Probe-v0", 2**28, side=1000)
    printed = run_python("""
        import resource, shoal
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
        try:
            shoal.make("CartPole-v1", 50_000_000)
        except MemoryError as error:
            print(error)
        print(shoal.make("CartPole-v1", 2).reset()[0].shape)
    """)
    assert "num_envs=50000000 needs" in printed
    assert "(2, 4)" in printed


class Tensor:
    """A stand-in with the conversion methods of a torch CPU tensor."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None):
        return self.values


def read_only(values):
    values = values.copy()
    values.flags.writeable = False
    return values


def misaligned(values):
    data = b"\0" + values.astype(np.float64).tobytes()
    return np.frombuffer(data, np.float64, offset=1).reshape(values.shape)


FORMS = {
    "list": np.ndarray.tolist,
    "tuple": tuple,
    "strided": lambda values: np.repeat(values, 2, axis=0)[::2],
    "reversed": lambda values: values[::-1].copy()[::-1],
    "read-only": read_only,
    "misaligned": misaligned,
    "jax": jnp.asarray,
    "bfloat16": lambda values: jnp.asarray(values, jnp.bfloat16),
    "tensor": Tensor,
} | {code: lambda values, code=code: values.astype(code) for code in [*"?bBhHiIlLqQefdg", ">i4"]}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("env_id", [CART, "Pendulum-v1"])
def test_actions_in_any_form_are_cast(form, env_id):
    pool, twin = started(env_id, 70), started(env_id, 70)
    space = pool.single_action_space
    actions = (np.arange(70) % 3 == 0).astype(space.dtype).reshape(70, *space.shape)
    given = FORMS[form](actions)
    if env_id != CART and form not in ("bfloat16", "e") and np.asarray(given).dtype != np.float32:
        actions = actions.astype(np.float64)  # in which Gymnasium would compute
    assert_same(pool.step(given), twin.step(actions))


def test_a_list_of_one_big_endian_row():
    pool, twin = started("Pendulum-v1", 1), started("Pendulum-v1", 1)
    assert_same(pool.step([np.ones(1, ">f8")]), twin.step(np.ones((1, 1))))


@pytest.mark.parametrize("call", ["step", "send"])
@pytest.mark.parametrize(
    ("actions", "error", "match"),
    [
        ([0, 1, 2, 0], ValueError, "env 2 is 2, but must be a whole number from 0 to 1"),
        ([0, 1, 1, -1], ValueError, "env 3 is -1,"),
        (np.array([0, -1, 0, 0], np.int8), ValueError, "env 1 is -1,"),
        ([0, 2**32, 0, 0], ValueError, "env 1 is 4294967296,"),
        ([2**63 - 1, 0, 0, 0], ValueError, "env 0 is 9223372036854775807,"),
        ([0, 0.5, 0, 0], ValueError, "env 1 is 0.5,"),
        ([0, 1 + 2**-40, 0, 0], ValueError, r"env 1 is 1\.0000000000009"),
        ([0, 0, np.nan, 0], ValueError, "env 2 is nan,"),
        ([0, 0, 0, np.inf], ValueError, "env 3 is inf,"),
        ([0, 1, 0], ValueError, r"shape \(4,\), a row per env, but has \(3,\)"),
        ([[0], [1], [0], [1]], ValueError, r"but has \(4, 1\)"),
        (1, ValueError, r"but has \(\)"),
        ([0, [1], 0, 1], ValueError, "inhomogeneous"),
        (None, TypeError, "must hold real numbers"),
        (["0", "1", "0", "1"], TypeError, "must hold real numbers"),
        (np.zeros(4, complex), TypeError, "must hold real numbers"),
    ],
)
def test_bad_discrete_actions(call, actions, error, match):
    with refused(error, match) as pool:
        getattr(pool, call)(actions)


def test_bad_continuous_actions():
    with refused(ValueError, "env 1 has a NaN", "Pendulum-v1") as pool:
        pool.step([[0], [np.nan]], env_id=[3, 1])
    with refused(ValueError, r"shape \(4, 1\), .* has \(4,\)", "Pendulum-v1") as pool:
        pool.step(np.zeros(4))


def test_one_bad_action_among_many_stops_every_thread():
    pool, twin = started(num_envs=200_000, num_threads=4), started(num_envs=200_000)
    actions = np.ones(200_000, int)
    with pytest.raises(ValueError, match="env 199998 is 7"):
        pool.step(np.where(np.arange(200_000) == 199_998, 7, actions))
    assert_same(pool.step(actions), twin.step(actions))


@pytest.mark.parametrize("call", ["step", "send", "reset", "async_reset"])
@pytest.mark.parametrize(
    ("ids", "match"),
    [
        ([0, 4], "env_id 4 is out of range: the ids are 0 to 3"),
        ([-1, 0], "env_id -1 is out of range"),
        ([0, 2**32], "env_id 4294967296 is out of range"),
        ([2, 2], "env_id 2 is repeated"),
        ([0, 1, 2, 3, 0], "lists 5 envs"),
        ([True, False], "must hold integers, not bool"),
        ([0.0, 1.0], "must hold integers, not float64"),
        ([[0], [1]], "one axis"),
    ],
)
def test_bad_ids(call, ids, match):
    with refused(ValueError, match) as pool:
        getattr(pool, call)(*([] if "reset" in call else [[0] * len(ids)]), env_id=ids)


@pytest.mark.parametrize(
    ("arguments", "error", "match"),
    [
        ({"seed": -1}, ValueError, r"from 0 to 2\*\*128 - 1, not -1"),
        ({"seed": 2**128}, ValueError, r"from 0 to 2\*\*128 - 1"),
        ({"seed": 2**128 - 3}, ValueError, "last env's seed"),
        ({"seed": 1.5}, TypeError, "integer or None, not 1.5"),
        ({"seed": "1234"}, TypeError, "integer or None, not '1234'"),
        ({"seed": itertools.count()}, TypeError, "integer or None, not count"),
        ({"seed": [1, 2]}, ValueError, "2 seeds for 4 envs"),
        ({"seed": [1, 2, 3, -4]}, ValueError, "not -4"),
        ({"options": 5}, TypeError, "options must be a dict"),
        ({"options": {"Low": 0}}, ValueError, "reset option 'Low'; the nearest: 'low'"),
        ({"options": {"low\0": 0}}, TypeError, "not the name of an option"),
        ({"options": {1: 0}}, TypeError, "not the name of an option"),
        ({"options": {"low": 1}}, ValueError, r"low \(1\) is above high \(0.05\)"),
        ({"options": {"high": np.inf}}, ValueError, "high must be a finite number"),
        ({"options": {"reset_mask": [True]}}, ValueError, r"reset_mask must have shape \(4,\)"),
        ({"options": {"reset_mask": [0, 1, 2, 3]}}, TypeError, "reset_mask must hold bools"),
    ],
)
def test_bad_resets(arguments, error, match):
    with refused(error, match) as pool:
        pool.reset(**arguments)


@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
def test_an_error_that_is_not_the_values_fault_stands(error):
    class Unlucky:
        def __index__(self):
            raise error("as it was")

    for arguments in ({"seed": Unlucky()}, {"options": {"low": Unlucky()}}):
        with refused(error, "as it was") as pool:
            pool.reset(**arguments)


@pytest.mark.parametrize("endless", [range(2**40), np.broadcast_to(0, 2**40)], ids=type)
def test_more_rows_than_any_pool_has_are_not_copied(endless):
    for call in (
        lambda: pool.step(endless),
        lambda: pool.reset(env_id=endless),
        lambda: pool.reset(seed=endless),
        lambda: pool.reset(options={"low": endless}),
    ):
        with refused(ValueError, "1099511627776 .* more than any pool has envs") as pool:
            call()


def test_envs_in_flight_are_left_alone():
    pool, twin = started(), started()
    pool.send([1], [2])
    for call in (
        lambda: pool.send([0, 0], [0, 2]),
        lambda: pool.step([0] * 4),
        lambda: pool.reset(env_id=[2]),
        lambda: pool.reset(options={"reset_mask": [True, False, False, False]}),
    ):
        with pytest.raises(RuntimeError, match="env 2 is already in flight"):
            call()
    pool.send([1, 1, 1], [0, 1, 3])
    assert_same(pool.recv(), twin.step([1] * 4, [2, 0, 1, 3]))


def test_recv_with_too_few_in_flight():
    with refused(RuntimeError, "needs 4 envs in flight but would find 0") as pool:
        pool.recv()
    with refused(ValueError, "count must be from 1 to 4") as pool:
        pool.recv(5)
    pool = started(CART, 4, 2)
    with pytest.raises(RuntimeError, match="needs 2 envs in flight but would find 1"):
        pool.step([0], [0])
    assert pool.step([0, 0], [0, 1])[4]["elapsed_step"].tolist() == [1, 1]


def test_stepping_too_early_or_too_late():
    pool = shoal.Pool(CART, 2, autoreset="disabled", max_episode_steps=1)
    pool.reset(env_id=[0])
    with pytest.raises(RuntimeError, match="env 1 has never been reset"):
        pool.step([0, 0])
    pool.step([0], [0])
    with pytest.raises(RuntimeError, match="env 0 has finished its episode"):
        pool.step([0], [0])


def test_a_closed_pool():
    pool = started()
    pool.send([0] * 4)
    pool.close()
    for call in (pool.reset, pool.async_reset, pool.recv, pool.xla, lambda: pool.send([0] * 4)):
        with pytest.raises(RuntimeError, match="the pool is closed"):
            call()
    pool.close()
