"""The report for a scan that donates nothing, on each instruction set from AVX2 up."""

import os
from unittest import mock

import shoal
from classic import HEADLINE_ID, SPEED_HEADER, speed_row
from classic_cases import ROUNDS
from figures import ROOT, Rates, machine
from pages import fill, table
from shoal._cli import bench
from shoal._env_base import describe

NUM_ENVS = 4096


def race(isa: str) -> Rates:
    with mock.patch.dict(os.environ, SHOAL_ISA=isa):
        return bench.race(bench.scan_contenders(HEADLINE_ID, NUM_ENVS, donates=False), ROUNDS)


def main() -> None:
    widest = describe(shoal.Pool(HEADLINE_ID)).isa
    isas = [widest, "avx2"] if widest == "avx512" else [widest]
    speeds = {isa: race(isa) for isa in isas}
    rows = [speed_row(isa, rates)[:4] for isa, rates in speeds.items()]
    sections = {
        "plain_machine": machine("envpool", "gymnax"),
        "plain": table([f"{HEADLINE_ID}, {NUM_ENVS} envs", *SPEED_HEADER[:3]], rows),
    }
    fill(ROOT / "docs/performance.md", **sections)
    print(*sections.values(), sep="\n\n")
