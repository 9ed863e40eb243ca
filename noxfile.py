"""The matrix of Python environments that Shoal is tested in, as nox sessions that install with uv.

Run a session through its make target, which first builds what the session needs, such as the
wheel. docs/checks.md lists the targets. Every version comes from constraints.txt, except those that
a session overrides. Arguments after `--` go to the session's pytest.
"""

import ast
import functools
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import nox
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from uv import find_uv_bin

nox.options.default_venv_backend = "uv"
nox.options.download_python = "never"
nox.options.envdir = "build/envs"
nox.options.error_on_missing_interpreters = True
nox.options.sessions = []
os.environ["UV_PYTHON_DOWNLOADS"] = "never"

ROOT = Path(__file__).resolve().parent
PINS_FILE = ROOT / "constraints.txt"
PYPROJECT = nox.project.load_toml(ROOT / "pyproject.toml")

# The matrix. A version is a prefix such as 0.6, or "pinned", or "newest". A plugin is CUDA 13's
# unless its name ends in -cuda12. make passes its variables through the environment.

PYTHON = os.environ.get("PYTHON") or None
PARALLEL = shlex.split(os.environ.get("PARALLEL", ""))
JAX_VERSIONS = os.environ.get("JAX_VERSIONS", "0.6 0.8 0.10 newest").split()
EVERY_PLUGIN = "0.6-cuda12 0.7 0.8 0.9 0.10 0.11.1 0.11.2 0.12.0 0.12 newest-cuda12"
PLUGINS = os.environ.get("PLUGINS", "0.11.2 newest").replace("all", EVERY_PLUGIN).split()
WHEEL_PYTHONS = [
    nox.param(str(folder / "bin/python"), id=folder.name)
    for folder in sorted(ROOT.glob("build/pythons/*"))
]


# What each environment holds


@dataclass(frozen=True)
class Packages:
    """The packages of one environment."""

    requirements: Sequence[str]
    without_dependencies: Sequence[str] = ()  # installed with --no-deps
    overrides: Sequence[str] = ()  # constraints that replace pins; a bare name only lifts the pin


def group(*names: str) -> tuple[str, ...]:
    """Return the requirements in some of pyproject.toml's dependency groups."""
    return nox.project.dependency_groups(PYPROJECT, *names)


def at_version(version: str, package: str, *companions: str) -> list[str]:
    """Return the overrides that select a version of a package, and let its companions follow."""
    if version == "pinned":
        return []
    return [package if version == "newest" else f"{package}=={version}.*", *companions]


PYTEST = ("pytest", "pytest-timeout")
CONFTEST = (*PYTEST, "ale-py", "gymnasium")  # what tests/conftest.py imports
XLA_TESTS = (*CONFTEST, "dm-env", "flatbuffers", "pytest-xdist", "triton")

