"""The report of `make bench-gpu`: jitted scans on a GPU, beside the peers that are installed."""

import os

import jax
import numpy as np

import pixel_speed
import shoal
from figures import ROOT, Rates, machine, ratio
from pages import fill, table
from shoal._cli import bench

ROUNDS, SECONDS = 7, 0.3
PEERS = {"EnvPool": "envpool", "gymnax": "gymnax"}
GAMES, GAME_ENVS = ["Pong-v5", "Breakout-v5", "BeamRider-v5"], 256
CART, CART_ENVS = "CartPole-v1", 65536


def pure(name: str, env_id: str, num_envs: int, **options: object) -> bench.Contender:
    env = shoal.jax.make(env_id, **options)
    state, _ = env.reset(seed=np.arange(num_envs))
    return bench.scan(name, env.step, state, bench.draw_actions(env_id, num_envs), 1)


def game(env_id: str, num_envs: int) -> Rates:
    contenders = [*bench.scan_contenders(env_id, num_envs), pure("pure", env_id, num_envs)]
    return bench.race(contenders, ROUNDS, SECONDS)


def cartpole(num_envs: int) -> Rates:
    contenders = [
        pure("Shoal", CART, num_envs, resident=True),
        pure("host", CART, num_envs, resident=False),
    ]
    if bench.is_installed("gymnax"):
        contenders.append(bench.gymnax_scan(CART, bench.draw_actions(CART, num_envs), 1))
    return bench.race(contenders, ROUNDS, SECONDS)


def row(case: str, rates: Rates, peer: str, of: str = "Shoal") -> list[str]:
    lead = (
        f"{ratio(rates, peer, of)} {peer}" if peer in rates else f"{PEERS[peer]} is not installed"
    )
    cells = [case, f"{rates[of]:.3g}", lead]
    print(*cells, sep=" | ", flush=True)
    return cells


def pixel_rows() -> list[list[str]]:
    """Race frames from the CPU with EnvPool's from OpenGL, in a Python loop."""
    if not bench.is_installed("dm_control"):
        return [["from pixels", "", "dm_control is not installed"]]
    os.environ.setdefault("MUJOCO_GL", "egl")
    return [
        row(
            f"{env_id}, {pixel_speed.NUM_ENVS} envs from pixels, a Python loop",
            rates,
            "EnvPool",
            "fast",
        )
        for env_id in pixel_speed.IDS
        for rates in [pixel_speed.race(env_id, 0)]
    ]


def main() -> None:
    # On JAX 0.11 this pass repeats a call with effects that has no barriers, such as EnvPool's.
    if jax.__version_info__[:2] == (0, 11):
        flags = os.getenv("XLA_FLAGS", "")
        os.environ["XLA_FLAGS"] = f"{flags} --xla_gpu_enable_dynamic_slice_fusion=false"
    rates = cartpole(CART_ENVS)
    rows = [
        row(f"{CART}, {CART_ENVS} envs, resident", rates, "gymnax"),
        row(f"{CART}, {CART_ENVS} envs, on the host", rates, "gymnax", "host"),
    ]
    for env_id in GAMES:
        rates = game(env_id, GAME_ENVS)
        rows.append(row(f"{env_id}, {GAME_ENVS} envs, handle", rates, "EnvPool"))
        rows.append(row(f"{env_id}, {GAME_ENVS} envs, pure", rates, "EnvPool", "pure"))
    rows += pixel_rows()

    installed = [name for name in PEERS.values() if bench.is_installed(name)]
    card = f"{jax.devices()[0].device_kind}; {machine(*installed)}"
    figures = f"{card}\n\n{table(['Scan', 'steps/s', 'lead'], rows)}"
    fill(ROOT / "docs/performance.md", gpu=figures)
    print(f"\n{figures}")


if __name__ == "__main__":
    main()
