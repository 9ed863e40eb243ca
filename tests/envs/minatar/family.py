"""MinAtar, for the shared tests, the docs and the benchmarks."""

import os

import shoal
from envs.beside_gymnax import REFERENCE
from envs.declaration import Bench, Case, ContractCase, Docs, Family, Restoring

IDS = shoal.list_envs("minatar")
# gymnax compiles Breakout quickly, and takes seconds over each of the others.
CONTRACT_IDS = IDS if os.environ.get("SHOAL_TESTS_SLOW_REFERENCES") else ["Breakout-MinAtar"]

FAMILY = Family(
    reference=REFERENCE,
    contract=[ContractCase(env_id) for env_id in CONTRACT_IDS],
    stored=[Case(env_id) for env_id in IDS],
    restoring=Restoring(change_play=["use_minimal_action_set"]),
    docs=Docs("MinAtar"),
    bench=Bench(IDS, report="keyed", jax_peer="gymnax"),
)
