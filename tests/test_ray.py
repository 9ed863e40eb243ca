"""Envs on a local Ray cluster of two nodes, compared with a local pool."""

import copy
import ctypes
import itertools
import os
import shutil
import signal
import socket
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import shoal
from python_envs import toys
from python_envs.beside_sync import play_beside_sync, sync
from shoal import wrappers as w
from support import (
    ROOT,
    as_under_jax,
    assert_same,
    draw_actions,
    interrupt,
    rows,
    run_python,
    signal_soon,
    stack,
    started,
    wait_until,
)
from user_envs.sources import EVERY_SPACE, STARTER, write, write_hopper, write_level
from wrappers.beside import play_beside, random_stack

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("forget_loaded_envs")]

NODE = {"num_cpus": 4, "object_store_memory": 2**27, "node_ip_address": "127.0.0.1"}

# An edit of the starter env. Action 3 writes the process id to the file "pid", and then blocks
# while the file "hold" exists. Any step exits the process if the file "crash" exists.
BLOCKING_STEP = """
  if (*action == 3 && access(FOLDER "/hold", F_OK) == 0) {
    FILE* file = fopen(FOLDER "/next", "w");
    fprintf(file, "%d", getpid());
    fclose(file);
    rename(FOLDER "/next", FOLDER "/pid");
    while (access(FOLDER "/hold", F_OK) == 0) usleep(1000);
  }
  if (access(FOLDER "/crash", F_OK) == 0) _exit(1);
  call->terminated ="""


@pytest.fixture(scope="module")
def cluster(cache, quiet_ray):
    import ray
    from ray.cluster_utils import Cluster

    made = Cluster(initialize_head=True, head_node_args=NODE | {"include_dashboard": False})
    made.add_node(**NODE)
    ray.init(address=made.address, log_to_driver=False)
    yield made
    ray.shutdown()
    made.shutdown()


@pytest.fixture
def make(cluster):
    made = []
    yield lambda *given, **named: made.append(shoal.ray.make(*given, **named)) or made[-1]
    for envs in made:
        envs.close()


@pytest.fixture(params=["unix", "tcp"])
def route(request, monkeypatch):
    """The transport to test. Both nodes are on this machine, so TCP has to be forced."""
    from shoal.ray import _shard

    if request.param == "tcp":
        monkeypatch.setattr(_shard, "TRANSPORTS", ("tcp",))
    return request.param


def routes(envs):
    """Return the transport that each shard is using."""
    channels = [shard.channel for shard in envs.pool._link.shards]
    return [
        "ray" if not channel else "unix" if channel.shared_buffer else "tcp" for channel in channels
    ]


@pytest.fixture
def blocking_env(tmp_path):
    edits = (
        "#include <math.h>",
        '#include <math.h>\n#include "folder.h"',
        "  call->terminated =",
        BLOCKING_STEP,
    )
    write(tmp_path / "more/folder.h", f'#include <unistd.h>\n#define FOLDER "{tmp_path}"')
    return shoal.load_env(
        write(tmp_path / "env.c", STARTER, *edits), flags=["-I", tmp_path / "more"]
    )


def blocked_pid(folder):
    """Wait until a step blocks, and return the id of its process."""
    while not (folder / "pid").exists():
        time.sleep(0.01)
    pid = int((folder / "pid").read_text())
    (folder / "pid").unlink()
    return pid


@pytest.mark.parametrize(
    ("env_id", "workers", "options"),
    [
        ("Pendulum-v1", 3, {"g": [1, 2, 3, 4, 5, 6, 7], "render_mode": "rgb_array"}),
        ("Pendulum-v1", 1, {"max_speed": range(2, 9), "max_torque": [1, 2, 9, 2, 1, 2, 3]}),
        ("ALE/Pong-v5", 2, {"autoreset": "same_step", "render_mode": "rgb_array"}),
        ("Hopper-v5", 1, {"autoreset": "disabled", "healthy_z_range": (0.9, 2)}),
        ("Ant-v5", 2, {"physics": "fast32"}),
        (EVERY_SPACE, 4, {"autoreset": "same_step"}),
        ("Reacher-v5", 2, {"from_pixels": True, "renderer": "shoal", "render_mode": "rgb_array"}),
        ("pgx/tic_tac_toe", 2, {"wrappers": [shoal.wrappers.NormalizeReward()]}),
    ],
    ids=["Pendulum", "bounds", "Pong", "Hopper", "fast", "own", "pixels", "players"],
)
def test_it_plays_the_local_episodes_whatever_the_sharding(make, route, env_id, workers, options):
    env_id = env_id if isinstance(env_id, str) else shoal.load_env(env_id)
    options |= {"max_episode_steps": 6}
    ours, local = make(env_id, 7, workers, **options), shoal.make(env_id, 7, **options)
    assert type(ours) is shoal.VectorEnv
    for name in "observation_space", "action_space", "metadata":
        assert getattr(ours, name) == getattr(local, name)

    def both(method, *given, **named):
        results = [getattr(envs, method)(*given, **named) for envs in (ours, local)]
        assert_same(*results)
        return results[0]

    both("reset", seed=5)
    for _ in range(15):
        _, reward, terminated, truncated, _ = both("step", local.action_space.sample())
        assert reward.flags.writeable
        if options.get("autoreset") == "disabled" and (ended := terminated | truncated).any():
            with pytest.raises(RuntimeError, match=f"env {ended.argmax()} has finished"):
                ours.step(local.action_space.sample())
            both("reset", options={"reset_mask": ended})
    both("reset", seed=[1, None, 2, 3, None, 4, 5], options={"reset_mask": np.arange(7) > 1})
    if "render_mode" in options:
        both("render")
    assert ours.pool.snapshot() == local.pool.snapshot()
    assert routes(ours) == [route] * workers


