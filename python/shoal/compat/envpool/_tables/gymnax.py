"""gymnax's envs in EnvPool 1.2.9. Shoal plays gymnax's episodes, which are not EnvPool's."""

from typing import Any

from shoal._registry import Entry
from shoal.compat.envpool._form import Form

MINIMAL = "use_minimal_action_set"

# The ids of each class.
CLASSES = {
    "Discrete": """
        Asterix-MinAtar Breakout-MinAtar Freeway-MinAtar Seaquest-MinAtar SpaceInvaders-MinAtar
        DeepSea-bsuite DiscountingChain-bsuite MemoryChain-bsuite SimpleBandit-bsuite
        UmbrellaChain-bsuite BernoulliBandit-misc GaussianBandit-misc MetaMaze-misc Pong-misc
    """,
    "FourRooms": "FourRooms-misc",
    "Robot": "PointRobot-misc Reacher-misc Swimmer-misc",
    "Snake": "Snake-misc",
}
# The time limits that the envs set when they open.
LIMITS = {"DeepSea-bsuite": 8, "DiscountingChain-bsuite": 100}
KINDS = {env_id: kind for kind, ids in CLASSES.items() for env_id in ids.split()}


def form(entry: Entry) -> Form | None:
    if not (kind := KINDS.get(entry.id)):
        return None
    is_minatar = entry.family == "minatar"
    options: dict[str, tuple[str | None, Any]] = {"task": (None, entry.id)}
    if kind == "Discrete":
        options[MINIMAL] = MINIMAL if is_minatar else None, True
    if kind == "Snake":
        options |= {name: (name, 10) for name in ("width", "height")}
    return Form(
        options,
        info={"length": "length"} if kind == "Snake" else {},
        aliases={f"Gymnax/{entry.id}": {}},
        defaults={"max_episode_steps": LIMITS[entry.id]} if entry.id in LIMITS else {},
        ignored=() if is_minatar else (MINIMAL,),
        selector="task",
        class_path=f"gymnax.{kind}",
    )
