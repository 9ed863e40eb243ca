"""What the fast physics must equal: MuJoCo and the reference envs, with the solver converged.

Episodes part from rounding alone, so every comparison is of one step from a shared state.
"""

import copy
import functools

import mujoco
import numpy as np
from gymnasium.vector import AutoresetMode

import shoal
from envs.declaration import vectorize
from envs.dm_control.suite_env import SuiteEnv, load_dm_control
from shoal import _registry
from shoal._env_base import describe, resolved_options
from shoal._libmujoco.binding import model_in
from support import assert_same, draw_actions, reference

CONVERGED = {"solver": mujoco.mjtSolver.mjSOL_NEWTON, "tolerance": 0, "iterations": 50}
TOLERANCE = 1e-9
NUDGES = 400
MOST_TIES = 0.05  # the share of wildly bent poses whose step may be left to rounding
MOST_TANGLED_TIES = 0.1  # the same for a model whose capsules cross in most of its poses

# The tasks that the fast physics lacks, each with the feature that its error names.
UNCOVERED = {
    "BallInCup": "a spatial tendon",
    "Dog": "noslip solver|an actuator with an activation",
    "Finger": "an elliptic friction cone",
    "HumanoidCMU": "an ellipsoid that collides",
    "Manipulator": "an equality constraint",
    "Pusher": "a cylinder that collides",
    "Quadruped": "an equality constraint",
    "Stacker": "an equality constraint",
}
GYMNASIUM_IDS, SUITE_IDS = (
    [env_id for env_id in shoal.list_envs(family) if not env_id.startswith(tuple(UNCOVERED))]
    for family in ("mujoco", "dm_control")
)
COVERED_IDS = GYMNASIUM_IDS + SUITE_IDS

# Loading a task of dm_control takes long, so most tests take one of each domain.
BY_DOMAIN = {_registry.find(env_id).implied["_task"].split()[0]: env_id for env_id in SUITE_IDS}
DISTINCT_IDS = [*GYMNASIUM_IDS, *BY_DOMAIN.values()]


def converge(model):
    for name, value in CONVERGED.items():
        setattr(model.opt, name, value)
    return model


def model_of(pool):
    return model_in(resolved_options(pool))


def states_of(pool):
    """Return each env's qpos and qvel, end to end."""
    model = model_of(pool)
    return pool._core.column("physics", None)[:, 1 : 1 + model.nq + model.nv]


def set_states(pool, states):
    column = pool._core.column("physics", None)
    column[:, 1 : 1 + np.shape(states)[-1]] = states
    pool._core.set_column("physics", column)


# One physics step


def step_in_mujoco(model, data, state, action):
    data.qpos, data.qvel, data.ctrl = state[: model.nq], state[model.nq :], action
    data.qacc_warmstart = 0
    mujoco.mj_step(model, data)
    return np.concatenate([data.qpos, data.qvel])


def distance(model, found, expected):
    """Return the largest error in qpos, or in qvel over max(1, |qvel|)."""
    errors = abs(found - expected)
    errors[model.nq :] /= max(1, abs(expected[model.nq :]).max())
    return errors.max()