def test_subsets_snapshots_and_copies(make):
    envs, local = (
        make("CartPole-v1", 6, 2, max_episode_steps=9),
        shoal.Pool("CartPole-v1", 6, max_episode_steps=9),
    )
    blank, ids = envs.pool.snapshot(), [4, 0, 5, 2]
    for method, given, named in [
        ("reset", (), {"seed": 3, "env_id": [1, 3], "options": {"low": 0.01}}),
        ("reset", (), {"seed": [7, 8, 9, 10], "env_id": ids}),
        ("step", ([1, 0, 0, 1], ids), {}),
        ("step", ([], []), {}),
        ("restore", (started(num_envs=3).snapshot(), [5, 1, 3]), {}),
        ("restore", (started(num_envs=1).snapshot(), [0, 4]), {}),
    ]:
        assert_same(*(getattr(pool, method)(*given, **named) for pool in (envs.pool, local)))
    assert envs.pool.snapshot(ids) == local.snapshot(ids)

    for twin in copy.deepcopy(envs), gymnasium.make_vec(envs.spec):
        assert (twin.pool.num_workers, twin.pool.max_episode_steps) == (2, 9)
        twin.close()
    envs.pool.restore(blank)
    with pytest.raises(RuntimeError, match="env 0 has never been reset"):
        envs.step([0] * 6)


def test_a_lost_life_needs_no_reset_with_autoreset_disabled(make):
    options = {"preset": "ale", "life_loss_info": True, "autoreset": "disabled"}
    pool, local = make("Breakout-v5", 1, 1, **options).pool, started("Breakout-v5", 1, **options)
    pool.reset(seed=0)
    lost = 0
    while lost < 5:
        assert_same(pool.step([1]), timestep := local.step([1]))
        lost += timestep[2][0]
    for each in pool, local:
        with pytest.raises(RuntimeError, match="env 0 has finished"):
            each.step([1])


def test_the_step_after_an_end_ignores_any_action(make):
    options = {"max_episode_steps": 1}
    pool, local = make("CartPole-v1", 4, 2, **options).pool, started("CartPole-v1", 4, **options)
    pool.reset(seed=0)
    assert_same(pool.step([0, 0], [3, 0]), local.step([0, 0], [3, 0]))
    with pytest.raises(ValueError, match="the action for env 2 is -1"):
        pool.step([-1, 0, -1, -1])
    assert_same(pool.step([-1, 0, 1, 7]), local.step([-1, 0, 1, 7]))
    with pytest.raises(ValueError, match="the action for env 0 is -1"):
        pool.step([-1, -1, -1, 0])


@pytest.mark.parametrize("env_id", ["Ant-v5", "Pendulum-v1"])
def test_actions_keep_their_precision(make, env_id):
    pool, local = make(env_id, 2, 1).pool, started(env_id, 2)
    pool.reset(seed=0)
    actions = np.random.default_rng(0).uniform(-1, 1, (6, 2, *local.single_action_space.shape))
    for row, dtype in zip(actions, [np.float64, np.float32, np.float16] * 2, strict=True):
        assert_same(pool.step(row.astype(dtype)), local.step(row.astype(dtype)))
    assert pool.snapshot() == local.snapshot()


@pytest.mark.parametrize("write_env", [write_hopper, write_level])
def test_workers_keep_the_files_and_the_whole_range_of_params(
    make, write_env, tmp_path, monkeypatch
):
    import ray

    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("SHOAL_CACHE_DIR", str(tmp_path / "work/cache"))
    env_id, options = write_env(1)
    if write_env is write_level:
        options |= {"size": [9, 2, 3], "render_mode": "rgb_array"}
    envs, local = make(env_id, 3, 2, **options), shoal.make(env_id, 3, **options)
    assert_same(envs.reset(seed=0), local.reset(seed=0))
    write_env(2)
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(tmp_path / "work")
    ray.kill(envs.pool._link.shards[1].actor)
    for row in draw_actions(local, 20):
        assert_same(envs.step(row), local.step(row))
    assert envs.pool.snapshot() == local.pool.snapshot()
    if local.render_mode:
        assert_same(envs.render(), local.render())