# gymnax's and xminigrid's own requirements would downgrade JAX and Gymnasium. Craftax's pygame
# would overwrite pygame-ce.
REFERENCES = ("craftax", "dm_control", "gymnax")
DEVELOPMENT = {"run": Packages(group("run")), "test": Packages(group("test"), REFERENCES)}
BENCH = Packages(group("bench"), [*REFERENCES, "jaxmarl", "xminigrid"])
# Brax's own backends do not run on MuJoCo 4.
BRAX = Packages([*group("run"), "brax"], overrides=["mujoco==3.17.*", "mujoco-mjx==3.17.*"])
OLDEST_EXPORTER = Packages(
    ["flatbuffers", "gymnasium", "jax", "nvidia-cuda-nvrtc-cu12", "pytest", "triton"],
    overrides=["jax==0.6.*", "jaxlib", "triton==3.4.*"],
)
# gym 0.23 imports distutils, which only setuptools still provides.
GYM = Packages([*CONFTEST, "dm-env", "gym", "jax", "setuptools"], overrides=["gym==0.23.1"])
# The next three lift the pins of what their packages need older versions of.
GYMNAX = Packages(
    [*CONFTEST, *group("dm-control"), "rejax"], ["dm_control"], ["gymnasium", "jax", "jaxlib"]
)
JAX_CLIENTS = Packages([*GYMNAX.requirements, "stoa-env"], ["dm_control"], GYMNAX.overrides)
CLIENTS = Packages(
    [
        *CONFTEST,
        *("opencv-python-headless", "pygame-ce", "stable-baselines3"),
        *("gym", "tianshou", "torchrl", "treevalue"),
    ],
    overrides=[
        *("filelock", "pandas", "virtualenv"),  # for Tianshou
        *("mpmath", "nvidia-cuda-nvrtc", "nvidia-cuda-runtime"),  # for PyTorch
    ],
)
# Python envs' packages, in an environment for each MuJoCo that they need. A key's words pick its
# tests. mjviser 0.0.17 would put files of MuJoCo 4 over those of MyoSuite's MuJoCo 3.
BESIDE_ENVPOOL = (*CONFTEST, "dm-env", "envpool", "psutil")
ENV_PACKAGES = {
    "box2d-highway-maze-vizdoom": Packages(
        [
            *BESIDE_ENVPOOL,
            *("box2d", "gymnasium-robotics", "highway-env", "opencv-python-headless", "vizdoom"),
        ]
    ),
    "fetch-metaworld": Packages(
        [*BESIDE_ENVPOOL, "gymnasium-robotics", "metaworld"], overrides=["mujoco==3.3.0"]
    ),
    "myosuite": Packages(
        [*BESIDE_ENVPOOL, "myosuite"],
        overrides=[
            *("gymnasium==1.2.3", "mjviser==0.0.14", "mujoco==3.17.*"),
            *("mpmath", "rich", "websockets"),
        ],
    ),
}
OLD_MINIGRID = Packages([*CONFTEST, "minigrid"], overrides=["minigrid==3.3.0"])
MUJOCO_OVERRIDES = {
    "oldest": ["mujoco==3.3.0", "dm_control==1.0.28", "numpy<2.4"],  # it calls numpy.in1d
    "newest": ["mujoco", "mujoco-core", "mujoco-studio", "mujoco-studio-wasm", "dm_control"],
}
WHEEL_OVERRIDES = {
    "oldest": ["cloudpickle==3.0.0", "gymnasium==1.1.0", "numpy==1.26.0"],
    "newest": ["cloudpickle", "gymnasium", "numpy==2.*"],
}
ARM64 = Packages([*CONFTEST, *group("dm-control"), "jax"], ["dm_control"])
ZIG = Packages(["ziglang"])
CIBUILDWHEEL = Packages(["cibuildwheel", *PYTEST])


def jax_packages(version: str) -> Packages:
    return Packages(
        [*XLA_TESTS, *group("dm-control"), "jax", "nvidia-cuda-nvrtc", "pygame-ce"],
        ["dm_control"],
        at_version(version, "jax", "jaxlib"),
    )


def plugin_packages(plugin: str) -> Packages:
    """Return a CUDA plugin, first, and the tests' packages. JAX itself is chosen to match.

    NVIDIA's libraries are left out, since they are 3 GB and need a real driver.
    """
    version = plugin.removesuffix("-cuda12")
    cuda, suffix = ("cuda13", "") if version == plugin else ("cuda12", "-cu12")
    compilers = [f"nvidia-cuda-nvcc{suffix}", f"nvidia-cuda-nvrtc{suffix}"]
    return Packages(
        [f"jax-{cuda}-plugin", *compilers, *XLA_TESTS],
        overrides=at_version(version, f"jax-{cuda}-plugin", f"jax-{cuda}-pjrt"),
    )


def mujoco_packages(age: str) -> Packages:
    requirements = [*CONFTEST, *group("dm-control"), "jax", "pytest-xdist"]
    return Packages(requirements, ["dm_control"], MUJOCO_OVERRIDES[age])


def wheel_packages(age: str) -> Packages:
    return Packages([*PYTEST, *PYPROJECT["project"]["dependencies"]], (), WHEEL_OVERRIDES[age])


# The development environment and the distributions


