"""The toy text envs in EnvPool."""

import re
from dataclasses import replace
from typing import Any

from shoal._registry import Entry
from shoal.compat.envpool._form import Form

# The C option that selects EnvPool's variant of an env.
AS_ENVPOOL = {"_envpool": True}


def same_names(**defaults: Any) -> dict[str, tuple[str, Any]]:
    return {name: (name, default) for name, default in defaults.items()}


FORMS = {
    "Blackjack-v1": Form(
        same_names(natural=False, sab=True), AS_ENVPOOL, aliases={"tabular/Blackjack-v0": {}}
    ),
    "Catch-v0": Form(same_names(height=10, width=5)),
    "CliffWalking-v1": Form(
        same_names(is_slippery=False),
        AS_ENVPOOL,
        aliases={"CliffWalking-v0": {}, "tabular/CliffWalking-v0": {}},
    ),
    "CliffWalkingSlippery-v1": Form(same_names(is_slippery=True), AS_ENVPOOL),
    "FrozenLake-v1": Form({"size": ("_size", 4)}, AS_ENVPOOL, info={}),
    "FrozenLake8x8-v1": Form({"size": ("_size", 8)}, AS_ENVPOOL, info={}),
    "NChain-v0": Form(fixed=AS_ENVPOOL),
    "Taxi-v4": Form(
        same_names(
            is_rainy=False, rainy_probability=0.8, fickle_passenger=False, fickle_probability=0.3
        ),
        AS_ENVPOOL,
        aliases={"Taxi-v3": {}},
    ),
}


def form(entry: Entry) -> Form | None:
    found = FORMS.get(entry.id)
    return found and replace(
        found, class_path="toy_text." + re.split("Slippery|8x8|-", entry.id)[0]
    )
