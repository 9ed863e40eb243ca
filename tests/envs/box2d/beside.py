"""Playing a Box2D id beside Gymnasium, with random actions or with Gymnasium's own heuristics."""

import collections

import gymnasium
import numpy as np

import shoal

IDS = ["LunarLander-v3", "LunarLanderContinuous-v3", "BipedalWalker-v3", "BipedalWalkerHardcore-v3"]


def random_policy(envs):
    envs.action_space.seed(0)
    return lambda obs: envs.action_space.sample()


def heuristic_policy(envs):
    """Return the policy that lands or walks. The actions of a Box are float64."""
    from gymnasium.envs.box2d import bipedal_walker, lunar_lander

    if "Lunar" in envs.spec.id:
        return lambda obs: np.array([lunar_lander.heuristic(envs.envs[0], row) for row in obs])
    gaits = [bipedal_walker.BipedalWalkerHeuristics() for _ in envs.envs]
    return lambda obs: np.array([g.step_heuristic(row) for g, row in zip(gaits, obs, strict=True)])


def play_beside(env_id, make_policy, episodes, num_envs=4, seed=0, **options):
    """Demand equal results until so many episodes have ended, and count how they did."""
    ours = shoal.make(env_id, num_envs, **options)
    theirs = gymnasium.make_vec(env_id, num_envs, "sync", disable_env_checker=True, **options)
    policy = make_policy(theirs)
    obs, _ = theirs.reset(seed=seed)
    assert np.array_equal(ours.reset(seed=seed)[0], obs)

    ends = collections.Counter()
    while ends.total() < episodes:
        actions = policy(obs)
        obs, reward, terminated, truncated, _ = expected = theirs.step(actions)
        for actual, wanted in zip(ours.step(actions)[:4], expected[:4], strict=True):
            assert np.array_equal(actual, wanted), f"after {ends.total()} episodes"
        ends.update(
            lost=int((terminated & (reward == -100)).sum()),
            won=int((terminated & (reward != -100)).sum()),
            timed_out=int((truncated & ~terminated).sum()),
        )
    return ends