@nox.session(venv_backend="none")
@nox.parametrize("name", list(DEVELOPMENT), ids=list(DEVELOPMENT))
def develop(session: nox.Session, name: str) -> None:
    """Install a dependency group in .venv, the environment that nox itself runs from."""
    install(session, DEVELOPMENT[name], "--compile-bytecode")


@nox.session(venv_backend="none")
def editable(session: nox.Session) -> None:
    """Build Shoal, and install it in .venv in editable mode."""
    install_editable(session, "build/python.venv")


@nox.session(venv_backend="none")
def dist(session: nox.Session) -> None:
    """Build the sdist, and the wheel from it, in the folder that is given after `--`."""
    (folder,) = session.posargs
    with constraints_file(read_pins()) as constraints:
        options = ["--build-constraints", constraints, "--no-create-gitignore"]
        uv(session, "build", *options, "--out-dir", folder)


# The tests


@nox.session(python=PYTHON)
def newest(session: nox.Session) -> None:
    """Build Shoal and run the Python tests with the newest of every package, and no pins."""
    install(session, replace(DEVELOPMENT["test"], overrides=list(read_pins())))
    install_editable(session, "build/python.newest")
    pytest(session, *PARALLEL, "-m", "not long")


@nox.session(python=PYTHON)
@nox.parametrize("version", JAX_VERSIONS, ids=JAX_VERSIONS)
def jax(session: nox.Session, version: str) -> None:
    """Test the wheel with one version of JAX."""
    install(session, jax_packages(version))
    install_wheel(session)
    callers = ["tests/compat/test_envpool_callers.py", "tests/compat/test_gymnax.py"]
    pytest(session, *PARALLEL, "tests/xla", "tests/op", "tests/test_contract.py", *callers)
    pytest(session, *PARALLEL, "tests/op/check_explicit_mesh.py", JAX_NUM_CPU_DEVICES="4")


@nox.session(python=PYTHON)
def export(session: nox.Session) -> None:
    """Export GPU programs with the oldest JAX, for the `cuda` sessions to load."""
    install(session, OLDEST_EXPORTER)
    install_wheel(session)
    python(session, "tests/cuda/export_programs.py", *session.posargs, PYTHONPATH="tests")


@nox.session(python=PYTHON)
@nox.parametrize("plugin", PLUGINS, ids=PLUGINS)
def cuda(session: nox.Session, plugin: str) -> None:
    """Run the GPU tests given after `--` with one of JAX's CUDA plugins, on the stand-in driver."""
    packages = plugin_packages(plugin)
    install(session, packages)
    shown = uv(session, "pip", "show", packages.requirements[0], capture=True)
    (version,) = re.findall(r"^Version: (.*)", shown, re.M)
    install(session, Packages(["jax"], overrides=[f"jax=={version}", "jaxlib"]))
    install_wheel(session)

    (toolkit,) = ROOT.glob(".venv/lib/*/site-packages/nvidia/cu13")
    session.env.update(
        PATH=f"{toolkit}/bin:{os.environ['PATH']}",
        LIBRARY_PATH=f"{toolkit}/lib",
        SHOAL_TESTS_CACHE=f"{ROOT}/build/stand-in/cache",
        JAX_SKIP_CUDA_CONSTRAINTS_CHECK="1",
    )
    options = ["-rsfE", "--capture=sys", *PARALLEL]
    pytest(
        session,
        *options,
        *("-p", "cuda.beyond", "tests/cuda/check_driver.py", "tests/cuda/check_interpreter.py"),
        STAND_IN_DIR=f"{ROOT}/build/stand-in/tests/cuda/stand_in",
        EXPORTED="build/oldest-jax/exported",
        PYTHONPATH=f"{ROOT}/tests/cuda/stand_in/for_jax:{ROOT}/tests",
    )
    python(session, "-m", "pytest", "-q", *options, "tests/cuda/check_no_card.py")


@nox.session(python=PYTHON)
def gym(session: nox.Session) -> None:
    """Test EnvPool's four-value callers, with gym 0.23."""
    install(session, GYM)
    install_wheel(session)
    pytest(session, "tests/compat/test_envpool_callers.py")


