"""Two capsules in the poses for which MuJoCo has rules of their own: crossing, and parallel."""

import itertools

import numpy as np
import pytest

from physics.oracle import MOST_TANGLED_TIES, Referee

# The second capsule's joints are x, z and a turn about y, and in 3D also y and a turn about x.
MODEL = """
<mujoco><compiler angle="radian"/><default><geom type="capsule" condim="{condim}"/></default>
<worldbody>
  <body><joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 0 1"/>
    <joint name="turn" axis="0 1 0"/><geom size=".05 {first}"/></body>
  <body><joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 0 1"/>{sideways}
    <joint axis="0 1 0"/><geom size=".07 {second}"/></body>
</worldbody><actuator><motor joint="turn"/></actuator></mujoco>
"""
SIDEWAYS = '<joint type="slide" axis="0 1 0"/><joint axis="1 0 0"/>'


@pytest.fixture(
    params=itertools.product(["planar", "3d"], [1, 3], [(0.2, 0.3), (0.3, 0.1)]), ids=str
)
def count_ties(request, tmp_path):
    """Return a function that checks the second capsule in poses of (x, z, turn about y)."""
    space, condim, (first, second) = request.param
    path, sideways = tmp_path / "capsules.xml", SIDEWAYS * (space == "3d")
    path.write_text(MODEL.format(condim=condim, first=first, second=second, sideways=sideways))

    def count(*ranges, tilt=0):
        poses = np.array(list(itertools.product(*ranges)))
        referee = Referee("HalfCheetah-v5", len(poses), xml_file=path)
        referee.pool.reset(seed=0)
        nq = referee.model.nq
        states = np.random.default_rng(0).normal(0, 0.3, (len(poses), 2 * nq))
        states[:, :nq] = 0
        states[:, [3, 4, nq - 1]] = poses
        states[:, 6 : nq - 1] = tilt
        moment = referee.pool.snapshot(), np.zeros((len(poses), 1)), states
        return referee.count_ties([moment])

    return count


def test_parallel(count_ties):
    sides, heights = [0.1, -0.03, 0], [0, 0.01, 0.15, -0.25, 0.39, 0.45, -0.55, 0.7]
    assert count_ties(sides, heights, [0, np.pi]) == 0


@pytest.mark.parametrize("tilt", [0, 3e-5])
def test_nearly_parallel(count_ties, tilt):
    turns = [2e-5, -9e-5, np.pi + 2e-5, 2e-4]
    assert count_ties([0.1, -0.03], [0.01, 0.15, -0.25, 0.45, -0.55], turns, tilt=tilt) == 0


def test_crossing(count_ties):
    assert (
        count_ties([0, 0.01, -0.02], [0, 0.05, -0.15], [0.3, -1, np.pi / 2, 2.5])
        <= MOST_TANGLED_TIES
    )
