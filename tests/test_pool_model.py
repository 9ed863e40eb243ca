"""A stateful test that makes random calls, valid and invalid, on a pool and on a model of it.

Hypothesis shrinks a failure to a short list of calls, and prints it. `make test` runs the quick,
derandomised profile. `make test-model` runs the long one, with a new seed each time.
"""

import os
from collections import Counter

import gymnasium
import numpy as np
import pytest
from hypothesis import HealthCheck, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

import shoal
from support import MODES, PROBE, assert_same, draw_actions, map_arrays, rows

QUICK = settings(
    max_examples=20,
    stateful_step_count=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
LONG = settings(QUICK, max_examples=200, stateful_step_count=100, derandomize=False)
PROFILE = {"quick": QUICK, "long": LONG}[os.environ.get("SHOAL_TESTS_PROFILE", "quick")]

MAX_ENVS = 12
TIME_LIMIT = 6


class RefusedError(Exception):
    """The model's verdict on a call that the pool must refuse."""


class Model:
    """A pool's rules in plain Python, over one Gymnasium env per row.

    Every call runs at once, and returns the expected timesteps by env id. `in_flight` holds those
    that the real pool has yet to deliver, in the order sent.
    """

    def __init__(self, env_id, num_envs, mode, limit):
        self.envs = [gymnasium.make(env_id, max_episode_steps=limit) for _ in range(num_envs)]
        self.mode = mode
        self.phase = ["unstarted"] * num_envs
        self.elapsed = [0] * num_envs
        self.seen = [None] * num_envs  # the latest (obs, info)
        self.in_flight = {}

    def select(self, ids):
        ids = range(len(self.envs)) if ids is None else ids
        usable = set(range(len(self.envs))) - set(self.in_flight)
        if len(set(ids)) < len(ids) or not usable.issuperset(ids):
            raise RefusedError
        return list(ids)

    def restart(self, i, seed=None):
        self.seen[i] = self.envs[i].reset(seed=seed)
        self.phase[i], self.elapsed[i] = "running", 0

    def timestep(self, i, reward=0, terminated=False, truncated=False, final=None):
        obs, info = self.seen[i]
        info = info | {"env_id": np.int32(i), "elapsed_step": np.int32(self.elapsed[i])}
        if self.mode == "same_step":
            info["final_obs"], final_info, length = final or (*self.seen[i], self.elapsed[i])
            info["final_info"] = final_info | {"elapsed_step": np.int32(length)}
        return obs, np.float32(reward), terminated, truncated, info

    def reset(self, ids, seeds, mask):
        if ids is None and mask is None:
            self.in_flight.clear()
        ids = self.select(ids)
        mask = [True] * len(ids) if mask is None else mask
        if any(self.phase[i] == "unstarted" for i, m in zip(ids, mask, strict=True) if not m):
            raise RefusedError
        for row in np.flatnonzero(mask):
            self.restart(ids[row], seeds + ids[row] if isinstance(seeds, int) else seeds[row])
        return {i: self.timestep(i) for i in ids}

    def step(self, ids, actions, least_in_flight=0):
        ids = self.select(ids)
        unfit = {"unstarted", "ended"} if self.mode == "disabled" else {"unstarted"}
        too_few = len(self.in_flight) + len(ids) < least_in_flight
        used = [self.phase[i] != "ended" for i in ids]  # the step after an end ignores its action
        if too_few or np.isnan(actions[used]).any() or any(self.phase[i] in unfit for i in ids):
            raise RefusedError
        return {i: self.step_one(i, action) for i, action in zip(ids, actions, strict=True)}

    def step_one(self, i, action):
        if self.phase[i] == "ended":
            self.restart(i)
            return self.timestep(i)
        # A batch with an ignored NaN is of floats, which Gymnasium's Discrete envs refuse.
        action = action.astype(self.envs[i].action_space.dtype)
        obs, reward, terminated, truncated, info = self.envs[i].step(action)
        self.seen[i] = obs, info
        self.elapsed[i] += 1
        final = obs, info, self.elapsed[i]
        if terminated or truncated:
            self.phase[i] = "ended"
            if self.mode == "same_step":
                self.restart(i)
        return self.timestep(i, reward, terminated, truncated, final)


def sometimes(strategy, one_in):
    """Draw from a strategy about one time in `one_in`, and otherwise give None."""
    is_drawn = st.sampled_from([False] * (one_in - 1) + [True])
    return st.builds(lambda drawn, value: value if drawn else None, is_drawn, strategy)


def bits(number, count):
    return [bool(number >> bit & 1) for bit in range(count)]


# No strategy depends on the machine's state. Which envs `recv` delivers depends on the threads'
# timing, and Hypothesis requires that the same choices always lead to the same draws.
SEEDS = st.integers(0, 99)
BIT_SETS = st.integers(0, 2**MAX_ENVS - 1)
SELECTIONS = {
    "left_out": st.sampled_from([None, 0, 0b1, 0b1010_0110_0101]) | BIT_SETS,
    "extra_id": sometimes(st.integers(-1, MAX_ENVS), one_in=10),
    "seed": SEEDS,
}
WITH_NAN = sometimes(st.just(True), one_in=20)


class PoolMachine(RuleBasedStateMachine):
    """Makes each call on a pool and on its model. Both must refuse it, or give the same results."""

    def __init__(self, env_id, mode, tally):
        super().__init__()
        self.env_id, self.mode, self.tally = env_id, mode, tally
        self.pool = None

    @initialize(
        num_envs=st.integers(1, MAX_ENVS),
        batch_size=st.none() | st.integers(1, MAX_ENVS),
        num_threads=st.integers(1, 3),
        started=st.booleans(),
    )
    def open(self, num_envs, batch_size, num_threads, started):
        batch_size = (batch_size - 1) % num_envs + 1 if batch_size else num_envs
        options = {"autoreset": self.mode, "max_episode_steps": TIME_LIMIT}
        self.pool = shoal.Pool(
            self.env_id, num_envs, batch_size, num_threads=num_threads, **options
        )
        self.model = Model(self.env_id, num_envs, self.mode, TIME_LIMIT)
        if started:
            self.reset(None, None, seed=0, unseeded=None, mask=None, is_async=False)

    def teardown(self):
        if self.pool is not None:
            self.pool.close()

    @rule(
        **SELECTIONS,
        unseeded=st.none() | BIT_SETS,
        mask=sometimes(BIT_SETS, one_in=3),
        is_async=st.booleans(),
    )
    def reset(self, left_out, extra_id, seed, unseeded, mask, is_async):
        """Reset some envs. `unseeded` and `mask` have a bit for each row of the call."""
        ids, count = self.select(left_out, extra_id, np.random.default_rng(seed))
        seeds = seed
        if unseeded is not None and "unstarted" not in self.model.phase:  # or it would use entropy
            seeds = [None if bit else seed * row for row, bit in enumerate(bits(unseeded, count))]
        mask = None if mask is None else np.array(bits(mask, count), bool)
        call = self.pool.async_reset if is_async else self.pool.reset
        note(f"# pool.{call.__name__}(seed={seeds}, env_id={ids}), with the mask {mask}")
        expected, got = self.call_both(
            lambda: self.model.reset(ids, seeds, mask),
            lambda: call(seed=seeds, env_id=ids, options={"reset_mask": mask}),
        )
        if expected and is_async:
            self.model.in_flight |= expected
        elif expected:
            for row, (obs, *_, info) in enumerate(expected.values()):
                info = {key: value for key, value in info.items() if "final" not in key}
                assert_same(rows(got, row), (obs, info))

    @rule(**SELECTIONS, with_nan=WITH_NAN)
    def send(self, left_out, extra_id, seed, with_nan):
        self.act(left_out, extra_id, np.random.default_rng(seed), with_nan, only_send=True)

    @rule(**SELECTIONS, with_nan=WITH_NAN)
    def step(self, left_out, extra_id, seed, with_nan):
        self.act(left_out, extra_id, np.random.default_rng(seed), with_nan, only_send=False)

    @rule(left_out=SELECTIONS["left_out"], seed=SEEDS, rounds=st.integers(1, 3 * TIME_LIMIT))
    def play(self, left_out, seed, rounds):
        """Step or send, and receive, for several rounds, so that episodes reach their ends."""
        random = np.random.default_rng(seed)
        for only_send in random.random(rounds) < 0.4:
            if self.mode == "disabled":
                self.reset_ended()
            if not self.act(left_out, None, random, with_nan=False, only_send=only_send):
                break
            if only_send and self.model.in_flight:
                self.recv(int(random.integers(len(self.model.in_flight))) + 1)

    @rule(count=st.none() | st.integers(1, MAX_ENVS))
    def recv(self, count):
        count = count and (count - 1) % self.pool.num_envs + 1
        note(f"# pool.recv({count})")
        if (count or self.pool.batch_size) > len(self.model.in_flight):
            with pytest.raises(RuntimeError, match="in flight"):
                self.pool.recv(count)
        else:
            self.check_delivery(self.pool.recv(count), count or self.pool.batch_size)
            self.tally["received"] += 1

    def reset_ended(self):
        """Reset the idle envs whose episodes are over, as a caller without autoreset must."""
        ended = [phase == "ended" for phase in self.model.phase]
        if any(ended):
            others = sum(1 << i for i, is_ended in enumerate(ended) if not is_ended)
            self.reset(others, None, seed=0, unseeded=2**MAX_ENVS - 1, mask=None, is_async=False)

    def select(self, left_out, extra_id, random):
        """Return a call's `env_id` and its number of rows.

        With `left_out` None, the call names no ids. Otherwise it names the idle envs whose bits are
        clear, shuffled, and then `extra_id`, which may be a repeat, in flight or out of range.
        """
        num_envs = self.pool.num_envs
        if left_out is None:
            return None, num_envs
        ids = random.permutation(num_envs).tolist()
        ids = [i for i in ids if i not in self.model.in_flight and not left_out >> i & 1]
        if extra_id is not None:
            ids.append((extra_id + 1) % (num_envs + 2) - 1)  # from -1 to num_envs
        return ids, len(ids)

    def call_both(self, on_model, on_pool):
        """Return the model's result and the pool's, or two Nones if both refuse the call."""
        try:
            expected = on_model()
        except RefusedError:
            with pytest.raises((ValueError, RuntimeError)):
                on_pool()
            self.tally["refused"] += 1
            return None, None
        return expected, on_pool()

    def act(self, left_out, extra_id, random, with_nan, only_send):
        """Call `send` or `step` with random actions, and return whether the call was accepted."""
        ids, count = self.select(left_out, extra_id, random)
        actions = draw_actions(self.pool, 2, random)  # two batches, as `extra_id` may add a row
        actions = actions.reshape(-1, *actions.shape[2:])[:count]
        if count and with_nan:
            actions = actions.astype(float)
            actions[-1] = np.nan
        call = self.pool.send if only_send else self.pool.step
        is_async = not only_send and self.pool.batch_size < self.pool.num_envs
        note(f"# pool.{call.__name__}({actions.tolist()}, {ids})")
        expected, got = self.call_both(
            lambda: self.model.step(ids, actions, self.pool.batch_size * is_async),
            lambda: call(actions, ids),
        )
        if expected is None:
            return False
        self.tally["stepped"] += count
        self.tally["ended"] += sum(bool(step[2] or step[3]) for step in expected.values())
        self.model.in_flight |= expected
        if is_async:
            self.check_delivery(got, self.pool.batch_size)
        elif not only_send:
            assert got[4]["env_id"].tolist() == list(expected)
            self.check_delivery(got, count)
        return True

    def check_delivery(self, timestep, count):
        """Compare a batch with the results in flight, and take those out of flight."""
        ids = timestep[4]["env_id"].tolist()
        assert len(ids) == count
        assert ids == [i for i in self.model.in_flight if i in ids], "not in the order sent"
        for row, i in enumerate(ids):
            assert_same(rows(timestep, row), self.model.in_flight.pop(i))
        map_arrays(
            lambda array: array.fill(0), timestep
        )  # a caller's write must not reach the pool


@pytest.mark.parametrize("env_id", ["CartPole-v1", PROBE])
@pytest.mark.parametrize("mode", MODES)
def test_random_calls(env_id, mode):
    tally = Counter()
    run_state_machine_as_test(lambda: PoolMachine(env_id, mode, tally), settings=PROFILE)
    print(tally)
    # A run in which nearly every call was refused would have checked little.
    assert tally["stepped"] > 250
    assert min(tally["ended"], tally["received"], tally["refused"]) > 20
