"""Pictures of the toy text envs, drawn by Gymnasium's own from our state."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.envs.registration import load_env_creator

from shoal import _extras

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from shoal._pool import Pool

# Each pose reads the bytes of the `state` struct in its env's C file.


def pose_blackjack(reference: Any, state: NDArray[np.uint8]) -> None:
    total, has_ace, _, shown, hidden, suit, face = state.tolist()
    reference.player = [1, total - 1] if has_ace else [total]
    reference.dealer = [shown, hidden]
    reference.dealer_top_card_suit = "CDHS"[suit]
    reference.dealer_top_card_value_str = {1: "A", 10: "JQK"[face]}.get(shown, str(shown))


def pose_cliff(reference: Any, state: NDArray[np.uint8]) -> None:
    reference.s = int(state[0])


def pose_lake(reference: Any, state: NDArray[np.uint8]) -> None:
    reference.s = int(state.view(np.uint32)[0])


def pose_taxi(reference: Any, state: NDArray[np.uint8]) -> None:
    reference.s = int(state.view(np.uint16)[0])
    reference.lastaction = int(state[3])


# the reference's class, the options that the id gives it, and how to pose it
REFERENCES: dict[str, tuple[str, dict[str, Any], Any]] = {
    "Blackjack-v1": ("BlackjackEnv", {}, pose_blackjack),
    "CliffWalking-v1": ("CliffWalkingEnv", {}, pose_cliff),
    "CliffWalkingSlippery-v1": ("CliffWalkingEnv", {}, pose_cliff),
    "FrozenLake-v1": ("FrozenLakeEnv", {"map_name": "4x4"}, pose_lake),
    "FrozenLake8x8-v1": ("FrozenLakeEnv", {"map_name": "8x8"}, pose_lake),
    "Taxi-v4": ("TaxiEnv", {}, pose_taxi),
}


def reference_class(env_id: str) -> Any:
    return load_env_creator(f"gymnasium.envs.toy_text:{REFERENCES[env_id][0]}")


def frame_rate(pool: Pool) -> int | None:
    return reference_class(pool.id).metadata["render_fps"] if pool.id in REFERENCES else None


class Painter:
    def __init__(self, pool: Pool) -> None:
        _extras.require("pygame", extra="render")
        self.pool = pool
        _, options, self.pose = REFERENCES[pool.id]
        if "desc" in pool._completed:
            options = {"desc": pool._completed["desc"].split("/")}
        elif "map_name" in pool._completed:
            options = {"map_name": pool._completed["map_name"]}
        elif size := pool._completed.get("_size"):
            options = {"map_name": f"{size:.0f}x{size:.0f}"}
        self.reference = reference_class(pool.id)(render_mode="rgb_array", **options)

    def __call__(self, env_id: ArrayLike | None) -> NDArray[np.uint8]:
        frames = []
        for state in self.pool._core.column(0, env_id):
            self.pose(self.reference, state)
            frames.append(self.reference.render())
        return np.array(frames, np.uint8)
