"""gymnax's bsuite and misc envs, for the shared tests, the docs and the benchmarks."""

import shoal
from envs.beside_gymnax import REFERENCE
from envs.declaration import Bench, Case, ContractCase, Docs, Family, Restoring

IDS = shoal.list_envs("gymnax")
SIZES = ["rows", "columns", "size", "n_actions", "num_bits", "num_actions", "n_distractor"]
SIZES += ["maze_size", "rf_size", "width", "height", "paddle_half_height", "num_urchins"]

FAMILY = Family(
    reference=REFERENCE,
    # gymnax takes a second or so to compile each id, so test_episodes.py compares the others.
    contract=[
        ContractCase("UmbrellaChain-bsuite", atol=1e-7),
        ContractCase("DeepSea-bsuite", {"size": 20}, atol=1e-9),
    ],
    # These have a state column of their own, and arithmetic in lanes.
    interface_only=[ContractCase("Snake-misc"), ContractCase("Reacher-misc")],
    stored=[Case(env_id) for env_id in IDS],
    restoring=Restoring(
        refused=[*SIZES, "map_name"],
        change_play=[
            *("action_mapping_key", "mapping_seed", "goal_fixed", "pos_fixed"),
            *("is_slippery", "success_rate"),
        ],
        values={
            "action_mapping_key": (1, 2),
            "goal_fixed": (1, 2),
            "pos_fixed": (1, 2),
            "num_joints": None,
        },
    ),
    docs=Docs("gymnax's bsuite and misc"),
    bench=Bench(
        ["DeepSea-bsuite", "MemoryChain-bsuite", "FourRooms-misc", "Reacher-misc"],
        report="keyed",
        title="bsuite and misc",
        jax_peer="gymnax",
    ),
)
