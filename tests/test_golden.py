"""Every family still plays its golden trajectories, and opens its stored snapshots and pickles."""

import pickle
import re

import pytest

import golden
import shoal
from families import FAMILIES
from support import long_but

TRAJECTORIES = [(name, case) for name in FAMILIES for case in golden.trajectory_cases(name)]
STORED = [(name, case) for name, family in FAMILIES.items() for case in family.stored]
STORED_IDS = {case.id for _, case in STORED}
BRIEF = [(name, case) for name, case in TRAJECTORIES if case.options or case.id in STORED_IDS]
every_stored_case = pytest.mark.parametrize(("family", "case"), STORED, ids=str)


def check(family, kind, case, summary):
    """Compare with a case's records, and return this platform's. Others round differently."""
    records = golden.read_records(family, kind)[str(case)]
    for record in records.values():
        assert summary["early_norm"] == pytest.approx(record["early_norm"], rel=1e-6)
    platform = FAMILIES[family].describe_platform()
    if platform not in records:
        pytest.skip(f"the first steps agree, but no hash is stored for {platform}; see golden.py")
    assert summary["hash"] == records[platform]["hash"]
    return records[platform]


@pytest.mark.parametrize(("family", "case"), long_but(BRIEF, TRAJECTORIES), ids=str)
def test_trajectories_have_their_stored_hashes(family, case):
    check(family, "trajectories", case, golden.trajectory(case))


@pytest.mark.parametrize("family", FAMILIES)
def test_no_golden_record_has_lost_its_case(family):
    cases = {"trajectories": golden.trajectory_cases(family), "stored": FAMILIES[family].stored}
    for kind, own in cases.items():
        assert set(golden.read_records(family, kind)) == set(map(str, own))


@every_stored_case
def test_stored_snapshots_go_on_as_they_did(family, case):
    with golden.among_files(family):
        pool = golden.make_pool(case)
    pool.restore(shoal.Snapshot.from_bytes(golden.read_file(family, case, "snapshot")))
    check(family, "stored", case, golden.summarize(golden.play(pool)))


def check_env_key(family, case, key, stored):
    """Exported programs name their env by its key, in which only the layout's hash may change."""
    assert re.sub("layout=[0-9]+", "", key) == re.sub("layout=[0-9]+", "", stored)
    assert (key != stored) == (str(case) in FAMILIES[family].changed_layouts), (
        f"`changed_layouts` of tests/envs/{family}/family.py must list exactly the cases whose "
        "state, outputs or options have changed, as that makes their exported programs stale"
    )


@every_stored_case
def test_stored_pickles_go_on_as_they_did(family, case):
    with golden.among_files(family):
        envs, env = pickle.loads(golden.read_file(family, case, "pickle"))
        assert env == golden.make_pure(case)
    saved = envs.pool.snapshot()
    assert env.snapshot(env.restore(saved)) == saved
    record = check(family, "stored", case, golden.summarize(golden.play(envs.pool)))
    check_env_key(family, case, env._core.env_key(), record["env_key"])
