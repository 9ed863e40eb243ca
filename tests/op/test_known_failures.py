"""Ways in which native code under jax.jit has failed in other libraries. docs/stages.md lists them.

The fifth needs a device, as does running the fourth's export. They are in cuda/check_driver.py.
"""

import json
import re

import jax
import numpy as np
import pytest

import shoal
from op.sources import write
from support import ROOT, assert_same, import_example, run_python, started


def lower_for_cuda(function, *arguments):
    return jax.jit(function).trace(*arguments).lower(lowering_platforms=("cuda",)).as_text()


def targets(text):
    return set(re.findall(r"custom_call @(\w+)", text))


def test_1_whatever_is_called_is_registered_for_cuda(for_a_card):
    code = """
        import json, re, sys, jax, numpy as np
        registered, register = [], jax.ffi.register_ffi_target

        def note(name, stages, platform, **more):
            assert type(name) is str and not more  # the plugin refuses traits, and drops the rest
            registered.append([name, platform, sorted(stages)])
            register(name, stages, platform)

        jax.ffi.register_ffi_target = note
        import shoal

        def everything(handle, actions):
            results = [step(handle, actions), recv(send(handle, actions))]
            for env in envs:
                state = env.step(env.reset(seed=[0, 1])[0], actions)[0]
                results.append(env.observe(state))
            return results, shoal.op.load(sys.argv[1])([[1]], [[1], [1]], [[1]])

        handle, recv, send, step = shoal.Pool("CartPole-v1", 2).xla()
        envs = [shoal.jax.make("CartPole-v1", resident=resident) for resident in (True, False)]
        traced = jax.jit(everything).trace(handle, np.zeros(2, int))
        lowered = traced.lower(lowering_platforms=("cuda",))
        print(json.dumps([registered, re.findall(r"custom_call @(\\w+)", lowered.as_text())]))
    """
    registered, called = json.loads(run_python(code, ROOT / "examples/ops/advantages.c"))
    assert len(set(called)) == 10
    for name in called:
        assert registered.count([name, "CUDA", ["execute", "initialize", "instantiate"]]) == 1


def test_2_a_handle_is_no_address_and_no_attribute(x64):
    pools = [started(num_envs=2) for _ in range(2)]
    (first, _, _, step), (second, *_) = (pool.xla() for pool in pools)
    actions = np.zeros(2, np.int32)
    assert (first.dtype, first.shape) == (np.uint32, (2,))
    assert first[0] < 2**16
    assert lower_for_cuda(step, first, actions) == lower_for_cuda(
        pools[1].xla()[3], second, actions
    )
    assert not re.search(r"\d{7}", lower_for_cuda(step, first, actions))

    # A truncated or altered handle is refused, and never dereferenced.
    for damaged in (first & 0xFFFF, first[::-1]):
        with pytest.raises(Exception, match="names no pool"):
            jax.block_until_ready(jax.jit(step)(damaged, actions))


def test_3_a_typed_handler_is_registered_and_called_as_typed(tmp_path):
    source, x = ROOT / "tests/op/scale.cc", np.arange(6, dtype=np.float32).reshape(2, 3)
    scale = shoal.op.load_handler(source, cpu="Scale")

    def triple(x):
        return scale(x, out=x, factor=np.float32(3))

    assert_same(jax.jit(jax.vmap(triple))(x), 3 * x)
    assert_same(shoal.jax.export(jax.jit(triple))(x).call(x), 3 * x)
    for function in (triple, shoal.op.load(write(tmp_path))):
        assert "API_VERSION_TYPED_FFI" in jax.jit(function).lower(x).compile().as_text()
    with pytest.raises(Exception, match="the factor is zero"):
        jax.block_until_ready(scale(x, out=x, factor=np.float32(0)))

    # Each mistake has its own error message.
    with pytest.raises(
        ValueError, match="exports no Multiply; define it with XLA_FFI_DEFINE_HANDLER_SYMBOL"
    ):
        shoal.op.load_handler(source, cpu="Multiply")
    with pytest.raises(ValueError, match="with execute"):
        shoal.op.load_handler(source, cpu={"initialize": "Scale"})
    with pytest.raises(Exception, match=r"is for the CPU, but .* was given no cpu= handler"):
        shoal.op.load_handler(source, cuda="Scale")(x, out=x)


def test_4_a_kernels_call_needs_neither_triton_nor_jaxlibs_launcher(for_a_card):
    policy, obs = import_example("triton_kernel").policy, np.float32([[0, 0, 1, 0], [0, 0, 1, -3]])
    text = lower_for_cuda(policy, obs)
    assert targets(text) == {"shoal_kernel_v1"}
    assert str(ROOT) not in text

    users = [
        path.name
        for path in (ROOT / "python").rglob("*.py")
        if re.search(r"triton\.(compil|back|knobs)", path.read_text())
    ]
    assert users == ["_triton.py"]
