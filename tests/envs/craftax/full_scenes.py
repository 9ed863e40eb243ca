"""States of the full game that random play never reaches, in which it soon meets every rule."""

import jax
import numpy as np

from envs.craftax import lockstep

FULL = "Craftax-Symbolic-v1"
SIDE, NUM_FLOORS, NUM_ACTIONS, NUM_BLOCKS, NUM_ITEMS = 48, 9, 43, 37, 5
GRASS, WATER, PATH, TABLE, FURNACE, RIPE_PLANT, CHEST = 2, 3, 7, 11, 12, 16, 23
FIRE_TABLE, ICE_TABLE, NECROMANCER, GRAVE = 30, 31, 32, 33
DO, SLEEP, REST = 5, 6, 17
STEPS = np.array([[0, -1], [0, 1], [-1, 0], [1, 0]])
LEVELS = {"pickaxe": 4, "sword": 4, "bow": 1, "armour": 2}


def draw_params(random, defaults, count):
    """Return params for each env. Most of them are the defaults."""
    choices = {
        "max_timesteps": [0, 5, 700],
        "day_length": [7, 50, 1000],
        "always_diamond": [True],
        "mob_despawn_distance": [-1, 5, 11, 30, 200],
        "max_attribute": [0, 3, 9],
        "god_mode": [True],
    }
    params = jax.tree.map(np.array, lockstep.spread(defaults, count))
    for name, values in choices.items():
        envs = random.choice(count, count // 6, replace=False)
        getattr(params, name)[envs] = random.choice(values, len(envs))
    return lockstep.strengthen(params)


def draw_actions(random, steps, count):
    """Return random actions, with more DOs, and less sleep and rest. One is beyond the last."""
    weights = np.ones(NUM_ACTIONS + 1)
    weights[1:DO], weights[DO], weights[[SLEEP, REST]] = 1.5, 12, 0.2
    return random.choice(len(weights), (steps, count), p=weights / weights.sum())


def edit_place(random, env, is_god):
    """Put the player on any floor: anywhere, at an edge, on a ladder, or in god mode far away."""
    floor = env.player_level[...] = min(random.integers(NUM_FLOORS + 1), NUM_FLOORS - 1)
    anywhere = random.integers(SIDE, size=2)
    at_edge = random.choice([0, SIDE - 1, anywhere[0]], 2)
    beyond = random.choice([-90, -50, -12, -3, 20, 50, 60], 2) if is_god else anywhere
    places = [anywhere, at_edge, beyond, env.down_ladders[floor], env.up_ladders[floor]]
    env.player_position[:] = random.choice(places)
    env.player_direction[...] = random.integers(1, 5)
    env.monsters_killed[:] = random.choice([0, 7, 8], NUM_FLOORS)
    env.chests_opened[:] = random.random(NUM_FLOORS) < 0.3
    env.boss_progress[...] = random.choice([7, random.integers(8)])
    env.boss_timesteps_to_spawn_this_round[...] = random.choice([-3, 0, 1, 7])
    env.timestep[...] = random.integers(600)


def edit_body(random, env):
    for attribute in env.player_dexterity, env.player_strength, env.player_intelligence:
        attribute[...] = random.integers(1, 6)
    for need in env.player_food, env.player_drink, env.player_energy, env.player_mana:
        need[...] = random.choice([0, 1, 5, 9, 12, 21])
    env.player_health[...] = random.integers(1, 14)
    env.player_recover[...], env.player_fatigue[...] = random.integers([-15, -10], [26, 31])
    for counter in env.player_hunger, env.player_thirst, env.player_recover_mana:
        counter[...] = random.integers(26)
    env.player_xp[...] = random.integers(3)
    env.is_sleeping[...], env.is_resting[...] = random.random(2) < 0.06


def edit_belongings(random, env):
    for name, held in vars(env.inventory).items():
        amounts = range(LEVELS[name] + 1) if name in LEVELS else [0, 1, 2, 3, 4, 98, 99]
        held[...] = random.choice(amounts, held.shape)
    env.sword_enchantment[...], env.bow_enchantment[...] = random.integers(3, size=2)
    env.armour_enchantments[:] = random.integers(random.integers(2), 3, 4)
    env.learned_spells[:] = random.random(2) < 0.6
    env.achievements[:] = random.random(len(env.achievements)) < random.choice([0, 0, 0.3])


def edit_surroundings(random, env):
    """Strew blocks around the player, also across the map's edges, and put one kind beside it."""
    floor = int(env.player_level)
    blocks = env.map[floor]

    def cells(offsets):
        return tuple(((env.player_position + offsets) % SIDE).T)

    def near(reach, count):
        return cells(random.integers(-reach, reach + 1, (count, 2)))

    blocks[near(5, random.choice([0, 300]))] = random.choice([GRASS, PATH, PATH, WATER])
    blocks[near(5, 10)] = random.integers(NUM_BLOCKS, size=10)
    blocks[near(5, 5)] = GRAVE
    env.item_map[floor][near(3, 2)] = random.integers(NUM_ITEMS, size=2)
    env.light_map[floor][near(6, random.choice([0, 400]))] = 1
    if random.random() < 0.6:
        special = [CHEST, FIRE_TABLE, ICE_TABLE, RIPE_PLANT, GRASS, *[NECROMANCER] * (1 + floor)]
        blocks[cells(STEPS)] = random.choice([random.choice(special), random.integers(NUM_BLOCKS)])
    if random.random() < 0.6:
        blocks[cells([[-1, 1], [1, 1]])] = TABLE, random.choice([FURNACE, FURNACE, PATH])

    env.growing_plants_positions[:] = np.transpose(near(2, 10))
    env.growing_plants_mask[:] = random.random(10) < random.choice([0, 0.5, 1])
    env.growing_plants_age[:] = random.choice([0, 595, 700], 10)


def edit_mobs(random, env):
    """Fill the slots of the player's floor with mobs of any type, each in a cell of its own."""
    floor, reach = int(env.player_level), random.choice([2, 2, 5, 12])
    offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    places = iter(env.player_position + random.permutation(offsets))
    density = random.choice([0, 0.5, 1])

    def scatter(mobs):
        for slot in range(mobs.mask.shape[1]):
            place = mobs.position[floor, slot] = next(places)
            is_on_map = ((place >= 0) & (place < SIDE)).all()
            mobs.mask[floor, slot] = is_on_map and random.random() < density
            mobs.type_id[floor, slot] = random.integers(8)

    env.mob_map[floor] = False
    for mobs in env.melee_mobs, env.passive_mobs, env.ranged_mobs:
        scatter(mobs)
        mobs.health[floor] = random.choice([0.5, 1, 3, 6, 12], mobs.mask.shape[1])
        mobs.attack_cooldown[floor] = random.integers(-1, 4, mobs.mask.shape[1])
        env.mob_map[floor][tuple(mobs.position[floor][mobs.mask[floor]].T)] = True
    scatter(env.mob_projectiles)
    scatter(env.player_projectiles)
    for directions in env.mob_projectile_directions, env.player_projectile_directions:
        directions[floor] = random.choice(STEPS, 3)


def draw_scenes(random, worlds, params):
    """Return an edited copy of a batch of craftax's states."""
    scenes = jax.tree.map(np.array, worlds)
    for row, is_god in enumerate(np.asarray(params.god_mode)):
        env = jax.tree.map(lambda leaf, row=row: leaf[row, ...], scenes)
        edit_place(random, env, is_god)
        edit_body(random, env)
        edit_belongings(random, env)
        edit_surroundings(random, env)
        edit_mobs(random, env)
    return scenes


def play_scenes(pair, states, params, steps, seed):
    """Play on from edited states, and return how often each achievement was earned."""
    random = np.random.default_rng(seed)
    states = lockstep.transplant(draw_scenes(random, states[1], params), states[0])
    actions = draw_actions(random, steps, len(states[1].timestep))
    *_, (last, _) = pair.play(states, actions, params, seed)
    return (np.asarray(last.achievements) & ~np.asarray(states[1].achievements)).sum(0)
