"""Tests of each way to install Shoal with pip, as a user would: the wheel, the sdist and git.

Each runs in a new environment outside the checkout. `make test-package` builds the files.
"""

import subprocess
import sys

import pytest

import manual
from support import ROOT

(WHEEL,) = (ROOT / "build/dist").glob("*.whl")
(SDIST,) = (ROOT / "build/dist").glob("*.tar.gz")
SOURCES = {"wheel": WHEEL, "sdist": SDIST, "git": f"git+{ROOT.as_uri()}"}


@pytest.mark.parametrize("source", SOURCES)
def test_it_runs_without_jax(source, tmp_path, monkeypatch):
    for variable in ("PIP_CONSTRAINT", "PIP_BUILD_CONSTRAINT"):  # older pips use the first for both
        monkeypatch.setenv(variable, (ROOT / "constraints.txt").as_uri())

    def run(program, *arguments):
        return subprocess.check_output([tmp_path / program, *arguments], cwd=tmp_path, text=True)

    subprocess.run([sys.executable, "-m", "venv", tmp_path], check=True)
    run("bin/pip", "install", "-q", SOURCES[source])
    assert "engine       ok" in run("bin/shoal", "doctor")
    assert "pip install 'shoal[jax]'" in run("bin/shoal", "doctor")
    code = (
        "import gymnasium; print(gymnasium.make_vec('shoal:shoal/CartPole-v1', 8).reset()[0].shape)"
    )
    assert run("bin/python", "-c", code) == "(8, 4)\n"
    assert run("bin/python", "-c", manual.blocks("README.md", "python")[0]) == "(256, 8)\n"
    run("bin/shoal", "new", "mine")
    assert "Mine-v0 passed" in run("bin/shoal", "check", "mine.c")
