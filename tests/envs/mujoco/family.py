"""Gymnasium's MuJoCo tasks, for the shared tests."""

from envs.mujoco_platform import describe_platform
from families import Case, Family

FAMILY = Family(
    stored=[Case("Ant-v5"), Case("Hopper-v5"), Case("Humanoid-v4"), Case("Pusher-v5")],
    describe_platform=describe_platform,
)
