"""Atari's time limit in steps, for the protocols that count it in frames."""

import math

from shoal._engine.description import Description
from shoal.compat.gymnax._tables import ParamTable

FRAME_LIMIT = "max_num_frames_per_episode"


def table(spec: Description) -> ParamTable:
    frames = spec.options.get(FRAME_LIMIT)
    if frames is None or math.isnan(frames.number) or not frames.number:
        return ParamTable()
    skip = spec.options.get("frameskip") or spec.options["frame_skip"]  # of a range, the least
    return ParamTable(own_limit=math.ceil(frames.number / skip.number), limit_option=FRAME_LIMIT)
