"""Golden files: trajectory hashes, snapshots and pickles, which every later release must match.

Each family has them in `tests/envs/<family>/golden/`. `make golden` adds those of new ids and new
stored cases. It never rewrites one, because users have files and results like them.

A family's last bits may depend on the platform, so a case has a record for each platform. With
`--this-platform`, this script adds those of the present one. Do that on a tree that passes on a
platform that is already stored.
"""

import argparse
import contextlib
import functools
import gzip
import hashlib
import json
import pickle
import tempfile
from pathlib import Path

import jax
import numpy as np

import shoal
from envs.declaration import Case
from families import FAMILIES, FOLDER
from shoal._cli.moves import present_info
from shoal._env_base import describe

NUM_ENVS, STEPS, TIME_LIMIT = 2, 24, 9
EARLY_STEPS = 2  # before rounding errors can grow
FORMATS = {"snapshot": 2, "pickle": 1}  # the newest of each


def actions_at(pool, step):
    """Return a step's actions. A formula makes them, as NumPy's generators may change."""
    space = pool.single_action_space
    count = pool.num_envs * int(np.prod(space.shape))
    numbers = (np.arange(1, count + 1) * 7919 + step * 104729) ** 2 // 7 % 1009
    numbers = numbers.reshape(pool.num_envs, *space.shape)
    if describe(pool).has_mask:
        counts = present_info(pool)["legal_action_mask"].cumsum(-1)
        return (counts > numbers[:, None] % counts[:, -1:]).argmax(-1)
    if hasattr(space, "nvec"):
        return numbers % space.nvec
    return (numbers % space.n if hasattr(space, "n") else numbers / 512 - 1).astype(space.dtype)


def summarize(results):
    """Return a hash of every name, dtype, shape and bit, and the L1 norm of early observations."""
    digest = hashlib.sha256()
    for path, leaf in jax.tree.leaves_with_path(results):
        keys = [getattr(key, "key", getattr(key, "idx", None)) for key in path]
        if keys[-2:] == ["final_info", "elapsed_step"]:
            continue  # the first release, whose hashes are stored, did not report it
        digest.update(f"{keys} {leaf.dtype} {leaf.shape}".encode() + leaf.tobytes())
    early = jax.tree.leaves([result[0] for result in results[:EARLY_STEPS]])
    norm = sum(float(np.abs(leaf, dtype=float).sum()) for leaf in early)
    return {"hash": digest.hexdigest()[:32], "early_norm": float(f"{norm:.12g}")}


def play(pool, steps=STEPS):
    return [pool.step(actions_at(pool, step)) for step in range(steps)]


def make_pool(case, **options):
    return shoal.Pool(case.id, NUM_ENVS, max_episode_steps=TIME_LIMIT, **case.options, **options)


def make_pure(case):
    options = {"max_episode_steps": TIME_LIMIT, "autoreset": "next_step", "num_threads": 1}
    return shoal.jax.make(case.id, **options, **case.options)


def trajectory(case):
    """Summarize some episodes from a seeded reset."""
    pool = make_pool(case, autoreset="same_step")
    return summarize([pool.reset(seed=7), *play(pool)])


@contextlib.contextmanager
def among_files(family):
    """Work in a folder that has the files which a family's stored cases name."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        FAMILIES[family].write_files(Path(folder))
        yield


def trajectory_cases(family):
    """Return every id of a family, and its first id with each preset of the stored cases."""
    ids = shoal.list_envs(family)
    presets = {case.options.get("preset") for case in FAMILIES[family].stored} - {None}
    return [*map(Case, ids), *(Case(ids[0], {"preset": name}) for name in sorted(presets))]


def path_of(family, name):
    return FOLDER / family / "golden" / name


def read_records(family, kind):
    """Return the records of one kind, "trajectories" or "stored", by case and then by platform."""
    path, records = path_of(family, f"{kind}.jsonl"), {}
    for record in map(json.loads, path.read_text().splitlines() if path.exists() else []):
        records.setdefault(record["case"], {})[record["platform"]] = record
    return records


def file_of(family, case, kind):
    """Return a case's "snapshot" or "pickle", named by the newest format when it was stored."""
    paths = [path_of(family, f"{case}.{kind}{n + 1}.gz") for n in range(FORMATS[kind])]
    return next(filter(Path.exists, paths), paths[-1])


def read_file(family, case, kind):
    return gzip.decompress(file_of(family, case, kind).read_bytes())


def write_files(family, case):
    """Write a snapshot and a pickle from mid-episode."""
    envs = shoal.make(case.id, NUM_ENVS, max_episode_steps=TIME_LIMIT, **case.options)
    envs.reset(seed=7)
    play(envs.pool, 5)
    pickled = pickle.dumps((envs, make_pure(case)))
    for kind, data in ("snapshot", envs.pool.snapshot().to_bytes()), ("pickle", pickled):
        file_of(family, case, kind).write_bytes(gzip.compress(data, mtime=0))


def store(family, case):
    """Summarize what comes after a case's snapshot, which is written first if it is new."""
    if not file_of(family, case, "snapshot").exists():
        write_files(family, case)
    pool = make_pool(case)
    pool.restore(shoal.Snapshot.from_bytes(read_file(family, case, "snapshot")))
    return summarize(play(pool)) | {"env_key": make_pure(case)._core.env_key()}


def add_missing(family, kind, cases, record, for_this_platform):
    path_of(family, "").mkdir(exist_ok=True)
    known, platform = read_records(family, kind), FAMILIES[family].describe_platform()
    with path_of(family, f"{kind}.jsonl").open("a") as file:
        for case in cases:
            platforms = known.get(str(case), ())
            if not platforms or (for_this_platform and platform not in platforms):
                line = {"case": str(case), "platform": platform} | record(case)
                print(json.dumps(line), file=file)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--this-platform", action="store_true")
    for_this_platform = parser.parse_args().this_platform
    for name, family in FAMILIES.items():
        with among_files(name):
            add_missing(name, "trajectories", trajectory_cases(name), trajectory, for_this_platform)
            record = functools.partial(store, name)
            add_missing(name, "stored", family.stored, record, for_this_platform)


if __name__ == "__main__":
    main()
