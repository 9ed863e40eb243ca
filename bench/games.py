"""The report for the envs with players: their table in docs/performance.md.

Every contender plays legal moves that were drawn beforehand, on a twin of its own. Shoal and
EnvPool reset the games that end. Pgx and JaxMARL do not, which is their fastest way.
"""

import itertools
import json
import sys
from collections.abc import Callable, Iterator
from typing import Any

import jax
import numpy as np
from tqdm import tqdm

import shoal
from declarations import FAMILIES
from figures import ROOT, machine, multiple, ratio
from keyed import measure_apart
from pages import fill, table
from shoal._cli import bench
from shoal._cli.moves import draw_legal, play_legal_moves
from shoal._env_base import describe
from shoal.compat import pgx as shoal_pgx

NUM_ENVS, THREADS, ROUNDS = 1024, 2, 7
WARM_UP_STEPS = 64  # so that the games are past their openings
# Without resets, these are over for most of a scan. So Pgx also plays them with its auto_reset.
SHORT_GAMES = "pgx/kuhn_poker", "pgx/leduc_holdem", "pgx/tic_tac_toe"
ENVPOOL_IDS = {"pgx/2048": "Play2048-v1", "mpe2/simple_spread_v4": "MPE2/SimpleSpread-v3"}


def in_turn(name: str, play: Callable[[Any], object], moves: Any, steps: int) -> bench.Contender:
    """Return a contender whose runs each play the next `steps` moves, once it has warmed up."""
    runs: Iterator[Any] = (moves[i : i + steps] for i in itertools.count(0, steps))
    for _ in range(WARM_UP_STEPS // steps):
        play(next(runs))
    return bench.Contender(name, lambda: play(next(runs)), steps * NUM_ENVS)


def count_moves(steps: int) -> int:
    return (WARM_UP_STEPS // steps + ROUNDS + 1) * steps


def our_moves(env_id: str, count: int, autoreset: str) -> Any:
    pool = shoal.Pool(env_id, NUM_ENVS, autoreset=autoreset)
    pool.reset(seed=0)
    if describe(pool).has_mask:
        return play_legal_moves(pool, count, np.random.default_rng(0))
    return bench.draw_actions(env_id, NUM_ENVS, count)


def scanning(step: Callable[[Any, Any], Any], carry: Any) -> Callable[[Any], None]:
    """Return what scans `step` over some inputs. The carry has the observation and any mask."""
    rollout = jax.jit(lambda *both: jax.lax.scan(step, *both), donate_argnums=0)
    carry = jax.tree.map(jax.numpy.array, carry)

    def play(inputs: Any) -> None:
        nonlocal carry
        carry, _ = jax.block_until_ready(rollout(carry, inputs))

    return play


def our_scan(env_id: str, steps: int) -> bench.Contender:
    env = shoal.jax.make(env_id, num_threads=THREADS)

    def shown(timestep: Any) -> Any:
        return timestep.obs, [
            timestep.info.get(key) for key in ("current_player", "legal_action_mask")
        ]

    def step(carry: Any, moves: Any) -> Any:
        state, timestep = env.step(carry[0], moves)
        return (state, shown(timestep)), (timestep.reward, timestep.terminated)

    state, first = env.reset(seed=np.arange(NUM_ENVS))
    moves = our_moves(env_id, count_moves(steps), "same_step")
    return in_turn("scan", scanning(step, (state, shown(first))), moves, steps)


def looping(step: Callable[[Any], object]) -> Callable[[Any], None]:
    def play(moves: Any) -> None:
        for row in moves:
            _ = step(row)

    return play


def our_loop(env_id: str, steps: int) -> bench.Contender:
    pool = bench.shoal_envs(env_id, NUM_ENVS, THREADS).pool
    moves = our_moves(env_id, count_moves(steps), "next_step")
    return in_turn("loop", looping(pool.step), moves, steps)


def envpool_loop(env_id: str, steps: int, threads: int) -> bench.Contender:
    """Return EnvPool's loop. Its results come in any order, but it takes actions in that of ids."""
    import envpool

    words = env_id.removeprefix("pgx/").split("_")
    name = ENVPOOL_IDS.get(env_id, "".join(map(str.capitalize, words)) + "-v1")
    envs, twin = (
        envpool.make_gymnasium(name, num_envs=NUM_ENVS, num_threads=count)
        for count in (threads, THREADS)
    )
    envs.reset()
    info = twin.reset()[1]
    if "legal_action_mask" not in info:
        actions = bench.draw_actions(env_id, NUM_ENVS, count_moves(steps))
        ids = np.arange(NUM_ENVS, dtype=np.int32)
        players = ids.repeat(actions.shape[-1])
        moves = [
            {"players.action": row.ravel(), "env_id": ids, "players.env_id": players}
            for row in actions
        ]
        return in_turn("EnvPool", looping(envs.step), moves, steps)

    moves, random = [], np.random.default_rng(0)
    for _ in range(count_moves(steps)):
        moves.append(draw_legal(info["legal_action_mask"][np.argsort(info["env_id"])], random))
        info = twin.step(moves[-1])[-1]
    return in_turn("EnvPool", looping(envs.step), moves, steps)


def from_the_start(
    name: str, step: Callable[[Any, Any], Any], start: Any, inputs: Any
) -> bench.Contender:
    """Return a JAX peer's scan. It has no branches under vmap, so its openings cost no less."""
    rollout = jax.jit(lambda *both: jax.lax.scan(step, *both))
    inputs = jax.device_put(inputs)
    steps = len(inputs[1]) * NUM_ENVS
    return bench.Contender(name, lambda: jax.block_until_ready(rollout(start, inputs)), steps)


def pgx_scan(env_id: str, steps: int, resets: bool = False) -> bench.Contender:
    import pgx
    from pgx.experimental import auto_reset

    name = env_id.removeprefix("pgx/")
    env, twin = pgx.make(name), shoal_pgx.make(name)
    their_step, twins_step = (auto_reset(e.step, e.init) if resets else e.step for e in (env, twin))
    twins_step = jax.jit(jax.vmap(twins_step))
    keys = jax.random.split(jax.random.PRNGKey(0), (1 + steps, NUM_ENVS))
    state, moves, random = twin.init(keys[0]), [], np.random.default_rng(0)
    for key in keys[1:]:
        moves.append(draw_legal(np.asarray(state.legal_action_mask), random))
        state = twins_step(state, moves[-1], key)

    def step(state: Any, inputs: Any) -> Any:
        state = jax.vmap(their_step)(state, *inputs)
        return state, (state.rewards, state.terminated)

    start = jax.jit(jax.vmap(env.init))(keys[0])
    return from_the_start(
        "resetting" if resets else "JAX", step, start, (np.stack(moves), keys[1:])
    )


def jaxmarl_scan(env_id: str, steps: int) -> bench.Contender:
    from jaxmarl.environments.mpe import SimpleSpreadMPE

    env = SimpleSpreadMPE()
    keys = jax.random.split(jax.random.PRNGKey(0), (1 + steps, NUM_ENVS))
    actions = np.moveaxis(bench.draw_actions(env_id, NUM_ENVS, steps), -1, 0)

    def step(carry: Any, inputs: Any) -> Any:
        obs, state, rewards, ends, _ = jax.vmap(env.step_env)(inputs[1], carry[1], inputs[0])
        return (obs, state), (rewards, ends["__all__"])

    start = jax.tree.map(np.asarray, jax.vmap(env.reset)(keys[0]))
    return from_the_start(
        "JAX", step, start, (dict(zip(env.agents, actions, strict=True)), keys[1:])
    )


def measure(env_id: str) -> dict[str, Any]:
    is_costly = describe(shoal.Pool(env_id)).step_nanos >= 500
    our_steps, their_steps = (16, 2) if is_costly else (256, 32)
    jax_peer = pgx_scan if env_id in shoal.list_envs("pgx") else jaxmarl_scan
    contenders = [our_scan(env_id, our_steps), our_loop(env_id, our_steps)]
    contenders += [envpool_loop(env_id, their_steps, n) for n in ([2] if is_costly else [1, 2])]
    contenders.append(jax_peer(env_id, their_steps))
    contenders += [pgx_scan(env_id, their_steps, resets=True)] if env_id in SHORT_GAMES else []
    rates = bench.race(contenders, ROUNDS, seconds=1e-9)  # one run in each round
    return {"rates": rates, "machine": machine("pgx", "jaxmarl", "envpool")}


def main() -> None:
    ids = [i for own in FAMILIES.values() if own.bench.report == "games" for i in own.bench.ids]
    found = {env_id: measure_apart(env_id, __file__) for env_id in tqdm(ids, "games")}
    rows = []
    for env_id, own in found.items():
        rates = own["rates"]
        peers = rates["JAX"], rates["EnvPool"]
        leads = [*(rates["scan"] / peer for peer in (*peers, max(peers))), rates["loop"] / peers[1]]
        rows.append(
            [
                env_id,
                f"{rates['scan'] / 1e6:.3g}",
                *map(multiple, leads),
                ratio(rates, "resetting", "scan"),
            ]
        )
    header = [f"{NUM_ENVS} envs", "scan, M steps/s", "vs Pgx or JaxMARL", "vs EnvPool"]
    header += ["vs the faster", "NumPy loop vs EnvPool", "vs Pgx with resets"]
    sections = {"games_machine": found[ids[0]]["machine"], "games": table(header, rows)}
    fill(ROOT / "docs/performance.md", **sections)
    print(*sections.values(), sep="\n\n")


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1])))
