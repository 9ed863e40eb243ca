"""Minigrid, for the shared tests."""

from families import Case, Family

FAMILY = Family(
    stored=[
        Case("MiniGrid-DoorKey-8x8-v0", {"agent_view_size": 5}),
        Case("MiniGrid-Dynamic-Obstacles-6x6-v0"),
        Case("MiniGrid-Fetch-5x5-N2-v0"),
        Case("MiniGrid-ObstructedMaze-1Dlhb-v0"),
    ],
)
