"""Play many whole episodes in Shoal and in Gymnasium, and tabulate how far they drift apart."""

import sys

import numpy as np

import shoal
from envs import policies
from pages import fill, table
from support import ROOT, draw_actions, reference

EPISODES = 1000
POLICIES = {
    "Acrobot-v1": policies.pump,
    "CartPole-v1": policies.balance,
    "MountainCar-v0": policies.rock,
    "MountainCarContinuous-v0": policies.rock_continuously,
    "Pendulum-v1": policies.swing,
}


def compare(env_id, policy):
    """Return, for each env's first episode: the largest gap in an observation, and if the two ended
    on different steps."""
    ours, theirs = shoal.make(env_id, EPISODES), reference(env_id, EPISODES)
    obs, _ = theirs.reset(seed=0)
    gap = abs(ours.reset(seed=0)[0] - obs).max(axis=1)
    running, parted = np.ones(EPISODES, bool), np.zeros(EPISODES, bool)
    for random_actions in draw_actions(ours, ours.pool.max_episode_steps):
        actions = policy(obs) if policy else random_actions
        obs, _, terminated, truncated, _ = theirs.step(actions)
        our_obs, _, our_terminated, _, _ = ours.step(actions)
        gap = np.where(running, np.maximum(gap, abs(our_obs - obs).max(axis=1)), gap)
        parted |= running & (terminated != our_terminated)
        running &= ~(terminated | truncated | parted)
        if not running.any():
            break
    return gap, parted


def main():
    rows, failed = [], False
    for env_id, skilled in POLICIES.items():
        for name, policy in (("random", None), ("skilled", skilled)):
            gap, parted = compare(env_id, policy)
            counts = (gap == 0).sum(), (gap <= 2e-6).sum(), (~parted).sum()
            rows.append([f"{env_id}, {name}", *map(str, counts), f"{gap.max():.1g}"])
            print(*rows[-1], sep="\t", flush=True)
            failed |= parted.any()
    header = [f"Of {EPISODES} episodes", "equal observations", "within 2e-6", "equal length"]
    fill(ROOT / "docs/envs.md", episodes=table([*header, "largest gap"], rows))
    return "some episodes differ in length" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
