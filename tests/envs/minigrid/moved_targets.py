"""Episodes that move or remove the target, where v0 and v1 of GoToObject and PutNear differ."""

from minigrid.core.actions import Actions

from envs.minigrid import policy
from envs.minigrid.lockstep import Pair


def act_on(pair, at, action):
    """Walk until the agent faces a cell, and take an action there."""
    for step in (*policy.routes(pair.theirs)[tuple(at)], action):
        pair.step(int(step))


def outcome(pair):
    (event,) = {"won", "lost"} & set(+pair.events)
    return event


def go_to_object(version, drops_it_elsewhere):
    pair = Pair(f"MiniGrid-GoToObject-8x8-N2-{version}")
    pair.reset(seed=0)
    env = pair.theirs
    act_on(pair, env.target_pos, Actions.pickup)
    if drops_it_elsewhere:
        free = [at for at in policy.routes(env) if env.grid.get(*at) is None]
        act_on(pair, free[-1], Actions.drop)
    pair.step(int(Actions.done))
    return outcome(pair)


def put_near_a_toggled_box(version):
    pair = Pair(f"MiniGrid-PutNear-8x8-N3-{version}")
    env = pair.theirs
    pair.reset(seed=0)
    while env.target_type != "box":
        pair.reset()
    act_on(pair, env.target_pos, Actions.toggle)
    act_on(pair, env.move_pos, Actions.pickup)
    act_on(pair, env.target_pos, Actions.drop)
    return outcome(pair)


def outcomes(version):
    """Play each episode in Shoal and in the reference, and return how it ended."""
    return {
        "beside its first place": go_to_object(version, drops_it_elsewhere=False),
        "beside its new place": go_to_object(version, drops_it_elsewhere=True),
        "near a box that is gone": put_near_a_toggled_box(version),
    }
