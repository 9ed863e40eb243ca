"""The functions that make pools and specs, in the module where EnvPool has them."""

from collections.abc import Sequence
from typing import Any

from shoal import _core, _registry
from shoal.compat.envpool import _classes, _config, _gym
from shoal.compat.envpool._gym import GymnasiumEnvPool
from shoal.compat.envpool._spec import EnvSpec, plan_of, tasks, tasks_with

__all__ = [
    "EnvRegistry",
    "base_path",
    "list_all_envs",
    "make",
    "make_dm",
    "make_gym",
    "make_gymnasium",
    "make_spec",
    "register",
    "registry",
]

base_path: str = _config.COMMON["base_path"]

# The ids that `register` has added, each with its class path and its changes to the defaults.
_registered: dict[str, tuple[str, dict[str, Any]]] = {}


def register(
    task_id: str,
    import_path: str,
    spec_cls: str,
    dm_cls: str,
    gymnasium_cls: str,
    aliases: Sequence[str] = (),
    **options: Any,
) -> None:
    """Add an id for one of EnvPool's own classes, with other defaults."""
    classes = _classes.classes_in(import_path.removeprefix("envpool."))
    for name in spec_cls, dm_cls, gymnasium_cls:
        if name not in classes:
            raise ValueError(
                f"Shoal has no {import_path}.{name}; to add an env of your own, use shoal.load_env"
            )
    if taken := {task_id, *aliases} & set(list_all_envs()):
        raise ValueError(f"{min(taken)} is registered already")
    _registered.update(dict.fromkeys([task_id, *aliases], (classes[spec_cls][0], options)))


def list_all_envs() -> list[str]:
    """Return every id that `make` accepts, but for those that run from their own packages."""
    return [*tasks(), *_registered]


def make_spec(task_id: str, **options: Any) -> EnvSpec:
    """Describe a pool without making its envs."""
    known = tasks() if str(task_id) in _registered else tasks_with(task_id)
    _registry.check_id(task_id, [*known, *_registered])
    if task_id in known:
        class_path = known[task_id].form.class_path
    else:
        class_path, changes = _registered[task_id]
        defaults = _classes.class_of(class_path, "EnvSpec").gen_config()._asdict()
        task_id, options = _classes.first_ids()[class_path], defaults | changes | options
    class_path = _classes.with_pixels(class_path, options.get("from_pixels"))
    spec: EnvSpec = _classes.class_of(class_path, "EnvSpec")(task_id, **options)
    return spec


def _make_pool(suffix: str, spec: EnvSpec) -> Any:
    plan = plan_of(spec)
    return _classes.class_of(_classes.with_pixels(plan.form.class_path, plan.has_pixels), suffix)(
        spec
    )


def make_gymnasium(task_id: str, **options: Any) -> GymnasiumEnvPool:
    """Make a pool whose `step` gives Gymnasium's five values."""
    pool: GymnasiumEnvPool = _make_pool("GymnasiumEnvPool", make_spec(task_id, **options))
    return pool


def make_gym(task_id: str, *, four_values: bool | None = None, **options: Any) -> Any:
    """Make a pool whose `step` gives old gym's four values, or else Gymnasium's five.

    By default it gives four if a gym below 0.26 is installed.
    """
    if not (_gym.has_old_gym() if four_values is None else four_values):
        pool = make_gymnasium(task_id, **options)
        _gym.use_old_spaces(pool.spec)  # TorchRL reads the spec's, and knows only gym's classes
        return pool
    return _gym.four_value_class()(make_spec(task_id, **{"gym_reset_return_info": False} | options))


def make_dm(task_id: str, **options: Any) -> Any:
    """Make a pool whose `step` gives a batched `dm_env.TimeStep`."""
    return _make_pool("DMEnvPool", make_spec(task_id, **options))


def make(task_id: str, env_type: str, **options: Any) -> Any:
    """Make a pool. `env_type` is "gymnasium", "gym" or "dm"."""
    makers: dict[str, Any] = {"gymnasium": make_gymnasium, "gym": make_gym, "dm": make_dm}
    if env_type not in makers:
        _core.fail_unknown("env_type", str(env_type), list(makers))
    return makers[env_type](task_id, **options)


class EnvRegistry:
    """The functions above as methods. All instances share the one table of ids."""

    list_all_envs = staticmethod(list_all_envs)
    make = staticmethod(make)
    make_dm = staticmethod(make_dm)
    make_gymnasium = staticmethod(make_gymnasium)
    make_spec = staticmethod(make_spec)
    register = staticmethod(register)


registry = EnvRegistry()
