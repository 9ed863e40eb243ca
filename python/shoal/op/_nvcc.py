"""Builds an op's or a handler's library. For a .cu file, it picks the GPUs that nvcc targets."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from shoal import _forks
from shoal._toolchain import build, images, loader
from shoal._toolchain import flags as flag_parser

NAMES_AN_ARCH = re.compile(r"(?<!\S)(-arch|-gencode|--gpu-architecture|--generate-code)\b")
VARIABLES = build.CUDA.variable, "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"


@_forks.delayed()
def query_archs(source: Path, *arguments: str) -> set[int]:
    """Run nvcc with these arguments, and return the compute capabilities in its output."""
    command = [*build.find_compiler(build.CUDA, source), *arguments]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    return {int(arch) for arch in re.findall(rb"\bcompute_(\d+)\b", done.stdout + done.stderr)}


def find_archs(source: Path) -> set[int]:
    """Return the compute capabilities to target: SHOAL_CUDA_ARCHS's, or else this machine's.

    nvcc detects the cards, because asking JAX would start it before the user has configured it.
    """
    if not (cards := images.named_archs()):
        return query_archs(source, "-arch=native", "--dryrun", "-c", "any.cu")
    # For a card that nvcc does not know, target the latest earlier one, whose PTX will run there.
    known = query_archs(source, "--list-gpu-arch")
    if known and min(cards) < min(known):
        raise ValueError(
            f"SHOAL_CUDA_ARCHS has compute capability {min(cards)}, which is too old for this "
            f"nvcc, whose oldest is {min(known)}"
        )
    return {max(arch for arch in known if arch <= card) for card in cards if known}


def arch_flags(source: Path, flags: Sequence[str]) -> list[str]:
    """Return a -gencode flag for each card, unless the user has named an architecture.

    nvcc's default is an old card. The driver then has to compile PTX, which it refuses if nvcc is
    newer than it.
    """
    given = " ".join(
        [*flag_parser.flatten(flags, []), *(os.getenv(name, "") for name in VARIABLES)]
    )
    if source.suffix != ".cu" or NAMES_AN_ARCH.search(given):
        return []
    return [
        f"-gencode=arch=compute_{a},code=[sm_{a},compute_{a}]" for a in sorted(find_archs(source))
    ]


def library(
    source: Path, flags: Sequence[str], headers: Sequence[Path] = (), instance: str | None = None
) -> build.Library:
    try:
        return build.library(source, flags, headers, arch_flags(source, flags), instance)
    except loader.LoadError as error:
        raise OSError(f"{source} could not be loaded: {error}") from None
