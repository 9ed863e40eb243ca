"""Envs for the tests to load, as edits of two that work."""

from pathlib import Path

from support import ROOT

STARTER = (ROOT / "examples/starter.c").read_text()
DRIFT = Path(__file__).with_name("drift.c").read_text()
EVERY_SPACE = Path(__file__).with_name("every_space.c")


def write(path, text, *edits):
    """`edits` are an old text and its replacement, in turn."""
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new, 1)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path
