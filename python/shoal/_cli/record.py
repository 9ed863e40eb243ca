"""`shoal record`: a GIF or video of a few envs side by side."""

from __future__ import annotations

import contextlib
import math
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from shoal import _extras
from shoal._cli.policies import PolicyActor, random_actor

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from numpy.typing import NDArray

    import shoal
    from shoal._cli.policies import Policy
    from shoal._cli.target import Target

NUM_ENVS = 4  # the default
COLUMNS, GAP = 4, 4
MAX_PIXELS = 2**30  # in the whole recording, which is kept in memory
DEFAULT_FPS = 30  # for a Python env that declares none
MAX_GIF_FPS = 50  # browsers slow down a GIF that is any faster
VIDEO_SUFFIXES = ".mp4", ".mkv", ".mov"


def tile(frames: Sequence[NDArray[np.uint8]], height: int) -> NDArray[np.uint8]:
    """Scale each env's frame to `height`, and lay them out in a grid."""
    image = _extras.require("PIL.Image", extra="record")
    width = max(1, round(height * frames[0].shape[1] / frames[0].shape[0]))
    columns, rows = min(COLUMNS, len(frames)), math.ceil(len(frames) / COLUMNS)
    size = columns * (width + GAP) - GAP, rows * (height + GAP) - GAP
    sheet = image.new("RGB", [side + side % 2 for side in size], "white")  # video needs even sides
    for index, frame in enumerate(frames):
        place = index % COLUMNS * (width + GAP), index // COLUMNS * (height + GAP)
        sheet.paste(image.fromarray(frame).resize((width, height), image.Resampling.BOX), place)
    return np.asarray(sheet)


def play(
    envs: shoal.VectorEnv, policy: Policy | None, steps: int, seed: int, stride: int
) -> Iterator[Sequence[Any]]:
    """Step by a policy, or else at random, and yield the envs' frames every `stride` steps."""
    obs, info = envs.reset(seed=seed)
    act = PolicyActor(envs, policy) if policy else random_actor(envs, seed)
    for step in range(steps):
        if step % stride == 0:
            yield envs.render()
        obs, info = act(obs, info)


def frame_rate(target: Target) -> float:
    """Return an env's frames per second, or raise ValueError if it cannot be drawn."""
    with contextlib.closing(target.make(target.count_envs(1))) as envs:
        if "rgb_array" not in envs.metadata["render_modes"]:
            advice = "; give it a `render` function and a `frame`" if target.entry.origin else ""
            raise ValueError(f"{target.id} has no renderer{advice}")
        return envs.metadata.get("render_fps") or DEFAULT_FPS


def record(
    target: Target,
    policy: Policy | None,
    path: Path,
    num_envs: int,
    steps: int,
    height: int,
    seed: int,
) -> int:
    """Write the recording, and return how many frames it has."""
    suffix = path.suffix.lower()
    if suffix not in (".gif", *VIDEO_SUFFIXES):
        raise ValueError(f"{path} must end in one of .gif, {', '.join(VIDEO_SUFFIXES)}")
    if min(steps, height) < 1 or num_envs * steps * height**2 > MAX_PIXELS:
        raise ValueError("--steps and --height must be positive, and the film under 2**30 pixels")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent}")
    fps = frame_rate(target)
    for module in ["imageio", "imageio_ffmpeg"] if suffix in VIDEO_SUFFIXES else ["imageio"]:
        _extras.require(module, extra="record")
    writer = _extras.require("imageio.v2", extra="record")

    # Write to a temporary file and rename it, so that a failure leaves any older file intact.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        stride = math.ceil(fps / MAX_GIF_FPS)
        with contextlib.closing(target.make(num_envs, render_mode="rgb_array")) as envs:
            frames = [tile(own, height) for own in play(envs, policy, steps, seed, stride)]
        timing = {"duration": 1000 * stride / fps, "loop": 0}
        settings = timing if suffix == ".gif" else {"fps": fps / stride, "macro_block_size": 2}
        writer.mimwrite(os.fspath(draft := Path(folder, f"film{suffix}")), frames, **settings)
        draft.replace(path)
    return len(frames)
