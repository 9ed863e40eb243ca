"""`shoal doctor`."""

import os
import re
import subprocess
import sys

import pytest

import shoal
from shoal._cli import main
from shoal._cli.doctor import isolation


@pytest.fixture
def no_probes(monkeypatch):
    """Leave out the checks in child processes, which take seconds."""
    monkeypatch.setattr(isolation, "run", lambda _: isolation.Outcome(False, "left out"))


@pytest.fixture
def fake_module(tmp_path, monkeypatch):
    """Return a function that replaces a module, for child processes."""
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    return lambda name, source: (tmp_path / f"{name}.py").write_text(source)


@pytest.mark.usefixtures("no_probes")
def test_doctor(capsys):
    assert main(["doctor"]) == 0
    printed = capsys.readouterr().out
    assert re.search(rf"shoal +{shoal.__version__}\n", printed)
    assert re.search(r"engine +ok, instruction set \w+, threads \d+\njitted step +ok", printed)


@pytest.mark.usefixtures("no_probes")
def test_doctor_notices_a_call_that_is_repeated(monkeypatch, capsys):
    from shoal._xla import handle

    run = handle.run
    monkeypatch.setattr(
        handle, "run", lambda call, *given: run(call, run(call, *given)[0], *given[1:])
    )
    assert main(["doctor"]) == 1
    printed = capsys.readouterr().out
    assert "a scan of a handle counted its steps as [2, 4, 6]" in printed
    assert "do not train with it" in printed


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("SHOAL_ISA", "Unset SHOAL_ISA"),
        pytest.param("JAX_PLATFORMS", "Check JAX_PLATFORMS", marks=pytest.mark.long),
    ],
)
def test_doctor_explains_a_failure(name, remedy, monkeypatch):
    monkeypatch.setenv(name, "abacus")
    done = subprocess.run([sys.executable, "-m", "shoal", "doctor"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "FAILED" in done.stdout
    assert remedy in done.stdout


@pytest.mark.long
def test_mujoco_and_egl_work_and_a_missing_torch_is_no_failure(fake_module, run):
    fake_module("torch", "raise ModuleNotFoundError(name='torch')")
    printed = run("doctor")
    assert re.search(r"MuJoCo +ok.*\nOpenGL +ok, through EGL, on \w", printed)
    assert re.search(r"PyTorch +skipped.*pip install 'shoal\[torch\]'", printed)


@pytest.mark.long
def test_no_opengl_is_no_failure(tmp_path, monkeypatch):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", str(tmp_path / "no_driver.json"))
    monkeypatch.setenv("MUJOCO_GL", "")
    outcome = isolation.run("OpenGL")
    assert not outcome.has_failed
    assert re.match("none, so Shoal's own renderer draws.*libegl1", outcome.text)


@pytest.mark.long
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import os; os.abort()", "The check crashed: Abort"),
        ("import os; os._exit(0)", "The check ended with no result"),
        ("import absent_dependency", "No module named 'absent_dependency'"),
    ],
)
def test_a_broken_package_is_a_failure_with_a_remedy(source, cause, fake_module, capsys):
    fake_module("mujoco", source)
    fake_module("torch", "raise ModuleNotFoundError(name='torch')")
    assert main(["doctor"]) == 1
    pattern = rf"(?s)MuJoCo +FAILED.*{cause}.*force-reinstall mujoco\s+PyTorch +skipped"
    assert re.search(pattern, capsys.readouterr().out)


def test_a_check_that_hangs_is_stopped(fake_module, monkeypatch):
    fake_module("torch", "import time; time.sleep(1000)")
    monkeypatch.setattr(isolation, "TIMEOUT_SECONDS", 0.5)
    assert isolation.run("PyTorch") == (True, "The check hung, and was stopped after 0.5 s.")
