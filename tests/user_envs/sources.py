"""The sources of working envs, and a way to write edited copies for the tests to load."""

import subprocess
from pathlib import Path

import shoal
from shoal._libmujoco.models import ASSETS
from support import ROOT

STARTER = (ROOT / "examples/starter.c").read_text()
DRIFT = Path(__file__).with_name("drift.c").read_text()
LEVEL = Path(__file__).with_name("level.c").read_text()
NIM, AUCTION = ROOT / "examples/nim.c", Path(__file__).with_name("auction.c")
EVERY_SPACE = Path(__file__).with_name("every_space.c")


def write(path, text, *edits):
    """Write `text` to `path`, after `edits`: alternately an old text and its replacement."""
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new, 1)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def write_level(version):
    """Write and load an env in the working folder, and return its id and its options.

    Its reward is `version`, from a file. Its stride is 111 times that, from its source, a header
    and a static library.
    """
    write(Path("headers/tens.h"), f"#define TENS {10 * version}\nint hundreds(void);")
    write(Path("lib/own.c"), f"int hundreds(void) {{ return {100 * version}; }}")
    subprocess.run("cc -c -fPIC own.c && ar rcsD libown.a own.o", shell=True, cwd="lib", check=True)
    stride = f'#include "tens.h"\n#define STRIDE (hundreds() + TENS + {version})\n'
    write(Path("level.c"), stride + LEVEL)
    write(Path("level.txt"), str(version))
    return shoal.load_env("level.c", flags=["-Iheaders", "-L", "lib", "-lown"]), {
        "level": "level.txt"
    }


def write_hopper(version):
    """Write a model in the working folder, whose include and mesh depend on `version`."""
    corners = f"v 0 0 0\nv {version} 0 0\nv 0 1 0\nv 0 0 1\n"
    write(Path("parts/weight.obj"), corners + "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    write(Path("gravity.xml"), f'<mujoco><option gravity="0 0 -{version}"/></mujoco>')
    mesh = '<mesh name="weight" file="parts/weight.obj" scale=".1 .1 .1"/>'
    edits = [
        *("</mujoco>", f'<include file="gravity.xml"/><asset>{mesh}</asset></mujoco>'),
        *("<camera", '<geom type="mesh" mesh="weight"/><camera'),
    ]
    write(Path("hopper.xml"), (ASSETS / "hopper.xml").read_text(), *edits)
    return "Hopper-v5", {"xml_file": "./hopper.xml"}
