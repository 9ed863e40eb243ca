"""The example, and every Python snippet in the docs."""

import re
import subprocess
import sys

import pytest

from support import ROOT, run_python

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SNIPPETS = {
    page.name: snippets
    for page in PAGES
    if (snippets := re.findall(r"```python\n(.*?)```", page.read_text(), re.S))
}


def test_ppo_learns_cartpole(tmp_path):
    command = [sys.executable, ROOT / "examples/ppo_cartpole.py"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert float(re.search(r"Mean return ([\d.]+)", printed)[1]) >= 475
    assert (tmp_path / "ppo_cartpole.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("page", SNIPPETS)
def test_snippets_run(page):
    assert run_python("\n".join([*SNIPPETS[page], "print('done')"])).endswith("done\n")
