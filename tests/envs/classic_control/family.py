"""Classic control, for the shared tests."""

from families import Case, Family

FAMILY = Family(
    stored=[
        Case("Acrobot-v1"),
        Case("CartPole-v1", {"length": 0.75}),
        Case("MountainCar-v0"),
        Case("MountainCarContinuous-v0"),
        Case("Pendulum-v1"),
    ],
)
