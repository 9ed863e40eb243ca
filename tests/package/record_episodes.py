"""Record the references' episodes, for check_wheel.py.

The wheel's test environments cannot run the references: they have neither ale-py nor Minigrid,
Gymnasium 1.1 lacks some ids, and under NumPy 1 Pendulum and MountainCarContinuous give other
numbers.
"""

import sys

import ale_py
import gymnasium
import minigrid
import numpy as np

CHEAP_IDS = [
    "Acrobot-v1",
    "Blackjack-v1",
    "CartPole-v1",
    "CliffWalking-v1",
    "FrozenLake-v1",
    "MiniGrid-DoorKey-5x5-v0",
    "MountainCar-v0",
    "MountainCarContinuous-v0",
    "Pendulum-v1",
    "Taxi-v4",
]


def record(env_id, num_envs):
    envs = gymnasium.make_vec(env_id, num_envs, "sync", max_episode_steps=100)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    actions = [envs.action_space.sample() for _ in range(210)]
    obs, *others = zip(*(envs.step(row)[:4] for row in actions), strict=True)
    obs = [one["image"] if isinstance(one, dict) else one for one in obs]
    names = ["actions", "obs", "reward", "terminated", "truncated"]
    return {f"{env_id} {n}": a for n, a in zip(names, [actions, obs, *others], strict=True)}


if __name__ == "__main__":
    gymnasium.register_envs(minigrid)
    arrays = {"rom": str(ale_py.roms.get_rom_path("breakout"))} | record("ALE/Breakout-v5", 1)
    for env_id in CHEAP_IDS:
        arrays |= record(env_id, 11)
    np.savez_compressed(sys.argv[1], **arrays)
