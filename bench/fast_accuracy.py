"""How far one step of physics="fast" is from mj_step, for docs/fast-physics.md."""

import copy

import mujoco
import numpy as np

import shoal
from fast_physics import DM_CONTROL_IDS, GYMNASIUM_IDS
from pages import DOCS, fill, table
from shoal._cli import bench
from shoal._engine.description import PHASE
from shoal._env_base import resolved_options
from shoal._libmujoco.binding import model_in, state_parts

NUM_ENVS, SAMPLES, STEPS_APART = 256, 32, 7
CONVERGED = {"solver": mujoco.mjtSolver.mjSOL_NEWTON, "tolerance": 0, "iterations": 30}


def step_with(
    model: mujoco.MjModel, options: dict, states: np.ndarray, actions: np.ndarray
) -> np.ndarray:
    """Return qvel after one mj_step from each state, with some of the model's options changed."""
    model = copy.copy(model)
    for name, value in options.items():
        setattr(model.opt, name, value)
    data, velocities = mujoco.MjData(model), []
    for state, action in zip(states, actions, strict=True):
        mujoco.mj_setState(model, data, state, state_parts(mujoco))
        data.ctrl = action
        mujoco.mj_step(model, data)
        velocities.append(data.qvel.copy())
    return np.array(velocities)


def sample(env_id: str) -> dict[str, np.ndarray]:
    """Return qvel after one physics step by each method, from states of random episodes."""
    player = shoal.Pool(env_id, NUM_ENVS)
    model = model_in(resolved_options(player))
    cold = model.opt.disableflags | int(mujoco.mjtDisableBit.mjDSBL_WARMSTART)
    others = {"mj_step": {}, "converged": CONVERGED, "cold": {"disableflags": cold}}
    others["CG"] = {"solver": mujoco.mjtSolver.mjSOL_CG}
    ours = {
        own: shoal.Pool(env_id, NUM_ENVS, physics=own, frame_skip=1) for own in ("fast", "fast32")
    }
    found = {name: [] for name in (*others, *ours)}

    player.reset(seed=0)
    for *earlier, last in np.split(
        bench.draw_actions(env_id, NUM_ENVS, SAMPLES * STEPS_APART), SAMPLES
    ):
        for actions in earlier:
            player.step(actions)
        is_running = player._core.column(PHASE, None) == 0
        states = player._core.column("physics", None)[is_running]
        for name, options in others.items():
            found[name].append(step_with(model, options, states, last[is_running]))
        for name, pool in ours.items():
            pool.restore(player.snapshot())
            pool.step(last)
            after = pool._core.column("physics", None)[is_running]
            found[name].append(after[:, 1 + model.nq :][:, : model.nv])
    return {name: np.concatenate(parts) for name, parts in found.items()}


def row(env_id: str) -> list[str]:
    velocities = sample(env_id)

    def distances(one: str, other: str, *quantiles: float) -> str:
        errors = np.abs(velocities[one] - velocities[other]).max(1)
        return " / ".join(f"{error:.0e}" for error in np.quantile(errors, quantiles))

    return [
        env_id,
        distances("fast", "converged", 1),
        distances("fast", "mj_step", 0.5, 1),
        distances("fast32", "mj_step", 0.5, 0.999, 1),
        distances("cold", "mj_step", 1),
        distances("CG", "mj_step", 1),
    ]


def main() -> None:
    header = [f"MuJoCo {mujoco.__version__}", "fast vs converged, max", "fast, median / max"]
    header += ["fast32, median / 99.9% / max", "MuJoCo without warm start, max", "with CG, max"]
    distances = table(header, map(row, GYMNASIUM_IDS + DM_CONTROL_IDS))
    fill(DOCS / "fast-physics.md", accuracy=distances)
    print(distances)
