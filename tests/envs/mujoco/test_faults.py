"""MuJoCo's errors and warnings: they affect one env, and never the user's own simulations."""

import contextlib
import re
import time
import warnings

import jax
import mujoco
import numpy as np
import pytest

import shoal
from shoal import _core
from shoal._libmujoco import binding, models
from support import assert_same, draw_actions, rows, run_python, stack, started

FAILED = 5


@pytest.fixture(autouse=True)
def no_log_file(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    yield
    assert not list((tmp_path / "work").iterdir())


def upset(pool, env, speed=9e9):
    state = pool._core.column("physics", None)
    model = pool._resolved["_description"].model
    state[env, 1 + model.nq : 1 + model.nq + model.nv] = speed
    pool._core.set_column("physics", state)


@pytest.mark.parametrize("env_id", ["Ant-v5", "WalkerWalk-v1"])
@pytest.mark.parametrize("speed", [9e9, np.nan], ids=["mujoco_sees_it", "we_see_it"])
@pytest.mark.parametrize("physics", ["mujoco", "fast", "fast32"])
def test_an_unstable_env_is_cut_short_every_time_and_alone(env_id, speed, physics):
    pool, twin = (started(env_id, 3, num_threads=1, physics=physics) for _ in range(2))
    actions = draw_actions(pool, 6)
    for first, second in zip(actions[::2], actions[1::2], strict=True):
        upset(pool, 1, speed)
        with pytest.warns(
            RuntimeWarning, match=r"env 1 failed, .* cut short\. The cause: .*unstable"
        ):
            timestep = pool.step(first)
        assert (timestep[1][1], timestep[2][1], timestep[3][1]) == (0, False, True)
        assert all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(timestep))
        assert_same(rows(timestep, [0, 2]), rows(twin.step(first), [0, 2]))
        timestep = pool.step(second)
        assert timestep[4]["elapsed_step"][1] == 0
        assert_same(rows(timestep, [0, 2]), rows(twin.step(second), [0, 2]))


def test_every_interface_says_which_env():
    pool, actions = started("Hopper-v5", 12), np.zeros((12, 3), np.float32)
    upset(pool, np.arange(1, 12))
    pool.send(actions)
    with pytest.warns(RuntimeWarning, match=r"; so did (\d+, ){6}\d+ and 3 more\."):
        pool.recv()

    pool.reset(seed=0)
    upset(pool, 7)
    env, expected = shoal.jax.make("Hopper-v5"), FAILED * (np.arange(12) == 7).astype(np.int32)
    state, timestep = env.step(env.restore(pool.snapshot()), actions)
    assert_same((timestep.info["error"], timestep.truncated), (expected, expected > 0))
    assert not env.step(state, actions)[1].info["error"].any()

    handle, _, _, step = pool.xla()
    assert_same(jax.jit(step)(handle, actions)[1][4]["error"], expected)
    with pytest.warns(RuntimeWarning, match="env 7 failed"):
        pool.step(actions)


def test_an_error_in_mujoco_does_not_exit(tmp_path):
    # Some of these memory sizes load the model, but overflow when the ant lands.
    text, causes = (models.ASSETS / "ant.xml").read_text(), ""
    for room in range(4000, 16000, 500):
        size = f'<size memory="{room}"/>'
        (tmp_path / "ant.xml").write_text(text.replace("<option ", f"{size}<option "))
        with (
            warnings.catch_warnings(record=True, action="always") as caught,
            contextlib.suppress(ValueError),
        ):
            pool = started("Ant-v5", 2, xml_file=tmp_path / "ant.xml")
            for row in draw_actions(pool, 25):
                pool.step(row)
        causes += "".join(str(warning.message) for warning in caught)
    assert re.search(r"env \d failed.*MuJoCo says: .*stack overflow", causes)


def test_a_failed_reset_fails_the_next_step_too():
    env = shoal.jax.make("HalfCheetah-v5", reset_noise_scale=1e12, autoreset="next_step")
    state, timestep = env.reset(seed=0)
    assert not timestep.obs.any()
    assert env.step(state, np.zeros(6))[1].info["error"] == FAILED
    with pytest.warns(RuntimeWarning, match="env 0 failed"):
        started("HalfCheetah-v5", 1, reset_noise_scale=1e12)


def test_the_users_handlers_callbacks_and_timers_are_their_own():
    def play():
        pool = started("Hopper-v5", 8)
        return pool, stack([pool.step(row) for row in draw_actions(pool, 5)])

    expected, seen = play()[1], []
    model = mujoco.MjModel.from_xml_path(str(models.ASSETS / "hopper.xml"))
    data, before = mujoco.MjData(model), mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(seen.append)
    mujoco.set_mjcb_control(lambda _, data: data.ctrl.fill(0.5))
    mujoco.set_mjcb_passive(lambda *_: seen.append("passive"))
    mujoco.set_mjcb_time(time.perf_counter)
    try:
        pool, results = play()
        assert_same(results, expected)
        seen.clear()
        upset(pool, 0)
        with pytest.warns(RuntimeWarning):
            pool.step(np.zeros((8, 3)))
        assert not seen

        mujoco.mj_step(model, data)
        assert "passive" in seen
        assert (data.ctrl == 0.5).all()
        assert data.timer[mujoco.mjtTimer.mjTIMER_STEP].duration > 0
        data.qvel[0] = np.nan
        mujoco.mj_step(model, data)
        assert any("QVEL" in message for message in seen)

        mujoco.set_mjcb_contactfilter(lambda *_: 0)
        with pytest.warns(RuntimeWarning, match="mjcb_contactfilter is set"):
            pool.step(np.zeros((8, 3)))
    finally:
        mujoco.set_mju_user_warning(before)
        for name in ("control", "passive", "contactfilter", "time"):
            getattr(mujoco, f"set_mjcb_{name}")(None)


def test_making_an_env_writes_no_log():
    assert (
        run_python("import shoal; shoal.make('HalfCheetah-v5').reset(); print('made')") == "made\n"
    )


def test_versions_that_are_not_supported(monkeypatch):
    description = models.of_gymnasium("ant.xml")
    for old, new in (" mj_step=", " mj_stride="), (" data.qpos=0,15,8", " data.qpos=0,15,4"):
        with pytest.raises(
            RuntimeError, match=f"not supported: its {old[1:].partition('=')[0]} is"
        ):
            _core.Pool("Ant-v5", options={"_description": description.replace(old, new)})
    with pytest.raises(ValueError, match="must be made from Python"):
        _core.Pool("Ant-v5")
    monkeypatch.setattr(mujoco, "__version__", "3.2.7")
    with pytest.raises(RuntimeError, match=r"MuJoCo 3\.2\.7 is not supported; Shoal needs 3\.3"):
        binding.load_mujoco()
