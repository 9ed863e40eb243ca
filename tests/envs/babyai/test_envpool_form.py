"""What `compat.envpool` adds to BabyAI, beside the envpool wheel."""

import envpool as wheel
import numpy as np
import pytest

from envs.minigrid.lockstep import reference
from shoal.compat import envpool as ours


def test_we_have_every_id():
    assert {i for i in wheel.list_all_envs() if i.startswith("BabyAI-")} <= {*ours.list_all_envs()}


@pytest.mark.parametrize(
    ("name", "options"),
    [("GoToObjS4", {}), ("UnlockPickup", {}), ("GoToObjS4", {"max_episode_steps": 40})],
    ids=str,
)
def test_the_time_limit_and_the_mission_id_are_the_wheels(name, options):
    def first_truncation(module):
        pool = module.make_gymnasium(f"BabyAI-{name}-v0", num_threads=1, **options)
        pool.reset()
        results = (pool.step(np.array([6])) for _ in range(100))
        info = next(info for *_, truncated, info in results if truncated[0])
        return info["elapsed_step"][0], info["mission_id"][0]

    assert first_truncation(ours) == first_truncation(wheel)


@pytest.mark.parametrize(
    ("name", "config", "options", "size"),
    [
        ("BossLevel", {"instr_kinds": "seq,and"}, {"instr_kinds": ["seq", "and"]}, 512),
        ("OpenRedBlueDoors", {"first_color": ""}, {"first_color": None}, 512),
        ("BossLevel", {"mission_bytes": 12}, {}, 12),
    ],
    ids=str,
)
def test_the_config_reaches_the_env(name, config, options, size):
    env_id = f"BabyAI-{name}-v0"
    obs, _ = ours.make_gymnasium(env_id, num_envs=3, seed=1, **config).reset()
    for seed, mission in enumerate(obs["mission"], 1):
        expected = reference(env_id, **options).reset(seed=seed)[0]["mission"]
        assert mission.tobytes() == expected.encode()[: size - 1].ljust(size, b"\0")
