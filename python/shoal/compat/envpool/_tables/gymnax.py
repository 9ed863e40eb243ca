"""gymnax's envs in EnvPool 1.2.9. Shoal plays gymnax's episodes, which are not EnvPool's."""

from typing import Any

from shoal._registry import Entry
from shoal.compat.envpool._form import Form

ABSENT = ("Catch-bsuite", "FrozenLake-misc")
MINIMAL = "use_minimal_action_set"

# The classes of the ids that are not "Discrete".
CLASSES = {
    "FourRooms-misc": "FourRooms",
    "PointRobot-misc": "Robot",
    "Reacher-misc": "Robot",
    "Snake-misc": "Snake",
    "Swimmer-misc": "Robot",
}


def form(entry: Entry) -> Form | None:
    if entry.id in ABSENT:
        return None
    kind, is_minatar = CLASSES.get(entry.id, "Discrete"), entry.family == "minatar"
    options: dict[str, tuple[str | None, Any]] = {"task": (None, entry.id)}
    if kind == "Discrete":
        options[MINIMAL] = MINIMAL if is_minatar else None, True
    if kind == "Snake":
        options |= {name: (name, 10) for name in ("width", "height")}
    return Form(
        options,
        info={"length": "length"} if kind == "Snake" else {},
        aliases={f"Gymnax/{entry.id}": {}},
        ignored=() if is_minatar else (MINIMAL,),
        selector="task",
        class_path=f"gymnax.{kind}",
    )
