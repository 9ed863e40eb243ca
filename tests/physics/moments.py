"""Sources of states to judge. Each yields the arguments of `Referee.steps`."""

import mujoco
import numpy as np

import shoal
from physics.oracle import model_of, states_of
from support import draw_actions, started


def under_random_policy(env_id, num_envs, count, every=7, **options):
    pool = started(env_id, num_envs, physics="fast", autoreset="same_step", **options)
    for step, actions in enumerate(draw_actions(pool, count * every)):
        if step % every == 0:
            yield pool.snapshot(), actions
        pool.step(actions)


def wildly_bent(env_id, num_envs, count, **options):
    """Turn each joint anywhere, whatever its limits, and give it a high speed."""
    pool = started(env_id, num_envs, physics="fast", **options)
    model, random = model_of(pool), np.random.default_rng(1)
    reach = np.full(model.nq, 0.5)
    reach[model.jnt_qposadr[model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE]] = np.pi
    for actions in draw_actions(pool, count):
        qpos = states_of(pool)[:, : model.nq] + random.uniform(-reach, reach, (num_envs, model.nq))
        for first in model.jnt_qposadr[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE]:
            qpos[:, first + 2] *= random.random(num_envs)
            qpos[:, first + 3 : first + 7] = random.normal(size=(num_envs, 4))
        yield pool.snapshot(), actions, np.hstack([qpos, random.normal(0, 3, (num_envs, model.nv))])


def flatten(obs):
    parts = obs.values() if isinstance(obs, dict) else [obs]
    return np.hstack([part.reshape(len(part), -1) for part in parts])


class LinearPolicy:
    """A policy that random search trains, on observations that it scales to unit variance."""

    MOST_INPUTS = 64  # the humanoids' later inputs are derived from these

    def __init__(self, env_id, rounds, horizon=150, directions=32):
        self.pool = shoal.Pool(env_id, 2 * directions, physics="fast")
        size = self.inputs(self.pool.reset(seed=0)[0]).shape[1]
        self.weights = np.zeros((*self.pool.single_action_space.shape, size))
        self.mean, self.spread = np.zeros(size), np.ones(size)
        random = np.random.default_rng(0)
        for seed in range(rounds):
            noise = random.normal(size=(directions, *self.weights.shape))
            trials = self.weights + 0.05 * np.concatenate([noise, -noise])
            up, down = self.play(trials, seed, horizon).reshape(2, -1)
            change = np.tensordot(up - down, noise, 1) / (np.std([up, down]) + 1e-9)
            self.weights += 0.1 * change / directions

    def inputs(self, obs):
        return flatten(obs)[:, : self.MOST_INPUTS]

    def act(self, obs, weights):
        scaled = (self.inputs(obs) - self.mean) / self.spread
        return np.clip(weights @ scaled[..., None], -1, 1)[..., 0]

    def play(self, weights, seed, horizon):
        """Return each env's first return, and update the scales."""
        obs, seen = self.pool.reset(seed=seed)[0], []
        returns, is_alive = np.zeros(len(weights)), np.ones(len(weights), bool)
        for _ in range(horizon):
            seen.append(self.inputs(obs))
            obs, reward, terminated, *_ = self.pool.step(self.act(obs, weights))
            returns += is_alive * reward
            is_alive &= ~terminated
        self.mean += 0.3 * (np.mean(seen, (0, 1)) - self.mean)
        self.spread += 0.3 * (np.std(seen, (0, 1)) + 0.01 - self.spread)
        return returns


def under_trained_policy(env_id, policy, num_envs, count, every=7):
    pool = shoal.Pool(env_id, num_envs, physics="fast", autoreset="same_step")
    obs = pool.reset(seed=0)[0]
    for step in range(count * every):
        actions = policy.act(obs, policy.weights)
        if step % every == 0:
            yield pool.snapshot(), actions
        obs = pool.step(actions)[0]
