"""The files of a user's env, packed for workers that may not share the driver's file system."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from shoal._toolchain import build, cache
from shoal._user_envs import load_env

if TYPE_CHECKING:
    from shoal._engine.origin import Origin


class SourceBundle(NamedTuple):
    """An env's source, headers and compiler flags. Every path is the driver's, and absolute."""

    source: Path
    files: dict[Path, bytes]
    include_folders: list[Path]
    flags: list[str | Path]  # a Path for each flag that names a file


def pack(origin: Origin) -> SourceBundle:
    """Read every file that a loaded env needs. Raise if any has changed since it was loaded."""
    flags: list[str | Path] = [
        Path(f).resolve() if build.existing([f]) else f for f in origin.flags
    ]
    folders = [folder.resolve() for folder in build.include_folders(origin.flags)]
    source = origin.path.parent.resolve() / origin.path.name
    inputs = [source, *(flag for flag in flags if isinstance(flag, Path))]
    files = build.reachable(((path, path.read_bytes()) for path in inputs), folders)
    origin.check_unchanged("the workers would not play what this process does")
    return SourceBundle(source, files, folders, flags)


def load(bundle: SourceBundle, env_id: str) -> None:
    """Lay the files out in the cache as they were on the driver, and load the env from there."""
    root = cache.cache_folder() / cache.digest(*bundle.files, *bundle.files.values())

    def local_path(path: Path) -> Path:
        return root / path.relative_to(path.anchor)

    for path, content in bundle.files.items():
        local_path(path).parent.mkdir(parents=True, exist_ok=True)
        # Write and then rename, because other workers on this node may be reading the same file.
        with tempfile.NamedTemporaryFile(dir=root, delete=False) as file:
            file.write(content)
        Path(file.name).replace(local_path(path))
    flags = [local_path(flag) if isinstance(flag, Path) else flag for flag in bundle.flags]
    includes = [f"-I{local_path(folder)}" for folder in bundle.include_folders]
    load_env(local_path(bundle.source), id=env_id, flags=[*includes, *flags])
