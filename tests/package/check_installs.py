"""Tests of installing Shoal as a user would, with pip or uv: the wheel, the sdist and git.

Each runs in a new environment outside the checkout. `make test-package` builds the files.
"""

import os
import runpy
import subprocess
import sys

import pytest
from uv import find_uv_bin

import manual
from support import ROOT

(WHEEL,) = (ROOT / "build/dist").glob("*.whl")
(SDIST,) = (ROOT / "build/dist").glob("*.tar.gz")
SOURCES = {"wheel": WHEEL, "sdist": SDIST, "git": f"git+{ROOT.as_uri()}"}
PINS = (ROOT / "constraints.txt").as_uri()
index_settings = runpy.run_path(str(ROOT / "noxfile.py"))["index_settings"]


def install_with_pip(folder, source):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    pins = {"PIP_CONSTRAINT": PINS, "PIP_BUILD_CONSTRAINT": PINS}  # older pips use the first twice
    command = [folder / "bin/pip", "install", "-q", source]
    subprocess.run(command, cwd=folder, env=os.environ | pins, check=True)


def install_with_uv(folder, source):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    options = ["-c", PINS, "--build-constraints", PINS, "--refresh-package", "shoal"]
    command = [find_uv_bin(), "pip", "install", "-q", "--python", folder, *options, source]
    subprocess.run(command, cwd=folder, env=os.environ | index_settings(), check=True)


INSTALLERS = {"pip": install_with_pip, "uv": install_with_uv}
WAYS = [("pip", "wheel"), ("pip", "sdist"), ("pip", "git"), ("uv", "wheel"), ("uv", "git")]


@pytest.mark.parametrize(("installer", "source"), WAYS)
def test_it_runs_without_jax(installer, source, tmp_path):
    def run(program, *arguments):
        return subprocess.check_output([tmp_path / program, *arguments], cwd=tmp_path, text=True)

    INSTALLERS[installer](tmp_path, SOURCES[source])
    assert "engine       ok" in run("bin/shoal", "doctor")
    assert "pip install 'shoal[jax]'" in run("bin/shoal", "doctor")
    code = (
        "import gymnasium; print(gymnasium.make_vec('shoal:shoal/CartPole-v1', 8).reset()[0].shape)"
    )
    assert run("bin/python", "-c", code) == "(8, 4)\n"
    assert run("bin/python", "-c", manual.blocks("README.md", "python")[0]) == "(256, 8)\n"
    run("bin/shoal", "new", "mine")
    assert "Mine-v0 passed" in run("bin/shoal", "check", "mine.c")
