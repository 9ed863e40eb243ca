"""Builds an op's or a handler's file, and has nvcc compile a .cu file for JAX's cards."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from shoal import _build, _images

NAMES_AN_ARCH = re.compile(r"(?<!\S)(-arch|-gencode|--gpu-architecture|--generate-code)\b")
VARIABLES = _build.CUDA.variable, "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"


def arch_flags(source: Path, flags: Sequence[str]) -> list[str]:
    """Return the flags for machine code for each card, unless the user has named an arch.

    nvcc's default is an old card. The driver then has to compile PTX, which it refuses if nvcc is
    newer than it. A card that nvcc does not know gets the latest PTX that it does.
    """
    given = " ".join([*flags, *(os.getenv(name, "") for name in VARIABLES)])
    if source.suffix != ".cu" or NAMES_AN_ARCH.search(given) or not (cards := _images.archs()):
        return []
    command = [*_build.find_compiler(_build.CUDA, source), "--list-gpu-code"]
    listed = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout
    known = [int(arch) for arch in re.findall(rb"sm_(\d+)\b", listed)]
    chosen = {max((arch for arch in known if arch <= card), default=0) for card in cards} - {0}
    return [f"-gencode=arch=compute_{a},code=[sm_{a},compute_{a}]" for a in sorted(chosen)]


def library(source: Path, flags: Sequence[str], headers: Sequence[Path] = ()) -> _build.Library:
    return _build.library(source, flags, headers, tuning=arch_flags(source, flags))
