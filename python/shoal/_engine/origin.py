"""The file from which a user's env was loaded."""

from pathlib import Path
from typing import NamedTuple

from shoal._toolchain import build, cache


class Origin(NamedTuple):
    """The source or library of an env that is not built in, and its compiler flags."""

    path: Path
    flags: tuple[str, ...]
    digest: str  # of the code when it was loaded

    def check_unchanged(self, consequence: str) -> None:
        """Raise RuntimeError, naming `consequence`, if the code was edited after it was loaded."""
        is_built = self.path.suffix == ".so"
        now = (
            cache.digest(self.path.read_bytes())
            if is_built
            else build.code_digest(self.path, self.flags)
        )
        if now != self.digest:
            raise RuntimeError(
                f"{self.path} or a header of it has changed since it was loaded, so {consequence}; "
                "call shoal.load_env, and make the env again"
            )
