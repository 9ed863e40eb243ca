"""BabyAI in EnvPool, which has it in Minigrid's class and with Minigrid's config."""

import functools
import math
import re
from typing import Any

from shoal._engine.description import Option
from shoal._env_base import describe
from shoal._pool import Pool
from shoal._registry import Entry
from shoal.compat.envpool._form import Form
from shoal.compat.envpool._tables import minigrid

DEFAULTS = minigrid.DEFAULTS | {"mission_bytes": 512, "num_objs": 8, "room_size": 8}

# EnvPool's env_name is the level's name in snake case. That is the id without its sizes and its
# variant, unless the id starts with one of these.
VARIANT = re.compile(r"(S\d+|N\d|R\d|Debug|Carrying|(?<!Pickup)Dist)*-v\d")
LEVELS = {
    "GoToObjMaze": "GoTo",
    "GoToOpen": "GoTo",
    "OpenDoorColor": "OpenDoor",
    "OpenDoorLoc": "OpenDoor",
    "OpenRedBlueDoors": "OpenTwoDoors",
    "UnlockPickup": "UnlockPickup",
}

# The ids that are newer than EnvPool's, and those that it has as the v0 which they replaced.
NEWER = re.compile(r"BabyAI-(SynthS5R2|UnlockPickup(Dist)?)-v1")
REPLACING = re.compile(r"BabyAI-(GoToImpUnlock|OpenDoorsOrder.*Debug|PutNext.*Carrying|Unlock)-v1")


def env_name(env_id: str) -> str:
    name = VARIANT.sub("", env_id.removeprefix("BabyAI-"))
    level = next((level for start, level in LEVELS.items() if name.startswith(start)), name)
    return "babyai" + re.sub("(?=[A-Z])", "_", level.replace("GoTo", "Goto")).lower()


def as_theirs(option: Option) -> Any:
    """Return the value of one of Shoal's options, in the type that it has in EnvPool."""
    default = DEFAULTS[option.name]
    if option.is_text or math.isnan(option.number):
        return default
    return option.words[int(option.number)] if option.words else type(default)(option.number)


def form(entry: Entry) -> Form | None:
    is_theirs = entry.id.startswith("BabyAI-") and not NEWER.fullmatch(entry.id)
    return read_form(entry.id) if is_theirs else None


@functools.cache
def read_form(env_id: str) -> Form:
    """Return an id's form, with the defaults that one of its envs reports."""
    with Pool(env_id, num_threads=1) as sample:
        ours = describe(sample).options

    options: dict[str, tuple[str | None, Any]] = {"max_episode_steps": ("max_steps", 0)}
    for name, default in DEFAULTS.items():
        options[name] = (name, as_theirs(ours[name])) if name in ours else (None, default)
    options["env_name"] = None, env_name(env_id)
    options["mission_bytes"] = "_mission_bytes_", DEFAULTS["mission_bytes"]
    options["action_max"] = "_action_max_", DEFAULTS["action_max"]
    aliases: dict[str, Any] = {env_id[:-1] + "0": {}} if REPLACING.fullmatch(env_id) else {}
    return minigrid.form_with(options, aliases=aliases)
