"""The cache of what has been compiled.

A product is named by a hash of all that went into it, and appears in one rename. So processes may
build at once, and need no lock.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

CHECKSUM_BYTES = 32


def digest(*parts: object) -> str:
    hashes = (hashlib.sha256(p if isinstance(p, bytes) else repr(p).encode()) for p in parts)
    return hashlib.sha256(b"".join(h.digest() for h in hashes)).hexdigest()[:32]


def cache_folder() -> Path:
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
    """Return the file that `build` writes, with a checksum at its end, building it if need be."""
    while True:
        name = key()
        path = cache_folder() / f"{name}{suffix}"
        if is_whole(path):
            return path
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            product = Path(folder, path.name)
            build(product)
            content = product.read_bytes()
            product.write_bytes(content + hashlib.sha256(content).digest())
            if key() == name:  # or else a source was edited meanwhile
                return product.replace(path)


def is_whole(path: Path) -> bool:
    content = path.read_bytes() if path.is_file() else b""
    return hashlib.sha256(content[:-CHECKSUM_BYTES]).digest() == content[-CHECKSUM_BYTES:]