@nox.session(python=PYTHON)
def gymnax(session: nox.Session) -> None:
    """Test compat.gymnax beside gymnax, and under rejax's PPO."""
    install(session, GYMNAX)
    install_wheel(session)
    checks = ["tests/compat/check_gymnax.py", "tests/compat/check_gymnax_wrappers.py"]
    pytest(session, *checks, "tests/compat/test_gymnax.py")


@nox.session(python=PYTHON)
@nox.parametrize("names", list(ENV_PACKAGES), ids=list(ENV_PACKAGES))
def env_packages(session: nox.Session, names: str) -> None:
    """Test real packages' Python envs, beside SyncVectorEnv and beside EnvPool."""
    install(session, ENV_PACKAGES[names])
    install_wheel(session)
    checks = ["tests/python_envs/check_packages.py", "tests/compat/check_envpool_packages.py"]
    pytest(session, *checks, "-k", names.replace("-", " or "))


@nox.session(python=PYTHON)
def clients(session: nox.Session) -> None:
    """Test with PyTorch, Stable-Baselines3, Tianshou and TorchRL."""
    install(session, CLIENTS)
    install_wheel(session)
    pytest(
        session, *(f"tests/compat/check_{name}.py" for name in ("clients", "sb3_atari", "torch"))
    )


@nox.session(python=PYTHON)
def jax_clients(session: nox.Session) -> None:
    """Test with rejax, and with Stoix's Stoa."""
    install(session, JAX_CLIENTS)
    install_wheel(session)
    pytest(session, "tests/compat/check_jax_clients.py")


@nox.session(python=PYTHON)
@nox.parametrize("age", list(MUJOCO_OVERRIDES), ids=list(MUJOCO_OVERRIDES))
def mujoco(session: nox.Session, age: str) -> None:
    """Compare every MuJoCo id with its reference, and check the fast physics."""
    install(session, mujoco_packages(age))
    install_wheel(session)
    folders = [
        Path("tests", name) for name in ("envs/mujoco", "envs/dm_control", "physics", "pixels")
    ]
    files = sorted(str(path) for folder in folders for path in folder.glob("*_*.py"))
    pytest(session, *PARALLEL, *files, "tests/fuzz/test_any_state.py")
    pytest(session, "tests/test_contract_references.py", "-k", "Hopper-v5 or ReacherEasy-v1")
    pytest(session, *PARALLEL, "tests/test_contract.py", "-k", "fast")


@nox.session(python=PYTHON)
def dropped_ids(session: nox.Session) -> None:
    """Compare the ids that the minigrid package has dropped with the last version that has them."""
    install(session, OLD_MINIGRID)
    install_wheel(session)
    pytest(session, "tests/envs/minigrid/check_dropped_ids.py")


WHEEL_CHECKS = ("--noconftest", "tests/package/check_wheel.py")


@nox.session
@nox.parametrize("age", list(WHEEL_OVERRIDES), ids=list(WHEEL_OVERRIDES))
@nox.parametrize("python", WHEEL_PYTHONS)
def wheel(session: nox.Session, age: str) -> None:
    """Test the manylinux wheel on one Python, with only its requirements beside it."""
    install(session, wheel_packages(age), "--only-binary=:all:")
    install_wheel(session, "dist")
    pytest(session, *WHEEL_CHECKS)


@nox.session(python=f"{ROOT}/build/pythons/3.11/bin/python")
def old_glibc(session: nox.Session) -> None:
    """Test the manylinux wheel under the oldest glibc that its tag promises.

    The compiler's sysroot is a whole glibc, whose loader can run Python. The system's libgcc is too
    new for that glibc, so libgcc comes from Python's folder.
    """
    install(session, wheel_packages("oldest"), "--only-binary=:all:")
    install_wheel(session, "dist")
    glibc = "build/manylinux/compiler/x86_64-conda-linux-gnu/sysroot/lib64"
    loader = [f"{glibc}/ld-linux-x86-64.so.2", "--library-path", f"{glibc}:build/pythons/3.11/lib"]
    command = [f"{session.bin}/python", "-m", "pytest", "-q", *WHEEL_CHECKS, *session.posargs]
    session.run(*loader, *command, external=True)


