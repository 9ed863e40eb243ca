"""ale-py's ids that Shoal lacks: older names for sets of options, and multi-player games."""

import re
from collections.abc import Container

ID = re.compile(
    r"(ALE/)?(?P<game>\w+?)(?P<ram>-ram)?(?P<skip>Deterministic|NoFrameskip)?-v(?P<version>[045])"
)
MULTI_PLAYER_GAMES = ("Combat", "Joust", "MazeCraze", "Warlords")
FRAMESKIPS = {None: (2, 5), "Deterministic": 4, "NoFrameskip": 1}
STICKY_PROBABILITIES = {"0": 0.25, "4": 0}


def explain(env_id: str, ids: Container[str]) -> str | None:
    """Return the call that makes the same env, or why there is none. `ids` are Shoal's."""
    if not (parts := ID.fullmatch(env_id)):
        return None
    game, skip, version = parts["game"], parts["skip"], parts["version"]
    if game in MULTI_PLAYER_GAMES:
        return f"{env_id} is a multi-player game, and Shoal has only ALE's single-player ones"
    if f"ALE/{game}-v5" not in ids:
        return None

    options = ["obs_type='ram'"] if parts["ram"] else []
    if skip or version != "5":
        is_exception = (game, skip) == ("SpaceInvaders", "Deterministic")
        options.append(f"frameskip={3 if is_exception else FRAMESKIPS[skip]}")
    if version != "5":
        options.append(f"repeat_action_probability={STICKY_PROBABILITIES[version]}")
    if not options:
        return None
    call = f"shoal.make('ALE/{game}-v5', {', '.join(options)})"
    return f"Shoal has options in place of this older Atari id: {env_id} is {call}"
