"""The routes: a function per interface that plays a Script, on envs that it makes and discards."""

import copy
import functools
import pickle

import jax
import numpy as np

import shoal
import shoal.jax
from shoal.compat import envpool
from soak.recordings import LIMIT, STEPS

MOST_THREADS = 4


def choose(random, choices):
    return choices[random.integers(len(choices))]


def draw_options(random):
    return {"max_episode_steps": LIMIT, "num_threads": int(random.integers(MOST_THREADS)) + 1}


def make_pool(script, random, batch_size=None):
    return shoal.Pool(script.env_id, script.num_envs, batch_size, **draw_options(random))


def begin(envs, script):
    script.rewind()
    script.check(envs.reset(seed=script.seeds))
    return envs


def go_on(envs, script, until=STEPS):
    for _ in range(script.times.max(), until):
        script.check(envs.step(script.act()))


def midway(script, random):
    pool = begin(make_pool(script, random), script)
    go_on(pool, script, random.integers(STEPS - 1))
    return pool


def stream(envs, script):
    """Play until some env is at its script's end, which leaves others in flight."""
    while True:
        timestep = envs.recv()
        ids = timestep[4]["env_id"]
        script.check(timestep, ids)
        if script.times.max() == STEPS:
            return
        envs.send(script.act(ids), ids)


def vector_env(script, random):
    envs = shoal.make(script.env_id, script.num_envs, **draw_options(random))
    go_on(begin(envs, script), script)
    envs.close()


def subsets(script, random):
    with begin(make_pool(script, random), script) as pool:
        for _ in range(STEPS):
            ids = random.permutation(script.num_envs)[: random.integers(script.num_envs) + 1]
            script.check(pool.step(script.act(ids), ids), ids)


def send_and_recv(script, random):
    pool = make_pool(script, random, script.num_envs // 2)
    pool.async_reset(seed=script.seeds)
    stream(pool, script)
    if random.integers(2):
        pool.close()


def snapshots(script, random):
    with midway(script, random) as first, make_pool(script, random) as second:
        script.check(second.restore(shoal.Snapshot.from_bytes(first.snapshot().to_bytes())))
        go_on(second, script)


def pickles(script, random):
    pool = midway(script, random)
    go_on(pickle.loads(pickle.dumps(pool)) if random.integers(2) else copy.deepcopy(pool), script)


def as_envpool(script, random):
    is_async = random.integers(2)
    envs = envpool.make_gymnasium(
        script.env_id,
        num_envs=script.num_envs,
        batch_size=script.num_envs // 2 if is_async else 0,
        env_seed=script.seeds,
        **draw_options(random),
    )
    if is_async:
        envs.async_reset()
        stream(envs, script)
    else:
        script.check(envs.reset())
        go_on(envs, script)
    envs.close()


@functools.cache
def compiled_for(env_id, num_envs):
    """Return (recv, send, step), which serve the handle of any pool of this shape."""
    return tuple(map(jax.jit, shoal.Pool(env_id, num_envs).xla()[1:]))


def handles(script, random):
    recv, send, step = compiled_for(script.env_id, script.num_envs)
    with midway(script, random) as pool:
        handle = pool.xla()[0]
        handle, timestep = recv(send(handle, script.act()))
        script.check(timestep, np.asarray(timestep[4]["env_id"]))
        for _ in range(script.times.max(), STEPS - 1):
            handle, timestep = step(handle, script.act())
            script.check(timestep)
        go_on(pool, script)


@functools.partial(jax.jit, static_argnums=0)
def roll_out(env, seeds, actions):
    state, first = env.reset(seed=seeds)
    return first, *jax.lax.scan(env.step, state, actions)


def make_pure(env_id):
    return shoal.jax.make(env_id, autoreset="next_step", max_episode_steps=LIMIT)


def pure_form(script, random):
    env = make_pure(script.env_id)
    actions = script.recording.actions[: STEPS - 2, script.lanes]
    first, state, timesteps = jax.device_get(roll_out(env, np.array(script.seeds), actions))
    script.check(first)
    for t in range(len(actions)):
        script.act()
        script.check(jax.tree.map(lambda array, t=t: array[t], timesteps))
    with make_pool(script, random) as pool:
        script.check(pool.restore(env.snapshot(state)))
        go_on(pool, script)
