"""Box2D, for the shared tests, the docs and the benchmarks."""

import platform

from envs.declaration import Bench, Case, ContractCase, Docs, Family, Reference, Restoring

SHORT = {"max_episode_steps": 150}

FAMILY = Family(
    reference=Reference(),
    contract=[
        ContractCase("LunarLander-v3"),
        ContractCase("LunarLanderContinuous-v3", {"enable_wind": True}),
        ContractCase("BipedalWalkerHardcore-v3", SHORT),
    ],
    stored=[Case("LunarLander-v3", {"enable_wind": True}), Case("BipedalWalkerHardcore-v3")],
    docs=Docs("Box2D"),
    bench=Bench(["LunarLander-v3", "BipedalWalker-v3"], report="planar"),
    restoring=Restoring(refused=["hardcore"], values={"continuous": None, "gravity": -5}),
    describe_platform=lambda: platform.libc_ver()[0],  # its sine and cosine
)