def test_each_shard_gets_its_rows_of_an_array_param(make):
    import ray

    env_id = shoal.load_env(ROOT / "tests/user_envs/weights.c")
    masses = np.arange(16.0).reshape(4, 4)
    for options in {"masses": masses, "offsets": np.eye(2, 3)}, {"masses": masses[1]}:
        envs, local = make(env_id, 4, 2, **options), shoal.make(env_id, 4, **options)
        assert_same(envs.reset(seed=0), local.reset(seed=0))
        ray.kill(envs.pool._link.shards[1].actor)
        assert_same(envs.step([0] * 4), local.step([0] * 4))
        envs.close()

    for wrong, words in [
        (masses[:3], "has 3 arrays for 4 envs"),
        (masses[:, :3], r"must have shape \(4,\) for each env, not \(3,\)"),
        (np.where(masses == 14, np.nan, masses), "must be a finite number"),
        (np.where(masses == 14, -1, masses), "must be from 0 to 100, not -1"),
    ]:
        with pytest.raises(ValueError, match=f"masses {words}"):
            make(env_id, 4, 2, masses=wrong)


@pytest.mark.parametrize(
    ("cpus", "is_inside"), [([4, 4], True), ([1], False)], ids=["whole cluster", "small"]
)
def test_it_works_in_a_placement_group_whose_cpus_are_taken(cluster, cpus, is_inside):
    import ray
    from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

    def trial():
        with shoal.ray.Pool("CartPole-v1", 4, 2, timeout=30) as pool:
            result, groups = pool.reset(seed=0), []
            for shard in pool._link.shards:
                shard.disconnect()  # so that the actor takes calls again
                ask = shard.actor.__ray_call__.remote
                groups.append(ray.get(ask(lambda _: ray.util.get_current_placement_group())))
            return result, groups

    group = ray.util.placement_group([{"CPU": count} for count in cpus])
    strategy = PlacementGroupSchedulingStrategy(group, 0, True)
    try:
        task = ray.remote(num_cpus=cpus[0], scheduling_strategy=strategy)(trial)
        result, groups = ray.get(task.remote())
    finally:
        ray.util.remove_placement_group(group)
    assert_same(result, shoal.Pool("CartPole-v1", 4).reset(seed=0))
    assert [own and own.id for own in groups] == [group.id if is_inside else None] * 2


def test_a_worker_that_finds_no_room_tries_its_next_place(make, monkeypatch):
    from shoal.ray import _placement, _shard

    monkeypatch.setattr(_shard, "PLACEMENT_SECONDS", 0.1)
    monkeypatch.setattr(_placement, "choose", lambda *_: [[{"num_cpus": 99}, {"num_cpus": 0}]])
    assert_same(make("CartPole-v1", 2, 1).reset(seed=0), shoal.make("CartPole-v1", 2).reset(seed=0))


def test_a_snapshot_from_other_options_is_converted_or_named(make):
    options = {"exclude_current_positions_from_observation": False}
    pool, source = make("Ant-v5", 4, 2, **options).pool, started("Ant-v5")
    actions = draw_actions(source, 2)
    source.step(actions[0])
    local = started("Ant-v5", **options)
    assert_same(pool.restore(source.snapshot()), local.step(actions[0])[::4])
    other = started("Ant-v5", main_body=2)
    other.step(actions[0])
    with pytest.raises(ValueError, match="it has main_body=2, not 1"):
        pool.restore(other.snapshot())
    assert_same(pool.step(actions[1]), local.step(actions[1]))


def test_async_by_shard(make):
    pool = make("CartPole-v1", 7, 3, autoreset="same_step").pool
    local = shoal.Pool("CartPole-v1", 7, autoreset="same_step")
    local.async_reset(seed=0)
    actions = draw_actions(local, 40)
    expected = stack([local.recv(), *(local.step(row) for row in actions)])
    pool.async_reset(seed=0)
    sent = np.zeros(7, int)
    while sent.max() < len(actions):
        timestep = pool.recv()
        ids = timestep[4]["env_id"]
        assert ids.tolist() in ([0, 1], [2, 3], [4, 5, 6])
        assert_same(timestep, rows(expected, (sent[ids], ids)))
        pool.send(actions[sent[ids], ids], ids)
        sent[ids] += 1
    with pytest.raises(RuntimeError, match="env 3 is already in flight"):
        pool.send([0], [3])
    assert_same(pool.reset(seed=0)[0], expected[0][0])
    pool.send([], [])
    with pytest.raises(RuntimeError, match="no envs are in flight"):
        pool.recv()


