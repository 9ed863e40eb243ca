"""Ops, handlers and kernels on a mesh with explicit axes. `make test-jax` runs this file.

The reference is the same function in plain JAX, for both the values and the sharding.
"""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as Spec

import shoal
from op.sources import AXPY, TWICE, write
from support import ROOT, import_example

MESH = jax.make_mesh((2, 2), ("a", "b"), axis_types=(AxisType.Explicit,) * 2)
GRADIENT = """.gradient = &(shoal_op){
    "back", {{"d_y", SHOAL_FLOAT32, "..."}}, {{"d_x", SHOAL_FLOAT32, "..."}}, .cpu = run}, .cpu"""

TRANSFORMS = {
    "call": lambda f: f,
    "scan": lambda f: lambda x: jax.lax.scan(lambda c, _: (f(c), None), x, length=2)[0],
    "grad": lambda f: jax.grad(lambda x: (f(x) * x).sum()),
    "vmap": lambda f: jax.vmap(lambda row: f(row[None])[0]),
    "vmap of axis 1": lambda f: jax.vmap(lambda row: f(row[None])[0], 1, 1),
    "vmap_twice": lambda f: jax.vmap(jax.vmap(lambda item: f(item[None, None])[0, 0])),
    "vmap of grad": lambda f: jax.vmap(jax.grad(lambda row: (f(row[None]) * row).sum())),
    "grad of vmap": lambda f: jax.grad(lambda x: jax.vmap(lambda r: f(r[None]) * r)(x).sum()),
    "vmap of scan": lambda f: jax.vmap(lambda row: TRANSFORMS["scan"](f)(row[None])[0]),
}
SPECS = Spec("a", "b"), Spec(None, ("a", "b")), Spec()


def sharded(spec, shape=(4, 8)):
    values = np.random.default_rng(0).integers(9, size=shape).astype(np.float32)
    return jax.device_put(values, NamedSharding(MESH, spec))


def set_mesh():
    return (jax.set_mesh if hasattr(jax, "set_mesh") else jax.sharding.use_mesh)(MESH)


def assert_alike(ours, plain):
    assert ours.sharding.is_equivalent_to(plain.sharding, plain.ndim)
    np.testing.assert_array_equal(ours, plain)


@pytest.fixture(scope="module")
def twice(tmp_path_factory):
    """Ways to double a matrix, by name."""
    folder, text = tmp_path_factory.mktemp("ops"), TWICE.replace(".cpu", GRADIENT)
    handler = shoal.op.load_handler(ROOT / "tests/op/scale.cc", cpu="Scale")
    return {
        "batches": shoal.op.load(write(folder, text)),
        "named axes": shoal.op.load(write(folder, text.replace('"..."', '"m n"'))),
        "effects": shoal.op.load(write(folder, text.replace(".cpu", ".has_effects = true, .cpu"))),
        "handler": lambda x: handler(x, out=x, factor=np.float32(2)),
    }


@pytest.mark.parametrize("spec", SPECS, ids=["both_axes", "joined_axes", "replicated"])
@pytest.mark.parametrize(
    ("kind", "transform"),
    [
        (kind, transform)
        for kind in ("batches", "named axes", "effects", "handler")
        for transform in TRANSFORMS
        if kind != "handler" or "grad" not in transform  # a handler has no gradient
        if kind != "effects" or "vmap" not in transform  # JAX refuses, as docs/ops.md says
    ],
)
def test_a_result_is_sharded_as_plain_jaxs(twice, kind, transform, spec):
    with set_mesh():
        functions = map(TRANSFORMS[transform], [twice[kind], lambda x: 2 * x])
        assert_alike(*(jax.jit(function)(sharded(spec)) for function in functions))


@pytest.mark.parametrize("kind", ["batches", "named axes", "effects", "handler"])
@pytest.mark.parametrize("wrap", [lambda f: f, jax.jit], ids=["eager", "jit"])
def test_with_and_without_a_mesh_set(twice, kind, wrap):
    x = sharded(SPECS[0])
    assert_alike(wrap(twice[kind])(x), 2 * x)
    with set_mesh():
        assert_alike(wrap(twice[kind])(x), 2 * x)


def test_axes_are_matched_by_name_and_a_gradient_follows_its_input():
    example = import_example("advantages")
    rewards, values = sharded(Spec("a", "b")), sharded(Spec(None, "b"), (5, 8))
    discounts = np.full((4, 8), 0.5, np.float32)

    def gradients(function, *arrays):
        return jax.jit(jax.grad(lambda r, v: function(r, v, discounts).sum(), (0, 1)))(*arrays)

    wanted = gradients(example.plain_advantages, *map(np.asarray, (rewards, values)))
    with set_mesh():
        result = jax.jit(example.advantages)(rewards, values, discounts)
        got = gradients(example.advantages, rewards, values)
    for ours, given in zip((result, *got), (rewards, rewards, values), strict=True):
        assert ours.sharding.is_equivalent_to(given.sharding, 2)
    for ours, plain in zip(got, wanted, strict=True):
        np.testing.assert_allclose(ours, plain, atol=1e-5)


def test_each_device_runs_an_effect_once_even_if_it_is_unused(tmp_path, monkeypatch):
    monkeypatch.setenv("TALLY_LOG", str(tmp_path / "log"))
    with shoal.op.load(ROOT / "tests/op/tally.c", constants={"start": 0}) as tally, set_mesh():
        amount = jax.device_put(np.int32(3), NamedSharding(MESH, Spec()))
        jax.jit(lambda amount: (tally(amount), None)[1])(amount)
        totals = jax.jit(tally)(amount)[0].addressable_shards
        assert [int(total.data) for total in totals] == [6] * 4


def test_a_handlers_result_may_name_its_sharding():
    handler = shoal.op.load_handler(ROOT / "tests/op/scale.cc", cpu="Scale")
    x = sharded(Spec("a"))
    for named, spec in (None, Spec("a")), (NamedSharding(MESH, Spec(None, "b")), Spec(None, "b")):
        out = jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=named)
        with set_mesh():
            got = jax.jit(lambda x, out=out: handler(x, out=out, factor=np.float32(1)))(x)
        assert_alike(got, sharded(spec))


@pytest.mark.parametrize("transform", ["call", "scan", "vmap"])
@pytest.mark.parametrize("kind", ["CUDA, in place", "Triton"])
def test_a_kernel_keeps_the_sharding(kind, transform, for_a_card):
    def launch(x):
        if kind == "Triton":
            return x + import_example("triton_kernel").policy(x)[:, None]
        return shoal.op.kernel(AXPY)(2, x, x, x.size, in_place=[2], grid=1, block=32)

    def policy_alone(x):
        return import_example("triton_kernel").policy(x).astype(jnp.float32)

    x = sharded(Spec("a"), (8, 4))
    with set_mesh():
        for function in TRANSFORMS[transform](launch), *[policy_alone] * (kind == "Triton"):
            traced = jax.jit(function).trace(x)
            assert traced.jaxpr.out_avals[0].sharding.spec[0] == "a"
            assert "shoal_kernel" in traced.lower(lowering_platforms=("cuda",)).as_text()
