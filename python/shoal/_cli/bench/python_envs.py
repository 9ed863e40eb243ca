"""The contenders for an env that is written in Python: Shoal's workers, and `SyncVectorEnv`."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import gymnasium

from shoal._cli.bench.timing import Contender
from shoal._hosted.opening import WORKER_OPTIONS

if TYPE_CHECKING:
    import shoal
    from shoal._cli.bench.peers import Peers

NUM_ENVS, STEPS = 16, 16


def loop(name: str, envs: Any, actions: list[Any]) -> Contender:
    def run() -> None:
        for row in actions:
            envs.step(row)

    envs.reset(seed=0)
    return Contender(name, run, len(actions) * envs.num_envs)


def contenders(envs: shoal.VectorEnv, peers: Peers) -> list[Contender]:
    """Return a vector env of Python envs, and Gymnasium's SyncVectorEnv of the same."""
    factory, limit = peers.target.entry.factory, envs.pool.max_episode_steps
    assert factory

    def make(options: dict[str, Any], index: int) -> gymnasium.Env[Any, Any]:
        env = gymnasium.wrappers.TimeLimit(factory.make(options, index), limit)
        add_up: Any = sum  # as SyncVectorEnv has room for only one reward per env
        return gymnasium.wrappers.TransformReward(env, add_up) if envs.players else env

    def make_all(**options: Any) -> list[Any]:
        own = {k: v for k, v in options.items() if k not in (*WORKER_OPTIONS, "max_episode_steps")}
        functions = [functools.partial(make, own, index) for index in range(envs.num_envs)]
        return [gymnasium.vector.SyncVectorEnv(functions)]

    envs.action_space.seed(0)
    actions = [envs.action_space.sample() for _ in range(STEPS)]
    theirs = [loop("Gymnasium", each, actions) for each in peers.open("Gymnasium", True, make_all)]
    return [loop("Shoal", envs, actions), *theirs]
