"""PPO learns a dm_control task from pixels. The frames are drawn inside each jitted update."""

import argparse
import functools
import time

import jax
import jax.numpy as jnp
import optax
from tqdm import tqdm

import ppo
import shoal
from shoal import wrappers

NUM_ENVS, STEPS, SIDE, REPEATS = 32, 64, 48, 4
EPOCHS, MINIBATCHES, LEARNING_RATE = 4, 16, 1e-3
DISCOUNT, GAE_LAMBDA, CLIP = 0.97, 0.9, 0.2
WRAPPERS = [
    wrappers.RecordEpisodeStatistics(),
    wrappers.ClipAction(),
    wrappers.RepeatAction(REPEATS),
    wrappers.FrameStackObservation(2),
]


def patches(images, side):
    """Cut images into squares. A layer on those is a convolution that is fast on a CPU too."""
    *batch, height, width, _ = images.shape
    squares = images.reshape(*batch, height // side, side, width // side, -1).swapaxes(-3, -2)
    return squares.reshape(*batch, height // side, width // side, -1)


def encode(params, obs):
    """Return features of the newest frame, and of its difference from the one before."""
    older, newest = (obs[..., index, :, :, :] / 64 for index in range(2))
    x = jnp.concatenate([newest - params["scenery"], newest - older], -1)
    for (weights, bias), side in zip(params["encoder"], (4, 2, SIDE // 8), strict=True):
        x = jax.nn.relu(patches(x, side) @ weights + bias)
    return x[..., 0, 0, :]


def evaluate(params, obs):
    """Return the mean action and the value."""
    features = encode(params | {"scenery": jax.lax.stop_gradient(params["scenery"])}, obs)
    value = ppo.forward(params["critic"], features)[..., 0]
    return ppo.forward(params["actor"], features), value


def log_prob(params, mean, action):
    return jax.scipy.stats.norm.logpdf(action, mean, jnp.exp(params["log_std"])).sum(-1)


def loss(params, obs, action, old_log_prob, advantage, target):
    mean, value = evaluate(params, obs)
    objective = ppo.clipped_objective(
        log_prob(params, mean, action) - old_log_prob, advantage, CLIP
    )
    return ((value - target) ** 2).mean() - objective


def update(step, optimizer, learner, env, key):
    """Collect one rollout, and run PPO's epochs on it."""
    params = learner[0]
    play_key, shuffle_key = jax.random.split(key)

    def play(env, noise):
        handle, obs = env
        mean, value = evaluate(params, obs)
        action = mean + jnp.exp(params["log_std"]) * noise
        handle, (next_obs, reward, terminated, truncated, info) = step(handle, action)
        final = jnp.where(terminated, 0, evaluate(params, info["final_obs"])[1])
        td_error = reward / REPEATS * 10 * (1 - DISCOUNT) + DISCOUNT * final - value
        played = obs, action, log_prob(params, mean, action)
        return (handle, next_obs), (
            played,
            value,
            td_error,
            terminated | truncated,
            ppo.ended(info),
        )

    noise = jax.random.normal(play_key, (STEPS, NUM_ENVS, len(params["log_std"])))
    env, (played, values, td_error, done, ended) = jax.lax.scan(play, env, noise)
    advantage = ppo.advantages(td_error, done, DISCOUNT * GAE_LAMBDA)
    batch = *played, advantage, advantage + values

    def gradient_step(learner, rows):
        return ppo.gradient_step(loss, optimizer, batch, learner, rows), None

    minibatches = ppo.shuffle(shuffle_key, NUM_ENVS * STEPS, EPOCHS, MINIBATCHES)
    return jax.lax.scan(gradient_step, learner, minibatches)[0], env, jnp.array(ended).sum(1)


def make_params(key, obs, outputs):
    keys = jax.random.split(key, 5)
    layers = [(4 * 4 * 6, 16), (2 * 2 * 16, 32), ((SIDE // 8) ** 2 * 32, 128)]
    return {
        "scenery": jnp.median(obs[:, -1], 0) / 64,  # subtracted, so that what moves stands out
        "encoder": [ppo.make_network(keys[i], sizes, 2**0.5)[0] for i, sizes in enumerate(layers)],
        "actor": ppo.make_network(keys[3], [128, 64, outputs], 0.01),
        "critic": ppo.make_network(keys[4], [128, 64, 1], 1),
        "log_std": jnp.full(outputs, -0.5, jnp.float32),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("id", nargs="?", default="BallInCupCatch-v1")
    parser.add_argument("--physics", default="mujoco", choices=["mujoco", "fast", "fast32"])
    parser.add_argument("--frames", type=int, default=300_000, help="frames to learn from")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", default="ppo_pixels.png", help="where to save the curve")
    args = parser.parse_args()
    start, updates = time.perf_counter(), max(1, args.frames // (NUM_ENVS * STEPS))

    options = {"from_pixels": True, "width": SIDE, "height": SIDE, "physics": args.physics}
    envs = shoal.make(args.id, NUM_ENVS, autoreset="same_step", wrappers=WRAPPERS, **options)
    obs, _ = envs.reset(seed=args.seed * NUM_ENVS)
    handle, _, _, step = envs.xla()

    params_key, *keys = jax.random.split(jax.random.key(args.seed), 1 + updates)
    params = make_params(params_key, obs, *envs.single_action_space.shape)
    rate = optax.linear_schedule(LEARNING_RATE, 0, updates * EPOCHS * MINIBATCHES)
    optimizer = optax.chain(optax.clip_by_global_norm(0.5), optax.adam(rate))
    learner, env, history = (params, optimizer.init(params)), (handle, obs), []

    run = jax.jit(functools.partial(update, step, optimizer))
    for key in (bar := tqdm(keys, "PPO")):
        learner, env, (total, count) = run(learner, env, key)
        history.append((total, count))
        if count:
            bar.set_postfix_str(f"mean return {total / count:.0f}", refresh=False)

    totals, counts = jnp.array(history).T
    ppo.plot(args.plot, f"{args.id} from pixels", NUM_ENVS * STEPS * REPEATS, totals, counts)
    if count := counts[-8:].sum():
        print(f"Mean return {totals[-8:].sum() / count:.1f} over the last {count:.0f} episodes.")
    else:
        print("No episode has ended of late.")
    print(f"Took {time.perf_counter() - start:.0f} s. The learning curve is in {args.plot}.")


if __name__ == "__main__":
    main()