@nox.session(venv_backend="none")
def arm64_packages(session: nox.Session) -> None:
    """Install the contract test's packages for arm64 Linux, given a Python version and a folder."""
    version, folder = session.posargs
    platform = ["--python-platform", "aarch64-manylinux_2_34", "--python-version", version]
    install(session, ARM64, *platform, "--only-binary=:all:", "--target", folder)


@nox.session(venv_backend="none")
def macos_tools(session: nox.Session) -> None:
    """Install Zig, and macOS's NumPy for its headers, in the folder that is given after `--`."""
    (folder,) = session.posargs
    install(session, ZIG, "--target", folder)
    platform = ["--python-platform", "aarch64-apple-darwin", "--only-binary=:all:"]
    install(session, Packages(["numpy"]), *platform, "--target", folder)


@nox.session(python=PYTHON)
def workflow(session: nox.Session) -> None:
    """Check which wheels cibuildwheel would build, without building any."""
    install(session, CIBUILDWHEEL)
    pytest(session, "--noconftest", "tests/package/check_cibuildwheel.py")


@nox.session(python=PYTHON)
def bench(session: nox.Session) -> None:
    """Run the benchmarks, or the part that is named after `--`."""
    install(session, BENCH)
    install_editable(session, "build/python.bench")
    python(session, "bench/run.py", *session.posargs, PYTHONPATH="scripts")


@nox.session(python=PYTHON)
def bench_brax(session: nox.Session) -> None:
    """Race the fast physics against Brax and MJX."""
    install(session, BRAX)
    install_editable(session, "build/python.brax")
    python(session, "bench/fast_jax_peers.py", PYTHONPATH="scripts")


# The pins


@nox.session(venv_backend="none")
def pins(session: nox.Session) -> None:
    """Rewrite constraints.txt: pin new packages, drop unused ones, and with `upgrade` move all.

    Environments are resolved in order, each within the pins so far, so the development
    environment's versions win. One that cannot live with them fails, and needs an override.
    """
    kept = {} if session.posargs == ["upgrade"] else read_pins()
    found: dict[str, str] = {}
    for packages in [
        DEVELOPMENT["test"],
        Packages([*group("tools"), *PYPROJECT["build-system"]["requires"]]),
        BENCH,
        BRAX,
        jax_packages("pinned"),
        plugin_packages("pinned"),
        plugin_packages("pinned-cuda12"),
        OLDEST_EXPORTER,
        GYM,
        GYMNAX,
        JAX_CLIENTS,
        CLIENTS,
        OLD_MINIGRID,
        *map(mujoco_packages, MUJOCO_OVERRIDES),
        *map(wheel_packages, WHEEL_OVERRIDES),
        *ENV_PACKAGES.values(),
        ZIG,
        CIBUILDWHEEL,
    ]:
        found = resolve(session, packages, kept | found) | found
    header = "# The version of every package that a make target installs. `make pins` writes this."
    PINS_FILE.write_text("\n".join([header, *(found[name] for name in sorted(found)), ""]))


def by_name(lines: Sequence[str]) -> dict[str, str]:
    """Index requirements by their packages' normalised names, skipping comments."""
    lines = [line for line in lines if line and not line.startswith("#")]
    return {canonicalize_name(Requirement(line).name): line for line in lines}


def read_pins() -> dict[str, str]:
    return by_name(PINS_FILE.read_text().splitlines())


def resolve(session: nox.Session, packages: Packages, pinned: dict[str, str]) -> dict[str, str]:
    """Return a pin for each package that an environment would install and does not override."""
    overrides, resolved = by_name(packages.overrides), {}
    with constraints_file(pinned | overrides) as constraints:
        for requirements, options in installation_steps(packages):
            with constraints_file(by_name(requirements)) as wanted:
                command = ["pip", "compile", "--no-header", "--no-annotate", *options, wanted]
                # The oldest Python of the development environment, so that the pins suit them all.
                command += ["--python-version", "3.12", "--constraints", constraints]
                resolved |= by_name(uv(session, *command, capture=True).splitlines())
    return {name: pin for name, pin in resolved.items() if name not in overrides}


