"""Playing one env beside MPE2's, and comparing every result."""

import collections

import numpy as np

import shoal
from envs.mpe2.reference import PaddedEnv

IDS = shoal.list_envs("mpe2")
# For doubles. An observation may be further off by one float32 rounding.
ATOL = 1e-13

SIGHTED = ["adversary", "collect_treasure", "push", "spread", "tag", "world_comm"]
SIGHTS = [
    {"num_agent_neighbors": 2, "num_landmark_neighbors": 1, "radius": 1.1},
    {"num_agent_neighbors": 1, "num_landmark_neighbors": 2, "radius": 1.1, "knn_mode": "masked"},
    {"num_agent_neighbors": 9},
    {"num_landmark_neighbors": 9},
    {"radius": 0.8},
    {"knn_mode": "masked"},
    {"radius": 0.8, "knn_mode": "masked"},
    {"num_agent_neighbors": 9, "num_landmark_neighbors": 1, "knn_mode": "masked"},
]
# Each task's options, other than those of sight and those that all tasks have.
VARIANTS = [
    ("adversary", {"N": 1}),
    ("adversary", {"N": 4}),
    ("collect_treasure", {"num_collectors": 1, "num_deposits": 1, "num_treasures": 1}),
    ("collect_treasure", {"num_collectors": 2, "num_deposits": 6, "num_treasures": 9}),
    ("formation", {"N": 1, "terminate_on_success": True}),
    ("formation", {"N": 9}),
    ("line", {"N": 1, "terminate_on_success": True}),
    ("line", {"N": 9}),
    ("reference", {"local_ratio": 0.2}),
    ("spread", {"N": 1, "terminate_on_success": True}),
    ("spread", {"N": 5, "local_ratio": 0.9}),
    ("spread", {"curriculum": True}),
    ("tag", {"num_good": 3, "num_adversaries": 1, "num_obstacles": 0}),
    ("tag", {"num_good": 0, "terminate_on_success": True}),
    ("tag", {"num_adversaries": 0, "num_obstacles": 5}),
    ("tag", {"curriculum": True, "terminate_on_success": True}),
    ("world_comm", {"num_good": 1, "num_adversaries": 1, "num_food": 1, "num_forests": 0}),
    ("world_comm", {"num_good": 3, "num_adversaries": 0, "num_obstacles": 0, "num_forests": 5}),
]


def id_of(task):
    (env_id,) = (each for each in IDS if f"{task}_v" in each)
    return env_id


def random_policy(pair, random):
    """Return random actions. Continuous ones overshoot their bounds, and fill the padding too."""
    space = pair.theirs.action_space
    return (
        random.uniform(-0.3, 1.3, space.shape)
        if pair.is_continuous
        else random.integers(space.nvec)
    )


def seeking_policy(pair, random):
    """Steer each agent to an entity, which brings contacts, catches and deliveries."""
    actions, world = random_policy(pair, random), pair.theirs.raw.world
    for index, agent in enumerate(world.agents):
        if not agent.movable:
            continue
        target = world.entities[-1 - (index + pair.episodes) % len(world.entities)]
        if getattr(agent, "holding", None) is not None:
            target = world.agents[world.num_collectors + agent.holding]
        # without the noise, two that seek each other can meet at exactly one point, and give NaN
        aim = target.state.p_pos + random.normal(0, 0.01, 2)
        x, y = aim - agent.state.p_pos - 0.3 * agent.state.p_vel
        strengths = np.array([0, -x, x, -y, y])
        if pair.is_continuous:
            actions[index, :5] = 5 * strengths
        else:
            actions[index] += strengths.argmax() - actions[index] % 5
    return actions


class Pair:
    """An env of Shoal's and one of MPE2's. `worst` has the largest differences so far."""

    def __init__(self, env_id, **options):
        self.ours = shoal.make(env_id, 1, autoreset="disabled", **options)
        self.pool, self.theirs = self.ours.pool, PaddedEnv(env_id, **options)
        self.is_continuous = options.get("continuous_actions", False)
        self.episodes, self.worst = 0, collections.defaultdict(float)
        assert list(self.pool.players) == self.theirs.players
        assert self.ours.single_observation_space == self.theirs.observation_space
        assert self.ours.single_action_space == self.theirs.action_space

    def compare(self, name, ours, theirs):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), name
        difference = np.abs(ours - theirs)
        rounding = np.spacing(np.abs(theirs)) if name == "obs" else 0
        assert (difference <= ATOL + rounding).all(), (name, ours, theirs)
        self.worst[name] = max(self.worst[name], float(difference.max()))

    def compare_state(self, obs, their_obs):
        self.compare("obs", obs[0], their_obs)
        world = self.theirs.raw.world
        for name, entities in ("p_pos", world.entities), ("p_vel", world.agents):
            theirs = np.array([getattr(entity.state, name) for entity in entities])
            self.compare(name, self.pool.get(name)[0], theirs)

    def reset(self, seed=None):
        obs, info = self.ours.reset(seed=seed)
        assert "benchmark_data" not in info
        self.compare_state(obs, self.theirs.reset(seed=seed)[0])
        self.episodes += 1

    def step(self, actions):
        """Step both, and return the rewards and the two flags."""
        obs, rewards, terminated, truncated, info = self.ours.step(actions[None])
        their_obs, their_rewards, *flags, their_info = self.theirs.step(actions)
        self.compare_state(obs, their_obs)
        self.compare("reward", rewards[0], their_rewards)
        assert [terminated[0], truncated[0]] == flags
        assert ("benchmark_data" in info) == bool(their_info)
        for key, value in their_info.items():
            self.compare(key, info[key][0], value)
        return rewards[0], *flags

    def place(self, positions):
        """Move the first entities of both, and stop the agents."""
        world = self.theirs.raw.world
        for entity, position in zip(world.entities, positions, strict=False):
            entity.state.p_pos = np.array(position, float)
        for agent in world.agents:
            agent.state.p_vel = np.zeros(2)
        everywhere = [entity.state.p_pos for entity in world.entities]
        self.pool.set({"p_pos": everywhere, "p_vel": np.zeros((len(world.agents), 2))})
        self.compare_state(self.pool.observe(), self.theirs.observe())

    def wait(self):
        return self.step(np.zeros(len(self.theirs.players), int))

    def play(self, episodes, seed=0, dtype=np.float32):
        """Play from one seed, by each policy in turn, and return every step's rewards."""
        random, rewards = np.random.default_rng(seed), []
        for episode in range(episodes):
            self.reset(None if episode else seed)
            policy, flags = random_policy if episode % 2 else seeking_policy, []
            while not any(flags):
                actions = policy(self, random)
                reward, *flags = self.step(actions.astype(dtype) if self.is_continuous else actions)
                rewards.append(reward)
        return np.array(rewards)
