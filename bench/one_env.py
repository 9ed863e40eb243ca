"""One env from `gymnasium.make`, against the reference's, for docs/one-env.md."""

import ale_py  # noqa: F401  # registers its ids
import gymnasium
from tqdm import tqdm

from figures import machine, ratio
from pages import DOCS, fill, table
from shoal._cli import bench
from shoal._registry import gymnasium_id

IDS = ["CartPole-v1", "FrozenLake-v1", "ALE/Pong-v5", "BreakoutNoFrameskip-v4", "HalfCheetah-v5"]
STEPS, ROUNDS = 256, 25


def contender(name: str, env: gymnasium.Env) -> bench.Contender:
    """Return a loop of steps, with a reset after each episode."""
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(STEPS)]

    def run() -> None:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return bench.Contender(name, run, STEPS)


def row(env_id: str, wrapper: type[gymnasium.Wrapper] | None = None) -> list[str]:
    ids = {"Shoal": gymnasium_id(env_id), "reference": env_id}
    envs = {name: gymnasium.make(own) for name, own in ids.items()}
    contenders = [contender(name, wrapper(env) if wrapper else env) for name, env in envs.items()]
    rates = bench.race(contenders, ROUNDS)
    label = f"{env_id}, under `{wrapper.__name__}`" if wrapper else env_id
    return [label, f"{1e6 / rates['Shoal']:.1f}", ratio(rates, "reference")]


def main() -> None:
    rows = [row(env_id) for env_id in tqdm(IDS, "one env")]
    rows.append(row("BreakoutNoFrameskip-v4", gymnasium.wrappers.AtariPreprocessing))
    speeds = table(["One env", "Shoal, µs a step", "vs the reference"], rows)
    fill(DOCS / "one-env.md", machine=machine("gymnasium", "ale-py", "mujoco"), speed=speeds)
    print(speeds)
