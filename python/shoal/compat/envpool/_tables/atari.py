"""Atari in EnvPool. Shoal has the same options under the same names, except for `task`."""

from shoal._families.atari import is_ale_id
from shoal._registry import Entry
from shoal.compat.envpool._form import Form


def form(entry: Entry) -> Form | None:
    if is_ale_id(entry.id) or "_game" not in entry.implied:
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
        "task": entry.implied["_game"],
        "mode": -1,
        "difficulty": -1,
        "full_action_space": False,
        "repeat_action_probability": 0.0,
        "use_inter_area_resize": True,
        "gray_scale": True,
    }
    options = {name: ("_game" if name == "task" else name, v) for name, v in defaults.items()}
    return Form(
        options,
        fixed_for_dm={"_report_dm": True},
        reads_assets=True,
        class_path="atari.Atari",
        class_defaults={"task": "pong"},
    )