class Referee:
    """Judges single physics steps of one model, from the states that other pools have reached."""

    def __init__(self, env_id, num_envs, physics="fast", **options):
        self.pool = shoal.Pool(env_id, num_envs, physics=physics, frame_skip=1, **options)
        self.model = converge(copy.copy(model_of(self.pool)))
        self.data = mujoco.MjData(self.model)
        self.random = np.random.default_rng(0)
        self.edits = [f.name for f in describe(self.pool).state if hasattr(self.model, f.name)]

    def steps(self, snapshot, actions, states=None):
        """Yield each env's state, action and next state, while `model` has that env's edits."""
        self.pool.restore(snapshot)
        if states is not None:
            set_states(self.pool, states)
        before = states_of(self.pool)
        self.pool.step(actions)
        edits = {name: self.pool._core.column(name, None) for name in self.edits}
        for env, step in enumerate(zip(before, actions, states_of(self.pool), strict=True)):
            for name, values in edits.items():
                getattr(self.model, name).flat = values[env]
            yield step

    def error(self, state, action, found):
        return distance(self.model, found, step_in_mujoco(self.model, self.data, state, action))

    def check(self, state, action, found):
        """Require MuJoCo's next state, and return whether MuJoCo has more than one.

        Where rounding decides, as it does the normal of two capsules whose axes cross, MuJoCo
        differs from itself once qpos changes in its last place. Ours must then be one of its
        answers, unless most of those are further still from its first.
        """
        first = step_in_mujoco(self.model, self.data, state, action)
        least, own = distance(self.model, found, first), []
        while least > TOLERANCE and len(own) < NUDGES:
            nudged = state.copy()
            nudged[: self.model.nq] += self.random.uniform(-1e-15, 1e-15, self.model.nq)
            answer = step_in_mujoco(self.model, self.data, nudged, action)
            least = min(least, distance(self.model, found, answer))
            own.append(distance(self.model, answer, first))
        assert least <= TOLERANCE or least <= np.median(own), (least, state.tolist(), action)
        return bool(own)

    def count_ties(self, moments):
        """Check the arguments of `steps` in turn. Return the share that rounding decided."""
        return np.mean([self.check(*step) for moment in moments for step in self.steps(*moment)])

    def errors(self, moments):
        return np.array([self.error(*step) for moment in moments for step in self.steps(*moment)])


def check_float32(errors):
    """Bound the quantiles. The largest error has no bound, as force jumps when a contact begins."""
    median, most = np.quantile(errors, [0.5, 0.99])
    assert 0 < median < 1e-5
    assert most < 1e-3


# Whole env steps


class ConvergedSuiteEnv(SuiteEnv):
    def reset(self, *, seed=None, options=None):
        if seed is not None:
            self.suite_env = load_dm_control(self.spec.id, seed)
            self.data = self.suite_env.physics.data
            converge(self.suite_env.physics.model.ptr)
        return super().reset()


def converged_reference(env_id, num_envs, **options):
    """Return an id's live reference, in same-step mode."""
    if env_id in SUITE_IDS:
        make = functools.partial(ConvergedSuiteEnv, env_id)
        return vectorize(make, num_envs, AutoresetMode.SAME_STEP, **options)
    envs = reference(env_id, num_envs, "same_step", **options)
    for env in envs.envs:
        converge(env.unwrapped.model)
    return envs


def assert_close(found, expected, tolerance=TOLERANCE, path=""):
    """Compare nested results. A float's error is relative to the largest in its array, or to 1."""
    if isinstance(expected, dict):
        assert sorted(found) == sorted(expected), path
        for key in expected:
            assert_close(found[key], expected[key], tolerance, f"{path}[{key!r}]")
    elif isinstance(expected, tuple) or getattr(expected, "dtype", None) == np.dtype("O"):
        for i, pair in enumerate(zip(found, expected, strict=True)):
            assert_close(*pair, tolerance, f"{path}[{i}]")
    else:
        if getattr(expected, "dtype", None) == np.float32:  # which may round the other way
            tolerance += np.finfo(np.float32).eps
        scale = 0 if expected is None else np.abs(expected, dtype=float).max(initial=1)
        assert_same(found, expected, tolerance * scale, path)


def check_beside_reference(env_id, num_envs, steps, seed=5, **options):
    """Compare every result of resets and steps. Each step starts from the reference's state."""
    ours = shoal.make(env_id, num_envs, autoreset="same_step", physics="fast", **options)
    theirs = converged_reference(env_id, num_envs, **options)
    assert_close(ours.reset(seed=seed), theirs.reset(seed=seed))
    for step, actions in enumerate(draw_actions(ours, steps, seed)):
        datas = [env.unwrapped.data for env in theirs.envs]
        set_states(ours.pool, [np.concatenate([data.qpos, data.qvel]) for data in datas])
        assert_close(ours.step(actions), theirs.step(actions), path=f"step {step}: ")
