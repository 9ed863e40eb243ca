"""The info of Craftax's games, as craftax and EnvPool both give it."""

from typing import Any

import numpy as np

from shoal._engine import trees

CLASSIC_ID, FULL_ID = "Craftax-Classic-Symbolic-v1", "Craftax-Symbolic-v1"

# The names, in the order of the envs' `achievements`. The full game's follow Classic's.
CLASSIC = """
    collect_wood place_table eat_cow collect_sapling collect_drink make_wood_pickaxe make_wood_sword
    place_plant defeat_zombie collect_stone place_stone eat_plant defeat_skeleton make_stone_pickaxe
    make_stone_sword wake_up place_furnace collect_coal collect_iron collect_diamond
    make_iron_pickaxe make_iron_sword
"""
FULL = """
    make_arrow make_torch place_torch make_diamond_sword make_iron_armour make_diamond_armour
    enter_gnomish_mines enter_dungeon enter_sewers enter_vault enter_troll_mines enter_fire_realm
    enter_ice_realm enter_graveyard defeat_gnome_warrior defeat_gnome_archer defeat_orc_solider
    defeat_orc_mage defeat_lizard defeat_kobold defeat_troll defeat_deep_thing defeat_pigman
    defeat_fire_elemental defeat_frost_troll defeat_ice_elemental damage_necromancer
    defeat_necromancer eat_bat eat_snail find_bow fire_bow collect_sapphire learn_fireball
    cast_fireball learn_iceball cast_iceball collect_ruby make_diamond_pickaxe open_chest
    drink_potion enchant_sword enchant_armour defeat_knight defeat_archer
"""
NAMES = {CLASSIC_ID: CLASSIC.split(), FULL_ID: (CLASSIC + FULL).split()}

# The order in which the info lists them.
ORDERS = {
    CLASSIC_ID: list(range(22)),
    FULL_ID: [
        *(*range(25), 54, 59, 60, *range(25, 42), 65, 66),
        *(*range(42, 54), *range(55, 59), *range(61, 65)),
    ],
}


def make_info(env_id: str, achievements: Any, done: Any) -> dict[str, Any]:
    """Return each achievement as a percentage, once the episode has ended. Arrays may be JAX's."""
    arrays = trees.library_of(achievements)
    percents = (achievements & done[..., None]) * np.float32(100)
    info = {f"Achievements/{NAMES[env_id][i]}": percents[..., i] for i in ORDERS[env_id]}
    if env_id == CLASSIC_ID:  # Crafter's score: their geometric mean, offset by 1%
        info["score"] = arrays.expm1(arrays.log1p(percents).mean(-1))
    return info | {"discount": (~done).astype(np.float32)}
