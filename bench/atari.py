"""The report for Atari: its tables and its plot in docs/performance.md."""

import statistics
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from tqdm import tqdm

import atari_cases as cases
import headline
import shoal
import startup
from figures import ROOT, Rates, machine, multiple
from ids import measured_by
from pages import fill, table
from shoal._families.atari import is_ale_id

TEN = [env_id.removesuffix("-v5") for env_id in measured_by("atari")]
GAMES = [i.removesuffix("-v5") for i in shoal.list_envs("atari") if not is_ale_id(i)]
STEPS_OF_TEN, STEPS_OF_OTHERS = 1024, 256
STARTUP_ID, STARTUP_ENVS = "Pong-v5", 256
PEERS = ["EnvPool", "ale-py"]
SPEED_HEADER = ["Shoal, k steps/s", *(f"vs {peer}" for peer in PEERS)]


def best(rates: Rates, library: str) -> float:
    return max(rate for name, rate in rates.items() if name.startswith(library))


def lead(rates: Rates, peer: str) -> float:
    return rates["Shoal"] / best(rates, peer)


def speed_row(title: str, games: list[Rates]) -> list[str]:
    speed = statistics.geometric_mean(rates["Shoal"] for rates in games)
    leads = (statistics.geometric_mean(lead(rates, peer) for rates in games) for peer in PEERS)
    return [title, f"{speed / 1e3:.1f}", *map(multiple, leads)]


def plot(speeds: dict[str, Rates], path: Path) -> None:
    games = sorted(speeds, key=lambda game: lead(speeds[game], "EnvPool"))
    figure, axis = plt.subplots(figsize=(15, 5.5), layout="constrained")
    axis.bar(games, [lead(speeds[game], "EnvPool") for game in games], label="vs EnvPool")
    ales = [lead(speeds[game], "ale-py") for game in games]
    axis.plot(games, ales, "o", color="C1", markersize=4, label="vs ale-py's AtariVectorEnv")
    axis.set(ylabel="Shoal's speed, as a multiple of the peer's", xlim=(-1, len(games)))
    axis.tick_params("x", labelrotation=90, labelsize=8)
    axis.grid(axis="y", alpha=0.3)
    axis.legend(loc="upper left")
    figure.savefig(path, dpi=90)


def main() -> None:
    speeds = {}
    for game in tqdm(GAMES, "peers"):
        steps = STEPS_OF_TEN if game in TEN else STEPS_OF_OTHERS
        speeds[game] = cases.against_peers(f"{game}-v5", steps, with_async=game in TEN)
    routes = [cases.by_route(f"{game}-v5", STEPS_OF_TEN) for game in tqdm(TEN, "routes")]
    routes.append(np.exp(np.log(routes).mean(axis=0)))
    costs = [
        [library, f"{cost['bytes'] / 1e3:.0f}", f"{cost['seconds']:.3g}"]
        for library in tqdm(("Shoal", "EnvPool"), "start-up")
        for cost in [startup.measure(library, STARTUP_ID, STARTUP_ENVS, cases.THREADS)]
    ]

    ten = [speed_row(game, [speeds[game]]) for game in TEN]
    ten.append(speed_row("geometric mean", [speeds[game] for game in TEN]))
    ten = [row + [f"{x:.2f}" for x in own] for row, own in zip(ten, routes, strict=True)]
    ranked = sorted(speeds, key=lambda game: lead(speeds[game], "EnvPool"))
    every = [speed_row(f"geometric mean of {len(GAMES)} games", list(speeds.values()))]
    every.append(speed_row(f"smallest lead: {ranked[0]}", [speeds[ranked[0]]]))
    every.append(speed_row(f"largest lead: {ranked[-1]}", [speeds[ranked[-1]]]))

    sections = {
        "atari_machine": machine("envpool", "ale-py"),
        "atari_ten": table(["", *SPEED_HEADER, "in jit", "async"], ten),
        "atari_all": table([f"Atari, {cases.NUM_ENVS} envs", *SPEED_HEADER], every),
        "atari_startup": table(
            [f"{STARTUP_ENVS} envs of {STARTUP_ID}", "kB per env", "seconds to make and reset"],
            costs,
        ),
    }
    fill(ROOT / "docs/performance.md", **sections)
    bests = [{name: best(speeds[game], name) for name in ("Shoal", *PEERS)} for game in TEN]
    headline.record("atari", f"{cases.NUM_ENVS} envs, NumPy loop", bests)
    plot(speeds, ROOT / "docs/envs/atari.png")
    print(*sections.values(), sep="\n\n")
