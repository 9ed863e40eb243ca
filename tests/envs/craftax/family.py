"""Craftax, for the shared tests, the docs and the benchmarks."""

import shoal
from envs.craftax import references
from envs.declaration import Bench, Case, ContractCase, Docs, Family, Reference

CLASSIC = "Craftax-Classic-Symbolic-v1"
FULL = "Craftax-Symbolic-v1"

FAMILY = Family(
    reference=Reference(references.make_vector_env, references.spec, is_slow=True),
    contract=[
        ContractCase(CLASSIC, atol=1e-6),
        ContractCase(FULL, {"max_episode_steps": 60}, atol=1e-6),
    ],
    stored=[
        Case(CLASSIC),
        Case(FULL),
    ],
    docs=Docs("Craftax"),
    bench=Bench(shoal.list_envs("craftax"), report="keyed", jax_peer="Craftax"),
)
