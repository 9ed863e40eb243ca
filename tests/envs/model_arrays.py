"""Random values for the arrays of a MuJoCo model, and what the tests of them share."""

import mujoco
import numpy as np

from shoal._pool import read_column, write_column

NAMES = ["body_mass", "body_inertia", "geom_friction", "dof_damping", "dof_armature"]
NAMES += ["actuator_gear", "jnt_stiffness", "gravity"]

# The most that is added to an array. So one that is all zeros in a model comes into play too.
OFFSETS = {"dof_damping": 0.02, "dof_armature": 1e-3, "jnt_stiffness": 0.05, "gravity": 1}


def array_of(model, name):
    return getattr(model.opt if name == "gravity" else model, name)


def draw_arrays(model, num_envs, names=NAMES):
    """Return each named array of a model, changed at random for each env."""
    random, arrays = np.random.default_rng(0), {}
    for name in names:
        own = array_of(model, name)
        factors, shares = random.uniform(0, 1, (2, num_envs, *own.shape))
        arrays[name] = own * (0.7 + 0.6 * factors) + OFFSETS.get(name, 0) * shares
    return arrays


def assign(model, arrays, env):
    for name, rows in arrays.items():
        array_of(model, name)[:] = rows[env]


def run_to_convergence(model):
    model.opt.solver = mujoco.mjtSolver.mjSOL_NEWTON
    model.opt.iterations, model.opt.ls_iterations, model.opt.tolerance = 100, 100, 0


def states_of(datas):
    return np.array([np.r_[data.qpos, data.qvel] for data in datas])


def check_states(pool, datas):
    """Require each env to be within 1e-9 of its mjData, and then make it equal."""
    physics, expected, nq = read_column(pool, "physics"), states_of(datas), len(datas[0].qpos)
    states = physics[:, 1 : 1 + expected.shape[1]]
    distances = abs(states - expected)
    assert distances[:, :nq].max() <= 1e-9
    speeds = np.maximum(1, abs(expected[:, nq:]).max(1))
    assert (distances[:, nq:].max(1) / speeds).max() <= 1e-9
    states[:] = expected
    write_column(pool, "physics", physics)
