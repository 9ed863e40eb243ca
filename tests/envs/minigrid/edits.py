"""Changes to the reference's objects, which Shoal then gets as named state."""

import copy
import itertools
import random

from minigrid.core.constants import COLOR_NAMES
from minigrid.core.world_object import Ball, Box, Door, Floor, Goal, Key, Lava, Wall

from envs.minigrid import policy
from envs.minigrid.lockstep import Pair, assert_same_world


def every_object():
    """Return a new object of each encoding."""
    kinds = Wall, Floor, Key, Ball, Box, Goal, Door
    objects = [kind(color) for kind in kinds for color in COLOR_NAMES]
    objects += [Door(color, is_open=True) for color in COLOR_NAMES]
    return [*objects, *(Door(color, is_locked=True) for color in COLOR_NAMES), Lava()]


def inner_cells(env):
    return list(itertools.product(range(1, env.width - 1), range(1, env.height - 1)))


def find(env, wanted):
    """Return the position of an object."""
    y, x = divmod(env.grid.grid.index(wanted), env.width)
    return x, y


def put(env, at, thing):
    env.grid.set(*at, thing)
    if thing:
        thing.cur_pos = at


def move(env, thing, to):
    put(env, find(env, thing), None)
    put(env, to, thing)


def add(env, at, thing):
    """Add an object. One that looks like a lost target stands for that, as the docs say."""
    target = getattr(env, "obj", None)
    is_lost = target and target not in [*env.grid.grid, env.carrying]
    put(env, at, target if is_lost and thing.encode() == target.encode() else thing)


def change_something(env, dice):
    """Make one change, as a user of the reference would."""
    free = [at for at in inner_cells(env) if not env.grid.get(*at)]
    things = [cell for cell in env.grid.grid if cell and cell.can_pickup()]
    doors = [cell for cell in env.grid.grid if cell and cell.type == "door"]
    match dice.randrange(8):
        case 0 if free:
            add(env, dice.choice(free), dice.choice(every_object()))
        case 1 if free and things + doors:
            move(env, dice.choice(things + doors), dice.choice(free))
        case 2 if free and things:  # a look-alike
            model = dice.choice(things)
            add(env, dice.choice(free), type(model)(model.color))
        case 3 if doors:
            door = dice.choice(doors)
            door.is_open, door.is_locked = dice.choice([(1, 0), (0, 0), (0, 1)])
        case 4 if things and not env.carrying:
            env.carrying = dice.choice(things)
            put(env, find(env, env.carrying), None)
        case 5:
            env.step_count = dice.randrange(env.max_steps + 2)
        case _:
            env.agent_pos, env.agent_dir = dice.choice(inner_cells(env)), dice.randrange(4)


def play_with_edits(pair, rounds):
    """Change the state between short stretches of play."""
    env, dice = pair.theirs, random.Random(0)
    pair.reset(seed=0)
    for _ in range(rounds):
        change_something(env, dice)
        pair.copy_state()
        for action in policy.plan(env, dice, whim=0.3):
            # the reference cannot look beyond the grid
            is_at_edge = tuple(env.agent_pos) not in inner_cells(env)
            if is_at_edge or pair.step(int(action)):
                assert_same_world(pair.ours.pool, env)
                pair.reset()
                break
        assert_same_world(pair.ours.pool, env)


def show_every_tile(tile_size, objects=None):
    """Compare each object alone and under the agent in each direction, highlighted and not."""
    for highlight in True, False:
        options = {"tile_size": tile_size, "highlight": highlight}
        pair = Pair("MiniGrid-Empty-5x5-v0", obs_type="rgb_full", **options)
        pair.reset(seed=0)
        env = pair.theirs
        for thing, direction in itertools.product(objects or [None, *every_object()], range(4)):
            env.agent_pos, env.agent_dir = (2, 2), direction
            for at in (2, 2), (2, 1):
                put(env, at, copy.copy(thing))
            pair.copy_state()
