"""Every family in the catalog has all of its parts. A failure says what to add, and where."""

import collections
import importlib.util
import re

import pytest

import golden
import shoal
from families import CATALOG, FAMILIES, FOLDER
from shoal import _core
from shoal._env_base import describe
from support import ROOT

every_family = pytest.mark.parametrize("name", CATALOG)


def declared(name):
    assert name in FAMILIES, f"write tests/envs/{name}/family.py; envs/declaration.py describes it"
    return FAMILIES[name]


def check_ids(name, field, ids):
    assert ids, f"tests/envs/{name}/family.py gives no id in `{field}`"
    foreign = set(ids) - set(shoal.list_envs(name))
    assert not foreign, f"`{field}` of tests/envs/{name}/family.py has ids from outside it"


def test_the_catalog_has_every_folder_of_envs_under_its_name():
    folders = {path.name for path in (ROOT / "src/envs").iterdir() if path.is_dir()}
    misnamed = set(CATALOG) - folders
    assert not misnamed, "in an ids.c, give each id the name of its folder as its family"
    unlisted = folders - set(CATALOG)
    assert not unlisted, "add these to `set(families ...)` in CMakeLists.txt"


def test_the_catalog_lists_no_id_twice():
    counts = collections.Counter(listing["id"] for listing in _core.catalog())
    repeated = [env_id for env_id, count in counts.items() if count > 1]
    assert not repeated, "rename these in their ids.c, as only the first of each can be made"


@every_family
def test_it_has_a_python_package(name):
    package = f"shoal._families.{name}"
    assert importlib.util.find_spec(package), f"write python/shoal/_families/{name}/__init__.py"
    assert hasattr(importlib.import_module(package), "FAMILY"), f"define FAMILY in {package}"
    assert importlib.import_module(package).FAMILY.reference, f"set `reference` in {package}"


@every_family
def test_it_has_contract_cases(name):
    cases = declared(name).contract
    check_ids(name, "contract", [case.id for case in cases])
    assert not cases[0].options, f"the first contract case of {name} must need no options"


@every_family
def test_it_has_golden_files(name):
    stored = declared(name).stored
    check_ids(name, "stored", [case.id for case in stored])
    for kind, cases in ("trajectories", golden.trajectory_cases(name)), ("stored", stored):
        missing = set(map(str, cases)) - set(golden.read_records(name, kind))
        assert not missing, f"run `make golden` to add these to tests/envs/{name}/golden"


@every_family
def test_its_plain_envs_name_their_members(name):
    with golden.among_files(name):
        for case in declared(name).stored:
            first = describe(golden.make_pool(case)).state[0]
            assert first.parts or (first.name, first.dtype) != ("state", "uint8"), (
                f"list the `parts` of {case.id}'s struct, or its snapshots will be raw bytes"
            )


@every_family
def test_it_has_fuzz_cases(name):
    path = FOLDER / name / "cases.c"  # fuzz/test_any_input.c checks its list
    assert path.exists(), f"write tests/envs/{name}/cases.c; envs/cases.h describes it"
    if "needs_python" in path.read_text():
        check_ids(name, "fuzzed_from_python", declared(name).fuzzed_from_python)


@every_family
def test_it_has_a_docs_page(name):
    page = ROOT / f"docs/envs/{name}.md"
    assert page.exists(), f"write docs/envs/{name}.md"
    sections = ["ids", "speed"] if declared(name).bench.report == "generic" else ["ids"]
    for section in sections:
        assert re.search(f"<!-- {section} -->.*?<!-- end -->", page.read_text(), re.S), (
            f"docs/envs/{name}.md needs the lines <!-- {section} --> and <!-- end -->"
        )


@every_family
def test_it_has_benchmark_ids(name):
    bench = declared(name).bench
    check_ids(name, "bench", bench.ids)
    assert (ROOT / f"bench/{bench.report}.py").exists(), f"bench/ has no {bench.report}.py"
