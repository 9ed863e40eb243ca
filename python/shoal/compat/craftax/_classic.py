"""Craftax-Classic's names."""

from typing import Any

import jax.numpy as jnp

from shoal.compat.craftax._game import Game, Member

ITEMS = """
    wood stone coal iron diamond sapling wood_pickaxe stone_pickaxe iron_pickaxe wood_sword
    stone_sword iron_sword
"""
MOBS = {
    "position": Member(slice(0, 2)),
    "health": Member(2),
    "mask": Member(3, bool),
    "attack_cooldown": Member(4),
}
LAVA = 14


def is_over(state: Any) -> Any:
    block_at = jnp.vectorize(lambda map, at: map[at[0], at[1]], signature="(m,n),(2)->()")
    return (state.player_health <= 0) | (block_at(state.map, state.player_position) == LAVA)


GAME = Game(
    flags=["always_diamond"],
    static_params={
        "map_size": (64, 64),
        "max_zombies": 3,
        "max_cows": 3,
        "max_growing_plants": 10,
        "max_skeletons": 2,
        "max_arrows": 3,
    },
    structs={
        "inventory": {item: Member(place) for place, item in enumerate(ITEMS.split())},
        **dict.fromkeys(["zombies", "cows", "skeletons", "arrows"], MOBS),
    },
    is_over=is_over,
)
