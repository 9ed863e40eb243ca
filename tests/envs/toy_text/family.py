"""Toy text, for the shared tests, the docs and the benchmarks."""

import shoal
from envs.declaration import Bench, Case, ContractCase, Docs, Family, Reference, Restoring
from envs.toy_text import references

FAMILY = Family(
    reference=Reference(references.make_vector_env, references.spec),
    contract=[
        ContractCase("Blackjack-v1", is_cheap=True),
        ContractCase("Catch-v0"),
        # Random actions seldom reach its goal, and it has no time limit of its own.
        ContractCase("CliffWalking-v1", {"max_episode_steps": 200}, is_cheap=True),
        ContractCase("FrozenLake-v1", is_cheap=True),
        ContractCase("NChain-v0"),
        ContractCase("Taxi-v4"),
    ],
    stored=[
        Case("Blackjack-v1"),
        Case("Catch-v0"),
        Case("CliffWalkingSlippery-v1"),
        Case("FrozenLake-v1", {"desc": ["SFF", "FFH", "FFG"]}),
        Case("FrozenLake8x8-v1"),
        Case("NChain-v0"),
        Case("Taxi-v4", {"is_rainy": True, "fickle_passenger": True}),
    ],
    restoring=Restoring(
        refused=["desc", "map_name", "reward_schedule", "height", "width"],
        change_play=["is_slippery", "success_rate", "is_rainy", "fickle_passenger"],
        recomputed_infos=["prob"],
        values={
            "desc": ["SFFF", "FFFF", "FFFF", "FFFG"],
            "FrozenLake-v1:map_name": "8x8",
            "map_name": "4x4",
            "reward_schedule": (2, 0, 0),
        },
    ),
    docs=Docs("Toy text", other_reference="EnvPool for Catch and NChain"),
    bench=Bench(shoal.list_envs("toy_text"), report="grids", title="toy text"),
)
