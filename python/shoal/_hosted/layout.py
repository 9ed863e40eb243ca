"""A Python env's spaces as the engine's arrays, and the conversions between the two."""

from __future__ import annotations

import functools
import math
import operator
import zlib
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gymnasium import spaces

from shoal._engine import trees
from shoal._engine.description import CURRENT_PLAYER, MASK
from shoal._engine.spaces import parts_of, whole_range
from shoal._hosted.factory import ENGINE_INFOS

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping

    from numpy.typing import NDArray

    from shoal._hosted.factory import Blueprint, Path

MAX_OUTPUTS = 127  # the engine's limit, less one for TimeAwareObservation
MAX_AXES = 8
MAX_CHOICES = 2**24  # of an action; float32 holds no larger index
STRING_BYTES = 512  # for a space of strings that has no max_length, such as Minigrid's missions
DISCRETE = spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary


class ArraySpec(NamedTuple):
    """One array as the engine takes it. See src/engine/model/array_spec.h."""

    name: str
    example: NDArray[Any]  # of its dtype and shape
    range: tuple[float, float] = (0, 0)
    low: NDArray[np.float64] | None = None
    high: NDArray[np.float64] | None = None
    each_choices: NDArray[np.int32] | None = None
    starts: NDArray[np.float64] | None = None
    is_binary: bool = False
    is_text: bool = False
    is_info: bool = False


