"""The README's table of speeds. Each report writes its own rows."""

from figures import ROOT, Rates, multiple
from pages import fill, table

README = ROOT / "README.md"
HEADER = ["", "Shoal, steps/s", "vs EnvPool", "vs the fastest other peer"]


def count(rate: float) -> str:
    return f"{rate / 1e6:.3g} M" if rate >= 1e6 else f"{rate / 1e3:.3g} k"


def record(title: str, rates: Rates) -> None:
    """Write the row that has this title, or else add it."""
    ours, others = rates["Shoal"], rates.keys() - {"Shoal", "EnvPool"}
    other = max(others, key=rates.__getitem__, default=None)
    lead = f"{multiple(ours / rates[other])} {other}" if other else ""
    lines = README.read_text().split("<!-- headline -->\n")[1].split("<!-- end -->")[0].splitlines()
    old = (line[2:-2].split(" | ") for line in lines[2:])
    rows = {row[0]: row for row in old}
    rows[title] = [title, count(ours), multiple(ours / rates["EnvPool"]), lead]
    fill(README, headline=table(HEADER, sorted(rows.values())))
