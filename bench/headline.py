"""Shoal's lead in each family: a table in docs/performance.md, and the README's chart of it.

Each report writes the rows of its own families.
"""

import statistics
from collections.abc import Iterable
from typing import NamedTuple

import matplotlib.pyplot as plt

from declarations import FAMILIES
from figures import Rates, multiple
from pages import DOCS, fill, read, table

PAGE, CHART = DOCS / "performance.md", DOCS / "lead.png"
HEADER = ["family", "measured as", "fastest peers", "lead", "least", "most"]


class Row(NamedTuple):
    family: str
    setting: str
    peers: str
    lead: float  # the geometric mean over the family's cases
    least: float
    most: float


def fastest_peer(rates: Rates) -> str:
    return max(rates.keys() - {"Shoal"}, key=rates.__getitem__)


def lead(rates: Rates) -> float:
    return rates["Shoal"] / rates[fastest_peer(rates)]


def summarise(family: str, setting: str, cases: list[Rates]) -> Row:
    leads = [lead(rates) for rates in cases]
    names = ", ".join(sorted(set(map(fastest_peer, cases)), key=str.lower))
    return Row(family, setting, names, statistics.geometric_mean(leads), min(leads), max(leads))


def read_rows() -> list[Row]:
    lines = (line[2:-2].split(" | ") for line in read(PAGE, "leads").splitlines()[2:])
    return [Row(*cells[:3], *(float(x.removesuffix("x")) for x in cells[3:])) for cells in lines]


def plot(rows: list[Row]) -> None:
    figure, axis = plt.subplots(figsize=(9, 0.9 + 0.32 * len(rows)), layout="constrained")
    names = [row.family for row in rows]
    axis.barh(names, [row.lead - 1 for row in rows], left=1, color="#7fb8e0")
    axis.hlines(names, [row.least for row in rows], [row.most for row in rows], color="#1b3a52")
    for place, row in enumerate(rows):
        label = f"{multiple(row.lead)} {row.peers}"
        axis.text(row.most * 1.08, place, label, verticalalignment="center")
    axis.axvline(1, color="black", linewidth=0.8)
    axis.set(xscale="log", xlabel="Shoal's speed, as a multiple of the fastest peer's")
    axis.set_xlim(right=6 * max(row.most for row in rows))
    axis.xaxis.set_major_formatter("{x:g}x")
    axis.spines[["top", "right"]].set_visible(False)
    axis.invert_yaxis()
    figure.savefig(CHART, dpi=100)
    plt.close(figure)


def record(family: str, setting: str, cases: Iterable[Rates], variant: str = "") -> None:
    """Write a family's row from the rates of Shoal and of its peers, and draw the chart again."""
    title = FAMILIES[family].bench.title or FAMILIES[family].docs.title
    new = summarise(f"{title}, {variant}" if variant else title, setting, list(cases))
    rows = [row for row in read_rows() if row.family != new.family]
    rows = sorted([*rows, new], key=lambda row: -row.lead)
    fill(PAGE, leads=table(HEADER, ([*row[:3], *map(multiple, row[3:])] for row in rows)))
    plot(rows)
