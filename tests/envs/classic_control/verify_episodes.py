"""Play many whole episodes in Shoal and in Gymnasium, and tabulate how far they drift apart.

An unstable system makes a last-place difference grow, but gradually. A wrong rule shows as a jump,
or as an episode that ends differently although it has not drifted, and either fails this check.
"""

import numpy as np

import shoal
from envs.classic_control import policies
from pages import fill, table
from support import ROOT, draw_actions, reference

EPISODES = 1000
CLOSE = 2e-6  # one float32 place in the largest observation
JUMP = 1e-4  # more than drift can reach from there in one step
POLICIES = {
    "Acrobot-v1": policies.pump,
    "CartPole-v1": policies.balance,
    "MountainCar-v0": policies.rock,
    "MountainCarContinuous-v0": policies.rock_continuously,
    "Pendulum-v1": policies.swing,
}


def compare(env_id, policy):
    """Return each episode's largest gap in an observation, and whether its lengths differ."""
    ours, theirs = shoal.make(env_id, EPISODES), reference(env_id, EPISODES)
    obs, _ = theirs.reset(seed=0)
    gap = abs(ours.reset(seed=0)[0] - obs).max(axis=1)
    running, parted = np.ones(EPISODES, bool), np.zeros(EPISODES, bool)
    for random_actions in draw_actions(ours, ours.pool.max_episode_steps):
        actions = policy(obs) if policy else random_actions
        obs, _, terminated, truncated, _ = theirs.step(actions)
        our_obs, _, our_terminated, _, _ = ours.step(actions)
        now, was_close = abs(our_obs - obs).max(axis=1), running & (gap <= CLOSE)
        assert (now < JUMP)[was_close].all(), "an observation jumped"
        assert (terminated == our_terminated)[was_close].all(), "an episode ended differently"
        gap = np.where(running, np.maximum(gap, now), gap)
        parted |= running & (terminated != our_terminated)
        running &= ~(terminated | truncated | parted)
        if not running.any():
            break
    return gap, parted


def main():
    rows = []
    for env_id, skilled in POLICIES.items():
        for name, policy in (("random", None), ("skilled", skilled)):
            gap, parted = compare(env_id, policy)
            counts = (gap == 0).sum(), (gap <= CLOSE).sum(), (~parted).sum()
            rows.append([f"{env_id}, {name}", *map(str, counts)])
            print(*rows[-1], sep="\t", flush=True)
    header = [f"Of {EPISODES} episodes", "equal observations", "within 2e-6", "equal length"]
    fill(ROOT / "docs/envs/classic_control.md", episodes=table(header, rows))


if __name__ == "__main__":
    main()
