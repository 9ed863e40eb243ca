"""A convolutional PPO plays an Atari game. Each rollout, env steps included, is one jitted scan."""

import argparse
import functools

import jax
import jax.numpy as jnp
import numpy as np
import optax
from tqdm import tqdm

import ppo
import shoal
from shoal.wrappers import RecordEpisodeStatistics

STEPS, EPOCHS, MINIBATCHES, LEARNING_RATE = 128, 4, 4, 2.5e-4
DISCOUNT, GAE_LAMBDA, CLIP, ENTROPY_BONUS = 0.99, 0.95, 0.1, 0.01
STRIDES = 4, 2, 1


def make_network(key, num_actions):
    shapes = [(8, 8, 4, 32), (4, 4, 32, 64), (3, 3, 64, 64), (7 * 7 * 64, 512)]
    shapes += [(512, num_actions), (512, 1)]
    layers = zip(jax.random.split(key, 6), [2**0.5] * 4 + [0.01, 1], shapes, strict=True)
    orthogonal = jax.nn.initializers.orthogonal
    return [(orthogonal(scale)(key, shape), jnp.zeros(shape[-1])) for key, scale, shape in layers]


def forward(network, obs):
    """Return the logits and the values, for uint8 observations of shape [n, 4, 84, 84]."""
    *convolutions, hidden, actor, critic = network
    x = obs.transpose(0, 2, 3, 1) / 255
    for (weights, bias), stride in zip(convolutions, STRIDES, strict=True):
        axes = "NHWC", "HWIO", "NHWC"
        x = jax.lax.conv_general_dilated(x, weights, (stride,) * 2, "VALID", dimension_numbers=axes)
        x = jax.nn.relu(x + bias)
    x = jax.nn.relu(x.reshape(len(x), -1) @ hidden[0] + hidden[1])
    return x @ actor[0] + actor[1], (x @ critic[0] + critic[1])[:, 0]


def collect(step, network, env, key):
    """Play STEPS steps in every env."""

    def play(env, key):
        handle, obs = env
        logits, value = forward(network, obs)
        action = jax.random.categorical(key, logits)
        handle, (next_obs, reward, terminated, truncated, info) = step(handle, action)
        record = obs, action, ppo.log_prob(logits, action), value, reward, terminated | truncated
        return (handle, next_obs), (*record, info)

    env, records = jax.lax.scan(play, env, jax.random.split(key, STEPS))
    obs, action, log_prob, value, reward, done, info = records
    next_value = jnp.concatenate([value[1:], forward(network, env[1])[1][None]])
    td_error = reward + DISCOUNT * jnp.where(done, 0, next_value) - value
    advantage = ppo.advantages(td_error, done, DISCOUNT * GAE_LAMBDA)
    return env, (obs, action, log_prob, advantage, advantage + value), ppo.ended(info)


def loss(network, obs, action, old_log_prob, advantage, target):
    logits, value = forward(network, obs)
    objective = ppo.clipped_objective(ppo.log_prob(logits, action) - old_log_prob, advantage, CLIP)
    entropy = -(jax.nn.softmax(logits) * jax.nn.log_softmax(logits)).sum(-1).mean()
    return ((value - target) ** 2).mean() / 4 - objective - ENTROPY_BONUS * entropy


def train(step, env, key, network, updates):
    """Yield, for each update, the total score of the games that ended, and their number."""
    rate = optax.linear_schedule(LEARNING_RATE, 0, updates * EPOCHS * MINIBATCHES)
    optimizer = optax.chain(optax.clip_by_global_norm(0.5), optax.adam(rate, eps=1e-5))
    learner = network, optimizer.init(network)
    play = jax.jit(functools.partial(collect, step))
    gradient_step = jax.jit(functools.partial(ppo.gradient_step, loss, optimizer))
    for _ in range(updates):
        key, play_key, shuffle_key = jax.random.split(key, 3)
        env, rollout, games = play(learner[0], env, play_key)
        # This is not a scan: on the CPU, a convolution's gradient is far slower inside one.
        for rows in ppo.shuffle(shuffle_key, rollout[1].size, EPOCHS, MINIBATCHES):
            learner = gradient_step(rollout, learner, rows)
        yield jax.device_get(games)


def describe(history):
    total, count = np.sum(history[-20:], axis=0)
    return (
        f"Mean score {total / count:.1f} over the last {count:.0f} games" if count else "No games"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("id", nargs="?", default="Breakout-v5")
    parser.add_argument("--steps", type=int, default=10_000_000, help="env steps in all")
    parser.add_argument("--num-envs", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", default="ppo_atari.png", help="where to save the curve")
    args = parser.parse_args()

    # The learner gets clipped rewards and an episode per life. The statistics are of whole games.
    rules = {"preset": "envpool", "episodic_life": True, "reward_clip": True}
    wrappers = [RecordEpisodeStatistics()]
    envs = shoal.make(args.id, args.num_envs, autoreset="same_step", wrappers=wrappers, **rules)
    obs, _ = envs.reset(seed=args.seed * args.num_envs)
    handle, _, _, step = envs.xla()
    network_key, key = jax.random.split(jax.random.key(args.seed))
    network = make_network(network_key, int(envs.single_action_space.n))
    updates = max(1, args.steps // (STEPS * args.num_envs))

    history = []
    bar = tqdm(train(step, (handle, obs), key, network, updates), "PPO", updates, unit="update")
    try:
        for games in bar:
            history.append(games)
            bar.set_postfix_str(describe(history), refresh=False)
    finally:  # Ctrl-C keeps the curve so far
        if history:
            ppo.plot(args.plot, args.id, STEPS * args.num_envs, *np.transpose(history))
            print(f"{describe(history)}. The learning curve is in {args.plot}.")


if __name__ == "__main__":
    main()
