"""The report for the envs with players: their table in docs/performance.md.

Every contender plays legal moves that were drawn beforehand, on a twin of its own. Shoal and
EnvPool reset the games that end. Pgx and JaxMARL do not, which is their fastest way.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

import shoal
from figures import ROOT, machine, multiple, ratio
from keyed import leads, measure_families
from pages import fill, table
from shoal._cli import bench
from shoal._cli.moves import draw_legal, play_legal_moves
from shoal._env_base import describe
from shoal.compat import pgx as shoal_pgx

NUM_ENVS, THREADS, ROUNDS = 1024, 2, 7
RUNS = 2 * ROUNDS  # each round may have an untimed run before the timed one
WARM_UP_STEPS = 64  # so that the games are past their openings
# Without resets, these are over for most of a scan. So Pgx also plays them with its auto_reset.
SHORT_GAMES = "pgx/kuhn_poker", "pgx/leduc_holdem", "pgx/tic_tac_toe"
ENVPOOL_IDS = {"pgx/2048": "Play2048-v1", "mpe2/simple_spread_v4": "MPE2/SimpleSpread-v3"}


def in_turn(
    name: str, play: Callable[[Any], object], runs: list[Any], steps: int
) -> bench.Contender:
    """Return a contender that plays the next of `runs` each time. It warms up on the spare ones."""
    left = iter(runs)
    for _ in range(len(runs) - RUNS):
        play(next(left))
    return bench.Contender(name, lambda: play(next(left)), steps * NUM_ENVS)


def count_moves(steps: int) -> int:
    return (math.ceil(WARM_UP_STEPS / steps) + RUNS) * steps


def our_moves(env_id: str, count: int, autoreset: str) -> Any:
    pool = shoal.Pool(env_id, NUM_ENVS, autoreset=autoreset)
    pool.reset(seed=0)
    if describe(pool).has_mask:
        return play_legal_moves(pool, count, np.random.default_rng(0))
    return bench.draw_actions(env_id, NUM_ENVS, count)


def scanning(
    name: str, step: Callable[[Any, Any], Any], carry: Any, inputs: Any, steps: int
) -> bench.Contender:
    """Return a contender that scans `step` over the next `steps` inputs, and donates its carry."""
    rollout = jax.jit(lambda *both: jax.lax.scan(step, *both), donate_argnums=0)
    carry = jax.tree.map(lambda leaf: jax.numpy.array(np.asarray(leaf)), carry)

    def play(own: Any) -> None:
        nonlocal carry
        carry, _ = jax.block_until_ready(rollout(carry, own))

    starts = range(0, len(jax.tree.leaves(inputs)[0]), steps)
    runs = [jax.tree.map(operator.itemgetter(slice(i, i + steps)), inputs) for i in starts]
    return in_turn(name, play, jax.device_put(runs), steps)


def looping(name: str, step: Callable[[Any], object], moves: Any, steps: int) -> bench.Contender:
    def play(own: Any) -> None:
        for row in own:
            _ = step(row)

    return in_turn(name, play, [moves[i : i + steps] for i in range(0, len(moves), steps)], steps)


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
    return scanning("scan", step, (state, shown(first)), moves, steps)


def our_loop(env_id: str, steps: int) -> bench.Contender:
    pool = bench.shoal_envs(env_id, NUM_ENVS, THREADS).pool
    moves = our_moves(env_id, count_moves(steps), "next_step")
    return looping("loop", pool.step, moves, steps)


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
        return looping("EnvPool", envs.step, moves, steps)

    moves, random = [], np.random.default_rng(0)
    for _ in range(count_moves(steps)):
        moves.append(draw_legal(info["legal_action_mask"][np.argsort(info["env_id"])], random))
        info = twin.step(moves[-1])[-1]
    return looping("EnvPool", envs.step, moves, steps)


def pgx_scan(env_id: str, steps: int, resets: bool = False) -> bench.Contender:
    import pgx
    from pgx.experimental import auto_reset

    name = env_id.removeprefix("pgx/")
    env, twin = pgx.make(name), shoal_pgx.make(name)
    their_step, twins_step = (auto_reset(e.step, e.init) if resets else e.step for e in (env, twin))
    twins_step = jax.jit(jax.vmap(twins_step))
    # Pgx's shogi would take minutes to warm up, and its cost does not depend on the position
    count = RUNS * steps if name == "shogi" else count_moves(steps)
    keys = jax.random.split(jax.random.PRNGKey(0), (1 + count, NUM_ENVS))
    state, moves, random = twin.init(keys[0]), [], np.random.default_rng(0)
    for key in keys[1:]:
        moves.append(draw_legal(np.asarray(state.legal_action_mask), random))
        state = twins_step(state, moves[-1], key)

    def step(state: Any, inputs: Any) -> Any:
        state = jax.vmap(their_step)(state, *inputs)
        return state, (state.rewards, state.terminated)

    start = jax.jit(jax.vmap(env.init))(keys[0])
    return scanning(
        "resetting" if resets else "reference", step, start, (np.stack(moves), keys[1:]), steps
    )


def jaxmarl_scan(env_id: str, steps: int) -> bench.Contender:
    from jaxmarl.environments.mpe import SimpleSpreadMPE

    env = SimpleSpreadMPE()
    keys = jax.random.split(jax.random.PRNGKey(0), (1 + count_moves(steps), NUM_ENVS))
    actions = np.moveaxis(bench.draw_actions(env_id, NUM_ENVS, count_moves(steps)), -1, 0)

    def step(carry: Any, inputs: Any) -> Any:
        obs, state, rewards, ends, _ = jax.vmap(env.step_env)(inputs[1], carry[1], inputs[0])
        return (obs, state), (rewards, ends["__all__"])

    start = jax.vmap(env.reset)(keys[0])
    return scanning(
        "reference", step, start, (dict(zip(env.agents, actions, strict=True)), keys[1:]), steps
    )


def measure(env_id: str) -> dict[str, Any]:
    is_costly = describe(shoal.Pool(env_id)).step_nanos >= 500
    # Where a peer takes fewer steps in a run, each step takes it a millisecond or more.
    steps, jax_steps, envpool_steps = (16, 2, 2) if is_costly else (128, 128, 32)
    jax_peer = pgx_scan if env_id in shoal.list_envs("pgx") else jaxmarl_scan
    contenders = [our_scan(env_id, steps), our_loop(env_id, steps)]
    contenders += [envpool_loop(env_id, envpool_steps, n) for n in ([2] if is_costly else [1, 2])]
    contenders.append(jax_peer(env_id, jax_steps))
    contenders += [pgx_scan(env_id, jax_steps, resets=True)] if env_id in SHORT_GAMES else []
    rates = bench.race(contenders, ROUNDS, seconds=1e-9)  # one timed run in each round
    return {"rates": rates, "machine": machine("pgx", "jaxmarl", "envpool")}


def main() -> None:
    found = measure_families("games")
    rows = []
    for env_id, own in found.items():
        rates = own["rates"]
        rows.append(
            [
                env_id,
                f"{rates['scan'] / 1e6:.3g}",
                *map(multiple, leads(rates)),
                ratio(rates, "resetting", "scan"),
            ]
        )
    header = [f"{NUM_ENVS} envs", "scan, M steps/s", "vs Pgx or JaxMARL", "vs EnvPool"]
    header += ["vs the faster", "NumPy loop vs EnvPool", "vs Pgx with resets"]
    sections = {
        "games_machine": next(iter(found.values()))["machine"],
        "games": table(header, rows),
    }
    fill(ROOT / "docs/performance.md", **sections)
    print(*sections.values(), sep="\n\n")
