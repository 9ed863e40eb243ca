"""The error for a caller that unpacks the wrong number of values from `step`.

gymnax 1.0 went from five values to six. Python's own error would not say that `make` has an option
for that, and a tuple cannot see how many names it is unpacked into, so this reads the caller's next
instruction. It raises only where that instruction is about to.
"""

import dis
import functools
import inspect
from types import CodeType


@functools.lru_cache(maxsize=256)
def names_unpacked_after(code: CodeType, offset: int) -> int | None:
    """Return how many names take the result of the call at an offset, if it is unpacked at once."""
    following = next((each for each in dis.get_instructions(code) if each.offset > offset), None)
    return following.arg if following and following.opname == "UNPACK_SEQUENCE" else None


def check_caller(six_values: bool) -> None:
    """Raise a ValueError if the nearest caller outside Shoal and JAX expects the other form."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith(("shoal.", "jax.")):
        frame = frame.f_back
    given, other = (6, 5) if six_values else (5, 6)
    if frame and names_unpacked_after(frame.f_code, frame.f_lasti) == other:
        raise ValueError(
            f"step gives {given} values, but {frame.f_code.co_qualname} unpacks {other}, as for "
            f"gymnax {'0.x' if six_values else '1.x'}; pass six_values={not six_values} to make, "
            "or to install"
        )
