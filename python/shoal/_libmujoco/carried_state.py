"""The refusal of models that carry state between steps outside what `mj_getState` saves.

The envs of a thread share one mjData, so such state would leak from one env into the next.
"""

import contextlib
from typing import Any

import numpy as np

PROBE_STEPS = 16


def is_enabled(mujoco: Any, model: Any, flag: str) -> bool:
    """Return whether an enable flag is set. It may be absent from this version of MuJoCo."""
    return bool(model.opt.enableflags & int(getattr(mujoco.mjtEnableBit, f"mjENBL_{flag}", 0)))


def has_ipc(mujoco: Any, model: Any) -> bool:
    """Return whether any flex has IPC contact, whose multipliers MuJoCo keeps between steps."""
    if model.opt.disableflags & int(mujoco.mjtDisableBit.mjDSBL_CONTACT):
        return False
    # the flag covers every flex that IPC supports, which before MuJoCo 4.2 meant plain cloth
    has_flag, is_interpolated = is_enabled(mujoco, model, "IPC"), model.flex_interp != 0
    if not hasattr(model, "flex_ipc"):
        return has_flag and bool(np.any((model.flex_dim == 2) & ~is_interpolated))
    return bool(
        model.flex_ipc.any() or (has_flag and np.any((model.flex_dim < 3) | is_interpolated))
    )


def step(mujoco: Any, model: Any, data: Any, ctrl: Any, parts: int) -> Any:
    """Take one step, and return the state after it."""
    data.warning.number[:] = 1  # MuJoCo logs only the first warning of each kind
    data.ctrl[:] = ctrl
    mujoco.mj_step(model, data)
    state = np.zeros(mujoco.mj_stateSize(model, parts))
    mujoco.mj_getState(model, data, state, parts)
    return state


def replays(mujoco: Any, model: Any, parts: int) -> bool:
    """Return whether a new mjData, given a short run's saved state, takes that run's next step."""
    low, high = model.actuator_ctrlrange.T
    *earlier, last = np.random.default_rng(0).uniform(low, high, (PROBE_STEPS, len(low)))
    played, restored = mujoco.MjData(model), mujoco.MjData(model)
    with contextlib.suppress(mujoco.FatalError):  # the envs will report it when they are stepped
        states = [step(mujoco, model, played, ctrl, parts) for ctrl in earlier]
        mujoco.mj_setState(model, restored, states[-1], parts)
        ours, theirs = (step(mujoco, model, data, last, parts) for data in (restored, played))
        return np.array_equal(ours, theirs, equal_nan=True)
    return True


def check(mujoco: Any, model: Any, parts: int) -> None:
    """Raise ValueError if a model has state outside `parts`, which are mjtState flags."""
    if is_enabled(mujoco, model, "SLEEP"):
        raise ValueError("a model with sleep enabled has state that cannot be saved; disable it")
    if has_ipc(mujoco, model):
        raise ValueError(
            "a flex with IPC contact has state that cannot be saved; remove ipc from the model's "
            "<contact> and <flag> elements"
        )
    # a plugin does not declare what else it remembers, so only a trial can tell
    if model.nplugin and not replays(mujoco, model, parts):
        raise ValueError(
            "a plugin of this model has state that cannot be saved; it must keep whatever "
            "outlives a step in mjData's plugin_state or act"
        )
