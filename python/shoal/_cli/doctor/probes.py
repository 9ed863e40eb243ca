"""The checks of MuJoCo, OpenGL and PyTorch. `isolation.py` runs each as a program of its own."""

import importlib
import sys
from pathlib import Path
from typing import Any

import numpy as np

import shoal
from shoal import _render
from shoal._libmujoco import gl_thread
from shoal._libmujoco.renderer import NoOpenGLError

MUJOCO_ID, TORCH_ID = "InvertedPendulum-v5", "CartPole-v1"
EXTRAS = {"mujoco": "mujoco", "imageio": "mujoco", "torch": "torch"}  # by the module that is absent


def probe_mujoco() -> str:
    with shoal.Pool(MUJOCO_ID, 2) as pool:
        start, _ = pool.reset(seed=0)
        obs, *_ = pool.step(np.ones((2, 1)))
    if not (obs[:, 0] > start[:, 0]).all():
        raise RuntimeError(f"a push did not move the cart of {MUJOCO_ID}")
    return f"ok, stepped {MUJOCO_ID}"


def name_driver() -> str:
    """Return the name of the driver of this thread's OpenGL context."""
    gl = importlib.import_module("OpenGL.GL")
    return str(gl.glGetString(gl.GL_RENDERER).decode())


def probe_opengl() -> str:
    """Draw a frame as `render()` does. Having no OpenGL at all is not a failure."""
    with shoal.Pool(MUJOCO_ID, renderer="opengl", width=64, height=64) as pool:
        pool.reset(seed=0)
        renderer: Any = _render.make_renderer(pool)
        try:
            (frame,) = renderer.frames()
        except NoOpenGLError as error:
            cause = " ".join(str(error).split())
            return f"none, so Shoal's own renderer draws the frames. {cause}"
    if frame.min() == frame.max():
        raise RuntimeError("OpenGL drew a blank frame")
    backend = renderer.renderer.viewer.backend
    return f"ok, through {backend.upper()}, on {gl_thread.call(name_driver)}"


def probe_torch() -> str:
    """Compare a step with NumPy's, on the CPU and on any GPU."""
    make, torch = shoal.torch.make, importlib.import_module("torch")
    with shoal.Pool(TORCH_ID, 2) as pool:
        pool.reset(seed=0)
        expected, *_ = pool.step([0, 1])
    devices = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]
    for device in devices:
        envs = make(TORCH_ID, 2, device=device)
        envs.reset(seed=0)
        obs, *_ = envs.step(torch.tensor([0, 1], device=device))
        if not np.array_equal(obs.cpu().numpy(), expected):
            raise RuntimeError(f"a step on {device} gave other observations than NumPy's")
    return f"ok, on {' and '.join(devices)}"


PROBES = {"MuJoCo": probe_mujoco, "OpenGL": probe_opengl, "PyTorch": probe_torch}


def probe(name: str) -> str:
    """Return a check's line of the report. A failure is raised."""
    try:
        return PROBES[name]()
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
        return f"skipped; for {error.name}, run: pip install 'shoal[{EXTRAS[error.name]}]'"


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(probe(sys.argv[1]))
