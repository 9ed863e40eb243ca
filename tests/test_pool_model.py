"""Seeded random calls, right and wrong, against a simple model of a pool over Gymnasium's envs."""

import gymnasium
import numpy as np
import pytest

import shoal
from support import MODES, PROBE, assert_same, draw_actions, map_arrays, rows


class RefusedError(Exception):
    pass


class Model:
    """Steps at once, and keeps each result until the pool has been seen to deliver it."""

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
            info["final_obs"], final_info = final or self.seen[i]
            info |= {"final_info": final_info} if final_info else {}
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
        if too_few or np.isnan(actions).any() or any(self.phase[i] in unfit for i in ids):
            raise RefusedError
        return {i: self.step_one(i, action) for i, action in zip(ids, actions, strict=True)}

    def step_one(self, i, action):
        if self.phase[i] == "ended":
            self.restart(i)
            return self.timestep(i)
        obs, reward, terminated, truncated, info = self.envs[i].step(action)
        self.seen[i] = obs, info
        self.elapsed[i] += 1
        if terminated or truncated:
            self.phase[i] = "ended"
            if self.mode == "same_step":
                self.restart(i)
        return self.timestep(i, reward, terminated, truncated, (obs, info))


class Trial:
    def __init__(self, env_id, mode, seed):
        self.random = np.random.default_rng(seed)
        num_envs = int(self.random.integers(1, 13))
        batch_size = num_envs if seed % 2 else int(self.random.integers(1, num_envs + 1))
        options = {"autoreset": mode, "max_episode_steps": 6, "num_threads": 1 + seed % 3}
        self.pool = shoal.Pool(env_id, num_envs, batch_size, **options)
        self.model = Model(env_id, num_envs, mode, 6)
        self.stepped = 0

    def chance(self, probability):
        return self.random.random() < probability

    def draw_ids(self):
        num_envs = self.pool.num_envs
        if self.chance(0.15):
            return None, num_envs
        ids = self.random.permutation(num_envs).tolist()
        ids = [i for i in ids if i not in self.model.in_flight and self.chance(0.6)]
        if self.chance(0.1):
            ids.append(int(self.random.integers(-1, num_envs + 1)))
        return ids, len(ids)

    def both(self, on_model, on_pool):
        """Return both results, or None if both refuse."""
        try:
            expected = on_model()
        except RefusedError:
            with pytest.raises((ValueError, RuntimeError)):
                on_pool()
            return None, None
        return expected, on_pool()

    def reset(self):
        ids, count = self.draw_ids()
        seeds = int(self.random.integers(100))
        if "unstarted" not in self.model.phase and self.chance(0.7):
            seeds = [None if self.chance(0.5) else seeds * row for row in range(count)]
        mask = self.random.random(count) < 0.5 if self.chance(0.3) else None
        call = self.pool.async_reset if self.chance(0.4) else self.pool.reset
        expected, got = self.both(
            lambda: self.model.reset(ids, seeds, mask),
            lambda: call(seed=seeds, env_id=ids, options={"reset_mask": mask}),
        )
        if expected and got is None:
            self.model.in_flight |= expected
        elif expected:
            for row, (obs, *_, info) in enumerate(expected.values()):
                info = {key: value for key, value in info.items() if "final" not in key}
                assert_same(rows(got, row), (obs, info))

    def step(self):
        ids, count = self.draw_ids()
        actions = draw_actions(self.pool, 2, self.random)
        actions = actions.reshape(-1, *actions.shape[2:])[:count]
        if count and self.chance(0.05):
            actions = actions.astype(float)
            actions[-1] = np.nan
        only_send = self.chance(0.4)
        is_async = not only_send and self.pool.batch_size < self.pool.num_envs
        expected, got = self.both(
            lambda: self.model.step(ids, actions, self.pool.batch_size * is_async),
            lambda: (self.pool.send if only_send else self.pool.step)(actions, ids),
        )
        if expected is None:
            return
        self.stepped += count
        self.model.in_flight |= expected
        if is_async:
            self.deliver(got, self.pool.batch_size)
        elif not only_send:
            assert got[4]["env_id"].tolist() == list(expected)
            self.deliver(got, count)

    def recv(self):
        count = int(self.random.integers(1, self.pool.num_envs + 1)) if self.chance(0.7) else None
        if (count or self.pool.batch_size) > len(self.model.in_flight):
            with pytest.raises(RuntimeError, match="in flight"):
                self.pool.recv(count)
        else:
            self.deliver(self.pool.recv(count), count or self.pool.batch_size)

    def deliver(self, timestep, count):
        ids = timestep[4]["env_id"].tolist()
        assert len(ids) == count
        assert ids == [i for i in self.model.in_flight if i in ids], "not in the order sent"
        for row, i in enumerate(ids):
            assert_same(rows(timestep, row), self.model.in_flight.pop(i))
        map_arrays(lambda array: array.fill(0), timestep)  # must not reach the pool


@pytest.mark.parametrize("env_id", ["CartPole-v1", PROBE])
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", range(12))
def test_random_calls(env_id, mode, seed):
    trial = Trial(env_id, mode, seed)
    for _ in range(400):
        trial.random.choice([trial.reset, trial.step, trial.recv], p=[0.15, 0.55, 0.3])()
    assert trial.stepped > 20
