"""Changes to a level's objects in the reference, which Shoal then gets as named state."""

import random

from minigrid.envs.babyai.core.verifier import AfterInstr, BeforeInstr

from envs.babyai.lockstep import clauses
from envs.minigrid import edits


def checked_clauses(instruction):
    """Return the clauses that the reference has begun to check."""
    if isinstance(instruction, BeforeInstr) and instruction.a_done != "success":
        return clauses(instruction.instr_a)
    if isinstance(instruction, AfterInstr) and instruction.b_done != "success":
        return clauses(instruction.instr_b)
    return clauses(instruction)


def copy_state(pair):
    """Give Shoal the reference's state, in which the agent has carried its object all along."""
    env = pair.theirs
    if env.carrying:
        env.carrying.cur_pos = -1, -1
    for clause in checked_clauses(env.instrs):
        clause.preCarrying = env.carrying
    pair.copy_state()


def described_objects(env):
    """Return the objects on the grid that the instruction describes."""
    names = "desc", "desc_move", "desc_fixed"
    found = [getattr(c, name) for c in clauses(env.instrs) for name in names if hasattr(c, name)]
    described = [thing for each in found for thing in each.obj_set if thing.type != "wall"]
    return [thing for thing in described if thing in env.grid.grid]


def change_something(env, dice):
    """Make one change, and half of the time to an object that the instruction describes."""
    free = [at for at in edits.inner_cells(env) if not env.grid.get(*at)]
    things = described_objects(env)
    if dice.random() < 0.5 or not things or not free:
        edits.change_something(env, dice)
        return
    thing, direction = dice.choice(things), dice.randrange(4)
    match dice.randrange(5):
        case 0:
            edits.move(env, thing, dice.choice(free))
        case 1:
            edits.put(env, dice.choice(free), type(thing)(thing.color))
        case 2 if thing.can_pickup() and not env.carrying:
            edits.put(env, edits.find(env, thing), None)
            env.carrying = thing
        case 3 if env.carrying:
            edits.put(env, dice.choice(free), env.carrying)
            env.carrying = None
        case _:
            face(env, edits.find(env, thing), direction)


def face(env, at, direction):
    """Put the agent in front of a cell, unless that would be in the outer wall."""
    x, y = at[0] - (1, 0, -1, 0)[direction], at[1] - (0, 1, 0, -1)[direction]
    if (x, y) in edits.inner_cells(env):
        env.agent_pos, env.agent_dir = (x, y), direction


def play_with_edits(pair, rounds, seed=0):
    """Change the state, and then let the bot or chance play a little. Return the events seen."""
    env, dice = pair.theirs, random.Random(seed)
    pair.reset(seed)
    for _ in range(rounds):
        change_something(env, dice)
        copy_state(pair)
        if pair.step(dice.randrange(3, 7)) or pair.play_on(dice, 0.1, dice.randrange(12)):
            pair.reset()
    return set(+pair.events)
