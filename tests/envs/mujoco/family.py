"""Gymnasium's MuJoCo tasks, for the shared tests, the docs and the benchmarks."""

import importlib

from envs.declaration import (
    Bench,
    Case,
    ContractCase,
    Docs,
    Family,
    Reference,
    Restoring,
    make_in_gymnasium,
)
from envs.mujoco_platform import describe_platform


def make_reference(*arguments, **options):
    mujoco = importlib.import_module("mujoco")
    mujoco.set_mju_user_warning(mujoco.get_mju_user_warning() or print)  # not to a log file
    return make_in_gymnasium(*arguments, **options)


FAMILY = Family(
    reference=Reference(make_reference),
    # One task stands for all, which test_gymnasium.py compares.
    contract=[ContractCase("Hopper-v5")],
    interface_only=[
        ContractCase("Hopper-v5", {"physics": "fast"}),
        ContractCase("Ant-v5", {"physics": "fast32"}),
    ],
    stored=[
        *map(Case, ["Ant-v5", "Hopper-v5", "Humanoid-v4", "Pusher-v5"]),
        Case("Hopper-v5", {"physics": "fast32"}),
        Case("Humanoid-v5", {"physics": "fast"}),
    ],
    describe_platform=describe_platform,
    fuzzed_from_python=["Reacher-v5", "Ant-v5"],
    restoring=Restoring(
        converts_params=True,
        refused=["main_body", "use_contact_forces"],
        change_play=["frame_skip", "reset_noise_scale", "physics"],
        values={"Pusher:physics": None, "xml_file": None, "contact_force_range": (-0.5, 0.5)},
    ),
    docs=Docs("Gymnasium's MuJoCo", "mujoco"),
    bench=Bench(["HalfCheetah-v5", "Ant-v5", "Humanoid-v5"], report="physics", title="MuJoCo"),
)
