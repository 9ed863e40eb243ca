"""Classic control, for the shared tests, the docs and the benchmarks."""

import functools

from envs.declaration import Bench, Case, ContractCase, Docs, Family, Reference

# A float32 observation may round the other way after a last-place difference in the float64 state.
TOLERANCES = {
    "Acrobot-v1": 2e-6,  # one float32 place at the top speed, 28
    "Pendulum-v1": 5e-7,  # one float32 place at the top speed, 8
}
TASKS = ["CartPole-v1", "Pendulum-v1", "MountainCar-v0", "MountainCarContinuous-v0", "Acrobot-v1"]
case = functools.partial(ContractCase, is_cheap=True, has_equal_frames=True)

FAMILY = Family(
    reference=Reference(),
    contract=[case(env_id, atol=TOLERANCES.get(env_id, 0)) for env_id in [*TASKS, "CartPole-v0"]],
    stored=[
        Case("Acrobot-v1"),
        Case("CartPole-v1", {"length": 0.75}),
        Case("MountainCar-v0"),
        Case("MountainCarContinuous-v0"),
        Case("Pendulum-v1"),
    ],
    docs=Docs("Classic control"),
    bench=Bench(TASKS, report="classic", title="classic control"),
)
