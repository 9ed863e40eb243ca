"""Parses the README, docs/ and the docstrings into code blocks and links, for the tests."""

import ast
import functools
import re
from typing import NamedTuple

from support import ROOT

PAGES = ["README.md", *sorted(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md"))]
API = "docs/api.md"
FENCED = re.compile(r"^```(.*)\n((?s:.*?))^```\n", re.M)


class Block(NamedTuple):
    page: str
    language: str
    text: str


@functools.cache
def docstrings_with_code():
    """Return the docstrings that have a fenced block."""
    sources = [path.read_text() for path in sorted(ROOT.glob("python/**/*.py"))]
    nodes = (node for source in sources if "```" in source for node in ast.walk(ast.parse(source)))
    kinds = ast.Module | ast.ClassDef | ast.FunctionDef
    texts = (ast.get_docstring(node) or "" for node in nodes if isinstance(node, kinds))
    return [f"{text}\n" for text in texts if "```" in text]


def read(page):
    """Return a file's text. The API page also has the docstrings' code, for the tests to run."""
    return "\n".join([(ROOT / page).read_text(), *(docstrings_with_code() if page == API else ())])


def prose(page):
    """Return a page without its fenced code blocks."""
    return FENCED.sub("", read(page))


BLOCKS = [Block(page, *found) for page in PAGES for found in FENCED.findall(read(page))]


def blocks(page, language):
    return [block.text for block in BLOCKS if block[:2] == (page, language)]


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]


def code(page):
    """Return a page's inline code spans, and the lines of its code blocks."""
    lines = [line for block in BLOCKS if block.page == page for line in block.text.splitlines()]
    return re.findall(r"`([^`]+)`", prose(page)) + lines


def links(page):
    return re.findall(r"\]\(([^)]*)\)", re.sub(r"`[^`]+`", "code", prose(page)))
