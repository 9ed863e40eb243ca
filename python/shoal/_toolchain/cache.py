"""The on-disk cache of compiled code.

Each file is named by a hash of all its inputs, and appears by an atomic rename. So several
processes may build at once without a lock. A SHA-256 checksum at the end of each file reveals
damage.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

CHECKSUM_BYTES = 32


def digest(*parts: object) -> str:
    """Hash some values into 32 hex digits. Any that is not bytes is hashed by its repr."""
    hashes = (hashlib.sha256(p if isinstance(p, bytes) else repr(p).encode()) for p in parts)
    return hashlib.sha256(b"".join(h.digest() for h in hashes)).hexdigest()[:32]


def cache_folder() -> Path:
    """Return the cache's folder, creating it if need be. Refuse one that anyone can write to.

    A folder that another user owns is refused too, because the code in it will be run.
    """
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    folder = Path(os.environ.get("SHOAL_CACHE_DIR") or Path(home, "shoal")).absolute()
    advice = "set SHOAL_CACHE_DIR to a folder of your own"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise OSError(f"Shoal cannot keep compiled code ({error}); {advice}") from None
    status = folder.stat()
    if status.st_uid != os.geteuid() or status.st_mode & 0o002:
        raise PermissionError(f"other users could plant code in the cache {folder}; {advice}")
    return folder


def cached(suffix: str, key: Callable[[], str], build: Callable[[Path], object]) -> Path:
    """Return the cached file for `key()`. If it is missing or damaged, `build(path)` writes it."""
    while True:
        name = key()
        path = cache_folder() / f"{name}{suffix}"
        if is_intact(path):
            return path
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            output = Path(folder, path.name)
            build(output)
            content = output.read_bytes()
            output.write_bytes(content + hashlib.sha256(content).digest())
            if key() == name:  # otherwise a source was edited during the build, so build again
                return output.replace(path)


def is_intact(path: Path) -> bool:
    """Return whether the file exists and matches the checksum at its end."""
    content = path.read_bytes() if path.is_file() else b""
    return hashlib.sha256(content[:-CHECKSUM_BYTES]).digest() == content[-CHECKSUM_BYTES:]