def example_of(dtype: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    """Return zeros that take no memory, in the nearest dtype that the engine has."""
    own = np.dtype(dtype)
    if own.kind == "f":
        own = np.dtype(np.float32 if own.itemsize <= 4 else np.float64)
    return np.broadcast_to(np.zeros((), own), shape)


def flat(values: Any, dtype: Any = np.float64) -> NDArray[Any]:
    return np.array(values, dtype).ravel()


def box_spec(name: str, space: spaces.Box) -> ArraySpec:
    spec = ArraySpec(name, example_of(space.dtype, space.shape))
    low, high = flat(space.low), flat(space.high)
    if (
        spec.example.dtype.kind in "iu"
    ):  # a double may round the greatest up, past the dtype's range
        high = np.minimum(high, np.nextafter(whole_range(spec.example.dtype.name)[1] + 1.0, 0) // 1)
    is_uniform = low.size and (low == low[0]).all() and (high == high[0]).all()
    if is_uniform and (low[0] or high[0]):
        return spec._replace(range=(low[0], high[0]))
    return spec._replace(low=low, high=high)


def array_spec(name: str, where: str, space: spaces.Space[Any]) -> ArraySpec:
    """Describe a space that is one array. `where` names it in an error."""
    if isinstance(space, spaces.Box):
        return box_spec(name, space)
    if isinstance(space, spaces.Text):
        width = max((len(each.encode()) for each in space.character_set), default=1)
        return ArraySpec(name, example_of(np.uint8, (space.max_length * width,)), is_text=True)
    if space.dtype is not None and space.dtype.kind == "U":
        return ArraySpec(name, example_of(np.uint8, (STRING_BYTES,)), is_text=True)
    if not isinstance(space, DISCRETE):
        raise TypeError(
            f"{where} has the space {space}, which is no array of a fixed size; leave it out or "
            "convert it, with a wrapper inside the function that makes the env"
        )
    example = example_of(space.dtype, space.shape or ())
    if isinstance(space, spaces.MultiBinary):
        return ArraySpec(
            name, example, each_choices=np.full(example.size, 2, np.int32), is_binary=True
        )
    choices = flat(space.n if isinstance(space, spaces.Discrete) else space.nvec)
    if choices.max(initial=0) >= 2**31:
        raise ValueError(f"{where} has over 2**31 choices")
    starts = flat(space.start) if np.any(space.start) else None
    return ArraySpec(name, example, each_choices=choices.astype(np.int32), starts=starts)


def spell(root: str, path: Path) -> str:
    return root + "".join(f"[{key!r}]" for key in path)


class Leaf:
    """One array of an observation or an action, or one numeric info."""

    def __init__(self, where: str, path: Path, spec: ArraySpec) -> None:
        self.where, self.path, self.spec = where, path, spec
        self.dtype, self.shape = spec.example.dtype, spec.example.shape
        # the types of scalars that need no check
        safe = {"int64": (int, bool), "float64": (float, int, bool), "bool": (bool,)}
        self.scalars = () if self.shape else (self.dtype.type, *safe.get(self.dtype.name, ()))

    def fit(self, value: Any) -> Any:
        """Return a value that the engine can store as this array, or raise ValueError."""
        if type(value) is np.ndarray:
            if value.dtype == self.dtype and value.shape == self.shape:
                return value
        elif type(value) in self.scalars and (type(value) is not int or abs(value) < 2**63):
            return value
        return self.encode(value) if self.spec.is_text else self.convert(value)

    def encode(self, value: Any) -> NDArray[np.uint8]:
        if not isinstance(value, str) or len(value.encode()) > self.shape[0]:
            raise ValueError(
                f"{self.where} must be a string of up to {self.shape[0]} bytes, not {value!r:.100}"
            )
        return np.frombuffer(value.encode().ljust(self.shape[0], b"\0"), np.uint8)

    def convert(self, value: Any) -> NDArray[Any]:
        try:
            array = np.asarray(value)
        except (TypeError, ValueError):  # its items differ in shape, or it is on a GPU
            array = np.asarray(None)
        if array.dtype.kind not in "biuf":
            raise ValueError(f"{self.where} must hold numbers, but is {value!r:.100}")
        if array.shape != self.shape:
            raise ValueError(f"{self.where} must have shape {self.shape}, but has {array.shape}")
        with np.errstate(invalid="ignore", over="ignore"):
            cast = array.astype(self.dtype)
        if self.dtype.kind != "f" and (wrong := array[cast != array]).size:
            raise ValueError(f"{self.where} must be {self.dtype}, which cannot hold {wrong[0]}")
        return cast

    def read(self, tree: Any) -> Any:
        """Find this leaf in an observation, and fit it."""
        try:
            for key in self.path:
                tree = tree[key]
        except (LookupError, TypeError):
            raise ValueError(f"the observation has no {self.where}") from None
        return self.fit(tree)

    def read_info(self, info: Any) -> Any:
        """Find this leaf in an info and fit it, or return None if it is absent."""
        for key in self.path:
            info = info.get(key) if isinstance(info, dict) else None
        return None if info is None else self.fit(info)


def leaves_of(
    space: spaces.Space[Any], root: str, path: Path = (), names: tuple[str, ...] = ()
) -> Iterator[Leaf]:
    """Yield the arrays of a space in its order, named by the rules of `trees.outline`."""
    parts, where = parts_of(space), spell(root, path)
    if parts is None:
        yield Leaf(where, path, array_spec("/".join(names) or root, where, space))
        return
    if not parts:
        raise ValueError(f"{where} is an empty {type(space).__name__}; leave it out")
    keys = (
        list(map(str, parts))
        if isinstance(space, spaces.Tuple)
        else trees.names_of(parts, len(path))
    )
    for name, (key, part) in zip(keys, parts.items(), strict=True):
        yield from leaves_of(part, root, (*path, key), (*names, name))


def info_leaves(blueprint: Blueprint) -> Iterator[Leaf]:
    named = {"/".join(path): path for path in blueprint.infos}
    # the engine would take these for its own in an env with players
    reserved = (*ENGINE_INFOS, CURRENT_PLAYER, MASK) if blueprint.players else ENGINE_INFOS
    for name, path in named.items():
        dtype, shape = blueprint.infos[path]
        if path[0] in reserved or name[:1] in "_" or "\0" in name or len(shape) > MAX_AXES:
            continue
        yield Leaf(
            spell("info", path), path, ArraySpec(name, example_of(dtype, shape), is_info=True)
        )


def action_spec(leaf: Leaf) -> ArraySpec:
    """Return an action's array in a dtype that the engine has for actions."""
    spec = leaf.spec
    if spec.is_text:
        raise TypeError(f"{leaf.where} is text, but an action must be numbers")
    if spec.each_choices is None:
        dtype = leaf.dtype if leaf.dtype.kind == "f" else np.float64
        return spec._replace(example=example_of(dtype, leaf.shape))
    if (spec.each_choices + np.abs(0 if spec.starts is None else spec.starts) > MAX_CHOICES).any():
        raise ValueError(f"{leaf.where} has choices beyond 2**24")
    return spec._replace(example=example_of(np.int32, leaf.shape))


def packed_spec(specs: tuple[ArraySpec, ...]) -> ArraySpec:
    """Return the one array that holds a Tuple or a Dict of actions. See `trees.Packer`."""

    def joined(member: str, dtype: Any) -> NDArray[Any]:
        parts = ((getattr(spec, member), spec.example.size) for spec in specs)
        return np.concatenate(
            [np.zeros(size, dtype) if each is None else each for each, size in parts]
        )

    choices, starts = joined("each_choices", np.int32), joined("starts", np.float64)
    return ArraySpec(
        "action", example_of(float, choices.shape), each_choices=choices, starts=starts
    )


def action_part(space: spaces.Space[Any], values: NDArray[Any]) -> Any:
    """Return one array of an action in its space's dtype."""
    action = values.astype(space.dtype)
    if isinstance(space, spaces.Box) and action.dtype.kind != "f" and (action != values).any():
        raise ValueError(f"the action {values} is not of its space's dtype, {space.dtype}")
    return action[()]


def unpack(space: spaces.Space[Any], values: NDArray[Any]) -> tuple[Any, NDArray[Any]]:
    """Return the action that starts a packed row, and the rest of the row."""
    parts = parts_of(space)
    if parts is None:
        shape = space.shape or ()
        size = math.prod(shape)
        return action_part(space, values[:size].reshape(shape)), values[size:]
    action = {}
    for key, part in parts.items():
        action[key], values = unpack(part, values)
    return tuple(action.values()) if isinstance(space, spaces.Tuple) else action, values


def action_maker(space: spaces.Space[Any]) -> Callable[[NDArray[Any]], Any]:
    """Return what makes an env's action from the engine's. Floats keep the caller's precision."""
    if parts_of(space) is not None:
        return lambda values: unpack(space, values)[0]
    dtype = np.dtype(space.dtype)
    if isinstance(space, spaces.Discrete):
        return lambda values: dtype.type(int(values))
    if dtype.kind == "f":
        return operator.itemgetter(()) if not space.shape else np.asarray
    return functools.partial(action_part, space)


class Layout:
    """The arrays of a blueprint's envs."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.observation = list(leaves_of(blueprint.observation_space, "obs"))
        self.infos = list(info_leaves(blueprint))[: max(0, MAX_OUTPUTS - len(self.observation))]
        self.outputs = tuple(leaf.spec for leaf in self.observation + self.infos)

        space = blueprint.action_space
        specs = tuple(map(action_spec, leaves_of(space, "action")))
        self.actions = () if parts_of(space) is None else specs
        self.action = packed_spec(specs) if self.actions else specs[0]
        self.make_action = action_maker(space)

    def hash(self) -> int:
        """Return a number that tells snapshots of other arrays apart."""
        types = [(spec.name, spec.example.dtype.name, spec.example.shape) for spec in self.outputs]
        return zlib.crc32(repr(types).encode())

    def read_observation(self, obs: Any) -> list[Any]:
        first = self.observation[0]
        return [leaf.read(obs) for leaf in self.observation] if first.path else [first.fit(obs)]

    def read_infos(self, info: Mapping[str, Any]) -> list[Any]:
        return [leaf.read_info(info) for leaf in self.infos]
