"""PPO trained on each physics and judged on the reference's, for docs/fast-physics.md."""

import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import matplotlib.pyplot as plt
import numpy as np
from tqdm import tqdm

from figures import ROOT, machine
from pages import DOCS, fill, table

sys.path.append(str(ROOT / "examples"))
import ppo_mujoco as example

IDS = ["HalfCheetah-v5", "WalkerWalk-v1"]
PHYSICS = ["mujoco", "fast", "fast32"]
SEEDS, UPDATES = 10, 480
EPISODES, EPISODE_STEPS = 4 * example.NUM_ENVS, 1000


class Run(NamedTuple):
    curve: np.ndarray  # rows of seconds since the start, and mean return
    own_returns: np.ndarray  # of the final policy, by episode
    reference_returns: np.ndarray


def judge(
    policy: Callable[[jax.Array], jax.Array], obs_rms: Any, env_id: str, physics: str
) -> np.ndarray:
    """Return the returns of a policy's mean actions, in episodes that it was not trained on."""
    envs, returns = example.freeze(example.make_envs(env_id, physics), obs_rms), []
    handle, _, _, step = envs.xla()

    def play(carry: Any, _: None) -> Any:
        handle, (obs, reward, *_) = step(carry[0], policy(carry[1]))
        return (handle, obs), reward

    episodes = jax.jit(lambda obs: jax.lax.scan(play, (handle, obs), length=EPISODE_STEPS)[1])
    for first in range(0, EPISODES, example.NUM_ENVS):
        returns += np.sum(episodes(envs.reset(seed=10_000 + first)[0]), 0).tolist()
    return np.array(returns)


def train(env_id: str, physics: str, seed: int) -> Run:
    start = time.perf_counter()
    envs = example.make_envs(env_id, physics)
    updates = [(time.perf_counter() - start, *own) for own in example.train(envs, UPDATES, seed)]
    curve = [(seconds, total / count) for seconds, _, total, count in updates if count]
    trained = updates[-1][1], envs.pool.get("obs_rms"), env_id
    return Run(np.array(curve), judge(*trained, physics), judge(*trained, "mujoco"))


def with_error(values: np.ndarray, sign: str = "") -> str:
    return f"{values.mean():{sign}.0f} ± {values.std(ddof=1) / len(values) ** 0.5:.0f}"


def row(env_id: str, physics: str, runs: list[Run]) -> list[str]:
    scores = np.array([run.reference_returns.mean() for run in runs])
    changes = np.concatenate([run.reference_returns - run.own_returns for run in runs])
    seconds = np.mean([run.curve[-1, 0] for run in runs])
    change = "" if physics == "mujoco" else with_error(changes, "+")
    return [f"{env_id}, {physics}", f"{seconds:.0f}", with_error(scores), change]


def plot(runs: dict[tuple[str, str], list[Run]]) -> None:
    figure, panels = plt.subplots(1, len(IDS), figsize=(10, 3.6), layout="constrained")
    for (env_id, physics), own in runs.items():
        panel, color = panels[IDS.index(env_id)], f"C{PHYSICS.index(physics)}"
        for run in own:
            panel.plot(*run.curve.T, color=color, alpha=0.25, linewidth=0.8)
        mean = np.mean([run.curve for run in own], 0)
        panel.plot(*mean.T, color=color, label=f'physics="{physics}"')
        panel.set(title=env_id, xlabel="wall time (s)", ylabel="mean return")
    panels[0].legend(loc="lower right")
    figure.savefig(DOCS / "fast-physics.png", dpi=100)


def main() -> None:
    runs = {(env_id, physics): [] for env_id in IDS for physics in PHYSICS}
    for seed, case in tqdm([(seed, case) for seed in range(SEEDS) for case in runs], "PPO"):
        runs[case].append(train(*case, seed))
    plot(runs)
    header = ["Trained on", "seconds", "return in the reference", "less that on its own physics"]
    scores = table(header, [row(*case, own) for case, own in runs.items()])
    fill(DOCS / "fast-physics.md", learning_machine=machine("mujoco"), learning=scores)
    print(scores)
