"""A user's env, packed for workers that may not share the driver's files."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import shoal
from shoal._toolchain import build, cache

if TYPE_CHECKING:
    from shoal._registry import Origin


class Parcel(NamedTuple):
    """Its paths are the driver's, and absolute."""

    source: Path
    files: dict[Path, bytes]
    include_folders: list[Path]
    flags: list[str | Path]


def wrap(origin: Origin) -> Parcel:
    flags: list[str | Path] = [
        Path(f).resolve() if build.existing([f]) else f for f in origin.flags
    ]
    folders = [folder.resolve() for folder in build.include_folders(origin.flags)]
    source = origin.path.parent.resolve() / origin.path.name
    inputs = [source, *(flag for flag in flags if isinstance(flag, Path))]
    files = build.reachable(((path, path.read_bytes()) for path in inputs), folders)
    origin.check_unchanged("the workers would not play what this process does")
    return Parcel(source, files, folders, flags)


def load(parcel: Parcel, env_id: str) -> None:
    """Lay the files out in the cache as they were on the driver, and load the env from there."""
    root = cache.cache_folder() / cache.digest(*parcel.files, *parcel.files.values())

    def here(path: Path) -> Path:
        return root / path.relative_to(path.anchor)

    for path, content in parcel.files.items():
        here(path).parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=root, delete=False) as file:
            file.write(content)
        Path(file.name).replace(here(path))
    flags = [here(flag) if isinstance(flag, Path) else flag for flag in parcel.flags]
    includes = [f"-I{here(folder)}" for folder in parcel.include_folders]
    shoal.load_env(here(parcel.source), id=env_id, flags=[*includes, *flags])
