"""dm_control's suite, for the shared tests, the docs and the benchmarks."""

import functools

from envs.declaration import (
    Bench,
    Case,
    ContractCase,
    Docs,
    Family,
    Reference,
    Restoring,
    vectorize,
)
from envs.dm_control.suite_env import SuiteEnv
from envs.mujoco_platform import describe_platform


def make_reference(env_id, num_envs, mode, max_episode_steps=None):
    return vectorize(functools.partial(SuiteEnv, env_id), num_envs, mode, max_episode_steps)


FAMILY = Family(
    reference=Reference(make_reference, lambda env_id: SuiteEnv(env_id).spec),
    # One task stands for all, which test_suite.py compares. This one edits its model at each reset.
    contract=[ContractCase("ReacherEasy-v1", atol=1e-12)],
    interface_only=[ContractCase("PointMassHard-v1", {"physics": "fast"})],
    stored=[
        *map(Case, ["PointMassHard-v1", "ReacherEasy-v1", "WalkerWalk-v1"]),
        Case("WalkerWalk-v1", {"physics": "fast"}),
    ],
    describe_platform=describe_platform,
    fuzzed_from_python=["FingerTurnEasy-v1", "QuadrupedEscape-v1", "StackerStack2-v1"],
    restoring=Restoring(change_play=["frame_skip", "physics"], cases=[Case("ReacherEasy-v1")]),
    docs=Docs("dm_control", "dm-control"),
    bench=Bench(["CheetahRun-v1", "WalkerWalk-v1"], report="physics"),
)
