"""BabyAI's levels: instructions in a small language, on Minigrid's grids."""

import os
from collections.abc import Iterable, Mapping

from shoal import _grid
from shoal._engine.rendering import PoolView, Renderer
from shoal._families import Family, Options

LISTS = ("action_kinds", "instr_kinds")
# The options that EnvPool sets to "" where the reference has None.
EMPTY_IN_ENVPOOL = ("select_by", "first_color", "second_color")


class BabyAI(Family):
    reference = "the minigrid package"
    registering_package = "minigrid"

    def python_options(self, env_id: str) -> tuple[str, ...]:
        return _grid.PYTHON_OPTIONS

    def explain_missing(self, env_id: str, ids: Mapping[str, Options]) -> str | None:
        successor = env_id.removesuffix("-v0") + "-v1"
        if env_id.endswith("-v0") and successor in ids:
            return f"{env_id} is no longer in the minigrid package; use {successor}"
        return None

    def read_environment(self, given: Options) -> Options:
        is_set = bool(os.environ.get("BABYAI_DONE_ACTIONS"))
        return {} if given.get("_envpool") else {"done_actions": is_set}

    def resolve_options(self, implied: Options, given: Options) -> Options:
        """Join the lists with commas, and convert EnvPool's spellings."""
        options = _grid.resolve_drawing(given)
        for name in LISTS:
            if isinstance(items := given.get(name), Iterable) and not isinstance(items, str):
                options[name] = ",".join(map(str, items))

        if given.get("_envpool"):
            options |= {name: None for name in EMPTY_IN_ENVPOOL if given.get(name) == ""}
            if given.get("max_steps") == 0:  # the id's own limit
                del options["max_steps"]
        return options

    def render_fps(self, view: PoolView) -> int:
        return _grid.RENDER_FPS

    def make_renderer(self, view: PoolView) -> Renderer:
        return _grid.make_renderer(view)


FAMILY = BabyAI()
