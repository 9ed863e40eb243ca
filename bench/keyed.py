"""The report for the envs whose references take JAX keys: their tables in docs/performance.md.

Each id is measured in a process of its own, which has compiled nothing yet.
"""

import functools
import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import numpy as np
from tqdm import tqdm

import headline
import shoal
from declarations import FAMILIES
from figures import ROOT, machine, multiple
from ids import families_of
from pages import fill, table
from processes import run_apart
from shoal._cli import bench

NUM_ENVS, THREADS, ROUNDS = 1024, 2, 9
STEPS, CRAFTAX_STEPS = 32, 8  # in one loop or scan
WARM_UP_STEPS = 1024  # so that the envs are spread over their episodes, and resets are counted
LARGE_OBS_BYTES = 4e6  # of all the envs


def is_craftax(env_id: str) -> bool:
    return env_id in shoal.list_envs("craftax")


def make_ours(env_id: str) -> Any:
    from shoal.compat import craftax, gymnax

    if is_craftax(env_id):
        return craftax.make_craftax_env_from_name(env_id, auto_reset=True)
    return gymnax.make(env_id, six_values=True)[0]


def make_reference(env_id: str) -> Any:
    """Return the reference. Craftax's never resets, which is faster than any way that does."""
    if is_craftax(env_id):
        from craftax.craftax_env import make_craftax_env_from_name

        return make_craftax_env_from_name(env_id, auto_reset=False)
    import gymnax

    return gymnax.make(env_id)[0]


def start(env: Any, actions: Any) -> tuple[Callable[[Any, Any], Any], Any, Any]:
    """Return a vmapped step, the first (state, obs), and the actions with keys drawn beforehand."""
    keys = jax.random.split(jax.random.PRNGKey(0), actions.shape[:2])
    reset, step = (
        jax.vmap(functools.partial(method, params=env.default_params))
        for method in (env.reset, env.step)
    )
    obs, state = jax.jit(reset)(keys[0])

    def carrying(carry: Any, inputs: Any) -> Any:
        obs, state, reward, *flags, _ = step(inputs[1], carry[0], inputs[0])
        return (state, obs), (reward, flags[-1])

    return carrying, (state, obs), jax.device_put((actions, keys))


def carrying_scan(
    name: str, step: Callable[[Any, Any], Any], carry: Any, inputs: Any
) -> bench.Contender:
    """Return a scan that carries each observation to the next step, as a policy's loop does."""

    # The keys change from scan to scan, or else every reset would make one of a few worlds.
    @functools.partial(jax.jit, donate_argnums=0)
    def rollout(carry: Any, actions: Any, keys: Any) -> Any:
        return *jax.lax.scan(step, carry, (actions, keys)), keys + np.uint32(1)

    actions, keys = inputs

    def run() -> None:
        nonlocal carry, keys
        carry, _, keys = jax.block_until_ready(rollout(carry, actions, keys))

    return bench.Contender(name, run, actions.shape[0] * NUM_ENVS)


def through_handle(name: str, envs: Any, obs: Any, actions: Any) -> bench.Contender:
    handle, _, _, step = envs.xla()

    def carrying(carry: Any, inputs: Any) -> Any:
        handle, (obs, reward, terminated, *_) = step(carry[0], inputs[0])
        return (handle, obs), (reward, terminated)

    return carrying_scan(
        name, carrying, (handle, obs), (jax.device_put(actions), np.zeros(len(actions), np.uint32))
    )


