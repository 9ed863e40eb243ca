"""Compare every game with ALE and EnvPool at length, on all cores, and report every failure."""

import argparse
import collections
import multiprocessing
import sys
import tempfile
import traceback
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

from tqdm import tqdm

from envs.atari import checks
from envs.atari.lockstep import GAMES

FRAMES, POKED_FRAMES, FRAMES_PER_SETTING = 50_000, 5_000, 150
ENVPOOL_STEPS = 5_000
ROMS_PER_KIND, FRAMES_PER_ROM = 100, 40

# Each check returns what it counted.


def play(game, seed):
    # periodic resets, as some games rarely end
    resets = checks.play(game, FRAMES, seed, reset_every=FRAMES // 4 + 1)
    return {"frames of play": FRAMES, "resets": resets}


def play_poked(game, seed):
    resets = checks.play(game, POKED_FRAMES, seed + 1, poke_every=20, reset_every=1200)
    return {"frames with RAM poked": POKED_FRAMES, "resets": resets}


def play_settings(game, seed):
    count = checks.play_setting(game, 0, FRAMES_PER_SETTING, seed)
    for setting in range(1, count):
        checks.play_setting(game, setting, FRAMES_PER_SETTING, seed)
    return {"settings of mode and difficulty": count}


def play_beside_envpool(game, seed):
    ends = checks.play_beside_envpool(
        checks.ENVPOOL_IDS[game], ENVPOOL_STEPS, noop_max=1, seed=seed
    )
    return {"steps beside EnvPool": ENVPOOL_STEPS, "episodes beside EnvPool": int(ends)}


def play_roms(kind, seed):
    with tempfile.TemporaryDirectory() as folder:
        for index in range(ROMS_PER_KIND):
            checks.play_rom(Path(folder), kind, seed * ROMS_PER_KIND + index, FRAMES_PER_ROM)
    return {"generated ROMs": ROMS_PER_KIND}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help="such as space_invaders; default: all")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if unknown := set(args.games) - set(GAMES):
        parser.error(f"unknown games: {', '.join(sorted(unknown))}")

    jobs = [(play_roms, kind) for kind in checks.ROM_KINDS if not args.games]
    for check in (play_poked, play_settings, play_beside_envpool, play):
        jobs += [(check, game) for game in args.games or GAMES]

    totals, failures = collections.Counter(), 0
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as workers:
        names = {workers.submit(*job, args.seed): f"{job[0].__name__}({job[1]})" for job in jobs}
        for future in tqdm(as_completed(names), total=len(jobs)):
            if error := future.exception():
                failures += 1
                tqdm.write(f"FAILED {names[future]}: {traceback.format_exception_only(error)[0]}")
            else:
                totals.update(future.result())

    for name, total in totals.items():
        print(f"{total:12,} {name}")
    print(f"{failures} of {len(jobs)} checks failed, with seed {args.seed}.")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