@pytest.mark.parametrize("batch_size", [None, 2])
def test_a_slow_caller_gets_the_shards_in_turn(cluster, batch_size):
    with shoal.ray.Pool("CartPole-v1", 8, 4, batch_size=batch_size) as pool:
        pool.async_reset(seed=0)
        firsts = []
        for _ in range(16):
            ids = pool.recv()[4]["env_id"]
            pool.send([0, 0], ids)
            wait_until(lambda: all(shard.is_ready() for shard in pool._link.shards))
            firsts.append(ids[0])
        assert firsts == [0, 2, 4, 6] * 4


def test_each_of_two_threads_gets_a_whole_shard(make):
    pool = make("CartPole-v1", 5, 2).pool
    pool.reset(seed=0)
    with ThreadPoolExecutor(2) as threads:
        for _ in range(100):
            pool.send([0] * 5)
            shards = threads.map(lambda _: pool.recv()[4]["env_id"].tolist(), range(2))
            assert sorted(shards) == [[0, 1], [2, 3, 4]]


def test_closing_again_leaves_ray_alone(make, monkeypatch):
    pool, killed = make("CartPole-v1", 2, 1).pool, []
    pool.close()
    monkeypatch.setattr("ray.kill", killed.append)
    pool.close()
    assert not killed


def test_a_refused_call_reaches_no_shard(make):
    envs = make("CartPole-v1", 4, 2)
    envs.reset(seed=0)
    before = envs.pool.snapshot()
    for call, error, match in [
        (lambda: envs.step([0, 1, 0, 2]), ValueError, "the action for env 3 is 2"),
        (lambda: envs.pool.step([0, 0], [1, 1]), ValueError, "env_id 1 is repeated"),
        (lambda: envs.reset(seed=[1, 2, 3, -4]), ValueError, "a seed must be from 0"),
        (lambda: envs.reset(options={"lwo": 0}), ValueError, "the nearest: 'low'"),
        (lambda: envs.pool.restore(started("Pendulum-v1").snapshot()), ValueError, "Pendulum"),
        (lambda: make("CartPole-v1", 2, 3), ValueError, "num_workers must be from 1 to num_envs"),
        (lambda: make("Pendulum-v1", 2, 2, g=[1, 2, 3]), ValueError, "g has 3 values for 2 envs"),
        (
            lambda: make("CartPole-v1", 2, 1, num_threads=99, timeout=1),
            RuntimeError,
            "1 s; it needs 99",
        ),
    ]:
        with pytest.raises(error, match=match):
            call()
    assert envs.pool.snapshot() == before
    envs.close()
    with pytest.raises(RuntimeError, match="the pool is closed"):
        envs.reset()


def test_workers_that_are_killed_mid_step_change_no_trajectory(make, route, blocking_env, tmp_path):
    from shoal.ray._shard import CHECKPOINT_INTERVAL as GAP

    # unseeded, so that only the workers' own snapshots can say what comes next
    mode = {"autoreset": "same_step"}  # in which every call steps every env
    pool, local = make(blocking_env, 4, 2, **mode).pool, shoal.Pool(blocking_env, 4, **mode)
    local.restore(pool.snapshot())
    assert_same(pool.reset(), local.reset())
    for step, row in enumerate(draw_actions(local, 2 * GAP + 50) % 3):
        if step not in (0, 9, *range(GAP - 4, GAP), GAP + 50, 2 * GAP + 49):
            assert_same(pool.step(row), local.step(row))
            continue
        row[1 + 2 * (step % 2)] = 3  # the second env of a shard, so that the first has stepped
        (tmp_path / "hold").touch()
        pool.send(row)
        os.kill(blocked_pid(tmp_path), signal.SIGKILL)
        (tmp_path / "hold").unlink()
        expected = local.step(row)
        for timestep in pool.recv(), pool.recv():
            assert_same(timestep, rows(expected, timestep[4]["env_id"]))


def test_named_state_and_a_worker_that_dies_after_a_set(make):
    import ray

    pool, local = make("CartPole-v1", 6, 2).pool, shoal.Pool("CartPole-v1", 6)
    states = np.random.default_rng(0).uniform(-0.1, 0.1, (3, 4))
    for each in pool, local:
        each.set({"force_mag": 5})
        each.reset(seed=0)
        each.set({"state": states, "gravity": [1, 2, 3], "max_episode_steps": 4}, [5, 0, 3])
    with pytest.raises(ValueError, match="gravity must be finite"):  # by the second shard alone
        pool.set({"state": states[0], "gravity": [5, np.nan]}, [1, 4])
    with pytest.raises(ValueError, match="gravty"):
        pool.get("gravty")

    # the first new worker replays the sets; a restore then moves them behind a checkpoint
    for force in 6, 7, 8:
        ray.kill(pool._link.shards[1].actor)
        for name in local.fields:
            assert_same(pool.get(name, [4, 0, 5]), local.get(name, [4, 0, 5]))
        assert_same(pool.observe([4, 1]), local.observe([4, 1]))
        for row in draw_actions(local, 6):
            assert_same(pool.step(row), local.step(row))
        for each in pool, local:
            each.set({"force_mag": force}, [force - 3])
            each.restore(local.snapshot())
            each.step([0] * 6)

    with copy.deepcopy(pool) as twin:
        for row in draw_actions(local, 6):
            assert_same(twin.step(row), local.step(row))