# Running uv and Python


def installation_steps(packages: Packages) -> Iterator[tuple[Sequence[str], list[str]]]:
    """Yield the requirements and the options of each call of uv that an environment takes."""
    yield packages.requirements, []
    if packages.without_dependencies:
        yield packages.without_dependencies, ["--no-deps"]


@contextmanager
def constraints_file(lines: dict[str, str]) -> Iterator[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as file:
        print(*lines.values(), sep="\n", file=file, flush=True)
        yield file.name


def install(session: nox.Session, packages: Packages, *options: str) -> None:
    with constraints_file(read_pins() | by_name(packages.overrides)) as constraints:
        command = ["pip", "install", "-c", constraints, "--build-constraints", constraints]
        for requirements, more_options in installation_steps(packages):
            uv(session, *command, *options, *more_options, *requirements)


def install_wheel(session: nox.Session, folder: str = "build/dist") -> None:
    (path,) = Path(folder).glob("*.whl")
    uv(session, "pip", "install", "--no-deps", "--reinstall-package=shoal", str(path))


def install_editable(session: nox.Session, build_folder: str) -> None:
    options = ["--no-deps", "--no-build-isolation", "--reinstall-package=shoal"]
    uv(session, "pip", "install", *options, "-C", f"build-dir={build_folder}", "-e", ".")


def pytest(session: nox.Session, *arguments: str, **variables: str) -> None:
    python(session, "-m", "pytest", "-q", *arguments, *session.posargs, **variables)


def python(session: nox.Session, *arguments: str, **variables: str) -> None:
    """Run the session's Python, and let it cache bytecode.

    uv compiles none, so under PYTHONDONTWRITEBYTECODE each subprocess would compile JAX again.
    """
    session.run("python", *arguments, env={"PYTHONDONTWRITEBYTECODE": None, **variables})


def uv(session: nox.Session, *arguments: str, capture: bool = False) -> str:
    """Run uv on the session's environment, or on .venv if the session has none."""
    own = session.venv_backend != "none"
    target = ["--python", f"{session.bin}/python" if own else sys.executable]
    quiet = [] if "show" in arguments else ["--quiet"]
    output = session.run(
        *(find_uv_bin(), *arguments, *target, *quiet),
        env=index_settings(),
        external=True,
        log=False,
        silent=capture,
        stderr=None,
    )
    return output if capture else ""


@functools.cache
def index_settings() -> dict[str, str]:
    """Return pip's settings for reaching the package index, as uv's environment variables.

    uv reads neither pip.conf nor PIP_*, so by itself it would fail behind a mirror or a proxy's CA
    where pip works. A variable that the user has set for uv wins.
    """
    listing = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    pip = {
        name.removeprefix("default-"): ast.literal_eval(value).split()
        for section in ("global", "install", ":env:")
        for name, value in re.findall(rf"^{section}\.([\w-]+)=(.*)", listing, re.M)
    }
    # pip skips a folder of wheels that does not exist, and uv stops at it.
    links = [link for link in pip.get("find-links", []) if "://" in link or Path(link).exists()]
    settings = {
        "UV_DEFAULT_INDEX": " ".join(pip.get("index-url", [])),
        "UV_INDEX": " ".join(pip.get("extra-index-url", [])),
        "UV_INDEX_STRATEGY": "unsafe-best-match",  # pip's rule: the best version of any index
        "UV_FIND_LINKS": ",".join(links),
        "UV_OFFLINE": " ".join(pip.get("no-index", [])),
        "UV_INSECURE_HOST": " ".join(pip.get("trusted-host", [])),
        "UV_HTTP_TIMEOUT": " ".join(pip.get("timeout", [])).partition(".")[0],
        "UV_SYSTEM_CERTS": "true",
        "ALL_PROXY": " ".join(pip.get("proxy", [])),
    }
    settings = {name: value for name, value in settings.items() if value and name not in os.environ}
    if certificates := " ".join(pip.get("cert", [])) or os.environ.get("REQUESTS_CA_BUNDLE"):
        settings["SSL_CERT_FILE"] = certificates
    return settings
