"""Craftax-Classic's names."""

from typing import Any

import jax.numpy as jnp

from shoal.compat.craftax._game import Game, Member

ACHIEVEMENTS = """
    collect_wood place_table eat_cow collect_sapling collect_drink make_wood_pickaxe make_wood_sword
    place_plant defeat_zombie collect_stone place_stone eat_plant defeat_skeleton make_stone_pickaxe
    make_stone_sword wake_up place_furnace collect_coal collect_iron collect_diamond
    make_iron_pickaxe make_iron_sword
"""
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
    achievements=ACHIEVEMENTS.split(),
    has_score=True,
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
