"""dm_control's suite, for the shared tests."""

from envs.mujoco_platform import describe_platform
from families import Case, Family

FAMILY = Family(
    stored=[Case("PointMassHard-v1"), Case("ReacherEasy-v1"), Case("WalkerWalk-v1")],
    describe_platform=describe_platform,
)
