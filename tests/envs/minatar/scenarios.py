"""Random params and random states, which reach the rules that random play seldom does."""

import jax
import numpy as np

from envs.beside_gymnax import LIMIT, Beside


class Pair(Beside):
    def __init__(self, env_id, num_envs, **options):
        members = {"wave_move_interval": "enemy_move_interval"}
        super().__init__(env_id, num_envs, members=members, **options)

    def batch_theirs(self, function):
        """Step gymnax's envs in a loop, which compiles in about half the time of a vmap."""
        return lambda *arguments: jax.lax.map(lambda each: function(*each), arguments)


def draw_params(pair, random, limit):
    """Return params for each env. Half are small, and so include 0 and negative ones."""
    size, params = pair.num_envs, {}
    for name, default in vars(pair.their_defaults).items():
        small, any_size = random.integers(-1, 4, size), random.integers(1, 2 * default + 1, size)
        params[name] = np.where(random.random(size) < 0.5, small, any_size)
    if "ramping" in params:
        params["ramping"] = random.random(size) < 0.8
    if "max_oxygen" in params:
        params["max_oxygen"] = np.maximum(params["max_oxygen"], 1)
    return params | {LIMIT: random.integers(1, limit + 1, size)}


class Draws:
    """Random arrays whose first axis runs over envs."""

    def __init__(self, random, num_envs):
        self.random, self.num_envs = random, num_envs

    def between(self, low, high, *shape):
        return self.random.integers(low, high + 1, (self.num_envs, *shape))

    def each(self, **ranges):
        return {name: self.between(*ends) for name, ends in ranges.items()}

    def one_of(self, *choices):
        return self.random.choice(choices, self.num_envs)

    def bitmap(self, *densities):
        chance = self.one_of(*densities)[:, None, None]
        return (self.random.random((self.num_envs, 10, 10)) < chance).astype(int)

    def table(self, rows, *columns):
        return np.stack([self.between(*ends, rows) for ends in columns], -1)


def edit_asterix(draws):
    entities = draws.table(8, (0, 9), (0, 0), (0, 1), (0, 1), (0, 3))
    entities[..., 1] = np.arange(1, 9)
    entities[..., 4] = entities[..., 4] >= draws.between(0, 3, 1)
    timers = draws.each(spawn_timer=(-1, 3), move_timer=(-1, 3), ramp_timer=(-1, 3))
    pace = draws.each(spawn_speed=(0, 3), move_speed=(0, 3), ramp_index=(-2, 3))
    return draws.each(player_x=(0, 9), player_y=(1, 8)) | timers | pace | {"entities": entities}


def edit_breakout(draws):
    ball = draws.each(ball_x=(0, 9), ball_y=(0, 9), ball_dir=(0, 3), strike=(0, 1))
    paddle = np.clip(ball["ball_x"] + draws.between(-2, 2), 0, 9)
    return ball | {"pos": paddle, "brick_map": draws.bitmap(0, 0.01, 0.1, 0.6)}


def edit_freeway(draws):
    cars = draws.table(8, (0, 9), (0, 9), (0, 6), (-5, 5))
    return draws.each(pos=(0, 9), move_timer=(-1, 2)) | {"cars": cars}


def edit_space_invaders(draws):
    timers = draws.each(shot_timer=(-1, 2), alien_move_timer=(-1, 2), alien_shot_timer=(-1, 2))
    rest = draws.each(pos=(0, 9), alien_dir=(-1, 1), wave_move_interval=(0, 9), ramping=(0, 1))
    maps = {
        "alien_map": draws.bitmap(0, 0.01, 0.03, 0.3),
        "f_bullet_map": draws.bitmap(0, 0.1, 0.7),
        "e_bullet_map": draws.bitmap(0, 0.05),
    }
    return timers | rest | maps


SEAQUEST_LISTS = [
    ("f_bullets", "f_bullet_count", 3),
    ("e_bullets", "e_bullet_count", 3),
    ("e_fish", "e_fish_count", 4),
    ("e_subs", "e_subs_count", 5),
    ("divers", "divers_count", 4),
]


def edit_seaquest(draws):
    """Crowd the objects into three rows, so that many share cells, and fill some lists."""
    values = draws.each(sub_x=(0, 9), sub_or=(0, 1), surface=(0, 1), shot_timer=(-1, 1))
    values |= draws.each(e_spawn_timer=(-1, 2), d_spawn_timer=(-1, 2), ramp_index=(-2, 3))
    values |= draws.each(e_spawn_speed=(0, 3), move_speed=(-1, 4))
    values["sub_y"] = draws.one_of(0, 1, 1, 2, 3, 5, 8)
    values["diver_count"] = draws.one_of(-2, -1, 0, 1, 4, 5, 6, 6)
    values["oxygen"] = draws.one_of(-1, 0, 1, 3, 19, 20, 150, 200, 450)
    for name, count, columns in SEAQUEST_LISTS:
        values[count] = draws.one_of(0, 0, 1, 3, 8, 30, 99, 100)
        table = draws.table(100, (0, 9), (1, 3), (0, 1), (-1, 2), (-1, 2))[..., :columns]
        values[name] = table * (np.arange(100) < values[count][:, None])[..., None]
    return values


EDITS = {
    "Asterix-MinAtar": edit_asterix,
    "Breakout-MinAtar": edit_breakout,
    "Freeway-MinAtar": edit_freeway,
    "Seaquest-MinAtar": edit_seaquest,
    "SpaceInvaders-MinAtar": edit_space_invaders,
}


def play_from_edits(pair, random, rounds, steps):
    """Give both the same random states, and compare the steps and the states that follow."""
    for _ in range(rounds):
        pair.edit(**EDITS[pair.ours.name](Draws(random, pair.num_envs)))
        pair.play(steps)
        pair.check_fields()
