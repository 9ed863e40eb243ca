"""dm_control's suite in EnvPool."""

from shoal._registry import Entry
from shoal.compat.envpool._form import FRAME_STACK, Form

# EnvPool's default frame_skip, where it is not 1.
FRAME_SKIPS = {"ball_in_cup": 10, "dog": 3, "finger": 2, "fish": 10, "hopper": 4, "humanoid": 5}
FRAME_SKIPS |= {"humanoid_CMU": 10, "manipulator": 10, "quadruped": 4, "stacker": 10}
FRAME_SKIPS |= {"swimmer": 15, "walker": 10}


def form(entry: Entry) -> Form | None:
    if "_task" not in entry.implied:
        return None
    domain, name = entry.implied["_task"].split()
    options = {
        "frame_skip": ("frame_skip", FRAME_SKIPS.get(domain, 1)),
        "frame_stack": (FRAME_STACK, 1),
        "task_name": (None, name),
    }
    title = "".join(word[0].upper() + word[1:] for word in domain.split("_"))
    return Form(
        options,
        {"_envpool": True},
        defaults={"max_episode_steps": 1000},
        is_dm_control=True,
        selector="task_name",
        added_options=("physics", "legacy_floor"),
        default_camera={"camera_id": -1},
        reads_assets=True,
        class_path=f"mujoco.dmc.Dmc{title}",
    )
