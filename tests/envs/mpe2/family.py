"""MPE2's tasks, for the shared tests, the docs and the benchmarks."""

import functools
import inspect

from gymnasium.envs.registration import EnvSpec

import shoal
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
from envs.mpe2.reference import PaddedEnv, module_of

SPREAD = "mpe2/simple_spread_v4"
COUNTS = [
    "N",
    "num_adversaries",
    "num_collectors",
    "num_deposits",
    "num_food",
    "num_forests",
    "num_good",
    "num_obstacles",
    "num_treasures",
]


def make_vector_env(env_id, num_envs, mode, /, max_episode_steps=None, **options):
    if max_episode_steps:
        options["max_cycles"] = max_episode_steps
    make_env = functools.partial(PaddedEnv, env_id, **options)
    return vectorize(make_env, num_envs, mode, num_players=len(make_env().players))


def find_spec(env_id):
    parameters = inspect.signature(module_of(env_id).raw_env).parameters
    return EnvSpec(env_id, max_episode_steps=parameters["max_cycles"].default)


FAMILY = Family(
    reference=Reference(make_vector_env, find_spec),
    contract=[ContractCase(SPREAD, atol=5e-7, has_equal_frames=True)],
    interface_only=[
        ContractCase("mpe2/collect_treasure_v1", {"benchmark_data": True}),
        ContractCase("mpe2/simple_formation_v2", {"terminate_on_success": True}),
        ContractCase("mpe2/simple_world_comm_v3", {"continuous_actions": True, "radius": 1}),
    ],
    stored=[Case(env_id) for env_id in shoal.list_envs("mpe2")],
    docs=Docs("MPE2"),
    bench=Bench([SPREAD], report="games", jax_peer="JaxMARL"),
    restoring=Restoring(
        refused=COUNTS,
        change_play=["mpe2/simple_tag:curriculum"],
        values={"continuous_actions": None},
    ),
)
