"""Getting and setting Minigrid's state, beside the same changes to the minigrid package's env."""

import jax
import numpy as np
import pytest
from minigrid.core.actions import Actions
from minigrid.core.world_object import Goal, Key, Wall

import shoal
from envs.minigrid import edits
from envs.minigrid.lockstep import EVENTS, Pair, assert_same_world, full_id
from support import draw_actions, long_but

NAMES = ["grid", "agent_pos", "agent_dir", "carrying", "step_count"]
WITH_HIDDEN_STATE = ["ObstructedMaze-1Dlhb", "Dynamic-Obstacles-Random-6x6", "RedBlueDoors-6x6"]


def started(name, **options):
    pair = Pair(full_id(name), **options)
    pair.reset(seed=0)
    return pair, pair.theirs


def face(env, at):
    """Put the agent west of a cell, facing it."""
    env.agent_pos, env.agent_dir = (at[0] - 1, at[1]), 0


def free_cells(env):
    return [at for at in edits.inner_cells(env) if not env.grid.get(*at)]


@pytest.mark.parametrize("name", long_but(WITH_HIDDEN_STATE, list(EVENTS)))
def test_random_edits(name):
    edits.play_with_edits(Pair(full_id(name)), rounds=20)


@pytest.mark.parametrize(
    ("name", "options"),
    [*((name, {}) for name in WITH_HIDDEN_STATE), ("KeyCorridorS3R1", {"obj_type": "key"})],
    ids=str,
)
def test_setting_what_was_got_changes_nothing(name, options):
    pool = shoal.Pool(full_id(name), 32, **options)
    pool.reset(seed=0)
    for actions in draw_actions(pool, 20):
        pool.step(actions)
        before = pool.snapshot()
        pool.set({name: pool.get(name) for name in NAMES})
        assert pool.snapshot() == before


@pytest.mark.parametrize("kind", ["key", "ball", "box"])
def test_a_look_alike_is_not_the_target_which_still_counts_when_moved(kind):
    pair, env = started("KeyCorridorS4R3", obj_type=kind)
    first, second, *_ = free_cells(env)
    edits.put(env, first, type(env.obj)(env.obj.color))
    face(env, first)
    pair.copy_state()
    assert not pair.step(Actions.pickup)
    assert not pair.step(Actions.drop)

    edits.move(env, env.obj, second)
    face(env, second)
    pair.copy_state()
    assert pair.step(Actions.pickup)


def test_a_target_that_is_put_back_counts():
    pair, env = started("UnlockPickup")
    edits.put(env, edits.find(env, env.obj), None)
    pair.copy_state()
    env.carrying = env.obj
    pair.copy_state()
    assert pair.step(Actions.pickup)


def test_a_box_keeps_its_key_when_moved_through_the_hand():
    pair, env = started("ObstructedMaze-1Dlh")
    env.carrying = box = next(cell for cell in env.grid.grid if cell and cell.type == "box")
    edits.put(env, edits.find(env, box), None)
    pair.copy_state()
    at, env.carrying = free_cells(env)[-1], None
    edits.put(env, at, box)
    face(env, at)
    pair.copy_state()
    pair.step(Actions.toggle)
    assert env.grid.get(*at).type == "key"


def test_an_obstacle_may_take_the_place_of_another_object():
    pair, env = started("Dynamic-Obstacles-8x8")
    *_, taken, spare = free_cells(env)
    edits.put(env, taken, key := Key("red"))
    pair.copy_state()
    edits.move(env, key, spare)
    edits.move(env, env.obstacles[0], taken)
    pair.copy_state()
    for _ in range(4):
        pair.step(Actions.left)
    assert_same_world(pair.ours.pool, env)


@pytest.mark.parametrize("index", range(4))
@pytest.mark.parametrize("moves_another", [False, True])
def test_an_obstacle_still_moves_after_a_stay_in_the_hand(index, moves_another):
    pair, env = started("Dynamic-Obstacles-8x8")
    env.carrying = ball = env.obstacles[index]
    edits.put(env, edits.find(env, ball), None)
    pair.copy_state()
    *_, first, second = free_cells(env)
    if moves_another:
        edits.move(env, env.obstacles[index - 1], first)
    edits.put(env, second, ball)
    env.carrying = None
    pair.copy_state()
    for _ in range(4):
        pair.step(Actions.left)
        assert_same_world(pair.ours.pool, env)


