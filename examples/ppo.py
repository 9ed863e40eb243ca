"""The parts of PPO that the examples share. A rollout's arrays have the axes [step, env, ...]."""

import jax
import jax.numpy as jnp
import matplotlib.pyplot as plt
import numpy as np
import optax
from PIL import Image

CURVE_POINTS = 200  # at most; a longer run pools neighbouring updates


def make_network(key, sizes, last_scale):
    """Return an MLP's (weights, bias) pairs, with orthogonal initialisation."""
    scales = [2**0.5] * (len(sizes) - 2) + [last_scale]
    layers = zip(jax.random.split(key, len(scales)), scales, sizes[:-1], sizes[1:], strict=True)
    orthogonal = jax.nn.initializers.orthogonal
    return [(orthogonal(scale)(key, (m, n)), jnp.zeros(n)) for key, scale, m, n in layers]


def forward(network, x):
    for weights, bias in network[:-1]:
        x = jnp.tanh(x @ weights + bias)
    return x @ network[-1][0] + network[-1][1]


def log_prob(logits, action):
    return jnp.take_along_axis(jax.nn.log_softmax(logits), action[..., None], -1)[..., 0]


def ended(info):
    """Return the total return and the number of ended episodes, by RecordEpisodeStatistics."""
    return info["episode"]["r"].sum(), info["_episode"].sum()


def advantages(td_error, done, decay):
    """Generalised advantage estimation: the decayed sum of TD errors to the episode's end."""

    def accumulate(later, now):
        advantage = now[0] + decay * jnp.where(now[1], 0, later)
        return advantage, advantage

    return jax.lax.scan(accumulate, jnp.zeros_like(td_error[0]), (td_error, done), reverse=True)[1]


def clipped_objective(log_ratio, advantage, clip):
    """PPO's clipped surrogate objective, to be maximised, on normalised advantages."""
    advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
    ratio = jnp.exp(log_ratio)
    return jnp.minimum(ratio * advantage, jnp.clip(ratio, 1 - clip, 1 + clip) * advantage).mean()


def shuffle(key, size, epochs, minibatches):
    """Return the rows of each minibatch in turn, for a rollout of `size` env steps."""
    rows = jnp.tile(jnp.arange(size), (epochs, 1))
    rows = jax.random.permutation(key, rows, axis=1, independent=True)
    return rows.reshape(epochs * minibatches, -1)


def gradient_step(loss, optimizer, rollout, learner, rows):
    """Take one step on `loss(params, *minibatch)`. The learner is (params, optimizer state)."""
    params, opt_state = learner
    grads = jax.grad(loss)(params, *(x.reshape(-1, *x.shape[2:])[rows] for x in rollout))
    updates, opt_state = optimizer.update(grads, opt_state)
    return optax.apply_updates(params, updates), opt_state


def plot(path, env_id, steps_per_update, total_returns, episodes, goal=None, algorithm="PPO"):
    """Draw the mean return of the episodes that ended in each update, for one run or several."""
    updates = episodes.shape[-1]
    starts = np.linspace(0, updates, min(updates, CURVE_POINTS), endpoint=False, dtype=int)
    steps = steps_per_update * np.append(starts[1:], updates) / 1e6
    pooled = (np.add.reduceat(np.atleast_2d(x), starts, axis=1) for x in (total_returns, episodes))
    plt.figure(figsize=(7, 4), layout="constrained")
    for run, (totals, counts) in enumerate(zip(*pooled, strict=True)):
        label = f"seed {run}" if episodes.ndim > 1 else "training episodes"
        plt.plot(steps[counts > 0], totals[counts > 0] / counts[counts > 0], label=label)
    if goal is not None:
        plt.axhline(goal, color="grey", linestyle="--", label=f"solved ({goal:g})")
    plt.gca().set(xlabel="env steps (millions)", ylabel="mean return", xlim=(0, None))
    plt.title(f"{algorithm} on {env_id}, stepped by Shoal inside jax.jit")
    plt.legend(loc="lower right")
    plt.savefig(path, dpi=120)


def film(envs, policy, seed):
    """Play one episode in a batch of one env, and yield the frame before each step."""
    obs, _ = envs.reset(seed=seed)
    has_ended = False
    while not has_ended:
        yield envs.render()[0]
        obs, _, terminated, truncated, _ = envs.step(np.asarray(policy(obs)))
        has_ended = terminated[0] or truncated[0]


def save_gif(path, frames, fps):
    first, *rest = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=rest, duration=round(1000 / fps), loop=0)