def test_a_lost_node_changes_no_trajectory(make, cluster):
    import ray

    # three CPUs each, so that there is one worker on each node
    envs, local = make("CartPole-v1", 4, 2, num_threads=3), shoal.make("CartPole-v1", 4)
    assert_same(envs.reset(seed=0), local.reset(seed=0))
    for step, row in enumerate(draw_actions(local, 30)):
        if step == 10:
            cluster.remove_node(*cluster.worker_nodes)
            cluster.add_node(**NODE)
        assert_same(envs.step(row), local.step(row))
    assert sum(not node["Alive"] for node in ray.nodes()) >= 1


def test_a_worker_that_cannot_come_back(make, cluster):
    envs = make("CartPole-v1", 4, 2, num_threads=3, timeout=15)
    envs.reset(seed=0)
    cluster.remove_node(*cluster.worker_nodes)
    try:
        for _ in range(2):
            with pytest.raises(RuntimeError, match=r"envs \d to \d did not start within .* 15 s"):
                envs.step([0] * 4)
    finally:
        cluster.add_node(**NODE)


def test_an_env_that_crashes_every_time(make, blocking_env, tmp_path):
    envs = make(blocking_env, 1, 1)
    envs.reset(seed=0)
    (tmp_path / "crash").touch()
    with pytest.raises(RuntimeError, match="envs 0 to 0 died 3 times in one call"):
        envs.step([0])


def test_a_step_that_ctrl_c_interrupts_still_counts(make, blocking_env, tmp_path):
    pool, local = make(blocking_env, 2, 2).pool, started(blocking_env, 2)
    pool.reset(seed=0)
    local.step([0, 3])
    (tmp_path / "hold").touch()
    interrupt(lambda: pool.step([0, 3]))
    (tmp_path / "hold").unlink()
    assert_same(pool.step([1, 1]), local.step([1, 1]))


def interrupt_wait(monkeypatch, pool, call, skipped=0):
    """Make a call, with Ctrl-C in the wait for one of its replies."""
    finish, counter = pool._link.shards[0].finish, itertools.count()

    def finish_or_raise():
        if next(counter) == skipped:
            raise KeyboardInterrupt
        return finish()

    monkeypatch.setattr(pool._link.shards[0], "finish", finish_or_raise)
    with pytest.raises(KeyboardInterrupt):
        call()


def test_an_interrupted_async_reset_leaves_its_results_for_recv(make, monkeypatch):
    pool, local = make("CartPole-v1", 4, 2).pool, shoal.Pool("CartPole-v1", 4)
    interrupt_wait(monkeypatch, pool, lambda: pool.async_reset(seed=0))
    local.async_reset(seed=0)
    assert_same(pool.recv(4), local.recv())


@pytest.mark.parametrize(("skipped", "gravity"), [(0, 10), (1, 3)])
def test_a_copy_has_the_params_that_an_interrupted_set_left(make, monkeypatch, skipped, gravity):
    pool = make("Pendulum-v1", 2, 1).pool
    pool.reset(seed=0)
    interrupt_wait(monkeypatch, pool, lambda: pool.set({"g": 3.0}), skipped)
    with copy.deepcopy(pool) as twin:
        assert pool.get("g").tolist() == twin.get("g").tolist() == [gravity] * 2


def test_a_signal_handler_can_close_the_pool_in_a_stuck_step(make, blocking_env, tmp_path):
    pool = make(blocking_env, 1, 1).pool
    pool.reset(seed=0)
    actor = pool._link.shards[0].actor
    (tmp_path / "hold").touch()
    with signal_soon(pool.close), pytest.raises(RuntimeError, match="the pool is closed"):
        pool.step([3])
    assert pool._link.shards[0].actor is actor


def test_threads_are_served_in_order(make, blocking_env, tmp_path):
    pool = make(blocking_env, 1, 1).pool
    pool.reset(seed=0)

    def steps(*actions):
        return [pool.step([action])[4]["elapsed_step"][0] for action in actions]

    (tmp_path / "hold").touch()
    with ThreadPoolExecutor(3) as threads:
        try:
            served = [threads.submit(steps, 3, 0)]
            blocked_pid(tmp_path)
            interrupt(lambda: steps(0))  # a waiter that gives up leaves the queue
            for _ in range(2):
                served.append(threads.submit(steps, 0))
                time.sleep(0.2)  # for it to join the queue
        finally:
            (tmp_path / "hold").unlink()
    assert [each.result() for each in served] == [[1, 4], [2], [3]]