def warmed(contender: bench.Contender) -> bench.Contender:
    for _ in range(WARM_UP_STEPS * NUM_ENVS // contender.steps):
        contender.run()
    return contender


def first_scan(name: str, env: Any, actions: Any) -> tuple[bench.Contender, float]:
    """Return a scan, and the seconds that its reset, its compilation and its first run took."""
    began = time.perf_counter()
    contender = carrying_scan(name, *start(env, actions))
    contender.run()
    return contender, time.perf_counter() - began


def measure(env_id: str) -> dict[str, Any]:
    jax.block_until_ready(jax.random.key(0))  # starts the backend
    actions = bench.draw_actions(env_id, NUM_ENVS, CRAFTAX_STEPS if is_craftax(env_id) else STEPS)
    ours, our_seconds = first_scan("scan", make_ours(env_id), actions)
    theirs, their_seconds = first_scan("reference", make_reference(env_id), actions)
    contenders = [ours, bench.loop("loop", bench.shoal_envs(env_id, NUM_ENVS, THREADS), actions)]
    for envs in bench.envpools(env_id, NUM_ENVS):
        contenders.append(warmed(bench.loop("EnvPool", envs, actions)))
        contenders.append(through_handle("EnvPool", envs, envs.step(actions[0])[0], actions))
    contenders[:2] = map(warmed, contenders[:2])
    rates = bench.race([*contenders, theirs], ROUNDS, 0.1)
    described = machine("gymnax", "craftax", "envpool")
    return {"rates": rates, "seconds": [our_seconds, their_seconds], "machine": described}


def has_large_obs(env_id: str) -> bool:
    obs, _ = shoal.Pool(env_id).reset(seed=0)
    return NUM_ENVS * sum(leaf.nbytes for leaf in jax.tree.leaves(obs)) >= LARGE_OBS_BYTES


def closest_run(report: str, env_id: str) -> dict[str, Any]:
    """Return the run in which Shoal leads by least, of those with each heap that a peer may prefer.

    Keeping the heap spares EnvPool the page faults of large results, but its threads then share it.
    """
    ways = [False, True] if has_large_obs(env_id) else [False]
    runs = [run_apart(f"{report}:measure", env_id, keeps_heap=way) for way in ways]
    return min(runs, key=lambda run: leads(run["rates"]).over_faster)


def measure_families(report: str) -> dict[str, Any]:
    """Run a report's `measure` on each id of its families, and record each family's lead."""
    found = {}
    for family in families_of(report):
        ids, reference = tqdm(FAMILIES[family].bench.ids, family), FAMILIES[family].bench.jax_peer
        own = {env_id: closest_run(report, env_id) for env_id in ids}
        cases = [
            {"Shoal": rates["scan"], reference: rates["reference"], "EnvPool": rates["EnvPool"]}
            for rates in (each["rates"] for each in own.values())
        ]
        headline.record(family, f"{NUM_ENVS} envs, scan", cases)
        found |= own
    return found


class Leads(NamedTuple):
    """The scan's lead over each peer and over the faster, and the NumPy loop's over EnvPool."""

    over_reference: float
    over_envpool: float
    over_faster: float
    of_loop: float


def leads(rates: dict[str, float]) -> Leads:
    peers = rates["reference"], rates["EnvPool"]
    return Leads(*(rates["scan"] / peer for peer in (*peers, max(peers))), rates["loop"] / peers[1])


def main() -> None:
    found = measure_families("keyed")
    rows = [
        [
            env_id,
            f"{own['rates']['scan'] / 1e6:.3g}",
            *map(multiple, leads(own["rates"])),
            "{:.1f}, {:.1f}".format(*own["seconds"]),
        ]
        for env_id, own in found.items()
    ]
    games = [leads(found[env_id]["rates"]) for env_id in shoal.list_envs("minatar")]
    means = map(statistics.geometric_mean, np.transpose(games))
    rows.append(["MinAtar's geometric mean", "", *map(multiple, means), ""])
    header = [f"{NUM_ENVS} envs", "scan, M steps/s", "vs the reference", "vs EnvPool"]
    header += ["vs the faster", "NumPy loop vs EnvPool", "first scan, s: Shoal's, the reference's"]
    sections = {
        "keyed_machine": next(iter(found.values()))["machine"],
        "keyed": table(header, rows),
    }
    fill(ROOT / "docs/performance.md", **sections)
    print(*sections.values(), sep="\n\n")
