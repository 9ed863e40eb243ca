"""A scripted policy that searches the reference's grid, to reach what random play does not."""

import collections

from minigrid.core.actions import Actions
from minigrid.core.world_object import Wall

STEPS = [(1, 0), (0, 1), (-1, 0), (0, -1)]
THINGS = ("key", "ball", "box")


def ahead(x, y, direction):
    return x + STEPS[direction][0], y + STEPS[direction][1]


def is_inside(env, at):
    return 0 <= at[0] < env.width and 0 <= at[1] < env.height


def cell_at(env, at):
    """Return what is in a cell. Some grids have gaps in the outer wall, and beyond it is wall."""
    return env.grid.get(*at) if is_inside(env, at) else Wall()


def routes(env):
    """Return, for each cell that the agent can get to face, the shortest way there."""
    start = (*map(int, env.agent_pos), int(env.agent_dir))
    ways, faced, queue = {start: ()}, {}, collections.deque([start])
    while queue:
        pose = x, y, direction = queue.popleft()
        front = ahead(*pose)
        faced.setdefault(front, ways[pose])
        moves = {
            Actions.left: (x, y, (direction - 1) % 4),
            Actions.right: (x, y, (direction + 1) % 4),
        }
        cell = cell_at(env, front)
        if cell is None or (cell.type == "door" and cell.is_open):
            moves[Actions.forward] = (*front, direction)
        for action, after in moves.items():
            if after not in ways:
                ways[after] = (*ways[pose], action)
                queue.append(after)
    return faced


def is_wanted(env, cell):
    if hasattr(env, "obj"):
        return cell is env.obj
    if hasattr(env, "move_type"):
        return (cell.type, cell.color) == (env.move_type, env.moveColor)
    return hasattr(env, "targetColor") and env.mission.endswith(f"{cell.color} {cell.type}")


def errands(env, at, locks):
    """Yield what could be done to the cell ahead, and how much it would help."""
    cell, held = cell_at(env, at), env.carrying
    if cell is None:
        if at in (getattr(env, "success_pos", None), getattr(env, "failure_pos", None)):
            yield Actions.forward, 100
        if held and hasattr(env, "move_type"):
            is_near = max(abs(a - b) for a, b in zip(at, env.target_pos, strict=True)) <= 1
            yield Actions.drop, 100 * is_near
        elif held:
            yield Actions.drop, 0.001 if held.type == "key" and held.color in locks else 1
        return
    if env.mission.startswith("go to") and at == getattr(env, "target_pos", None):
        yield Actions.done, 1000
    if cell.type in ("goal", "lava"):
        yield Actions.forward, 1000 if cell.type == "goal" else 1
    if cell.type == "door":
        has_key = held is not None and (held.type, held.color) == ("key", cell.color)
        yield Actions.toggle, 100 if not cell.is_open and (has_key or not cell.is_locked) else 0.1
    if cell.type == "box":
        yield Actions.toggle, 30 if cell.contains else 0.1
    if cell.type in THINGS:
        opens = cell.type == "key" and cell.color in locks
        blocks = any(getattr(cell_at(env, ahead(*at, d)), "is_locked", 0) for d in range(4))
        worth = 1000 if is_wanted(env, cell) else 30 if blocks else 10 if opens else 0.1
        yield Actions.pickup, 0.01 if held else worth


def plan(env, random, whim):
    """Return actions towards a useful subgoal or, with probability `whim`, arbitrary ones."""
    locks = {cell.color for cell in env.grid.grid if getattr(cell, "is_locked", False)}
    choices = [
        ((*way, action), worth)
        for at, way in routes(env).items()
        for action, worth in errands(env, at, locks)
        if action < env.action_space.n and worth
    ]
    if not choices or random.random() < whim / 2:
        return [random.randrange(env.action_space.n) for _ in range(3)]
    plans, worths = zip(*choices, strict=True)
    return list(random.choices(plans, None if random.random() < whim else worths)[0])
