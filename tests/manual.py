"""Parses the README and docs/ into code blocks, links and anchors, for the tests."""

import re
from typing import NamedTuple

from support import ROOT

PAGES = ["README.md", *sorted(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md"))]
FENCED = re.compile(r"^```(.*)\n((?s:.*?))^```\n", re.M)


class Block(NamedTuple):
    page: str
    language: str
    text: str


def read(page):
    return (ROOT / page).read_text()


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


def anchors(page):
    """Return the anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