def test_it_starts_ray_if_there_is_none():
    code = "import shoal; print(shoal.ray.make('CartPole-v1', 3, 1).reset(seed=0)[0].shape)"
    assert run_python(code).endswith("(3, 4)\n")


def compare_with_local(envs, steps=3):
    """Compare further steps with a local copy's. Pong's frames travel outside the pickle."""
    local = shoal.Pool(envs.pool.id, envs.num_envs)
    local.restore(envs.pool.snapshot())
    for row in draw_actions(local, steps):
        ids = np.arange(envs.num_envs)[::-1]
        assert_same(envs.pool.step(row, ids), local.step(row, ids))
        envs.pool.send(row)
        expected = local.step(row)
        for timestep in [envs.pool.recv() for _ in range(envs.pool.num_workers)]:
            assert_same(timestep, rows(expected, timestep[4]["env_id"]))
            assert timestep[0].flags.writeable


@pytest.mark.parametrize("wanted", [["unix", "tcp"], ["ray", "unix"], ["ray", "ray"]], ids=str)
def test_each_worker_takes_the_best_route_that_is_open(make, monkeypatch, wanted):
    tries = {"unix": [True], "tcp": [False, True], "ray": [False, False]}
    is_open, connect = iter(tries[wanted[0]] + tries[wanted[1]]), socket.socket.connect

    def firewall(self, address):
        if not next(is_open):
            raise TimeoutError
        connect(self, address)

    with monkeypatch.context() as patch:
        patch.setattr(socket.socket, "connect", firewall)
        envs = make("Pong-v5", 3, 2)
    envs.reset(seed=0)
    compare_with_local(envs)
    assert routes(envs) == wanted


@pytest.mark.parametrize("env_id", ["Pong-v5", "Humanoid-v5"])
def test_results_are_the_callers_own_as_the_shared_buffer_grows(make, env_id):
    envs = make(env_id, 4, 1, autoreset="same_step", max_episode_steps=2)
    local = shoal.Pool(env_id, 4, autoreset="same_step", max_episode_steps=2)
    local.reset(seed=0)
    kept = []
    for ids, row in zip([[0], [], [2, 0], [0, 1, 2, 3], [3]], draw_actions(local, 5), strict=True):
        for env in ids:  # one by one, so that only steps grow the buffer
            envs.pool.restore(local.snapshot([env]), [env])
        kept.append([pool.step(row[ids], ids) for pool in (envs.pool, local)])
    assert routes(envs) == ["unix"]
    envs.close()
    for results in kept:
        assert_same(*results)


def test_closing_leaves_no_shared_buffer_open(make):
    def count_buffers():
        names = [os.path.realpath(path) for path in Path("/proc/self/fd").iterdir()]
        return sum("memfd:shoal" in name for name in names)

    before = count_buffers()
    envs = make("Pong-v5", 2, 2)
    envs.reset(seed=0)
    assert count_buffers() > before
    envs.close()
    assert count_buffers() == before


def test_a_workers_warning_reaches_the_caller(make, route):
    envs, unstable = make("InvertedPendulum-v5", 4, 2), started("InvertedPendulum-v5", 4)
    state = unstable._core.column("physics", None)
    state[3, 1:] = 9e9
    unstable._core.set_column("physics", state)
    for _ in range(2):
        envs.pool.restore(unstable.snapshot())
        with pytest.warns(RuntimeWarning, match="env 3 failed"):
            envs.step(np.zeros((4, 1)))


def test_a_warning_that_is_raised_leaves_the_pool_as_it_would_a_local_one(make):
    options = {"reset_noise_scale": 1e12, "autoreset": "same_step"}
    pool, local = (
        make("HalfCheetah-v5", 2, 2, **options).pool,
        shoal.Pool("HalfCheetah-v5", 2, **options),
    )
    actions = np.zeros((2, 6))
    with warnings.catch_warnings(action="error"):
        for each in pool, local:
            each.async_reset(seed=0, env_id=[1])
            for call in each.recv if each is pool else lambda: local.recv(1), each.reset:
                with pytest.raises(RuntimeWarning, match="failed"):
                    call()
    with pytest.warns(RuntimeWarning, match="failed") as caught:
        assert_same(*((each.reset(seed=1), each.step(actions)) for each in (pool, local)))
    assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.parametrize(("name", "value"), [("SHOAL_RAY_DIRECT", "0"), ("RAY_USE_TLS", "1")])
