"""Writes generated tables and measured figures into marked sections of the docs."""

from collections.abc import Iterable
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def family_page(family: str) -> Path:
    return DOCS / "envs" / f"{family}.md"


def family_picture(family: str) -> Path:
    return DOCS / "envs" / "pictures" / f"{family}.png"


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    """Return a Markdown table whose columns after the first are aligned right."""
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def read(path: Path, name: str) -> str:
    """Return the text between <!-- name --> and the next <!-- end -->."""
    return path.read_text().split(f"<!-- {name} -->")[1].split("<!-- end -->")[0].strip()


def fill(path: Path, **sections: str) -> None:
    """Replace the text between each <!-- name --> and the next <!-- end -->."""
    text = path.read_text()
    for name, content in sections.items():
        start, rest = text.split(f"<!-- {name} -->")
        text = f"{start}<!-- {name} -->\n{content}\n{rest[rest.index('<!-- end -->') :]}"
    path.write_text(text)
