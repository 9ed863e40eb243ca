"""The full game's names."""

from typing import Any

import jax.numpy as jnp

from shoal.compat.craftax._game import Game, Member

SIDE, WOUNDS_TO_WIN = 48, 8
MELEE, PASSIVE, RANGED = slice(0, 3), slice(3, 6), slice(6, 8)
MOB_PROJECTILES, PLAYER_PROJECTILES = slice(8, 11), slice(11, 14)


def in_a_row(field: str, names: str) -> dict[str, Member]:
    """Return the members on a field's last axis. Each is one number, or several as in "name:4"."""
    members, start = {}, 0
    for name, _, width in (word.partition(":") for word in names.split()):
        end = start + int(width or 1)
        members[name], start = Member(slice(start, end) if width else start, field=field), end
    return members


def mobs(slots: slice) -> dict[str, Member]:
    return {
        "position": Member((slots, slice(0, 2)), field="mobs"),
        "health": Member(slots, field="mob_health"),
        "mask": Member((slots, 2), bool, "mobs"),
        "attack_cooldown": Member((slots, 4), field="mobs"),
        "type_id": Member((slots, 3), field="mobs"),
    }


def map_creatures(state: Any) -> Any:
    """Return `mob_map`: the cells of each floor that have a live creature."""
    creatures = state.mobs[..., : RANGED.stop, :, None, None]
    rows, columns, masks = (creatures[..., i, :, :] for i in range(3))
    cells = jnp.arange(SIDE)
    return ((rows == cells[:, None]) & (columns == cells) & (masks != 0)).any(-3)


GAME = Game(
    flags=["always_diamond", "god_mode"],
    static_params={
        "map_size": (SIDE, SIDE),
        "num_levels": 9,
        "max_melee_mobs": 3,
        "max_passive_mobs": 3,
        "max_growing_plants": 10,
        "max_ranged_mobs": 2,
        "max_mob_projectiles": 3,
        "max_player_projectiles": 3,
    },
    structs={
        "inventory": in_a_row(
            "inventory",
            "wood stone coal iron diamond sapling pickaxe sword bow arrows armour:4 torches ruby "
            "sapphire potions:6 books",
        ),
        "melee_mobs": mobs(MELEE),
        "passive_mobs": mobs(PASSIVE),
        "ranged_mobs": mobs(RANGED),
        "mob_projectiles": mobs(MOB_PROJECTILES),
        "player_projectiles": mobs(PLAYER_PROJECTILES),
    },
    is_over=lambda state: (state.player_health <= 0) | (state.boss_progress >= WOUNDS_TO_WIN),
    parts={
        **in_a_row("player_attributes", "player_dexterity player_strength player_intelligence"),
        **in_a_row(
            "player_counters",
            "player_recover player_hunger player_thirst player_fatigue player_recover_mana",
        ),
        **in_a_row("enchantments", "sword_enchantment bow_enchantment armour_enchantments:4"),
        "growing_plants_positions": Member(slice(0, 2), field="growing_plants"),
        "growing_plants_mask": Member(2, bool, "growing_plants"),
        "growing_plants_age": Member(3, field="growing_plants"),
        "mob_projectile_directions": Member((MOB_PROJECTILES, slice(5, 7)), field="mobs"),
        "player_projectile_directions": Member((PLAYER_PROJECTILES, slice(5, 7)), field="mobs"),
    },
    derived={"mob_map": map_creatures},
)
