"""The on-disk cache of compiled code.

Each file is named by a hash of its inputs, and appears by an atomic rename. So several processes
may build at once without a lock. A SHA-256 checksum at the end of each file reveals damage. Nothing
depends on a file's staying there, so the cache may be read-only, or be emptied at any time.
"""

import contextlib
import hashlib
import os
import secrets
import tempfile
from pathlib import Path

CHECKSUM_BYTES = 32
ADVICE = "set SHOAL_CACHE_DIR to a folder of your own"


def digest(*parts: object) -> str:
    """Hash some values into 32 hex digits. Any that is not bytes is hashed by its repr."""
    hashes = (hashlib.sha256(p if isinstance(p, bytes) else repr(p).encode()) for p in parts)
    return hashlib.sha256(b"".join(h.digest() for h in hashes)).hexdigest()[:32]


def default_folder() -> Path:
    """Return the cache's place in the user's home, or in the temporary folder if there is none."""
    with contextlib.suppress(RuntimeError, OSError):
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "shoal")
        folder.mkdir(0o700, parents=True, exist_ok=True)
        return folder
    return Path(tempfile.gettempdir(), f"shoal-cache-{os.geteuid()}")


def cache_folder() -> Path:
    """Return the cache's folder, creating it if need be. Refuse one that anyone can write to.

    A folder of any other user but root is refused too, because the code in it will be run.
    """
    named = os.environ.get("SHOAL_CACHE_DIR")
    folder = Path(named or default_folder()).absolute()
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        status, link = folder.stat(), folder.lstat()
    except OSError as error:
        if isinstance(error, FileNotFoundError | FileExistsError) and is_vacant(folder):
            return folder  # it is being removed just now
        raise OSError(f"Shoal cannot keep compiled code ({error}); {ADVICE}") from None
    owners = {status.st_uid} if named else {status.st_uid, link.st_uid}
    if not owners <= {os.geteuid(), 0} or status.st_mode & 0o002:
        raise PermissionError(f"other users could plant code in the cache {folder}; {ADVICE}")
    return folder


def is_vacant(folder: Path) -> bool:
    """Return whether neither a file nor a link stands where the folder should be."""
    return not folder.is_file() and not folder.is_symlink()


def find(pattern: str) -> list[Path]:
    """Return the cached files whose names match a glob pattern."""
    folder = cache_folder()
    with contextlib.suppress(OSError):
        return list(folder.glob(pattern))
    return []


def read(path: Path) -> bytes | None:
    """Return what was stored in a cached file, or None if that is missing or damaged."""
    with contextlib.suppress(OSError):
        whole = path.read_bytes()
        content, checksum = whole[:-CHECKSUM_BYTES], whole[-CHECKSUM_BYTES:]
        if hashlib.sha256(content).digest() == checksum:
            return content
    return None


def store(name: str, content: bytes) -> Path:
    """Keep a file in the cache if that can be written to, and return its path there."""
    path = cache_folder() / name
    partial = path.with_name(f"{secrets.token_hex(8)}.partial")
    try:
        partial.write_bytes(content + hashlib.sha256(content).digest())
        partial.replace(path)
    except OSError:
        with contextlib.suppress(OSError):
            partial.unlink()
    return path
