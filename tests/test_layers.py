"""The checks of `make lint-layers`, on small trees that each break one rule."""

import os
import subprocess
import sys

import pytest

from support import ROOT

# Each file, and what it includes.
C_TREE = {
    "include/shoal/env.h": ["<stdint.h>"],
    "src/base/arena.h": ['"shoal/env.h"'],
    "src/physics/libmujoco/sim.h": ['"base/arena.h"'],
    "src/physics/lanes/sim.h": [],
    "src/envs/family.h": ["<shoal/env.h>"],
    "src/envs/chess/ids.c": ['"envs/family.h"', '"rules/moves.h"', '"physics/libmujoco/sim.h"'],
    "src/envs/chess/board.h": [],
    "src/envs/chess/rules/moves.h": [],
    "src/envs/go/board.h": [],
    "src/envs/catalog.h": ['"envs/family.h"'],
    "src/engine/model/layout.h": ['"envs/catalog.h"'],
    "src/engine/wrappers/plan.h": ['"engine/model/layout.h"'],
    "src/engine/step/batch.h": ['"engine/model/layout.h"'],
    "src/engine/pool/pool.h": ['"engine/step/batch.h"'],
    "src/engine/pure/pure.cu": ['"engine/step/batch.h"'],
    "src/cuda/driver.h": ['"base/arena.h"'],
    "src/xla/frame.h": ['"cuda/driver.h"', '"engine/pool/pool.h"'],
    "src/python/module.h": ['"xla/frame.h"'],
}

PYTHON_MODULES = """
    __init__ __main__ _extras _forks _system _toolchain _engine _xla _libmujoco _registry _user_envs
    _hosted _python_envs _grid
    _env_base _pool _render _vector_info _vector_env _np_random _single_env
    op ray torch wrappers jax/__init__ jax/_env
    _families/__init__ _families/chess/__init__ _families/go/__init__
    compat/__init__ compat/one compat/two _cli/__init__ _cli/doctor
"""
PYTHON_TREE = dict.fromkeys(PYTHON_MODULES.split(), "") | {
    "__init__": "from shoal import _pool",
    "_pool": "from shoal import _core, _registry",
    "_families/go/__init__": "from shoal import _engine",
    "jax/__init__": "from shoal.jax import _env",
    "_cli/doctor": "import shoal",
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def run(*command, **variables):
    """Return what a checker printed if it failed, or None if it passed."""
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True
    )
    return done.stdout + done.stderr if done.returncode else None


def check_c(root, changes):
    tree = (C_TREE | changes).items()
    write(root, {path: "".join(f"#include {name}\n" for name in names) for path, names in tree})
    return run(sys.executable, "scripts/check_layers.py", root)


def check_python(root, changes):
    write(root, {f"shoal/{name}.py": text for name, text in (PYTHON_TREE | changes).items()})
    write(root, {"shoal/_core.pyi": ""})
    return run(sys.executable, "scripts/check_imports.py", root / "shoal", COLUMNS="200")


def test_trees_that_keep_the_rules_pass(tmp_path):
    assert check_c(tmp_path, {}) is None
    assert check_python(tmp_path, {}) is None


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("include/shoal/env.h", '"base/arena.h"'),
        ("src/base/arena.h", "<physics/lanes/sim.h>"),
        ("src/physics/lanes/sim.h", '"physics/libmujoco/sim.h"'),
        ("src/envs/family.h", '"envs/go/board.h"'),
        ("src/envs/go/board.h", '"envs/chess/board.h"'),
        ("src/envs/go/board.h", '"../chess/board.h"'),
        ("src/envs/go/board.h", '"envs/catalog.h"'),
        ("src/envs/go/board.h", '"engine/model/layout.h"'),
        ("src/engine/model/layout.h", '"engine/step/batch.h"'),
        ("src/engine/step/batch.h", '"envs/go/board.h"'),
        ("src/engine/pure/pure.cu", '"engine/pool/pool.h"'),
        ("src/engine/pool/pool.h", '"cuda/driver.h"'),
        ("src/cuda/driver.h", '"engine/model/layout.h"'),
        ("src/cuda/driver.h", '"envs/catalog.h"'),
        ("src/xla/frame.h", '"python/module.h"'),
        ("src/python/module.h", '"envs/go/board.h"'),
    ],
)
def test_an_include_against_the_layers_is_named(path, name, tmp_path):
    (message,) = check_c(tmp_path, {path: ["<math.h>", name]}).splitlines()
    assert message.startswith(f"{path}:2: ")
    assert message.endswith(name.strip('"<>').removeprefix(".."))


@pytest.mark.parametrize("path", ["src/new/a.c", "src/engine/new/a.h", "src/envs/a.h", "src/a.c"])
def test_an_unplaced_file_is_named(path, tmp_path):
    assert check_c(tmp_path, {path: []}).startswith(f"{path}: is in no layer")


def test_a_cycle_of_folders_inside_a_family_is_named(tmp_path):
    message = check_c(tmp_path, {"src/envs/chess/rules/moves.h": ['"envs/chess/board.h"']})
    assert "src/envs/chess/rules -> src/envs/chess" in message


@pytest.mark.parametrize(
    ("module", "text", "contract"),
    [
        ("_new", "", "Every module is in a layer"),
        ("_engine", "if TYPE_CHECKING:\n    from shoal import _registry", "Every module is in a"),
        ("_families/chess/__init__", "from shoal._families import go", "No family imports"),
        ("compat/one", "from shoal.compat import two", "No library's adapter"),
        ("compat/one", "import shoal", "Only the command line"),
        ("jax/_env", "from shoal.jax import make", "No modules import each other"),
    ],
)
def test_an_import_against_the_layers_breaks_its_contract(module, text, contract, tmp_path):
    lines = check_python(tmp_path, {module: text}).splitlines()
    (broken,) = (line for line in lines if line.endswith("BROKEN"))
    assert broken.startswith(contract)
