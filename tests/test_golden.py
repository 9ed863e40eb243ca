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


def is_from_this_platform(family, record):
    return record["platform"] == FAMILIES[family].describe_platform()


def check(family, summary, record):
    """Compare with a golden record. Another platform rounds differently, so its hash differs."""
    assert summary["early_norm"] == pytest.approx(record["early_norm"], rel=1e-6)
    if is_from_this_platform(family, record):
        assert summary["hash"] == record["hash"]


@pytest.mark.parametrize(("family", "case"), long_but(BRIEF, TRAJECTORIES), ids=str)
def test_trajectories_have_their_stored_hashes(family, case):
    check(family, golden.trajectory(case), golden.read_records(family, "trajectories")[str(case)])


@pytest.mark.parametrize("family", FAMILIES)
def test_no_golden_record_has_lost_its_case(family):
    cases = {"trajectories": golden.trajectory_cases(family), "stored": FAMILIES[family].stored}
    for kind, own in cases.items():
        assert set(golden.read_records(family, kind)) == set(map(str, own))


@every_stored_case
def test_stored_snapshots_go_on_as_they_did(family, case):
    with golden.among_files(family):
        pool = golden.make_pool(case)
    pool.restore(shoal.Snapshot.from_bytes(golden.read_file(family, case, "snapshot1")))
    record = golden.read_records(family, "stored")[str(case)]
    check(family, golden.summarize(golden.play(pool)), record)


def check_env_key(family, case, key, stored):
    """Exported programs name their env by its key, in which only the layout's hash may change."""
    assert re.sub("layout=[0-9]+", "", key) == re.sub("layout=[0-9]+", "", stored)
    assert (key != stored) == (case.id in FAMILIES[family].changed_layouts), (
        f"`changed_layouts` of tests/envs/{family}/family.py must list exactly the ids whose "
        "state, outputs or options have changed, as that makes their exported programs stale"
    )


@every_stored_case
def test_stored_pickles_go_on_as_they_did(family, case):
    with golden.among_files(family):
        envs, env = pickle.loads(golden.read_file(family, case, "pickle1"))
        assert env == golden.make_pure(case)
    saved, record = envs.pool.snapshot(), golden.read_records(family, "stored")[str(case)]
    assert env.snapshot(env.restore(saved)) == saved
    check(family, golden.summarize(golden.play(envs.pool)), record)
    if is_from_this_platform(family, record):
        check_env_key(family, case, env._core.env_key(), record["env_key"])
