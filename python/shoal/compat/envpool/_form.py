"""How one of Shoal's ids appears in EnvPool."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from shoal._engine.description import Description

# What `options` maps EnvPool's frame_stack to. No env has it: `make_pool` adds a wrapper instead.
FRAME_STACK = "_stack_size"
# And its auto_reset, which makes a pool reset in the same step.
AUTO_RESET = "_auto_reset"


@dataclass(frozen=True)
class Form:
    """An id's options and infos in EnvPool. By default it has no options, and all of its infos."""

    # EnvPool's options, in its order, each as (Shoal's name, EnvPool's default). Shoal's name is
    # "name[0]" or "name[1]" for one end of a range, and None if only the default is supported.
    options: Mapping[str, tuple[str | None, Any]] = field(default_factory=dict)
    # Shoal's options that are always set.
    fixed: Mapping[str, Any] = field(default_factory=dict)
    # Shoal's options that are also set for dm_env, to get the outputs "_is_first" and "_discount".
    fixed_for_dm: Mapping[str, Any] = field(default_factory=dict)
    # EnvPool's info keys, in its order, each with the name of Shoal's output.
    info: Mapping[str, str] | None = None
    # EnvPool's other ids for the same env, each with the defaults in which it differs.
    aliases: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # EnvPool's time limit or reward threshold, where it is not the reference's.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    # Whether it follows dm_control: a time limit leaves the discount at 1, and observation specs
    # have EnvPool's default bounds.
    is_dm_control: bool = False
    # Whether it also takes Shoal's own options, as users' envs do.
    takes_own_options: bool = False
    # Or only these of them, and its array params. They stay out of the config.
    added_options: Collection[str] = ()
    # The options that change no result, in EnvPool either.
    ignored: Collection[str] = ()
    # The option, if any, that turns the id into another of the same class, such as "task_name".
    selector: str | None = None
    # Whether EnvPool reads its ROM or model from under `base_path`.
    reads_assets: bool = False
    # Shoal's options for the camera -1, if EnvPool has the id with `from_pixels`.
    default_camera: Mapping[str, Any] | None = None
    # EnvPool's module and the start of its classes' names, such as "mujoco.gym.GymAnt".
    class_path: str = ""
    # The defaults in which those classes differ from their first id, apart from the time limit.
    class_defaults: Mapping[str, Any] = field(default_factory=dict)
    # The package whose Python env stands in for EnvPool's, if one does.
    package: str = ""
    # Computes further infos from Shoal's and from `done`, by operations that JAX can trace.
    derive_info: Callable[[dict[str, Any], Any], dict[str, Any]] | None = None
    # The bounds of those that have any.
    derived_ranges: Mapping[str, tuple[float, float]] | None = None
    # The bounds that EnvPool declares for an observation that is one array, if not Shoal's.
    obs_range: tuple[float, float] | None = None
    # EnvPool's id, if it is not Shoal's.
    task_id: str = ""
    # The options that have a number which stands for the env's default, each with that number.
    unset: Mapping[str, int] | None = None
    # Returns the form for an open env, if its infos depend on its options.
    complete: Callable[["Form", Description], "Form"] | None = None

    def is_unset(self, name: str, value: Any) -> bool:
        return isinstance(value, Integral) and value == (self.unset or {}).get(name)
