"""PPO in PyTorch learns CartPole. The engine normalises, and keeps the episodes' statistics."""

import argparse

import torch
from torch import nn
from torch.distributions import Categorical

import shoal
from shoal import wrappers

NUM_ENVS, STEPS, UPDATES = 32, 64, 60
EPOCHS, MINIBATCHES, LEARNING_RATE = 4, 4, 2e-3
DISCOUNT, GAE_LAMBDA, CLIP = 0.99, 0.95, 0.2


def network(inputs, outputs):
    return nn.Sequential(
        nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, outputs)
    )


class Agent(nn.Module):
    def __init__(self, envs):
        super().__init__()
        (inputs,) = envs.single_observation_space.shape
        self.actor = network(inputs, envs.single_action_space.n)
        self.critic = network(inputs, 1)

    def policy(self, obs):
        return Categorical(logits=self.actor(obs), validate_args=False)

    def value(self, obs):
        return self.critic(obs).squeeze(-1)


@torch.no_grad()
def collect(envs, agent, obs):
    """Play STEPS steps. Return the last observation, the batch and the episodes' scores."""
    records, scores = [], []
    for _ in range(STEPS):
        action = agent.policy(obs).sample()
        next_obs, reward, terminated, truncated, info = envs.step(action)
        records.append((obs, action, reward, terminated, truncated, info["final_obs"]))
        scores.append(info["episode"]["r"][info["_episode"]])
        obs = next_obs
    seen, action, reward, terminated, truncated, reached = map(
        torch.stack, zip(*records, strict=True)
    )

    # An episode that ran out of time still has a future, so only termination zeroes the value.
    value = agent.value(seen)
    advantage = reward + DISCOUNT * ~terminated * agent.value(reached) - value
    goes_on = ~(terminated | truncated)
    for step in reversed(range(STEPS - 1)):
        advantage[step] += DISCOUNT * GAE_LAMBDA * goes_on[step] * advantage[step + 1]

    batch = seen, action, agent.policy(seen).log_prob(action), advantage, value + advantage
    return obs, [column.flatten(0, 1) for column in batch], torch.cat(scores)


def loss(agent, obs, action, old_log_prob, advantage, target):
    advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
    ratio = (agent.policy(obs).log_prob(action) - old_log_prob).exp()
    gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
    return 0.5 * (agent.value(obs) - target).square().mean() - gain.mean()


def learn(agent, optimizer, batch):
    for _ in range(EPOCHS):
        for rows in torch.randperm(NUM_ENVS * STEPS).chunk(MINIBATCHES):
            optimizer.zero_grad()
            loss(agent, *(column[rows] for column in batch)).backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
            optimizer.step()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.manual_seed(arguments.seed)
    torch.set_num_threads(1)  # the networks are too small to share out

    envs = shoal.torch.make(
        "CartPole-v1",
        NUM_ENVS,
        device=arguments.device,
        autoreset="same_step",
        wrappers=[
            wrappers.RecordEpisodeStatistics(),  # innermost, so that it sees the true rewards
            wrappers.NormalizeObservation(),
            wrappers.NormalizeReward(DISCOUNT),
        ],
    )
    agent = Agent(envs).to(envs.device)
    optimizer = torch.optim.Adam(agent.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, UPDATES)

    obs, _ = envs.reset(seed=arguments.seed)
    recent = []
    for update in range(1, UPDATES + 1):
        obs, batch, scores = collect(envs, agent, obs)
        learn(agent, optimizer, batch)
        schedule.step()
        recent.append(scores)
        if update % 10 == 0:
            print(
                f"{update * NUM_ENVS * STEPS:7} steps: mean return {torch.cat(recent).mean():.1f}"
            )
            recent.clear()


if __name__ == "__main__":
    main()