def test_channels_can_be_turned_off(monkeypatch, name, value):
    from shoal.ray import _shard

    assert _shard.channels_enabled()
    monkeypatch.setenv(name, value)
    assert not _shard.channels_enabled()


def test_a_channel_accepts_only_the_drivers_token():
    from shoal.ray import _channel

    server, endpoint = _channel.listen("127.0.0.1")
    with (
        socket.create_connection(endpoint.address) as stranger,
        socket.create_connection(endpoint.address) as driver,
    ):
        stranger.sendall(bytes(len(endpoint.driver_token)))
        driver.sendall(endpoint.driver_token)
        channel = _channel.accept(server, endpoint)
        assert (stranger.recv(99), driver.recv(99)) == (b"", endpoint.worker_token)
        assert channel.socket.getpeername() == driver.getsockname()
    assert server.fileno() == -1


@pytest.mark.parametrize("method", ["send", "recv_into"])
def test_ctrl_c_in_mid_message_changes_no_trajectory(make, route, monkeypatch, method):
    envs, local = make("Pong-v5", 2, 1), shoal.make("Pong-v5", 2)
    assert_same(envs.reset(seed=0), local.reset(seed=0))
    move = getattr(socket.socket, method)

    def cut_short(self, data):
        move(self, data[:3])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(socket.socket, method, cut_short)
        with pytest.raises(KeyboardInterrupt):
            envs.step([2, 3])
    local.step([2, 3])
    assert_same(envs.step([3, 2]), local.step([3, 2]))
    assert envs.pool.snapshot() == local.pool.snapshot()
    assert routes(envs) == [route]


def test_a_death_that_only_ray_reports(make):
    """A machine that loses power closes no connection, so the socket only falls silent."""
    import ray

    envs, local = make("CartPole-v1", 2, 1), started(num_envs=2)
    envs.reset(seed=0)
    for is_async in (True, False):
        (shard,) = envs.pool._link.shards
        shard.channel.socket, silent = socket.socketpair()
        with shard.channel.socket, silent:
            ray.kill(shard.actor)
            if is_async:
                envs.pool.send([0, 1])
                assert_same(envs.pool.recv(), local.step([0, 1]))
            else:
                assert_same(envs.pool.step([1, 1]), local.step([1, 1]))


def test_a_forked_child_is_refused_and_harms_nothing(make):
    envs = make("Pong-v5", 2, 1)
    envs.reset(seed=0)
    actor = envs.pool._link.shards[0].actor
    # os.fork would free the objects of Ray's other threads in the child, which can crash
    if not (child := ctypes.PyDLL(None).fork()):
        try:
            envs.step([0, 0])
        except RuntimeError as error:
            envs.close()
            os._exit(0 if "forked" in str(error) else 2)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    compare_with_local(envs, 1)
    assert envs.pool._link.shards[0].actor is actor


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_wrappers_give_a_local_pools_results(make, mode):
    stack = [*random_stack("Pendulum-v1", 6, may_share=False), w.RecordEpisodeStatistics()]
    options = {"wrappers": stack, "autoreset": mode, "max_episode_steps": 9}
    envs, local = make("Pendulum-v1", 5, 2, **options), shoal.make("Pendulum-v1", 5, **options)
    play_beside(envs, local, stack, tolerance=0)
    assert envs.pool.snapshot() == local.pool.snapshot()
    assert envs.return_queue == local.return_queue

    envs.pool.async_reset(seed=0, env_id=[0, 1])
    info = envs.pool.recv()[4]
    assert info["episode"]["l"].tolist() == info["_episode"].tolist() == [0, 0]


LATE_STAGES = [
    w.RecordEpisodeStatistics(),
    w.FrameStackObservation(2),
    w.NormalizeObservation(),
    w.NormalizeReward(),
    w.RecordEpisodeStatistics(stats_key="scaled"),
    w.TimeAwareObservation(),
    w.FrameStackObservation(3),
]


@pytest.mark.parametrize(
    ("env_id", "mode", "stack"),
    [
        ("Hopper-v5", "same_step", LATE_STAGES),
        ("Pendulum-v1", "disabled", LATE_STAGES),
        ("Hopper-v5", "next_step", [w.NormalizeReward()]),
    ],
    ids=["infos", "disabled", "only rewards"],
)
def test_shards_share_statistics_as_a_local_pool_does(make, env_id, mode, stack):
    import ray

    options = {"wrappers": stack, "autoreset": mode, "max_episode_steps": 9}
    envs, local = make(env_id, 5, 2, **options), shoal.make(env_id, 5, **options)
    play_beside(envs, local, stack, tolerance=0)
    ray.kill(envs.pool._link.shards[1].actor)
    saved = envs.pool.snapshot()
    assert saved == local.pool.snapshot()
    for pool in envs.pool, local.pool:
        pool.set({"return_rms/var": 4})
    play_beside(envs, local, stack, tolerance=0)
    assert_same(envs.pool.restore(saved), local.pool.restore(saved))
    for pool in envs.pool, local.pool:
        pool.async_reset(seed=1)
        pool.recv(5)
        pool.send(draw_actions(pool, 1)[0])
    assert_same(envs.pool.recv(5)[:4], local.pool.recv(5)[:4])
    assert envs.pool.snapshot() == local.pool.snapshot()


