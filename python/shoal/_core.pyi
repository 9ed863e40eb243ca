from collections.abc import Callable
from typing import Any, NoReturn, TypedDict, final, type_check_only

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Preset = tuple[str | None, int, list[str]]
_Step = tuple[Any, NDArray[Any], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]

@final
class Pool:
    def __new__(
        cls,
        env: str | int,
        num_envs: int,
        batch_size: int,
        num_threads: int,
        max_episode_steps: int,
        autoreset: int,
        options: dict[str, Any],
        /,
    ) -> Pool: ...
    def describe(self) -> dict[str, Any]:
        """Return the members of a `Description`, by name."""

    def adapt(self, arrange: Callable[..., Any] | None, pack: Callable[..., Any] | None, /) -> None:
        """Pass observations through `arrange(arrays)`, and actions through `pack(them, axes)`."""

    def reset(
        self,
        seed: object,
        options: dict[str, Any],
        env_id: ArrayLike | None,
        mask: ArrayLike | None,
        for_gymnasium: bool,
        /,
    ) -> tuple[Any, dict[str, Any]]: ...
    def async_reset(
        self,
        seed: object,
        options: dict[str, Any],
        env_id: ArrayLike | None,
        mask: ArrayLike | None,
        /,
    ) -> None: ...
    def step(
        self, actions: object, env_id: ArrayLike | None, for_gymnasium: bool, out: object, /
    ) -> _Step: ...
    def send(self, actions: object, env_id: ArrayLike | None, /) -> None: ...
    def recv(self, count: int, out: object, /) -> _Step: ...
    def seed(
        self,
        seed: object,
        options: dict[str, Any],
        env_id: ArrayLike | None,
        mask: ArrayLike | None,
        /,
    ) -> None: ...
    def validator(self) -> int:
        """Return the address of this env's validator, which lasts while the pool is open."""

    def count_in_flight(self) -> int: ...
    def column(self, index: int, env_id: ArrayLike | None, /) -> NDArray[Any]: ...
    def set_column(self, index: int, rows: ArrayLike, /) -> None: ...
    def render(self, env_id: ArrayLike | None, /) -> NDArray[np.uint8]: ...
    def snapshot(self, env_id: ArrayLike | None, /) -> bytes: ...
    def restore(self, body: bytes, env_id: ArrayLike | None, /) -> tuple[Any, dict[str, Any]]: ...
    def handle(self, fence: Callable[[], None], /) -> tuple[int, int]: ...
    def close(self) -> None: ...

@final
class Pure:
    """Takes Pool's arguments, and ignores the first two sizes. A column has a row per env."""

    def __new__(cls, *arguments: object) -> Pure: ...
    def describe(self) -> dict[str, Any]:
        """Return the members of a `Description`, by name."""

    def env_key(self) -> str: ...
    def kernel_source(self) -> bytes | None: ...
    def snapshot(self, columns: list[NDArray[Any]], rows: int, /) -> bytes: ...
    def restore(self, body: bytes, rows: int, /) -> list[NDArray[Any]]: ...
    def play_with_canaries(self, actions: ArrayLike, steps: int, /) -> None:
        """Play one env, and raise RuntimeError if it writes out of bounds."""

    def static_data(self) -> bytes:
        """Return the global and static variables of the env's library."""

@type_check_only
class Declaration(TypedDict):
    name: str
    inputs: list[tuple[str, str, str]]  # each one's name, dtype and shape
    outputs: list[tuple[str, str, str]]
    constants: list[tuple[str, str, str]]
    attributes: list[tuple[str, int, float, int]]  # name, kind, preset, and whether it is required
    has_kernels: int
    is_capturable: int
    has_effects: int

@final
class Op:
    """Raises LookupError if the library has no op. An array is its dtype's name and its shape."""

    def __new__(cls, path: bytes, /) -> Op: ...
    def describe(self) -> list[Declaration]: ...
    def open(self, digest: str, constants: list[tuple[str, tuple[int, ...], bytes]], /) -> None: ...
    def infer(
        self, is_gradient: bool, inputs: list[tuple[str, tuple[int, ...]]], integers: list[int], /
    ) -> list[list[int]]: ...
    def close(self) -> None: ...

def inspect_snapshot(body: bytes, /) -> tuple[bytes, int]:
    """Check a snapshot's body, and return the name of its env and how many it holds."""

def strings(texts: NDArray[np.uint8], /) -> tuple[str, ...]:
    """Decode rows that are padded with zeros."""

def load_env(
    path: bytes, id: str | None, code_hash: int, /
) -> tuple[int, str, int, float, list[str], list[str]]:
    """Return the address, id, time limit, reward threshold, options and params of an env."""

def isa_flags() -> str:
    """Return the compiler's arguments for the instruction set that new pools use."""

def catalog() -> list[tuple[str, str, float, str | None, list[_Preset], list[str]]]:
    """Return (id, family, reward_threshold, task, presets, params) for each id.

    A preset is (name, max_episode_steps, option names). The id's own comes first, with no name.
    """

def fail_unknown(kind: str, name: str, known: list[str], /) -> NoReturn:
    """Raise a ValueError that lists the known names nearest to `name`."""

def xla_handlers(name: str, /) -> tuple[object, object]:
    """Return the capsules for the CPU and for CUDA of one of the targets in src/xla."""

def xla_offload(name: str, /, *stages: object) -> None: ...
def cuda_driver_version() -> int:
    """Return the CUDA version that the driver serves, such as 12080, or raise RuntimeError."""
