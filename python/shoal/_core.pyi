"""The types of the extension module, whose source is in src/python."""

from collections.abc import Callable, Sequence
from typing import (
    Any,
    NoReturn,
    Protocol,
    Self,
    TypeAlias,
    TypedDict,
    Unpack,
    final,
    overload,
    type_check_only,
)

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Step = tuple[Any, NDArray[Any], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]

@type_check_only
class Settings(TypedDict, total=False):
    """The members of `shoal_pool_desc` in shoal/pool.h. Zero selects a default."""

    num_envs: int
    batch_size: int
    num_threads: int
    max_episode_steps: int
    autoreset: int
    options: dict[str, Any]
    paths: dict[str, bytes]  # where the env is to read the files that some options name
    digest: str  # of the code, files and texts that make the model
    wrappers: list[tuple[str, Any]]  # as src/engine/wrappers/wrappers.h describes

@type_check_only
class OutArrays(TypedDict, total=False):
    """The caller's arrays for a step to write into. Any that is absent or None is allocated."""

    obs: dict[str, NDArray[Any] | None]  # by the name of the output
    reward: NDArray[Any] | None
    terminated: NDArray[Any] | None
    truncated: NDArray[Any] | None

# What a Python env's reset or step gave: a value or None for each output, or None to keep them all;
# the reward, or each player's; the two flags; and whether it failed.
Outcome: TypeAlias = tuple[list[Any] | None, Any, Any, Any, bool]

@type_check_only
class Host(Protocol):
    """What has a hosted env's objects. src/python/hosted_env.c calls it."""

    def reset(
        self, env: int, is_seeded: int, words: tuple[int, int], has_options: int, /
    ) -> Outcome: ...
    def step(self, env: int, action: NDArray[Any], /) -> Outcome: ...
    def fail(self, env: int, method: str, error: BaseException, /) -> Outcome:
        """Take an exception of those two."""

    def call(self, env: int, /) -> None: ...
    def explain(self, env: int, is_dropped: int, /) -> str: ...

@type_check_only
class Children(Protocol):
    """A pool's worker processes. See src/engine/backends/processes.h."""

    timeout: float

    def process(self, index: int, /) -> tuple[int, int]:
        """Return a worker's process id and socket."""

    def replace(
        self, index: int, is_late: int, env: int, num_done: int, /
    ) -> tuple[int, int, str] | str:
        """Return those of a new worker and the cause, or only the cause if there is none."""

@type_check_only
class Link(Protocol):
    """The way to a pool's shards, as in src/engine/backends/shards.h. A string is a failure."""

    def begin(
        self, shard: int, number: int, request: bytes, ids: bytes, is_step: int, /
    ) -> str | None: ...
    def receive(
        self, shards: list[int], seconds: float, /
    ) -> tuple[int, NDArray[Any]] | str | None: ...

# A pool's shoal_role, its number of workers, the file of their shared columns, and those workers.
Backend: TypeAlias = tuple[int, int, int, Children | Link | None]

