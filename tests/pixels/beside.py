"""The frames that MuJoCo's OpenGL renderer gives for Shoal's states, and the errors of ours."""

from typing import NamedTuple

import gymnasium
import mujoco
import numpy as np

import shoal
from envs.dm_control.suite_env import load_dm_control
from shoal._env_base import describe
from shoal._pool import read_column

UNCOVERED = [f"Dog{task}-v1" for task in ("Fetch", "Run", "Stand", "Trot", "Walk")]
UNCOVERED += ["QuadrupedEscape-v1"]
COVERED = [env_id for env_id in shoal.list_envs("dm_control") if env_id not in UNCOVERED]
COVERED += [env_id for env_id in shoal.list_envs("mujoco") if env_id.endswith("v5")]
MAIN = ["CheetahRun-v1", "WalkerWalk-v1", "HopperHop-v1", "CartpoleSwingup-v1", "ReacherEasy-v1"]
MAIN += ["FingerSpin-v1", "BallInCupCatch-v1", "HumanoidWalk-v1", "QuadrupedWalk-v1"]
MAIN += ["HalfCheetah-v5", "Ant-v5"]
MOST_ERROR, MOST_ON_BODIES = 0.6, 6  # in levels of 255; the second holds for MAIN
HIDDEN_GROUP = 5


class OpenGL:
    """Draws a model of dm_control's, or one of Gymnasium's with that library's own renderer."""

    def __init__(self, env_id, width, height, **options):
        self.camera = options.get("camera_id", 0)
        if env_id.endswith("v1"):
            self.owner = load_dm_control(env_id, 0).physics
            self.model, self.data = self.owner.model.ptr, self.owner.data.ptr
            screen = self.model.vis.global_
            screen.offwidth, screen.offheight = width, height
            self.renderer = mujoco.Renderer(self.model, height, width)
        else:
            options |= {"render_mode": "rgb_array", "width": width, "height": height}
            self.owner, self.renderer = gymnasium.make(env_id, **options).unwrapped, None
            self.model, self.data = self.owner.model, self.owner.data
            mujoco.mj_forward(self.model, self.data)
            self.owner.render()  # its first frame places the free camera

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.renderer:
            self.renderer.close()
        else:  # closing Gymnasium's env would shut OpenGL down for all
            viewer = self.owner.mujoco_renderer.viewer
            viewer.make_context_current()
            viewer.con.free()
            viewer.free()

    def load(self, pool, env):
        """Take one env's pose, and the arrays of the model that its task has edited."""
        self.data.qpos[:] = pool.get("qpos", [env])[0]
        for field in describe(pool).state:
            if hasattr(self.model, field.name):
                getattr(self.model, field.name).flat = read_column(pool, field.name, [env])
        mujoco.mj_forward(self.model, self.data)

    def draw(self):
        if not self.renderer:
            self.owner.mujoco_renderer.viewer.make_context_current()
            return self.owner.render().copy()
        self.renderer.update_scene(self.data, camera=self.camera)
        return self.renderer.render()

    def draw_without_bodies(self):
        """Draw only what is fixed to the world."""
        model = self.model
        groups = [model.geom_group, model.site_group, model.tendon_group]
        before = [group.copy() for group in groups]
        model.geom_group[model.body_weldid[model.geom_bodyid] > 0] = HIDDEN_GROUP
        model.site_group[model.body_weldid[model.site_bodyid] > 0] = HIDDEN_GROUP
        model.tendon_group[:] = HIDDEN_GROUP
        frame = self.draw()
        for group, own in zip(groups, before, strict=True):
            group[:] = own
        return frame


class Frames(NamedTuple):
    ours: np.ndarray
    theirs: np.ndarray
    is_body: np.ndarray  # by pixel: the moving bodies, with their shadows and reflections

    @property
    def errors(self):
        return np.abs(self.ours.astype(int) - self.theirs)

    @property
    def error(self):
        return self.errors.mean()

    @property
    def body_error(self):
        return self.errors[self.is_body].mean()


def draw_both(env_id, snapshots, width, height, **options):
    """Return both renderers' frames of some snapshots of one env each."""
    pool = shoal.Pool(env_id, from_pixels=True, width=width, height=height, **options)
    rows = []
    with OpenGL(env_id, width, height, **options) as reference:
        for snapshot in snapshots:
            ours = pool.restore(snapshot)[0][0]
            reference.load(pool, 0)
            theirs = reference.draw()
            rows.append((ours, theirs, (theirs != reference.draw_without_bodies()).any(-1)))
    return Frames(*map(np.stack, zip(*rows, strict=True)))


def random_states(env_id, count, seed=0, **options):
    """Return snapshots of different episodes, each after another number of random steps."""
    pool, generator = shoal.Pool(env_id, **options), np.random.default_rng(seed)
    space, snapshots = pool.single_action_space, []
    low, high = np.maximum(space.low, -10), np.minimum(space.high, 10)
    for index in range(count):
        pool.reset(seed=seed + index)
        for _ in range(generator.integers(5, 100)):
            pool.step(generator.uniform(low, high)[None])
        snapshots.append(pool.snapshot())
    return snapshots
