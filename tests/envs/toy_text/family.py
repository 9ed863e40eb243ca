"""Toy text, for the shared tests."""

from families import Case, Family

FAMILY = Family(
    stored=[
        Case("Blackjack-v1"),
        Case("Catch-v0"),
        Case("CliffWalkingSlippery-v1"),
        Case("FrozenLake-v1", {"desc": ["SFF", "FFH", "FFG"]}),
        Case("FrozenLake8x8-v1"),
        Case("NChain-v0"),
        Case("Taxi-v4", {"is_rainy": True, "fickle_passenger": True}),
    ],
)
