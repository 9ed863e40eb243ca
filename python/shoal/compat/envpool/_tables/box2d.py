"""Box2D in EnvPool, which runs the same env under a v2 id as under the v3 one."""

from shoal._registry import Entry
from shoal.compat.envpool._form import Form

FORMS = {
    "BipedalWalker-v3": Form({"hardcore": ("hardcore", False)}, class_path="box2d.BipedalWalker"),
    "BipedalWalkerHardcore-v3": Form(
        {"hardcore": ("hardcore", True)}, class_path="box2d.BipedalWalker"
    ),
    "LunarLander-v3": Form(aliases={"LunarLander-v2": {}}, class_path="box2d.LunarLanderDiscrete"),
    "LunarLanderContinuous-v3": Form(
        aliases={"LunarLanderContinuous-v2": {}}, class_path="box2d.LunarLanderContinuous"
    ),
}


def form(entry: Entry) -> Form | None:
    return FORMS.get(entry.id)
