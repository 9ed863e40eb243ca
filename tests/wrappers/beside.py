"""A stack of Shoal's wrappers as Gymnasium's own, and seeded random stacks."""

import dataclasses
import functools

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.wrappers.utils import RunningMeanStd

import shoal
from shoal import wrappers as w
from shoal._engine.arguments import AUTORESET_MODES
from shoal._registry import gymnasium_id
from support import map_arrays

LIMIT = 13


def arguments_of(wrapper):
    own = {field.name: getattr(wrapper, field.name) for field in dataclasses.fields(wrapper)}
    return {k: v for k, v in own.items() if k not in ("per_env", "update_running_mean")}


def clip_observation(env, low, high):
    """Shoal's own wrapper, for an observation that is one Box of floats."""
    space = env.observation_space
    clip = functools.partial(np.clip, a_min=space.dtype.type(low), a_max=space.dtype.type(high))
    clipped = spaces.Box(clip(space.low), clip(space.high), dtype=space.dtype)
    return gymnasium.wrappers.TransformObservation(env, clip, clipped)


def wrap_one(env, wrapper, in_float64=True):
    """Wrap one env. Gymnasium rounds its statistics to float32, unless `in_float64`."""
    if isinstance(wrapper, w.ClipObservation):
        return clip_observation(env, wrapper.low, wrapper.high)
    env = getattr(gymnasium.wrappers, type(wrapper).__name__)(env, **arguments_of(wrapper))
    if isinstance(wrapper, w.NormalizeObservation) and in_float64:
        env.obs_rms = RunningMeanStd(shape=env.observation_space.shape)
    return env


def one_env(env_id, stack, **options):
    """Return Shoal's one env, whose episodes other tests compare, in Gymnasium's wrappers."""
    env = gymnasium.make(gymnasium_id(env_id), max_episode_steps=LIMIT, **options)
    return functools.reduce(wrap_one, stack, env)


def theirs(make, num_envs, autoreset):
    mode = AUTORESET_MODES[autoreset]
    return gymnasium.vector.SyncVectorEnv([make] * num_envs, autoreset_mode=mode)


def assert_close(ours, expected, tolerance):
    def compare(one, other):
        one, other = np.asarray(one), np.asarray(other)
        assert one.shape == other.shape
        assert one.dtype == other.dtype or one.dtype.kind == other.dtype.kind == "i"
        np.testing.assert_allclose(one, other, rtol=tolerance, atol=tolerance)

    assert not isinstance(expected, dict) or sorted(ours) == sorted(expected)
    map_arrays(compare, ours, expected)


def draw(space, random):
    """Draw a batch of actions. Those of a Box overshoot its bounds, and are float32 or float64."""
    if not isinstance(space, spaces.Box):
        return space.sample()
    low, high = np.clip([space.low, space.high], -3, 3)
    return random.uniform(1.25 * low, 1.25 * high).astype(random.choice(["float32", "float64"]))


def compare_infos(ours, expected, keys, tolerance):
    assert ("final_obs" in ours) == ("final_obs" in expected)
    for env in np.flatnonzero(expected.get("_final_obs", [])):
        assert_close(ours["final_obs"][env], expected["final_obs"][env], tolerance)
    for key in keys:
        where = expected if key in expected else expected.get("final_info", {})
        assert (key in ours) == (key in where)
        if key in ours:
            assert ours[f"_{key}"].tolist() == where[f"_{key}"].tolist()
            assert_close(ours[key]["r"], where[key]["r"].astype(float), tolerance)
            assert ours[key]["l"].tolist() == where[key]["l"].tolist()
            assert (ours[key]["t"] > 0).tolist() == ours[f"_{key}"].tolist()


def play_beside(ours, reference, stack, steps=45, tolerance=None):
    """Play two vector envs in step. They must agree exactly, unless the stack normalises."""
    if tolerance is None:
        tolerance = 1e-6 * any("Normalize" in type(wrapper).__name__ for wrapper in stack)
    assert ours.single_observation_space == reference.single_observation_space
    assert ours.single_action_space == reference.single_action_space
    assert_close(ours.reset(seed=5)[0], reference.reset(seed=5)[0], tolerance)
    keys = [wrapper.stats_key for wrapper in stack if hasattr(wrapper, "stats_key")]
    random, ends = np.random.default_rng(0), 0
    ours.action_space.seed(0)
    for _ in range(steps):
        actions = draw(ours.action_space, random)
        (*arrays, info), (*expected, expected_info) = ours.step(actions), reference.step(actions)
        assert_close(arrays, expected, tolerance)
        compare_infos(info, expected_info, keys, tolerance)
        ended = arrays[2] | arrays[3]
        ends += ended.sum()
        if ours.pool.autoreset == "disabled" and ended.any():
            both = (envs.reset(options={"reset_mask": ended})[0] for envs in (ours, reference))
            assert_close(*both, tolerance)
    assert ends


def compare(env_id, stack, autoreset, **options):
    ours = shoal.make(
        env_id, 3, autoreset=autoreset, max_episode_steps=LIMIT, wrappers=stack, **options
    )
    play_beside(ours, theirs(lambda: one_env(env_id, stack, **options), 3, autoreset), stack)


def candidates(pool, stack, random, may_share):
    """Return a wrapper of each kind that may go around a pool which has `stack`."""
    obs, action, kinds = (
        pool.single_observation_space,
        pool.single_action_space,
        {*map(type, stack)},
    )
    per_env = not may_share or random.random() < 0.3
    found = [
        w.RecordEpisodeStatistics(stats_key=f"episode{len(stack)}"),
        w.FlattenObservation(),
        w.FrameStackObservation(
            int(random.integers(1, 4)), padding_type=str(random.choice(["reset", "zero"]))
        ),
        w.TimeAwareObservation(
            bool(random.integers(2)), bool(random.integers(2)), dict_time_key=f"t{len(stack)}"
        ),
        w.ClipReward(-0.75, float(random.uniform(0, 1))),
        w.StickyAction(0.4, (1, int(random.integers(1, 4)))),
    ]
    if all(getattr(wrapper, "per_env", True) for wrapper in stack):
        found.append(w.RepeatAction(int(random.integers(1, 4))))
    if w.NormalizeReward not in kinds:
        found.append(w.NormalizeReward(0.9, per_env=per_env))
    if obs.shape is not None and w.NormalizeObservation not in kinds:
        found += [w.NormalizeObservation(per_env=per_env)] * 2
    if isinstance(obs, spaces.Box) and obs.dtype.kind == "f":
        found += [w.ClipObservation(-0.5, 1.5), w.DtypeObservation(np.float64)]
    if isinstance(obs, spaces.Dict):
        found.append(w.FilterObservation([key for key in obs if key != "obs"][-2:]))
    if isinstance(obs, spaces.Tuple):
        found.append(w.FilterObservation([len(obs) - 1, 0][: len(obs)]))
    if isinstance(action, spaces.Box):
        found.append(w.ClipAction())
    if isinstance(action, spaces.Box) and action.is_bounded():
        found.append(w.RescaleAction(-0.3, float(random.uniform(0.5, 2))))
    return found


def random_stack(env_id, seed, may_share):
    random, stack = np.random.default_rng(seed), []
    for _ in range(random.integers(3, 8)):
        pool = shoal.Pool(env_id, max_episode_steps=LIMIT, wrappers=stack)
        found = candidates(pool, stack, random, may_share)
        stack.append(found[random.integers(len(found))])
    return stack
