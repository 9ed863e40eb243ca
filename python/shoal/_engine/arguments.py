"""Checks of users' arguments, and their conversion to what the extension module takes."""

import operator
import warnings
from collections.abc import Collection, Iterable, Mapping, Sized
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from shoal import _core

Actions: TypeAlias = ArrayLike | tuple[Any, ...] | Mapping[str, Any]
Autoreset: TypeAlias = Literal["next_step", "same_step", "disabled"]
Seed: TypeAlias = SupportsIndex | Collection[SupportsIndex | None] | None

COMMON_OPTIONS = ("num_threads", "autoreset", "max_episode_steps")
PICKLE_FORMAT = 1
NEWEST_PICKLE_FORMAT = 2  # a pool whose params have been set has this one
MAX_ENVS = 2**28
MAX_THREADS = 512
NO_LIMIT = 2**31 - 1  # the max_episode_steps of an env with no time limit

# Options of the references that decide no result, each with the values that ask for nothing.
SPEED_HINTS: dict[str, tuple[object, ...]] = {
    "thread_affinity_offset": (-1,),
    "copy": (True,),
    "disable_env_checker": (None, True, False),
}
# The options that every env takes, unless it has its own of that name. Most are the references'.
BORROWED_OPTIONS = ("wrappers", "from_pixels", "autoreset_mode", *SPEED_HINTS)

# In the order of the C enum shoal_autoreset.
AUTORESET_MODES: dict[Autoreset, AutoresetMode] = {
    "next_step": AutoresetMode.NEXT_STEP,
    "same_step": AutoresetMode.SAME_STEP,
    "disabled": AutoresetMode.DISABLED,
}


def read_autoreset(autoreset: Autoreset | AutoresetMode) -> Autoreset:
    """Return the name of an autoreset mode, given that, Gymnasium's enum or the enum's value."""
    names = [key for key, mode in AUTORESET_MODES.items() if autoreset in (key, mode, mode.value)]
    if not names:
        _core.fail_unknown("autoreset mode", str(autoreset), list(AUTORESET_MODES))
    return names[0]


def read_borrowed(
    borrowed: Mapping[str, Any], autoreset: Autoreset | AutoresetMode, default: Autoreset
) -> Autoreset:
    """Return the autoreset mode under either of its names, and warn of hints that do nothing."""
    for name, value in borrowed.items():
        if name in SPEED_HINTS and value not in SPEED_HINTS[name]:
            warnings.warn(f"Shoal ignores {name}={value!r}, which changes no result", stacklevel=4)
    own = read_autoreset(autoreset)
    mode = read_autoreset(borrowed.get("autoreset_mode", own))
    if own not in (mode, default):
        raise ValueError(f"autoreset_mode is {mode!r}, but autoreset is {own!r}")
    return mode


def read_flag(name: str, value: object) -> bool:
    """Return a bool, given one or else 0 or 1."""
    if not isinstance(value, int | np.integer | np.bool_) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def read_size(name: str, value: SupportsIndex | None) -> int:
    """Return a positive integer, or for None the 0 that makes the engine choose."""
    if value is None:
        return 0
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    size = operator.index(value)
    if size < 1:
        raise ValueError(f"{name} must be at least 1, not {size}")
    if size >= 2**63:
        raise ValueError(f"{name} is far too large: {size}")
    return size


def read_optional_size(name: str, value: SupportsIndex | None) -> int:
    """Return a size as `read_size` does, but take 0 for None, as EnvPool and ale-py do."""
    is_zero = isinstance(value, int | np.integer) and value is not False and value == 0
    return read_size(name, None if is_zero else value)


def read_threads(num_threads: SupportsIndex | None) -> int:
    """Return the most threads to use, or the 0 that makes the engine choose."""
    threads = read_optional_size("num_threads", num_threads)
    if threads > MAX_THREADS:
        warnings.warn(f"Shoal uses {MAX_THREADS} threads at most, not {threads}", stacklevel=4)
    return min(threads, MAX_THREADS)


def as_numbers(name: str, value: ArrayLike) -> NDArray[Any]:
    """Return `value` as an array of real numbers. `name` is for the error message."""
    array = np.asarray(value)
    if array.dtype.kind != "f" and not np.can_cast(array.dtype, np.float64):
        raise TypeError(f"{name} must hold real numbers, but has dtype {array.dtype}")
    return array


def rank(name: str, value: Any) -> int:
    """Return the number of axes of an option's value."""
    try:
        return np.ndim(value)
    except ValueError:  # its items differ in shape
        raise TypeError(f"option {name} cannot be {value!r:.100}") from None


def as_view(buffer: Any) -> NDArray[Any] | None:
    """Return an array that shares a buffer's memory. Anything that would be copied is refused."""
    if buffer is None or isinstance(buffer, np.ndarray):
        return buffer
    if not hasattr(buffer, "data_ptr"):
        raise TypeError(f"out takes NumPy arrays and torch tensors, not {type(buffer).__name__}")
    view: NDArray[Any] = buffer.numpy()
    return view


def public(names: Iterable[str]) -> list[str]:
    """Return the names that do not start with an underscore."""
    return [name for name in names if not name.startswith("_")]


def check_pickle(state: Mapping[str, Any]) -> None:
    """Refuse a pickle that a newer Shoal wrote."""
    if state["format"] > NEWEST_PICKLE_FORMAT:
        raise ValueError(f"this pickle has format {state['format']}, from a newer Shoal; upgrade")


def read_reset(
    seed: Seed, options: Mapping[str, Any] | None, env_id: ArrayLike | None
) -> tuple[object, dict[str, Any], ArrayLike | None, ArrayLike | None]:
    """Return (seed, the env's own options, env_id, mask), leaving the caller's options alone."""
    if not isinstance(options, Mapping | None):
        raise TypeError(f"options must be a dict or None, not {options!r}")
    own = dict(options or {})
    mask = own.pop("reset_mask", None)
    is_list = isinstance(seed, Sized) and np.iterable(seed) and not isinstance(seed, str | bytes)
    if isinstance(seed, Sized) and is_list and len(seed) > MAX_ENVS:
        raise ValueError(f"there are {len(seed)} seeds, more than any pool has envs")
    return tuple(seed) if is_list else seed, own, env_id, mask  # type: ignore[arg-type]
