"""Craftax in EnvPool."""

import functools
from typing import Any

import numpy as np

from shoal._registry import Entry
from shoal.compat import _achievements
from shoal.compat.envpool._form import AUTO_RESET, Form

# The options that each game reads. Any other can only have its default.
SHARED = ("day_length", "always_diamond", "mob_despawn_distance")
MOB_OPTIONS = {
    "zombie_health": 5,
    "cow_health": 3,
    "skeleton_health": 3,
    "spawn_cow_chance": float(np.float32(0.1)),
    "spawn_zombie_base_chance": float(np.float32(0.02)),
    "spawn_zombie_night_chance": float(np.float32(0.1)),
    "spawn_skeleton_chance": float(np.float32(0.05)),
}


def options(is_classic: bool) -> dict[str, tuple[str | None, Any]]:
    side = 64 if is_classic else 48
    defaults: dict[str, Any] = {
        "map_size": [side, side],
        "num_levels": 1 if is_classic else 9,
        "day_length": 300,
        "always_diamond": is_classic,
        "god_mode": False,
        "mob_despawn_distance": 14,
        "max_attribute": 5,
        "max_melee_mobs": 3,
        "max_passive_mobs": 3,
        "max_ranged_mobs": 2,
        "max_mob_projectiles": 3,
        "max_player_projectiles": 3,
        "max_growing_plants": 10,
        **MOB_OPTIONS,
        "fractal_noise_angles": [[], [], [], []],
        "auto_reset": False,
        "render_tile_size": 16,
        "initial_state": [],
        "debug_state": False,
    }
    own = (*SHARED, *(MOB_OPTIONS if is_classic else ("god_mode", "max_attribute")))
    ours = {name: name for name in own} | {"auto_reset": AUTO_RESET}
    return {name: (ours.get(name), default) for name, default in defaults.items()}


def derive_info(env_id: str, info: dict[str, Any], done: Any) -> dict[str, Any]:
    """Return the reference's info, after the `state` that EnvPool fills only for debugging."""
    own = _achievements.make_info(env_id, info["achievements"], done)
    return {"discount": own["discount"], "state": np.zeros((len(done), 0))} | own


def form(entry: Entry) -> Form | None:
    if entry.id not in _achievements.NAMES:
        return None
    is_classic = entry.id == _achievements.CLASSIC_ID
    game = entry.id.removeprefix("Craftax-").removesuffix("-v1")
    resetting = {"auto_reset": True}
    keys = [f"Achievements/{name}" for name in _achievements.NAMES[entry.id]]
    return Form(
        options(is_classic),
        info={},
        derive_info=functools.partial(derive_info, entry.id),
        derived_ranges={"discount": (0, 1)} | dict.fromkeys([*keys, "score"], (0, 100)),
        obs_range=(0, 1),
        aliases={
            f"Craftax/{game}-v1": {},
            f"Craftax-{game}-AutoReset-v1": resetting,
            f"Craftax/{game}-AutoReset-v1": resetting,
        },
        class_path=f"craftax.Craftax{game.replace('-', '')}",
    )
