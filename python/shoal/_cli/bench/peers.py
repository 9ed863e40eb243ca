"""The peer libraries' envs, and the rule for which of them play the same env as Shoal."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import warnings
from typing import TYPE_CHECKING, Any

import gymnasium

from shoal import _core
from shoal._cli.bench.timing import Contender, scan
from shoal._cli.bench.workload import CHEAP, describe_id, scale_of
from shoal._engine import arguments
from shoal._engine.arguments import NO_LIMIT

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from numpy.typing import NDArray

    from shoal._cli.target import Target

# Options that a peer lacks, or has with another meaning.
SHOALS_OWN_OPTIONS = ("autoreset", "preset", *arguments.BORROWED_OPTIONS)


def is_installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


def is_in_envpool(env_id: str) -> bool:
    """Return whether EnvPool has an id, with a row for each env and not for each player."""
    if not is_installed("envpool"):
        return False
    import envpool

    return env_id in envpool.list_all_envs() and not describe_id(env_id).players


def is_in_gymnax(env_id: str) -> bool:
    if not is_installed("gymnax"):
        return False
    import gymnax

    return env_id in gymnax.registered_envs


def envpools(env_id: str, num_envs: int, batch_size: int = 0, **options: Any) -> Iterator[Any]:
    """Yield EnvPool at each thread count worth trying, if it is installed and has the id."""
    if not is_in_envpool(env_id):
        return
    import envpool

    cores = min(_core.count_cores(), num_envs)
    fewer = {1, max(1, cores // 4), max(1, cores // 2)} if scale_of(env_id) is CHEAP else set()
    for threads in sorted(fewer | {cores}):
        with warnings.catch_warnings(action="ignore"):
            envs = envpool.make_gymnasium(
                env_id, num_envs=num_envs, batch_size=batch_size, num_threads=threads, **options
            )
            (envs.async_reset if batch_size else envs.reset)()
        yield envs


def gymnasium_envs(env_id: str, num_envs: int, **options: Any) -> list[Any]:
    """Return Gymnasium's SyncVectorEnv, and any native vector env with the same observations."""
    make: Callable[..., Any] = functools.partial(gymnasium.make_vec, env_id, **options)
    with warnings.catch_warnings(action="ignore"):
        made = [make(min(num_envs, scale_of(env_id).max_sync_envs), "sync")]
        if gymnasium.spec(env_id).vector_entry_point:
            with contextlib.suppress(TypeError):  # it may take fewer options
                space = make(1, "vector_entry_point").single_observation_space
                if space.shape == made[0].single_observation_space.shape:
                    made.append(make(num_envs, "vector_entry_point"))
    for envs in made:
        envs.reset(seed=0)
    return made


def gymnax_scan(
    env_id: str, actions: NDArray[Any], scans: int, *, donates: bool = True
) -> Contender:
    import gymnax
    import jax

    env, params = gymnax.make(env_id)
    # Draw gymnax's keys beforehand, like the actions: that is faster than splitting in the scan.
    keys = jax.random.split(jax.random.key(0), actions.shape[:2])
    _, start = jax.vmap(functools.partial(env.reset, params=params))(keys[0])

    def step(state: Any, step_input: Any) -> Any:
        action, key = step_input
        obs, state, reward, *flags, _ = jax.vmap(functools.partial(env.step, params=params))(
            key, state, action
        )
        return state, (obs, reward, flags[0], flags[-1])

    return scan("gymnax", step, start, (actions, keys), scans, donates=donates)


class Peers:
    """The peers that have a target's id. `left_out` says why any of them cannot play its env.

    Options have the reference's names and meanings, so no other peer is given any.
    """

    def __init__(self, target: Target) -> None:
        self.target = target
        self.left_out: dict[str, str] = {}

    def open(self, name: str, is_reference: bool, make: Callable[..., Iterable[Any]]) -> list[Any]:
        """Return what `make(**options)` gives, or nothing if that would be another env."""
        entry, options = self.target.entry, dict(self.target.options)
        if entry.origin:
            reason = f"its {entry.id} is not the env in {entry.origin.path.name}"
        elif not options:
            return list(make())
        elif own := [option for option in options if option in SHOALS_OWN_OPTIONS]:
            reason = f"{own[0]} is an option of Shoal's own"
        elif varying := list(entry.per_env_options(options)):
            reason = f"it cannot give each env its own {varying[0]}"
        elif not is_reference:
            reason = f"it may not play the same env with {', '.join(options)}"
        else:
            if options.get("max_episode_steps") == -1:
                options["max_episode_steps"] = NO_LIMIT
            try:
                return list(make(**options))
            except Exception as error:
                reason = f"it refused the options: {type(error).__name__}: {error!s:.200}"
        self.left_out[name] = " ".join(reason.split())
        return []

    def envpools(self, num_envs: int) -> list[Any]:
        if not is_in_envpool(self.target.id):
            return []
        make = functools.partial(envpools, self.target.id, num_envs)
        return self.open("EnvPool", self.target.reference == "EnvPool", make)

    def gymnasium_envs(self, num_envs: int) -> list[Any]:
        if self.target.id not in gymnasium.registry:
            return []
        make = functools.partial(gymnasium_envs, self.target.id, num_envs)
        return self.open("Gymnasium", True, make)  # an id there is its reference's own

    def gymnax_scans(self, actions: Any, scans: int, donates: bool) -> list[Contender]:
        if not is_in_gymnax(self.target.id):
            return []
        # gymnax splits its options between a constructor and params, so it is given none
        return self.open(
            "gymnax", False, lambda: [gymnax_scan(self.target.id, actions, scans, donates=donates)]
        )
