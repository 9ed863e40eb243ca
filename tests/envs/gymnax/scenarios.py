"""Options, params, policies and edits that take the envs through all of their rules.

Each scenario is one compilation of gymnax. It is played with the default params, and then with each
of its sets of changes. A list gives its values to the envs in turn.
"""

import dataclasses
from collections.abc import Callable, Mapping, Sequence

import jax
import jax.numpy as jnp
import numpy as np

from envs.beside_gymnax import LIMIT, Beside, check_interface, make_gymnax

# XLA fuses multiplies and adds, and turns divisions into products. So a float may be a few units in
# its last place from gymnax's, and one that is integrated over an episode drifts further.
ROUNDING, DRIFT = 2e-6, 2e-4
BOTH = [False, True]


@dataclasses.dataclass(frozen=True)
class Scenario:
    id: str
    options: Mapping = dataclasses.field(default_factory=dict)
    changes: Sequence[Mapping] = ()
    atol: float = 0
    policy: Callable | None = None
    # Returns new values of some fields, from (NumPy's generator, the number of envs).
    edit: Callable | None = None

    def __str__(self):
        return "-".join([self.id, *self.options])


def mostly(policy, num_actions):
    """Return a policy that takes one action in eight at random."""

    def choose(key, state):
        drawn = jax.random.randint(key, (), 0, 8 * num_actions)
        return jnp.where(drawn < num_actions, drawn, policy(state)).astype(jnp.int32)

    return choose


def towards(place, goal):
    """Return the direction, of up, right, down and left, that closes the wider gap."""
    rows, columns = goal - place
    return jnp.where(abs(rows) > abs(columns), 1 + jnp.sign(rows), 2 - jnp.sign(columns))


def meet_the_ball(state):
    gap = state.ball_position[0] - state.paddle_centers[0]
    return jnp.where(gap > 1, 2, gap < -1)


def push(key, state):
    """Push at random, and often harder than the action space allows."""
    return jax.random.uniform(key, (2,), minval=-1.5, maxval=1.5)


def home_in(key, state):
    return 0.2 * (state.goal - state.pos) + 0.1 * push(key, state)


def circle_the_board(key, state):
    """Follow a cycle through every cell of a board of 6 by 5, and so fill it."""
    row, column = state.head
    along = jnp.where(row % 2 == 0, jnp.where(column < 4, 1, 2), jnp.where(column > 1, 3, 2))
    along = jnp.where(row == 5, 3, along)
    return jnp.where((column == 0) & (row > 0), 0, along).astype(jnp.int32)


def scatter_pong(random, count):
    def halves(low, high):
        return random.integers(2 * np.array(low), 2 * np.array(high), (count, 2)) / 2

    return {
        "paddle_centers": halves(0, 30),
        "ball_position": halves([-2, 0], [30, 40]),
        "last_ball_position": halves(-2, 42),
        "ball_velocity": random.integers(-3, 4, (count, 2)),
    }


def scatter_snake(random, count):
    """Return boards that no game reaches, such as with no free cell or the head on the apple."""
    return {
        "board": random.integers(1, 5, (count, 2, 3)) * (random.random((count, 2, 3)) < 0.9),
        "head": random.integers([2, 3], size=(count, 2)),
        "apple": random.integers([2, 3], size=(count, 2)),
        "direction": random.integers(4, size=count),
        "length": random.integers(1, 7, count),
    }


def integers(**ends):
    """Return an edit that draws each field from 0 to before its end, which may be a list."""
    return lambda random, count: {
        name: random.integers(end, size=(count, *np.shape(end))) for name, end in ends.items()
    }


def reals(low, high, **shapes):
    return lambda random, count: {
        name: random.uniform(low, high, (count, *shape)).astype(np.float32)
        for name, shape in shapes.items()
    }


