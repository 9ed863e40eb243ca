"""MinAtar, for the shared tests, the docs and the benchmarks."""

import shoal
from envs.beside_gymnax import REFERENCE
from envs.declaration import Bench, Case, ContractCase, Docs, Family, Restoring

IDS = shoal.list_envs("minatar")

FAMILY = Family(
    reference=REFERENCE,
    # gymnax takes seconds to compile each of the others, which test_episodes.py compares with it.
    contract=[ContractCase("Breakout-MinAtar")],
    interface_only=[ContractCase(env_id) for env_id in IDS if env_id != "Breakout-MinAtar"],
    stored=[Case(env_id) for env_id in IDS],
    restoring=Restoring(change_play=["use_minimal_action_set"]),
    docs=Docs("MinAtar"),
    bench=Bench(IDS),
)
