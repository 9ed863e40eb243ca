"""Frames of Pgx's games: its own SVG pictures, rasterised by resvg."""

import io

import numpy as np
from numpy.typing import ArrayLike

from shoal import _extras
from shoal._engine.rendering import Frame, PoolView, Renderer
from shoal._families.pgx import visualizer

# Font files, by package. The system's may lack shogi's characters or the dice, or be absent.
FONTS = (
    ("matplotlib_fontja", "fonts/ipaexg.ttf"),
    ("matplotlib", "mpl-data/fonts/ttf/DejaVuSansMono.ttf"),
    ("matplotlib", "mpl-data/fonts/ttf/DejaVuSansMono-Bold.ttf"),
)
# Pgx places some text by the width of Courier's letters, which DejaVu Sans Mono shares.
STYLE = 'text[font-family="Courier"] { font-family: "DejaVu Sans Mono" }'


class PgxRenderer(Renderer):
    def __init__(self, view: PoolView) -> None:
        super().__init__(view)
        self.game = view.description.id.removeprefix("pgx/")
        self.resvg = _extras.require("resvg_py", extra="pgx")
        self.fonts = [str(_extras.locate(package, extra="pgx") / path) for package, path in FONTS]
        _extras.require("PIL", extra="pgx")
        self.image = _extras.require("PIL.Image", extra="pgx")

    def rasterize(self, svg: str) -> Frame:
        png = self.resvg.svg_to_bytes(
            svg,
            background="white",
            skip_system_fonts=True,
            font_files=self.fonts,
            serif_family="IPAexGothic",  # which resvg also takes for any family that it lacks
            style_sheet=STYLE,
        )
        return np.array(self.image.open(io.BytesIO(png)).convert("RGB"))

    def draw(self, fields: visualizer.Fields) -> Frame:
        with visualizer.untraced():
            state = visualizer.make_state(self.game, fields)
            # These override Pgx's global settings, which could change the size between frames.
            return self.rasterize(state.to_svg(color_theme="light", scale=1.0))

    def frames(self, env_id: ArrayLike | None = None) -> tuple[Frame, ...]:
        fields = visualizer.read_fields(self.game, lambda name: self.view.get(name, env_id))
        rows = zip(*fields.values(), strict=True)
        return tuple(self.draw(dict(zip(fields, row, strict=True))) for row in rows)