def random_lake(rows, columns):
    cells = np.random.default_rng(0).choice(["F", "H"], rows * columns, p=[0.85, 0.15])
    cells[[rows * columns // 2 + 3, rows * columns // 2 + 5]] = "S", "G"
    return tuple(map("".join, cells.reshape(rows, columns)))


SHORT = {"max_steps_in_episode": [1, 2, 7]}
DIVE = mostly(lambda state: state.action_mapping[state.row, state.column], 2)
SEAS = {
    "deterministic": BOTH,
    "sample_action_map": [False, False, True],
    "randomize_actions": [False, True, True, False, True],
    "unscaled_move_cost": [0, 0.5, -1],
}
DELAYS = {
    "reward_timestep": [[2, 1, 0, 9, 5]],
    "optimal_return": [3, -1],
    "max_steps_in_episode": [3, 10, 11],
}
ROOMS = {"fail_prob": [0, 0.1, 0.9], "resample_init_pos": BOTH, "resample_goal_pos": [*BOTH, True]}
TO_THE_GOAL = mostly(lambda state: towards(state.pos, state.goal), 4)
MAZES = {"reward": [1.5, -2], "punishment": [-0.25, 0, 3], "normalize_time": BOTH}
ROBOTS = {
    "max_force": [0.05, 0.3, 0],
    "circle_radius": [0.5, 2],
    "dense_reward": [*BOTH, True],
    "goal_radius": [0.1, 0.4, 0.3],
    "center_init": [*BOTH, False, False, True],
    "normalize_time": BOTH,
}
PONGS = {
    "ball_max_y_speed": [1, 2, 5],
    "paddle_y_speed": [1, 2, 0, 3, -1],
    "ball_x_speed": [1, -1, 2, 3],
    "use_ai_policy": [*BOTH, True],
}
SNAKES = {"reward_apple": [2.5, 0], "reward_death": [-3, 1, 0], "reward_step": [-0.125, 0.5]}

# One for each id, with its default options.
USUAL = [
    Scenario("Catch-bsuite", {}, [SHORT], edit=integers(ball_x=5, ball_y=10, paddle_x=5)),
    Scenario("DeepSea-bsuite", {}, [SEAS], ROUNDING, DIVE, integers(row=8, column=8)),
    Scenario("DiscountingChain-bsuite", {}, [DELAYS], ROUNDING),
    Scenario("MemoryChain-bsuite", {}, [{"memory_length": [1, 2, 9]}], ROUNDING),
    Scenario("SimpleBandit-bsuite", {}, [{"optimal_return": 2, **SHORT}], ROUNDING),
    Scenario(
        "UmbrellaChain-bsuite",
        changes=[{"chain_length": [1, 2, 7]}],
        atol=ROUNDING,
        edit=integers(need_umbrella=2, has_umbrella=2),
    ),
    Scenario(
        "BernoulliBandit-misc",
        changes=[
            {"reward_prob": [0, 0.4, 1], "normalize_time": BOTH, **SHORT},
            {"min_lim": [-3, 0], "max_lim": [0.5, 2, 1], "t_max": [70, 100, 300]},
        ],
        atol=ROUNDING,
        edit=reals(0, 1, reward_probs=(2,)),
    ),
    Scenario(
        "FourRooms-misc",
        changes=[ROOMS, ROOMS | SHORT],
        policy=TO_THE_GOAL,
        edit=integers(pos=[13, 13], goal=[13, 13]),
    ),
    Scenario("FrozenLake-misc", {}, [SHORT], edit=integers(position=16)),
    Scenario(
        "GaussianBandit-misc",
        changes=[{"mean_mu": [0, 2], "sigma_p": 0.5, "sigma_l": [0, 1], "normalize_time": BOTH}],
        atol=5 * ROUNDING,  # a normal draw may be 5
        edit=reals(-3, 3, mu=()),
    ),
    Scenario("MetaMaze-misc", {}, [MAZES], ROUNDING, TO_THE_GOAL),
    Scenario("PointRobot-misc", {}, [ROBOTS], DRIFT, home_in, reals(-1, 1, pos=(2,), goal=(2,))),
    Scenario("Pong-misc", {}, [PONGS], policy=mostly(meet_the_ball, 3), edit=scatter_pong),
    Scenario(
        "Reacher-misc",
        changes=[{"torque_scale": [0.5, -2], "dt": [0.01, 0.05, 0.03]}],
        atol=DRIFT,
        policy=push,
        edit=reals(-2, 2, angles=(2,), angle_vels=(2,), goal_xy=(2,)),
    ),
    Scenario("Snake-misc", {}, [SNAKES], policy=mostly(lambda s: towards(s.head, s.apple), 4)),
    Scenario(
        "Swimmer-misc",
        changes=[{"dt": [0.01, 0.1, 0.2], "max_steps_in_episode": 40}],
        atol=DRIFT,
        policy=lambda key, state: push(key, state) - state.xy - state.xy_vel,
        edit=reals(-1, 1, xy=(2,), xy_vel=(2,), goal_xy=(2,), urchin_xys=(5, 2)),
    ),
]


def varied(env_id, edit=None, policy=None, **options):
    """Return an id's usual scenario with other options."""
    (usual,) = (scenario for scenario in USUAL if scenario.id == env_id)
    return dataclasses.replace(usual, options=options, edit=edit, policy=policy or usual.policy)


OTHERS = [
    varied("Catch-bsuite", rows=3, columns=8),
    varied("Catch-bsuite", rows=1, columns=1),
    varied("DeepSea-bsuite", size=1),
    varied("DeepSea-bsuite", size=5, action_mapping_key=jax.random.key(2**31 + 9)),
    varied("DiscountingChain-bsuite", n_actions=7, mapping_seed=-2),
    varied("DiscountingChain-bsuite", n_actions=2, mapping_seed=4),
    varied("MemoryChain-bsuite", integers(context=[2] * 7, query=7), num_bits=7),
    varied("SimpleBandit-bsuite", num_actions=1),
    varied("SimpleBandit-bsuite", num_actions=70),
    varied("UmbrellaChain-bsuite", n_distractor=21),
    varied("FourRooms-misc", use_visual_obs=True),
    varied("FourRooms-misc", goal_fixed=(2, 4), pos_fixed=(0, 3)),
    varied("FrozenLake-misc", integers(position=64), map_name="8x8", is_slippery=False),
    varied("FrozenLake-misc", desc=random_lake(8, 8), reward_schedule=(5, -1.5, -0.1)),
    varied("FrozenLake-misc", integers(position=2304), desc=random_lake(36, 64), success_rate=0.8),
    varied("MetaMaze-misc", maze_size=3),
    varied("MetaMaze-misc", maze_size=7, rf_size=5),
    varied("MetaMaze-misc", maze_size=3, rf_size=9),
    varied("Pong-misc", width=11, height=13, paddle_half_height=3),
    varied("Pong-misc", width=4, height=4, paddle_half_height=0),
    varied("Pong-misc", width=3, height=3),
    varied("Snake-misc", policy=circle_the_board, height=6, width=5),
    varied("Snake-misc", scatter_snake, height=2, width=3),
    varied("Snake-misc", height=17, width=19),
    varied("Swimmer-misc", num_urchins=0),
]


def one_of_each(scenario):
    """Return options that give one env the last value of each number or flag that is changed."""
    changes = {name: value for each in scenario.changes for name, value in each.items()}
    defaults = vars(make_gymnax(scenario.id)[1])
    return {
        name: type(defaults[name])(np.ravel(value)[-1])
        for name, value in changes.items()
        if name != LIMIT and np.ndim(defaults[name]) == 0
    }


def check(scenario, num_envs, steps):
    """Play a scenario beside gymnax, and return how many episodes ended."""
    check_interface(scenario.id, **scenario.options)
    settings = {"policy": scenario.policy, "atol": scenario.atol}
    both = Beside(scenario.id, num_envs, **settings, **scenario.options)
    random, ends = np.random.default_rng(0), 0
    for seed, changes in enumerate([{}, *scenario.changes]):
        lists = {name: np.array(value, ndmin=1) for name, value in changes.items()}
        both.reset(seed, **{name: v[np.arange(num_envs) % len(v)] for name, v in lists.items()})
        for is_edited in BOTH if scenario.edit else [False]:
            if is_edited:
                both.edit(**scenario.edit(random, num_envs))
            flags = both.play(steps)[2:-1]
            ends += np.any(flags, axis=0).sum()
            both.check_fields()
    return ends
