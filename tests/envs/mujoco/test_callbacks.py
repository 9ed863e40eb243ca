"""MuJoCo's global callbacks run for the user's simulations, and never for Shoal's."""

import contextlib
import ctypes
import struct

import gymnasium
import mujoco
import numpy as np
import pytest

import shoal
from shoal._libmujoco import binding, models
from support import assert_same, run_python

NAMES = [name.removeprefix("set_mjcb_") for name in dir(mujoco) if name.startswith("set_mjcb_")]
SKIPPED = [name for name in NAMES if name != "contactfilter"]
USER_PARTS = """<sensor><user dim="1"/></sensor><actuator>
  <general joint="foot_joint" ctrlrange="-1 1" gaintype="user" biastype="user"/>
  <general joint="leg_joint" ctrlrange="-1 1" dyntype="user"/></actuator></mujoco>"""


@pytest.fixture
def path(tmp_path):
    text = (models.ASSETS / "hopper.xml").read_text()
    (tmp_path / "model.xml").write_text(text.replace("</mujoco>", USER_PARTS))
    return str(tmp_path / "model.xml")


@contextlib.contextmanager
def recording(*names):
    """Set some callbacks, and yield the set of those that are then called."""
    called = set()
    for name in names:
        getattr(mujoco, f"set_mjcb_{name}")(lambda *_, name=name: called.add(name) or 0.5)
    try:
        yield called
    finally:
        for name in names:
            getattr(mujoco, f"set_mjcb_{name}")(None)


@pytest.mark.parametrize("name", SKIPPED)
def test_an_env_is_made_and_played_as_if_the_callback_were_not_set(path, name):
    reference = gymnasium.make("Hopper-v5", xml_file=path).unwrapped
    reference.reset(seed=0)
    actions = np.full((3, 5), 0.25, np.float32)
    expected = [reference.step(action)[0] for action in actions]
    with recording(name) as called:
        pool = shoal.Pool("Hopper-v5", 1, xml_file=path)
        pool.reset(seed=0)
        assert_same([pool.step(action[None])[0][0] for action in actions], expected)
        assert not called
        mujoco.mj_step(reference.model, reference.data)
        assert called == {name}


@pytest.mark.long
def test_a_dm_control_env_is_made_and_rendered_without_them():
    models.of_dm_control.cache_clear()
    with recording(*SKIPPED) as called:
        envs = shoal.make("PendulumSwingup-v1", render_mode="rgb_array", width=16, height=16)
        envs.reset(seed=0)
        assert envs.render()[0].any()
        assert not called


@pytest.mark.long
def test_dropping_a_pool_whose_worker_waits_for_the_gil():
    # a callback that is set in the middle of a step has no proxy yet
    printed = run_python("""
        import faulthandler, sys, time, mujoco, numpy as np, shoal
        faulthandler.dump_traceback_later(30, exit=True)
        pool = shoal.Pool("HalfCheetah-v5", 64, frame_skip=10000)
        pool.reset(seed=0)
        pool.send(np.zeros((64, 6)))
        time.sleep(0.05)
        sys.setswitchinterval(100)
        mujoco.set_mjcb_control(lambda model, data: None)
        until = time.monotonic() + 0.1
        while time.monotonic() < until:
            pass
        del pool
        print("dropped")
    """)
    assert printed == "dropped\n"


def test_the_search_for_a_member_stays_inside_its_struct(monkeypatch, path):
    structs = pytest.importorskip("mujoco.introspect.structs").STRUCTS
    model = mujoco.MjModel.from_xml_path(path)
    for owner, name in (model, "mjModel"), (mujoco.MjData(model), "mjData"):
        # the struct has at least its first array's offset, and the pointers from there on
        first = model.qpos0 if owner is model else owner.qpos
        anchor = binding.offset_of(owner, struct.pack("P", first.ctypes.data))
        names = [getattr(field, "name", "") for field in structs[name].fields]
        size = anchor + 8 * len(names[names.index("qpos0" if owner is model else "qpos") :])

        ends, read = [], ctypes.string_at
        with monkeypatch.context() as patch:
            patch.setattr(
                ctypes, "string_at", lambda at, n, e=ends, r=read: e.append(at + n) or r(at, n)
            )
            with pytest.raises(RuntimeError, match="structs are not as expected"):
                binding.offset_of(owner, b"\xa5absent\x5a")
        assert anchor < max(ends) - binding.address_of(owner) <= size