def test_a_batch_size_a_count_and_the_callers_arrays(cluster):
    with shoal.ray.Pool("CartPole-v1", 7, 2, batch_size=2) as pool:
        local = shoal.Pool("CartPole-v1", 7, autoreset="next_step")
        local.async_reset(seed=0)
        actions = draw_actions(local, 40)
        expected = stack([local.recv(), *(local.step(row) for row in actions)])
        pool.async_reset(seed=0)
        sent, out = np.zeros(7, int), (np.empty((3, 4), np.float32), None, None, None)
        while sent.max() < len(actions):
            timestep = pool.recv(3, out=out) if sent.sum() % 2 else pool.recv()
            ids = timestep[4]["env_id"]
            assert timestep[0] is out[0] if len(ids) == 3 else len(ids) == 2
            assert_same(timestep, rows(expected, (sent[ids], ids)))
            for env in ids:  # one by one, so that a shard gets sends while it is busy
                pool.send([actions[sent[env], env]], [env])
            sent[ids] += 1
        pool.reset()
        with copy.deepcopy(pool) as twin:
            assert twin.batch_size == 2


def test_a_scan_steps_the_shards_and_outlives_a_worker(make):
    import jax
    import ray

    options = {"autoreset": "same_step", "max_episode_steps": 9}
    pool, local = make("Hopper-v5", 4, 2, **options).pool, started("Hopper-v5", 4, **options)
    handle, _, _, step = pool.xla()
    scan = jax.jit(lambda actions: jax.lax.scan(step, handle, actions)[1])
    pool.reset(seed=0)
    for seed in range(2):
        actions = draw_actions(local, 20, seed)
        assert_same(scan(actions), stack([as_under_jax(local.step(row)) for row in actions]))
        ray.kill(pool._link.shards[1].actor)


def from_toys(name, module="toys"):
    """Register a class of a module in python_envs/, which the cluster's workers cannot import."""
    path = str(ROOT / "tests")

    def function(**options):
        import importlib
        import sys

        sys.path.append(path)
        return getattr(importlib.import_module(f"python_envs.{module}"), name)(**options)

    return shoal.register_env(function)


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_python_envs_equal_sync_vector_env(make, mode):
    envs = make(from_toys("Walk"), 5, 2, autoreset=mode, speed=2, render_mode="rgb_array")
    theirs = sync(lambda: toys.Walk(2, "rgb_array"), 5, mode)
    assert play_beside_sync(envs, theirs)
    for method, named in ("reset", {"seed": 1, "options": {"shift": 3}}), ("render", {}):
        assert_same(*(getattr(each, method)(**named) for each in (envs, theirs)))
    for env in range(2):  # the second waits in the driver
        envs.pool.send(np.zeros((1, 2)), [env])
    assert (envs.reset(options={"shift": 30})[0] > 20).all()
    saved, actions = envs.pool.snapshot(), draw_actions(envs, 20)
    expected = [envs.step(row) for row in actions]
    envs.pool.restore(saved)
    assert_same([envs.step(row) for row in actions], expected)


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_pettingzoo_envs_equal_a_local_pool(make, mode):
    env_id = from_toys("Relay", "parallel_toys")
    envs, local = (
        make(env_id, 5, 2, autoreset=mode),
        shoal.make(env_id, 5, autoreset=mode, num_workers=0),
    )
    assert envs.players == ("early", "steady", "late")
    assert_same(envs.reset(seed=1), local.reset(seed=1))
    local.action_space.seed(0)
    for actions in (local.action_space.sample() for _ in range(20)):
        assert_same(envs.step(actions), local.step(actions))
    local.close()


def test_a_python_envs_exception_arrives_and_its_crash_closes_the_pool(make):
    envs = make(from_toys("Faulty"), 4, 2, hold="nowhere")
    envs.reset()
    with pytest.raises(KeyError, match="Raised by env 3") as caught:
        envs.step([toys.FINE] * 3 + [toys.RAISES])
    assert "in misbehave" in str(caught.value.__cause__)
    assert envs.step([toys.FINE] * 4)[0]["arm"]["steps"].ravel().tolist() == [2, 2, 2, 0]
    for _ in range(2):
        with pytest.raises(RuntimeError, match="envs 0 to 1 was lost with its Python envs"):
            envs.step([toys.CRASHES] + [toys.FINE] * 3)