class Pool:
    """The engine's pool. `env` is a built-in id, the address of a `shoal_env`, or a `host_env`."""

    def __new__(
        cls, env: object, backend: Backend | None = None, /, **settings: Unpack[Settings]
    ) -> Self: ...
    def describe(self) -> dict[str, Any]:
        """Return the engine's members of a `Description`, by name."""

    def adapt(self, arrange: Callable[..., Any] | None, pack: Callable[..., Any] | None, /) -> None:
        """Pass observations through `arrange(arrays)`, and actions through `pack(them, axes)`."""

    def reset(
        self,
        seed: object,
        options: dict[str, Any],
        env_id: ArrayLike | None,
        mask: ArrayLike | None,
        /,
    ) -> tuple[Any, dict[str, Any]]: ...
    def gymnasium_reset(
        self,
        seed: object,
        options: dict[str, Any],
        env_id: ArrayLike | None,
        mask: ArrayLike | None,
        /,
    ) -> tuple[Any, dict[str, Any]]:
        """Reset, and return only the info that `VectorEnv` needs."""

    def reset_one(
        self, seed: object, options: dict[str, Any], env_id: None, mask: None, /
    ) -> tuple[Any, dict[str, Any]]:
        """Reset a pool of one env, and return arrays without an env axis."""

    def async_reset(
        self,
        seed: object,
        options: dict[str, Any],
        env_id: ArrayLike | None,
        mask: ArrayLike | None,
        /,
    ) -> None: ...
    @overload
    def step(self, actions: object, /) -> _Step: ...
    @overload
    def step(
        self, actions: object, env_id: ArrayLike | None, out: OutArrays | None, /
    ) -> _Step: ...
    @overload
    def gymnasium_step(self, actions: object, /) -> _Step:
        """Step, and return float64 rewards and only the info that `VectorEnv` needs."""

    @overload
    def gymnasium_step(
        self, actions: object, env_id: ArrayLike | None, out: OutArrays | None, /
    ) -> _Step: ...
    def step_one(self, action: object, /) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Step a pool of one env. Neither the action nor the results have an env axis."""

    def send(self, actions: object, env_id: ArrayLike | None, /) -> None: ...
    def recv(self, count: int, out: OutArrays | None, /) -> _Step: ...
    def seed(
        self,
        seed: object,
        options: dict[str, Any],
        env_id: ArrayLike | None,
        mask: ArrayLike | None,
        /,
    ) -> None: ...
    def call_host(self, env_id: ArrayLike | None, /) -> None:
        """Run the host's `call` for each listed env, in the process that has it."""

    def await_shard(self) -> int:
        """Wait for a shard's envs in flight, put them first for `recv`, and return their number."""

    def serve_parent(self, index: int, num_workers: int, socket: int, /) -> None:
        """Carry out a parent's commands, until it shuts the socket."""

    def serve_driver(
        self, request: bytes, allocate: Callable[[int], NDArray[Any]], /
    ) -> NDArray[Any]:
        """Carry out a driver's request. `allocate` gives the reply's array, from its bytes."""

    def checkpoint(self) -> bytes:
        """Return the request that gives another shard this one's state."""

    def count_in_flight(self) -> int: ...
    def column(self, name: str, env_id: ArrayLike | None, /) -> NDArray[Any]: ...
    def set_column(self, name: str, rows: ArrayLike, /) -> None: ...
    def get(self, name: str, env_id: ArrayLike | None, /) -> NDArray[Any]: ...
    def set(self, values: dict[str, NDArray[Any]], env_id: ArrayLike | None, /) -> None:
        """Set fields, each from a row for every listed env. No other thread may have the arrays."""

    def render(self, env_id: ArrayLike | None, /) -> NDArray[np.uint8]: ...
    def snapshot(self, env_id: ArrayLike | None, /) -> bytes: ...
    def restore(self, body: bytes, env_id: ArrayLike | None, /) -> tuple[Any, dict[str, Any]]: ...
    def handle(self, wait_for_jax: Callable[[], None], /) -> tuple[int, int]: ...
    def close(self) -> None: ...

@final
class Pure:
    """A pure env in the engine. It ignores `num_envs` and `batch_size`."""

    def __new__(cls, env: str | int, /, **settings: Unpack[Settings]) -> Pure: ...
    def describe(self) -> dict[str, Any]:
        """Return the engine's members of a `Description`, by name."""

    def env_key(self) -> str:
        """Return the key without its digest, as Shoal 0.1.0's programs have it."""

    def env_key_with_digest(self) -> str: ...
    def kernel_source(self) -> bytes | None: ...
    def resident_room(self) -> int:
        """Return the bytes for each env that a kernel's reset or step needs as a further result."""

    def reset_options(self, options: dict[str, Any], /) -> str:
        """Check reset options, and return them as the attribute of a call."""

    def snapshot(self, columns: dict[str, NDArray[Any]], rows: int, /) -> bytes: ...
    def restore(self, body: bytes, rows: int, /) -> dict[str, NDArray[Any]]: ...
    def play_with_canaries(self, actions: ArrayLike, steps: int, renders: bool, /) -> None:
        """Play one env, and raise RuntimeError if it writes out of bounds."""

    def static_data(self) -> bytes:
        """Return the global and static variables of the env's library."""

@type_check_only
class DeclaredArray(TypedDict):
    name: str
    dtype: str
    shape: str  # in the notation of shoal/op.h

@type_check_only
class DeclaredAttribute(TypedDict):
    name: str
    kind: int
    default: float
    is_required: bool

