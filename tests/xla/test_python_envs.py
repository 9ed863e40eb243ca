"""Python envs inside jax.jit."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest

import shoal
from python_envs.toys import BLOCKS, CRASHES, FINE, RAISES, Faulty, Walk
from shoal import wrappers as w
from support import assert_same, draw_actions, long_but, stack, wait_until

pytestmark = pytest.mark.usefixtures("forget_loaded_envs")


def scan_of(pool):
    handle, _, _, step = pool.xla()
    return jax.jit(lambda actions: jax.lax.scan(step, handle, actions)[1])


@pytest.mark.parametrize(
    ("mode", "workers"),
    long_but(
        [("next_step", 0), ("same_step", 2)],
        [(m, n) for m in ("next_step", "same_step") for n in (0, 2)],
    ),
)
def test_a_scan_gives_numpys_results_and_numeric_infos(mode, workers):
    env_id = shoal.register_env(
        Walk, info={"place": np.zeros(2), "won": False, "parts": {"x": 0.0}}
    )
    options = {"autoreset": mode, "wrappers": [w.NormalizeReward()]}
    with shoal.Pool(env_id, 4, num_workers=workers, **options) as pool:
        local = shoal.Pool(env_id, 4, num_workers=0, **options)
        actions = draw_actions(pool, 30)
        assert_same(pool.reset(seed=0), local.reset(seed=0))
        *arrays, info = scan_of(pool)(actions)
        timesteps = [local.step(row) for row in actions]
        assert_same(tuple(arrays), stack([timestep[:4] for timestep in timesteps]))
        for key, dtype in ("place", np.float32), ("won", bool), ("parts/x", np.float32):
            assert_same(info[key], np.array([each[4][key] for each in timesteps], dtype))
        assert np.any(info.get("final_info", info)["won"])
        assert_same(pool.step(actions[0]), local.step(actions[0]))


def test_a_scan_goes_on_while_another_thread_holds_the_gil(tmp_path):
    """The first step waits for a shell that runs with the GIL held, and that for the last step."""
    hold, first, last = (tmp_path / name for name in ("hold", "first", "last"))

    class Signals(Faulty):
        def step(self, action):
            {0: first, 199: last}.get(self.steps, first).touch()
            return super().step(action)

    hold.touch()
    with shoal.Pool(shoal.register_env(Signals, info={}), 1, hold=hold) as pool:
        pool.reset()
        scan = scan_of(pool)
        with ThreadPoolExecutor(1) as thread:
            results = thread.submit(lambda: np.asarray(scan(np.full((200, 1), BLOCKS))[1]))
            wait_until(first.exists)
            script = f"rm {hold}; timeout 100 sh -c 'until test -e {last}; do sleep 0.01; done'"
            assert ctypes.PyDLL(None).system(script.encode()) == 0
        assert results.result().sum() == 200


def test_async_calls():
    with shoal.Pool(shoal.register_env(Faulty, info={}), 5, 2, num_workers=2) as pool:
        handle, recv, send, _ = pool.xla()

        def body(handle, _):
            handle, (obs, _, _, _, info) = recv(handle)
            return send(handle, np.zeros(2, int), info["env_id"]), (info["env_id"], obs)

        pool.async_reset()
        ids, obs = jax.jit(lambda h: jax.lax.scan(body, h, length=50)[1])(handle)
        for env in range(5):
            steps = obs["arm"]["steps"][ids == env].ravel().tolist()
            assert steps == list(range(len(steps)))


@pytest.mark.parametrize("workers", long_but([1], [0, 1]))
def test_an_exception_fails_the_program_and_leaves_the_pool_usable(workers):
    with shoal.Pool(shoal.register_env(Faulty, info={}), 3, num_workers=workers) as pool:
        handle, _, _, step = pool.xla()
        pool.reset()
        words = r"(?s)env 2 raised an exception in step: KeyError: 'asked for'.*toys.* in misbehave"
        with pytest.raises(Exception, match=words):
            jax.block_until_ready(jax.jit(step)(handle, np.array([FINE, RAISES]), np.array([0, 2])))
        assert pool.step([FINE] * 3)[0]["arm"]["steps"].ravel().tolist() == [2, 1, 0]


def test_an_info_that_outgrows_its_dtype_is_an_error_only_under_jax():
    with shoal.Pool(
        shoal.register_env(Walk, info={"place": np.zeros(2, int)}), 1, num_workers=0
    ) as pool:
        assert pool.reset(seed=0)[1]["place"].dtype == np.float64
        with pytest.raises(Exception, match=r"env 0, info\['place'\] must be int64"):
            jax.block_until_ready(scan_of(pool)(np.zeros((1, 1, 2))))


def test_a_trial_that_raises_is_reported_where_it_matters():
    class Strict(Walk):
        def step(self, action):
            raise ValueError("an illegal move")

    with pytest.warns(UserWarning, match="may lack infos .*an illegal move"):
        shoal.Pool(shoal.register_env(Strict), num_workers=0).xla()


@pytest.mark.long
def test_a_worker_is_restarted_inside_a_scan():
    with shoal.Pool(
        shoal.register_env(Faulty, info={}), 2, num_workers=2, restart_workers=True
    ) as pool:
        pool.reset()
        obs, _, _, truncated, _ = scan_of(pool)(np.array([[FINE] * 2, [FINE, CRASHES], [FINE] * 2]))
        assert obs["arm"]["steps"][..., 0].tolist() == [[1, 1], [2, 1], [3, 0]]
        assert np.argwhere(truncated).tolist() == [[1, 1]]
        with pytest.warns(RuntimeWarning, match="env 1 failed.* was restarted"):
            pool.step([FINE] * 2)
