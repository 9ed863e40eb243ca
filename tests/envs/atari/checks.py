"""The comparisons that `make test` runs briefly and `make verify-atari` at length."""

import warnings

import numpy as np

from envs.atari import roms
from envs.atari.lockstep import GAMES, Lockstep
from shoal import _registry
from shoal._families.atari import is_ale_id
from shoal.compat import envpool as our_envpool
from support import assert_same

ENVPOOL_IDS = {
    e.implied["_game"]: e.id
    for e in _registry.ENTRIES.values()
    if e.family == "atari" and not is_ale_id(e.id)
}
ROM_KINDS = ["video", "stopping", "cpu", "noise"]


def play(game, frames, seed=0, **options):
    random = np.random.default_rng([seed, list(GAMES).index(game)])
    return Lockstep(game, seed).play(frames, random, **options)


def play_setting(game, setting, frames, seed=0):
    """Play one mode and difficulty, and return how many such settings the game has."""
    lockstep = Lockstep(game, seed, setting=setting)
    lockstep.play(frames, np.random.default_rng(seed), reset_every=2 * frames // 3)
    return len(lockstep.settings)


def play_rom(folder, kind, seed, frames):
    random = np.random.default_rng(seed)
    lockstep = Lockstep("tetris", seed, rom=roms.write(folder, kind, seed))
    for frame in range(1, frames + 1):
        # sparse bytes leave most objects off, which ALE draws by other code paths
        values = random.integers(256, size=64) * (random.random(64) < random.choice([0.1, 0.4, 1]))
        lockstep.poke(dict(enumerate(values)))
        if lockstep.step(random.integers(18)) or frame == frames // 2:
            lockstep.reset()


def play_beside_envpool(env_id, steps, flavour="gymnasium", num_envs=1, **options):
    """Require the results of EnvPool from compat.envpool, and return how many episodes ended."""
    import envpool

    with warnings.catch_warnings(action="ignore"):
        pools = [
            library.make(env_id, flavour, num_envs=num_envs, num_threads=1, **options)
            for library in (our_envpool, envpool)
        ]

    def compare(results, step):
        plain = [[*r[:3], *r[3][2:]] if flavour == "dm" else r for r in results]
        assert_same(*plain, path=f"{env_id} {options}, step {step}: ")

    compare([pool.reset() for pool in pools], 0)
    random, ends = np.random.default_rng(abs(options.get("seed", 0))), 0
    for step in range(1, steps + 1):
        actions = random.integers(pools[0].spec.action_space.n, size=num_envs)
        results = [pool.step(actions) for pool in pools]
        compare(results, step)
        ends += np.sum(results[0].last() if flavour == "dm" else results[0][2] | results[0][3])
    return ends