@type_check_only
class Declaration(TypedDict):
    name: str
    inputs: list[DeclaredArray]
    outputs: list[DeclaredArray]
    constants: list[DeclaredArray]
    attributes: list[DeclaredAttribute]
    has_kernels: bool
    is_capturable: bool
    has_effects: bool

@final
class Op:
    """An op from a shared library. Raises LookupError if the library has none."""

    def __new__(cls, path: bytes, /) -> Op: ...
    def describe(self) -> list[Declaration]: ...
    def open(self, digest: str, constants: list[tuple[str, tuple[int, ...], bytes]], /) -> None: ...
    def infer(
        self, inputs: list[tuple[str, tuple[int, ...]]], integers: list[int], *, is_gradient: bool
    ) -> list[list[int]]: ...
    def close(self) -> None: ...

@type_check_only
class SnapshotHeader(TypedDict):
    format: int
    env_name: bytes
    num_envs: int

@type_check_only
class DeclaredEnv(TypedDict):
    id: str
    max_episode_steps: int  # 0 for none
    reward_threshold: float  # for none, NaN in the catalog and 0 in a loaded env
    option_names: list[str]
    param_names: list[str]
    array_ranks: dict[str, int]
    text_names: list[str]

@type_check_only
class Listing(DeclaredEnv):
    family: str
    implied: dict[str, str | float | tuple[float, float]]  # the options that the id stands for
    presets: dict[str, list[str]]  # each preset's option names
    is_portable: bool  # a GPU can run it

@type_check_only
class LoadedEnv(DeclaredEnv):
    address: int

def inspect_snapshot(body: bytes, /) -> SnapshotHeader:
    """Check a snapshot's body, and return its header."""

def strings(texts: NDArray[np.uint8], /) -> tuple[str, ...]:
    """Decode each row, which is padded with zeros, as a string."""

def split_rows(array: NDArray[Any], mask: NDArray[np.bool_], count: int, /) -> NDArray[np.object_]:
    """Return each of the `count` rows that the mask marks, and None for the others."""

def log_episodes(
    has_ended: NDArray[np.bool_],
    returns: NDArray[np.float64],
    lengths: NDArray[np.int64],
    env_id: NDArray[np.int32] | None,
    starts: NDArray[np.float64],
    ring: NDArray[np.float64],
    count: int,
    now: float,
    /,
) -> tuple[NDArray[np.float64], int]:
    """Write a step's finished episodes into an `EpisodeLog`. Return their times, and its count."""

def load_env(path: bytes, id: str | None, code_hash: int, /) -> LoadedEnv:
    """Load an env from a shared library, which is never unloaded."""

def host_env(
    host: Host,
    name: str,
    max_episode_steps: int,
    model_hash: int,
    outputs: Sequence[Any],
    action: Any,
    actions: Sequence[Any],
    players: tuple[str, ...],
    /,
) -> object:
    """Return the env of a host, for `Pool`. Its arrays are tuples of `layout.ArraySpec`."""

def anonymous_file() -> int:
    """Return the descriptor of an empty file in memory, which has no name."""

def watch_parent(parent: int, socket: int, seconds: float, /) -> None:
    """Shut a socket when the parent process ends, and kill this process's group that much later."""

def count_cores() -> int:
    """Return how many cores this process may use."""

def skip_mujoco_callbacks(description: str, /) -> None:
    """Skip the user's MuJoCo callbacks on this thread. `description` has their addresses."""

def resume_mujoco_callbacks() -> None:
    """Undo one `skip_mujoco_callbacks`."""

def isa_flags() -> str:
    """Return the compiler's arguments for the instruction set that new pools use."""

def catalog() -> list[Listing]:
    """Return every built-in id, family by family."""

def fail_unknown(kind: str, name: str, known: list[str], /) -> NoReturn:
    """Raise a ValueError that lists the known names nearest to `name`."""

def xla_handlers(name: str, /) -> tuple[object, object]:
    """Return the capsules for the CPU and for CUDA of one of the targets in src/xla."""

def xla_offload(name: str, /, *stages: object) -> None: ...
def cuda_driver_version() -> int:
    """Return the CUDA version that the driver serves, such as 12080, or raise RuntimeError."""
