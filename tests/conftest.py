"""Settings and fixtures for all the Python tests."""

import ctypes
import importlib.util
import os
import secrets

import gymnasium
import pytest

from envs.atari.family import register_ale
from envs.probe_reference import ProbeEnv
from shoal import _registry
from support import PROBE, ROOT, compile_c

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
os.environ.setdefault("MUJOCO_GL", "egl")
# These make Ray start afresh, keep to the loopback address on any system, and gather no statistics.
os.environ.update(
    RAY_ADDRESS="local", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0"
)
if importlib.util.find_spec("triton"):  # whose LLVM can crash if the renderer's is loaded first
    importlib.import_module("triton")
register_ale()  # for tests that give an ALE/ id to Gymnasium themselves


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """Keep what is compiled out of the user's cache. Processes that tests start share this one."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    os.environ["SHOAL_CACHE_DIR"] = os.environ.setdefault(
        "SHOAL_TESTS_CACHE", str(folder / "cache")
    )


@pytest.fixture(scope="module")
def quiet_ray(tmp_path_factory):
    """Keep a Ray that the tests start themselves off the network, in the way of docs/ray.md."""
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())  # `ray start` makes none of its own
        patch.setenv("RAY_USAGE_STATS_REPORT_URL", "http://127.0.0.1:1")
        yield


@pytest.fixture
def for_a_card(monkeypatch):
    """Make Shoal compile for a GPU while JAX traces, though there is none."""
    monkeypatch.setenv("SHOAL_CUDA_ARCHS", "80")


@pytest.fixture(scope="session", autouse=True)
def probe(tmp_path_factory):
    """Build envs/probe.c, and give it and its Gymnasium twin the id PROBE."""
    path = tmp_path_factory.mktemp("probe") / "probe.so"
    compile_c("-shared", "-fPIC", "-O2", ROOT / "tests/envs/probe.c", "-o", path)
    library = ctypes.CDLL(path)
    address = ctypes.addressof(ctypes.c_char.in_dll(library, "probe_env"))
    _registry.ENTRIES[PROBE] = _registry.Entry(PROBE, "tests", None, None, ("side",), address)
    gymnasium.register(PROBE, ProbeEnv, disable_env_checker=True)
    return library


@pytest.fixture
def gate(probe):
    """Block each probe step whose action asks for negative seconds, until the gate is opened."""
    probe.probe_close_gate(True)
    yield probe
    probe.probe_close_gate(False)


@pytest.fixture(params=[False, True], ids=["x32", "x64"])
def x64(request):
    """Run a test twice: with JAX's 64-bit types off, and on."""
    import jax

    jax.config.update("jax_enable_x64", request.param)
    yield request.param
    jax.config.update("jax_enable_x64", False)


@pytest.fixture
def forget_loaded_envs():
    """Restore Shoal's and Gymnasium's registries after the test."""
    before = [(table, dict(table)) for table in (_registry.ENTRIES, gymnasium.registry)]
    yield
    for table, content in before:
        table.clear()
        table.update(content)
