"""`shoal record`: a GIF or video of a few envs side by side, under random actions."""

from __future__ import annotations

import math
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import shoal
from shoal import _extras, _render
from shoal._cli.moves import draw_legal
from shoal._engine.description import MASK
from shoal._env_base import describe

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from numpy.typing import NDArray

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


def play(envs: shoal.VectorEnv, steps: int, seed: int, stride: int) -> Iterator[Sequence[Any]]:
    """Step with random legal actions, and yield the envs' frames every `stride` steps."""
    _, info = envs.reset(seed=seed)
    envs.action_space.seed(seed)
    has_mask, random = describe(envs.pool).has_mask, np.random.default_rng(seed)
    for step in range(steps):
        if step % stride == 0:
            yield envs.render()
        *_, info = envs.step(
            draw_legal(info[MASK], random) if has_mask else envs.action_space.sample()
        )


def record(env_id: str, path: Path, num_envs: int, steps: int, height: int, seed: int) -> int:
    """Write the recording, and return how many frames it has."""
    suffix = path.suffix.lower()
    if suffix not in (".gif", *VIDEO_SUFFIXES):
        raise ValueError(f"{path} must end in one of .gif, {', '.join(VIDEO_SUFFIXES)}")
    if min(steps, height) < 1 or num_envs * steps * height**2 > MAX_PIXELS:
        raise ValueError("--steps and --height must be positive, and the film under 2**30 pixels")
    with shoal.Pool(env_id) as pool:
        metadata = _render.metadata(pool)
    fps = metadata.get("render_fps") or DEFAULT_FPS
    if "rgb_array" not in metadata["render_modes"]:
        raise ValueError(f"{env_id} has no renderer")
    for module in ["imageio", "imageio_ffmpeg"] if suffix in VIDEO_SUFFIXES else ["imageio"]:
        _extras.require(module, extra="record")
    writer = _extras.require("imageio.v2", extra="record")

    # Write to a temporary file and rename it, so that a failure leaves any older file intact.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        envs = shoal.make(env_id, num_envs, render_mode="rgb_array")
        stride = math.ceil(fps / MAX_GIF_FPS)
        frames = [tile(own, height) for own in play(envs, steps, seed, stride)]
        timing = {"duration": 1000 * stride / fps, "loop": 0}
        settings = timing if suffix == ".gif" else {"fps": fps / stride, "macro_block_size": 2}
        writer.mimwrite(os.fspath(draft := Path(folder, f"film{suffix}")), frames, **settings)
        draft.replace(path)
    return len(frames)
