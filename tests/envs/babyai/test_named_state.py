"""Play after the same changes to the package's objects and to Shoal's fields."""

import re

import pytest
from minigrid.core.actions import Actions
from minigrid.core.world_object import Ball

import shoal
from envs.babyai import edits
from envs.babyai.lockstep import Pair, clauses, full_id
from envs.minigrid.edits import find, move, put


def started(name, seed=0):
    pair = Pair(full_id(name))
    pair.reset(seed)
    return pair, pair.theirs


def put_agent_before(pair, at):
    """Make the agent face a cell, from the side of the first room's middle."""
    edits.face(pair.theirs, at, 0 if at[0] > 1 else 2)
    edits.copy_state(pair)


@pytest.mark.parametrize("name", ["MiniBossLevel", "PutNextLocalS5N3"])
def test_random_edits(name):
    assert "won" in edits.play_with_edits(Pair(full_id(name)), rounds=40)


def test_go_to_finds_a_moved_object_only_after_a_drop():
    pair, env = started("GoToRedBallNoDists")
    (ball,) = edits.described_objects(env)
    move(env, ball, (3, 3) if find(env, ball) != (3, 3) else (4, 4))
    put_agent_before(pair, find(env, ball))
    assert [pair.step(Actions.done), pair.step(Actions.drop)] == [False, True]


def test_a_new_look_alike_is_not_described():
    pair, env = started("OneRoomS8")
    (ball,) = edits.described_objects(env)
    at = (3, 3) if find(env, ball) != (3, 3) else (4, 4)
    put(env, at, Ball(ball.color))
    put_agent_before(pair, at)
    assert not pair.step(Actions.pickup)
    assert env.carrying


def test_a_later_part_takes_what_is_carried_for_newly_picked_up():
    """So a pickup with a full hand can finish it, at the step that finishes the earlier part."""
    options = {"action_kinds": ["goto", "pickup"], "instr_kinds": ["seq"]}
    pair = Pair("BabyAI-MiniBossLevel-v0", **options)
    env, wanted = pair.theirs, re.compile("go to the (?!.*and ).*door.*, then pick up")
    missions = shoal.make("BabyAI-MiniBossLevel-v0", 1000, **options).reset(seed=0)[0]["mission"]
    pair.reset(next(seed for seed, mission in enumerate(missions) if wanted.match(mission)))
    (door,), (thing, *_) = (clause.desc.obj_set for clause in clauses(env.instrs))
    put(env, find(env, thing), None)
    env.carrying = thing
    put_agent_before(pair, find(env, door))
    assert pair.step(Actions.pickup)


def test_a_described_door_may_move():
    pair, env = started("OpenRedDoor")
    move(env, *edits.described_objects(env), (2, 2))
    put_agent_before(pair, (2, 2))
    assert pair.step(Actions.toggle)


def test_a_moved_box_keeps_its_key():
    pair, env = started("KeyInBox")
    move(env, next(cell for cell in env.grid.grid if cell and cell.type == "box"), (3, 3))
    put_agent_before(pair, (3, 3))
    pair.step(Actions.toggle)
    assert env.grid.get(3, 3).type == "key"
