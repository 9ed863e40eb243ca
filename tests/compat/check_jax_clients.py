"""rejax and Stoix's Stoa, unmodified. `make test-clients` installs them."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import stoa
from rejax import PPO
from stoa import StepType
from stoa.core_wrappers.vmap import VmapWrapper

import manual
import shoal
from shoal import wrappers as w
from shoal.compat import gymnax
from support import assert_same

KEY = jax.random.key(0)
ONE_ARRAY = [w.FilterObservation(["image", "direction"]), w.FlattenObservation()]
NUM_ENVS, STEPS = 6, 60


@pytest.fixture(scope="module")
def names():
    """Run the manual's snippets, and return the names that they define."""
    names = {}
    for snippet in manual.blocks("docs/clients.md", "py"):
        if "sb3" not in snippet:
            exec(snippet, names)
    return names


def first_and_last_returns(env, params, steps, **config):
    config |= {"num_envs": 64, "num_steps": 32, "num_epochs": 4, "num_minibatches": 8}
    config |= {"total_timesteps": steps, "eval_freq": steps, "normalize_observations": True}
    ppo = PPO.create(env=env, env_params=params, learning_rate=1e-3, **config)
    _, (_, returns) = jax.jit(ppo.train)(KEY)
    return returns.mean(-1)


def test_rejaxs_ppo_learns_to_run(names):
    first, last = first_and_last_returns(names["env"], names["params"], 2**18, gamma=0.97)
    assert last > max(80, 5 * first)


def test_rejaxs_ppo_learns_to_open_a_door():
    made = gymnax.make("MiniGrid-DoorKey-5x5-v0", wrappers=ONE_ARRAY)
    first, last = first_and_last_returns(*made, 3 * 2**17)
    assert first < 0.2
    assert last > 0.8


class NeverResets(stoa.Environment):
    """An env as Stoa's AutoResetWrapper expects one: it stops at the end of an episode."""

    observation_space = action_space = state_space = None  # which no wrapper here reads

    def __init__(self, env_id, **options):
        self.env = shoal.jax.make(env_id, autoreset="disabled", **options)

    def reset(self, rng_key, env_params=None):
        state, first = self.env.reset(rng_key)
        return state, stoa.TimeStep(StepType.FIRST, jnp.float32(0), jnp.float32(1), first.obs)

    def step(self, state, action, env_params=None):
        state, (obs, reward, terminated, truncated, _) = self.env.step(state, action)
        kind = jax.lax.select(truncated, StepType.TRUNCATED, StepType.MID)
        kind = jax.lax.select(terminated, StepType.TERMINATED, kind)
        return state, stoa.TimeStep(kind, reward, jnp.float32(~terminated), obs)


def both_stacks(names, env_id, **options):
    """Return the manual's envs, and those that Stoa resets."""
    ours = stoa.RecordEpisodeMetrics(names["ShoalToStoa"](env_id, **options))
    theirs = stoa.RecordEpisodeMetrics(stoa.AddRNGKey(NeverResets(env_id, **options)))
    return VmapWrapper(ours), VmapWrapper(stoa.AutoResetWrapper(theirs, next_obs_in_extras=True))


def play(envs, actions):
    state, first = jax.jit(envs.reset)(jax.random.split(KEY, NUM_ENVS))
    return jax.device_get((first, jax.lax.scan(envs.step, state, actions)[1]))


def random_actions(choices, steps=STEPS):
    return jax.random.randint(KEY, (steps, NUM_ENVS), 0, choices)


@pytest.mark.parametrize(
    ("env_id", "options", "endings"),
    [
        ("FrozenLake-v1", {"is_slippery": False}, {2, 3}),
        ("MiniGrid-Empty-5x5-v0", {"wrappers": [*ONE_ARRAY, w.FrameStackObservation(2)]}, {3}),
        ("ALE/Pong-v5", {"repeat_action_probability": 0.0}, {3}),
    ],
    ids=["FrozenLake", "Minigrid", "Pong"],
)
def test_the_timesteps_are_those_of_stoas_auto_reset(names, env_id, options, endings):
    """These envs draw nothing at random, so it does not matter that the two split keys apart."""
    stacks = both_stacks(names, env_id, max_episode_steps=5, **options)
    actions = random_actions(stacks[0].action_space().num_values, 16)
    (our_first, ours), (their_first, theirs) = (play(envs, actions) for envs in stacks)
    assert_same(vars(our_first), vars(their_first))

    metrics = ours.extras["episode_metrics"]
    for name in "episode_return", "episode_length":
        metrics[name] = metrics[name] * metrics["is_terminal_step"]
    assert_same(vars(ours), vars(theirs))
    assert set(ours.step_type[ours.last()].tolist()) == endings


def test_every_episode_has_a_start_of_its_own(names):
    _, timesteps = play(both_stacks(names, "CartPole-v1")[0], random_actions(2))
    starts = timesteps.observation[timesteps.last()]
    assert len(np.unique(starts, axis=0)) == len(starts) > NUM_ENVS


COUNTER = """
#include <stdatomic.h>
#include "shoal/plain.h"

typedef struct state { int32_t obs; } state;
static atomic_int resets;  // of all envs, even those that are discarded

static void reset(state* self, shoal_env_call* call) { self->obs = ++resets; }
static void step(state* self, const int32_t* action, shoal_env_call* call) {
  call->terminated = *action == 0;
}

SHOAL_PLAIN_ENV(state, .name = "Counter-v0",
    .layout.outputs = {{"obs", SHOAL_INT32, SHOAL_MEMBER(state, obs)}},
    .layout.action = {"action", SHOAL_INT32, .choices = 10});
"""


def test_only_the_envs_whose_episodes_end_are_reset(names, tmp_path, forget_loaded_envs):
    (tmp_path / "counter.c").write_text(COUNTER)
    env_id, actions = shoal.load_env(tmp_path / "counter.c"), random_actions(10)
    pool = shoal.Pool(env_id, 1)

    def count_resets(envs):
        before = pool.reset()[0].item()
        play(envs, actions)
        return pool.reset()[0].item() - before - 1 - NUM_ENVS  # less this one, and the first ones

    ours, theirs = map(count_resets, both_stacks(names, env_id))
    assert ours == (actions == 0).sum() > 0
    assert theirs == NUM_ENVS * STEPS
