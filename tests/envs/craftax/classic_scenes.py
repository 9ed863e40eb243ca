"""Crowded states of Craftax-Classic, in which random actions soon meet every rule."""

import numpy as np

from envs.craftax import lockstep

CLASSIC = "Craftax-Classic-Symbolic-v1"
SIZE, NUM_BLOCKS, NUM_ACTIONS = 64, 17, 17
GRASS, PATH, TABLE, FURNACE, DO = 2, 7, 11, 12, 5


def draw_params(random, defaults, count):
    """Return params for each env. Half of the envs have the defaults."""
    choices = {
        "max_timesteps": [0, 5, 30, 700],
        "day_length": [7, 50, 1000],
        "always_diamond": [False],
        "zombie_health": [0, 1, 12],
        "cow_health": [-1, 1, 7],
        "skeleton_health": [0, 2, 9],
        "mob_despawn_distance": [0, 5, 11, 30, 200],
        "spawn_cow_chance": [0, 0.5, 1],
        "spawn_zombie_base_chance": [0, 0.3, 2],
        "spawn_zombie_night_chance": [-0.2, 1],
        "spawn_skeleton_chance": [0, 0.6],
    }
    params = lockstep.spread(defaults, count)
    is_changed = random.random(count) < 0.5
    for name, values in choices.items():
        own = np.array(getattr(params, name))
        chosen = is_changed & (random.random(count) < 0.6)
        own[chosen] = random.choice(values, chosen.sum())
        params = params.replace(**{name: own})
    return lockstep.strengthen(params)


def draw_maps(random, count):
    """Return maps of grass and paths, each strewn with its own mix of other blocks."""
    weights = random.dirichlet(np.full(NUM_BLOCKS, 0.4), count)
    weights[:, [GRASS, PATH]] += random.uniform(0.1, 2, (count, 2))
    weights[random.random(count) < 0.25, TABLE : FURNACE + 1] += 0.8  # iron tools need both
    return np.int32([random.choice(NUM_BLOCKS, (SIZE, SIZE), p=w / w.sum()) for w in weights])


def draw_near(random, positions, slots, reach):
    offsets = random.integers(-reach, reach + 1, (len(positions), slots, 2))
    return np.int32(np.clip(positions[:, None] + offsets, 0, SIZE - 1))


def draw_mobs(random, like, positions, reach):
    shape = like.mask.shape
    return like.replace(
        position=draw_near(random, positions, shape[1], reach),
        health=random.integers(-1, 7, shape, np.int32),
        mask=random.random(shape) < 0.7,
        attack_cooldown=random.integers(-1, 4, shape, np.int32),
    )


def draw_scenes(random, like):
    """Return craftax's states, as many as `like` has. A third are at the edges of their maps."""
    count = len(like.timestep)

    def integers(low, high, *shape):
        return random.integers(low, high + 1, (count, *shape), np.int32)

    is_rich = random.random(count) < 0.4

    def amounts():
        return np.int32(np.maximum(random.choice([0, 0, 1, 2, 5, 8, 9], count), is_rich))

    at_edge = random.choice([0, 1, SIZE - 2, SIZE - 1], (count, 2))
    at = np.int32(np.where(random.random((count, 2)) < 0.2, at_edge, integers(0, SIZE - 1, 2)))
    reaches = {"zombies": 3, "cows": 2, "skeletons": 3, "arrows": 3}
    mobs = {k: draw_mobs(random, getattr(like, k), at, reach) for k, reach in reaches.items()}
    mob_map = np.zeros((count, SIZE, SIZE), bool)
    for kind in map(mobs.get, ["zombies", "cows", "skeletons"]):
        envs, _ = np.nonzero(kind.mask)
        mob_map[envs, *kind.position[kind.mask].T] = True

    return like.replace(
        map=draw_maps(random, count),
        mob_map=mob_map,
        player_position=at,
        player_direction=integers(1, 4),
        player_health=integers(1, 9),
        player_food=amounts(),
        player_drink=amounts(),
        player_energy=amounts(),
        is_sleeping=random.random(count) < 0.15,
        player_recover=np.float32(integers(-30, 50) / 2),
        player_hunger=np.float32(integers(0, 50) / 2),
        player_thirst=np.float32(integers(0, 40) / 2),
        player_fatigue=np.float32(integers(-10, 30)),
        inventory=like.inventory.replace(**{item: amounts() for item in vars(like.inventory)}),
        arrow_directions=np.int32([[0, 1], [0, -1], [1, 0], [-1, 0]])[integers(0, 3, 3)],
        growing_plants_positions=draw_near(random, at, 10, 3),
        growing_plants_age=integers(560, 601, 10),
        growing_plants_mask=random.random((count, 10)) < random.uniform(0, 1.3, (count, 1)),
        light_level=np.float32(random.random(count)),
        achievements=random.random(like.achievements.shape) < 0.1,
        timestep=integers(0, 600),
        **mobs,
    )


def draw_actions(random, steps, count):
    """Return random actions, with more moves and DOs. One is beyond the last action."""
    weights = np.ones(NUM_ACTIONS + 1)
    weights[1:DO], weights[DO] = 2, 8
    return random.choice(len(weights), (steps, count), p=weights / weights.sum())


def play_scenes(pair, states, params, steps, seed):
    """Play on from edited states, and return how often each achievement was earned."""
    random = np.random.default_rng(seed)
    states = lockstep.transplant(draw_scenes(random, states[1]), states[0])
    actions = draw_actions(random, steps, len(states[1].timestep))
    *_, (last, _) = pair.play(states, actions, params, seed)
    return (np.asarray(last.achievements) & ~np.asarray(states[1].achievements)).sum(0)