def test_a_box_that_was_opened_since_the_get_comes_back_empty():
    pair, env = started("ObstructedMaze-1Dlh")
    at = edits.find(env, next(cell for cell in env.grid.grid if cell and cell.type == "box"))
    face(env, at)
    pair.copy_state()
    pool = pair.ours.pool
    grid = pool.get("grid")
    pair.step(Actions.toggle)
    assert env.grid.get(*at).type == "key"
    pool.set({"grid": grid})
    pool.step([Actions.toggle])
    assert pool.get("grid")[0][at].tolist() == [1, 0, 0]


@pytest.mark.parametrize("is_red_open", [False, True])
@pytest.mark.parametrize("toggled", ["red_door", "blue_door"])
def test_the_blue_door_may_be_set_open(toggled, is_red_open):
    pair, env = started("RedBlueDoors-6x6")
    env.blue_door.is_open, env.red_door.is_open = True, is_red_open
    face(env, edits.find(env, getattr(env, toggled)))
    pair.copy_state()
    assert pair.step(Actions.toggle) == (toggled == "red_door" or is_red_open)


@pytest.mark.parametrize("name", ["LavaGapS7", "Dynamic-Obstacles-8x8"])
def test_walls_and_goals_of_other_colors(name):
    pair, env = started(name)
    edits.put(env, (1, 2), Wall("purple"))
    edits.put(env, (2, 1), Goal("red"))
    pair.copy_state()
    assert pair.step(Actions.forward)
    assert pair.events["won"] == 1


@pytest.mark.long
def test_a_pure_env_gets_and_sets():
    pair, theirs = started("DoorKey-5x5")
    env = shoal.jax.make("MiniGrid-DoorKey-5x5-v0")
    state = env.restore(pair.ours.pool.snapshot())
    edits.put(theirs, (1, 1), Goal("blue"))
    state = jax.jit(env.set)(state, {"grid": theirs.grid.encode()})
    np.testing.assert_array_equal(env.get(state, "grid")[0], theirs.grid.encode())


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("agent_pos", (11, 1), "element 0 of agent_pos must be from 0 to 10, not 11"),
        ("agent_pos", (1, 6), "element 1 of agent_pos must be from 0 to 5, not 6"),
        ("agent_pos", (-1, 1), "must be from 0 to 10, not -1"),
        ("agent_dir", 4, "agent_dir must be from 0 to 3"),
        ("step_count", -1, "step_count must be from 0"),
        ("carrying", (2, 5, 0), r"a key, a ball or a box.*not \(2, 5, 0\)"),
        ("carrying", (0, 0, 0), r"\(1, 0, 0\) for nothing"),
        ("cell", (0, 0, 0), r"grid\[7, 2\] cannot be \(0, 0, 0\): a type must be from 1 to 9"),
        ("cell", (11, 0, 0), "a type must be from 1 to 9"),
        ("cell", (10, 0, 1), "the agent is not in the grid"),
        ("cell", (5, 6, 0), "a color must be from 0 to 5"),
        ("cell", (4, 0, 3), "a door's state must be from 0 to 2"),
        ("cell", (6, 0, 1), "only a door has a state"),
        ("cell", (9, 2, 0), r"lava is \(9, 0, 0\)"),
        ("cell", (1, 2, 0), r"an empty cell is \(1, 0, 0\)"),
        ("grid", np.tile((1, 0, 0), (11, 6, 1)), r"must keep the \w+ door that the task is to"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(name, value, message):
    pool = shoal.Pool("MiniGrid-Unlock-v0", 2)
    pool.reset(seed=0)
    before, values = pool.snapshot(), {name: value}
    if name == "cell":
        values = {"grid": pool.get("grid")}
        values["grid"][1, 7, 2] = value
    with pytest.raises(ValueError, match=message):
        pool.set({"step_count": 3} | values)
    assert pool.snapshot() == before
