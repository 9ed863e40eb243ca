"""`shoal new`: a copy of the starter env under a new name."""

import re
import shlex
from pathlib import Path

from shoal import _registry
from shoal._toolchain import build


def write_starter(name: str) -> None:
    path = Path(name.removesuffix(".c") + ".c")
    words = re.findall(r"[^\W_]+", path.name.removesuffix(".c"))
    if not words:
        raise ValueError(f"the name must have a letter or a digit in it, not be {name!r}")
    title = "".join(word[0].upper() + word[1:] for word in words)
    if f"{title}-v0" in _registry.ENTRIES:
        raise ValueError(f"{title}-v0 is a built-in env; choose another name")
    text = (build.SOURCES / "starter.c").read_text().replace("Starter", title)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise ValueError(f"{path} exists already, and has been left as it is") from None
    print(f"Wrote {path}, which defines {title}-v0. Next: shoal check {shlex.quote(str(path))}")
