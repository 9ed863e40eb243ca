"""Small discrete envs: Gymnasium's toy text, with Catch and NChain."""

from shoal._engine.rendering import PoolView, Renderer
from shoal._families import Family, Options
from shoal._families.toy_text import frozen_lake, renderer

SUCCESSORS = {
    "Blackjack-v0": "Blackjack-v1",
    "CliffWalking-v0": "CliffWalking-v1",
    "FrozenLake-v0": "FrozenLake-v1",
    "FrozenLake8x8-v0": "FrozenLake8x8-v1",
    "Taxi-v3": "Taxi-v4",
}
RETIRED_IDS = {old: f"use {new}" for old, new in SUCCESSORS.items()}


class ToyText(Family):
    reference = "Gymnasium"
    retired_ids = RETIRED_IDS

    def reference_of(self, env_id: str, given: Options) -> str:
        return "EnvPool" if env_id in ("Catch-v0", "NChain-v0") else self.reference

    def resolve_options(self, implied: Options, given: Options) -> Options:
        is_frozen_lake = "map_name" in implied
        return frozen_lake.resolve_options(implied["map_name"], given) if is_frozen_lake else given

    def render_fps(self, view: PoolView) -> int | None:
        return renderer.frame_rate(view.description.id)

    def make_renderer(self, view: PoolView) -> Renderer:
        return renderer.ToyTextRenderer(view)


FAMILY = ToyText()
