"""The wheels that cibuildwheel's settings select. Nothing is built or downloaded."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("platform", "tags"),
    [("linux", ["manylinux_x86_64", "manylinux_aarch64"]), ("macos", ["macosx_arm64"])],
)
def test_the_build_identifiers(platform, tags):
    options = ["--print-build-identifiers", "--platform", platform, "--archs", "all"]
    printed = subprocess.check_output(
        [sys.executable, "-m", "cibuildwheel", *options], cwd=ROOT, text=True
    )
    assert set(printed.split()) == {f"cp3{minor}-{tag}" for minor in range(11, 16) for tag in tags}
