"""Tests of the pages in docs/envs/: each has a picture, and explains every option."""

import importlib
import re

import pytest

import manual
from families import FAMILIES
from support import ROOT

# The families whose pages link to another's for the options that they share.
SHARES_OPTIONS_WITH = {"babyai": "minigrid", "dm_control": "mujoco"}

# The sections of Atari's page that explain an id's own options, and the options that select them.
ATARI_SECTIONS = {
    "ALE/Pong-v5": ("ALE/Pong-v5", {}),
    "Pong-v5": ("Pong-v5", {}),
    "Gymnasium's wrappers": ("Pong-v5", {"preset": "gymnasium"}),
    "ale-py's vector env": ("Pong-v5", {"preset": "ale"}),
    "Stable-Baselines3": ("Pong-v5", {"preset": "sb3"}),
}


def explained_in(text):
    """Return the code spans under "Option" in each table whose last column is "Meaning"."""
    tables = re.findall(r"\| Option \| Meaning \|\n.*\n((?:\|.*\n)+)", text)
    rows = [line.split("|") for table in tables for line in table.splitlines()]
    assert all(meaning.strip() for *_, meaning, _ in rows)
    return {span for *_, options, _, _ in rows for span in re.findall(r"`([^`]+)`", options)}


def listed_options(page):
    """Return the names of the options, params and reset options in a page's tables of ids."""
    section = re.search(r"<!-- ids -->(.*?)<!-- end -->", manual.read(page), re.S)[1]
    # the name of a field of an observation is followed by its space, and an id has other characters
    return set(re.findall(r"`(\w+)(?:=[^`]*`|`(?=,| \||\n))", section))


@pytest.mark.parametrize("family", FAMILIES)
def test_every_option_is_explained(family):
    pages = [f"docs/envs/{name}.md" for name in (family, SHARES_OPTIONS_WITH.get(family, family))]
    explained = {span.partition("=")[0] for p in pages for span in explained_in(manual.read(p))}
    listed = listed_options(pages[0])
    assert listed
    assert listed - explained == set()


@pytest.mark.parametrize("title", ATARI_SECTIONS)
def test_ataris_tables_have_each_presets_options_and_defaults(title, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    env_id, options = ATARI_SECTIONS[title]
    facts = importlib.import_module("list_envs").read_facts(env_id, **options)
    _, *parts = re.split(r"^#+ (.*)", manual.prose("docs/envs/atari.md"), flags=re.M)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    explained = explained_in(sections["Options"]) | explained_in(sections[title])
    assert explained == {"preset", *(text.split("`")[1] for text in facts.options)}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_small_picture_is_on_the_page_and_in_the_gallery(family):
    picture = f"pictures/{family}.png"
    assert picture in manual.links(f"docs/envs/{family}.md")
    assert f"envs/{picture}" in manual.links("docs/envs.md")
    assert (ROOT / "docs/envs" / picture).stat().st_size < 60_000
