"""The sources of working envs, and a way to write edited copies for the tests to load."""

from pathlib import Path

from support import ROOT

STARTER = (ROOT / "examples/starter.c").read_text()
DRIFT = Path(__file__).with_name("drift.c").read_text()
EVERY_SPACE = Path(__file__).with_name("every_space.c")


def write(path, text, *edits):
    """Write `text` to `path`, after `edits`: alternately an old text and its replacement."""
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new, 1)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path
