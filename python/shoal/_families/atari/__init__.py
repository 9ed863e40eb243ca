"""Atari 2600 games. The engine emulates and draws them, and their ROMs come from ale-py."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from shoal import _core, _extras
from shoal._engine import files
from shoal._engine.description import Description
from shoal._engine.rendering import PoolView
from shoal._families import Family, Options, SeedReporter
from shoal._families.atari import other_ids
from shoal._families.atari.ale import Ale

REFERENCES_OF_PRESETS = {"envpool": "EnvPool", "sb3": "Stable-Baselines3"}


def is_ale_id(env_id: str) -> bool:
    """Return whether an id is ale-py's. The others default to the preset "envpool"."""
    return env_id.startswith("ALE/") or env_id.endswith("-v4")


def report_seeds(seeds: Sequence[int | None]) -> dict[str, Any]:
    """Return info["seeds"] as ale-py's reset does: two words derived from each env's seed."""
    is_seeded = np.array([seed is not None for seed in seeds])
    words = np.empty(len(seeds), object)
    for env in np.flatnonzero(is_seeded).tolist():
        words[env] = tuple(np.random.SeedSequence(seeds[env]).generate_state(2))
    return {"seeds": words, "_seeds": is_seeded} if is_seeded.any() else {}


class Atari(Family):
    reference = "ale-py"
    registering_package = "ale_py"

    def reference_of(self, env_id: str, given: Options) -> str:
        preset = given.get("preset") or ("gymnasium" if is_ale_id(env_id) else "envpool")
        return REFERENCES_OF_PRESETS.get(preset, self.reference)

    def explain_missing(self, env_id: str, ids: Mapping[str, Options]) -> str | None:
        return other_ids.explain(env_id, ids)

    def pin_text(self, name: str, text: str, is_path: bool) -> str:
        return files.pin(text) if name == "rom" else text

    def resolve_options(self, implied: Options, given: Options) -> Options:
        """Find the game's ROM in ale-py, unless the options name a file."""
        if given.get("rom") is not None:
            return given
        roms = _extras.require("ale_py", extra="atari").roms
        game = given.get("_game", implied["_game"])
        if game not in roms.get_all_rom_ids():
            _core.fail_unknown("game", str(game), list(roms.get_all_rom_ids()))
        return {**given, "rom": files.pin(str(roms.get_rom_path(game)))}

    def seed_reporter(self, description: Description) -> SeedReporter | None:
        """Report seeds in the protocols whose reference is ale-py's Gymnasium env."""
        preset = description.given_options.get("preset")
        uses_gymnasium = preset == "gymnasium" if preset else is_ale_id(description.id)
        return report_seeds if uses_gymnasium else None

    def env_attributes(self, view: PoolView) -> dict[str, Any]:
        options, names = view.description.options, view.description.action_names
        attributes = {"ale": Ale(view), "get_action_meanings": lambda: list(names)}
        if "obs_type" in options:  # AtariPreprocessing reads this; a preset has done its work
            least, end = int(options["frameskip"].number), int(options["frameskip"].second)
            attributes["_frameskip"] = least if least == end else (least, end)
        return attributes


FAMILY = Atari()
