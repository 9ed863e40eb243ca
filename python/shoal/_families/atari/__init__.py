from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from shoal import _core, _extras
from shoal._families.traits import EnvPoolForm, Family, SeedReporter

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence


def add_rom(game: str | None, options: dict[str, Any]) -> dict[str, Any]:
    """Find the game's ROM in ale-py, unless the options name a file."""
    if options.get("rom") is not None:
        return options
    roms = _extras.require("ale_py", extra="atari").roms
    game = options.get("_game", game)
    if game not in roms.get_all_rom_ids():
        _core.fail_unknown("game", str(game), list(roms.get_all_rom_ids()))
    return options | {"rom": str(roms.get_rom_path(game))}


def envpool_form(env_id: str, game: str | None) -> EnvPoolForm | None:
    if env_id.startswith("ALE/"):
        return None
    defaults = {
        "stack_num": 4,
        "frame_skip": 4,
        "noop_max": 30,
        "zero_discount_on_life_loss": False,
        "episodic_life": False,
        "reward_clip": False,
        "use_fire_reset": True,
        "img_height": 84,
        "img_width": 84,
        "task": game,
        "mode": -1,
        "difficulty": -1,
        "full_action_space": False,
        "repeat_action_probability": 0.0,
        "use_inter_area_resize": True,
        "gray_scale": True,
    }
    options = {name: ("_game" if name == "task" else name, v) for name, v in defaults.items()}
    return EnvPoolForm(options, fixed_for_dm={"_report_dm": True})


def report_seeds(seeds: Sequence[int | None]) -> dict[str, Any]:
    is_seeded = np.array([seed is not None for seed in seeds])
    words = np.empty(len(seeds), object)
    for env in np.flatnonzero(is_seeded).tolist():
        words[env] = tuple(np.random.SeedSequence(seeds[env]).generate_state(2))
    return {"seeds": words, "_seeds": is_seeded} if is_seeded.any() else {}


# The protocols that go through Gymnasium. "plain" is that of an ALE/ id with no preset.
SEED_REPORTERS: dict[str, SeedReporter] = {"plain": report_seeds, "gymnasium": report_seeds}


def seed_reporter(env_id: str, options: Mapping[str, Any]) -> SeedReporter | None:
    own = "plain" if env_id.startswith("ALE/") else "envpool"
    return SEED_REPORTERS.get(options.get("preset") or own)


FAMILY = Family(add_rom, envpool_form, render_fps=lambda _: 30, seed_reporter=seed_reporter)
