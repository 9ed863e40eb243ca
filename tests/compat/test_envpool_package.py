"""The modules, classes and key orders of EnvPool's package, and copies of the adapter's objects."""

import copy
import importlib
import pickle
import re

import cloudpickle
import envpool as wheel
import gymnasium
import numpy as np
import pytest

import shoal
from shoal.compat import envpool as ours
from support import PROBE, assert_same, draw_actions, long_but, run_python

SPECS = wheel.registration.registry.specs
IDS = [task_id for task_id in ours.list_all_envs() if task_id in SPECS]
FAMILY_MODULES = sorted({SPECS[task_id][0] for task_id in IDS})
ONE_PER_CLASS = sorted({SPECS[task_id][1]: task_id for task_id in IDS}.values())
ONE_PER_FAMILY = ["CartPole-v1", "Pong-v5", "Hopper-v5", "WalkerWalk-v1", "Taxi-v4"]
ONE_PER_FAMILY += ["MiniGrid-Empty-5x5-v0"]
every_class = pytest.mark.parametrize("task_id", long_but(["CartPole-v1"], ONE_PER_FAMILY))


def our_module(name):
    return importlib.import_module(f"shoal.compat.{name}")


@pytest.mark.parametrize("name", ["envpool", "envpool.python", *FAMILY_MODULES])
def test_a_module_exports_envpools_names(name):
    module = importlib.import_module(name)
    for exported in getattr(module, "__all__", None) or [n for n in dir(module) if "Env" in n]:
        # Shoal's Craftax is only symbolic, its CarRacing is a Python env, and it has no mahjong
        if not re.match("_|Craftax.*Pixels|CarRacing|SparrowMahjong", exported):
            assert callable(getattr(our_module(name), exported))


@pytest.mark.long
def test_the_inner_modules_are_there_after_install():
    printed = run_python("""
        from shoal.compat import envpool as ours
        ours.install()
        import envpool.atari.registration, envpool.entry, envpool.mujoco.dmc.registration
        from envpool.classic_control import *
        from envpool.minigrid import decode_mission
        from envpool.python.dm_envpool import DMEnvPoolMixin
        from envpool.python.env_spec import EnvSpecMixin
        from envpool.python.gymnasium_envpool import GymnasiumEnvPoolMixin
        from envpool.python.protocol import ArraySpec, DMEnvPool, GymnasiumEnvPool, InfoDict
        from envpool.registration import base_path, make_dm, make_gym, registry

        pool = registry.make_gymnasium("CartPole-v1")
        assert make_gym is ours.make_gym and envpool.mujoco.dmc.DmcWalkerEnvSpec
        assert isinstance(pool, CartPoleGymnasiumEnvPool) and isinstance(pool.spec, EnvSpecMixin)
        assert isinstance(pool, GymnasiumEnvPoolMixin) and not isinstance(pool, DMEnvPoolMixin)
        assert not isinstance(pool, envpool.atari.AtariGymnasiumEnvPool)
        print(isinstance(make_dm("CartPole-v1"), DMEnvPool))
    """)
    assert printed == "True\n"


@every_class
def test_a_spec_has_envpools_class_defaults_and_array_specs(task_id):
    def described(module):
        spec = module.make_spec(task_id)
        arrays = [
            (key, a.dtype, a.shape, *(np.unique(b).tolist() for b in (a.minimum, a.maximum)))
            for specs in (spec.state_array_spec, spec.action_array_spec)
            for key, a in specs.items()
        ]
        return type(spec).__name__, spec.gen_config(base_path=""), arrays

    name, config, arrays = described(wheel)
    if SPECS[task_id][0] == "envpool.box2d":  # docs/envs/box2d.md has both differences
        key, dtype, shape, *bounds = arrays[-1]
        arrays[-1] = (key, dtype, shape if shape[0] == -1 else [-1, *shape], *bounds)
        space = gymnasium.make(task_id.replace("-v2", "-v3")).observation_space
        bounds = [np.unique(end).tolist() for end in (space.low, space.high)]
        arrays = [(*array[:3], *bounds) if array[0] == "obs" else array for array in arrays]
    assert described(ours) == (name, config, arrays)


@pytest.mark.long
@pytest.mark.parametrize(
    ("module", "name", "options"),
    [
        ("atari", "Atari", {"task": "breakout", "stack_num": 2}),
        ("mujoco.dmc", "DmcFinger", {"task_name": "turn_easy"}),
        ("minigrid", "MiniGrid", {"env_name": "doorkey", "size": 6}),
    ],
)
def test_a_pool_made_from_a_class_and_a_config(module, name, options):
    def made(package, base_path):
        spec_class = getattr(package, f"{name}EnvSpec")
        config = spec_class.gen_config(num_envs=2, base_path=base_path, **options)
        pool = getattr(package, f"{name}GymnasiumEnvPool")(spec_class(config))
        obs, _ = pool.reset()
        if "mission" in obs if isinstance(obs, dict) else False:
            return package.decode_mission(obs["mission"]).tolist()
        if isinstance(obs, dict):
            return [key for key, part in obs.items() if part.any() and key != "touch"]
        return obs.shape, pool.action_space

    path = f"envpool.{module}"
    assets = next(kwargs["base_path"] for each, _, kwargs in SPECS.values() if each == path)
    assert made(our_module(path), assets) == made(importlib.import_module(path), assets)


def test_register_adds_an_id_with_other_defaults(monkeypatch):
    monkeypatch.setattr(ours.registration, "_registered", {})
    monkeypatch.setattr(wheel.registration.registry, "specs", dict(SPECS))
    names = [f"Catch{kind}" for kind in ("EnvSpec", "DMEnvPool", "GymnasiumEnvPool")]
    for module in ours, wheel:
        module.register("Tall-v0", "envpool.toy_text", *names, aliases=["High-v0"], height=20)
        assert module.list_all_envs()[-2:] == ["Tall-v0", "High-v0"]
        assert module.make_gymnasium("High-v0", width=3).reset()[0].shape == (1, 20, 3)
    with pytest.raises(ValueError, match="Tall-v0 is registered already"):
        ours.register("Tall-v0", "envpool.toy_text", *names)
    with pytest.raises(ValueError, match=r"no mine\.CatchEnvSpec; .* shoal\.load_env"):
        ours.register("Mine-v0", "mine", *names)


def test_decode_mission():
    missions = ours.make_gymnasium("MiniGrid-Fetch-5x5-N2-v0", num_envs=3).reset()[0]["mission"]
    decode, theirs = ours.minigrid.decode_mission, wheel.minigrid.decode_mission
    assert decode(missions[0]) == theirs(missions[0])
    assert decode(missions).tolist() == theirs(missions).tolist()


def test_recv_in_the_form_of_a_reset():
    for module in ours, wheel:
        pool = module.make_gymnasium("CartPole-v1")
        pool.async_reset()
        assert len(pool.recv(reset=True)) == 2


def test_flattening_gives_envpools_vector_and_shoals_own_spaces_stay_sorted():
    task_id = "WalkerWalk-v1"
    keys = list(wheel.make_spec(task_id).observation_space)
    assert keys != sorted(keys) == list(shoal.make(task_id).single_observation_space)
    four = ours.make_gym(task_id, four_values=True)
    for pool in ours.make_gymnasium(task_id), ours.make_gym(task_id), four:
        spaces = pool.observation_space, pool.single_observation_space, pool.spec.observation_space
        assert [list(space) for space in spaces] == [keys] * 3
    obs = {key: rows[0] for key, rows in four.reset().items()}
    flat = gymnasium.spaces.flatten(four.observation_space, obs)
    assert_same(flat, np.concatenate([np.ravel(obs[key]) for key in keys]))


COPIERS = {
    "deepcopy": copy.deepcopy,
    "pickle": lambda value: pickle.loads(pickle.dumps(value)),
    "cloudpickle": lambda value: pickle.loads(cloudpickle.dumps(value)),
}
MAKERS = {
    "gymnasium": ours.make_gymnasium,
    "dm": ours.make_dm,
    "gym": lambda task_id, **options: ours.make_gym(task_id, four_values=True, **options),
}


@pytest.mark.parametrize("task_id", long_but(["CartPole-v1", PROBE], [*ONE_PER_FAMILY, PROBE]))
@pytest.mark.parametrize("flavour", MAKERS)
def test_copies_go_on_as_the_pool_does(task_id, flavour):
    pool = MAKERS[flavour](task_id, num_envs=2, seed=3, max_episode_steps=4)
    twins = [duplicate(pool) for duplicate in COPIERS.values()]  # before the first reset
    first = pool.reset()
    for twin in twins:
        assert_same(twin.reset(), first)
    twins += [duplicate(pool) for duplicate in COPIERS.values()]
    for actions in draw_actions(pool._pool, 6):
        result = pool.step(actions)
        for twin in twins:
            assert_same(twin.step(actions), result)

    for duplicate in COPIERS.values():
        assert_same(duplicate(result), result)
        twin, spec = duplicate(pool), duplicate(pool.spec)
        assert (type(twin), twin.config) == (type(pool), pool.config)
        assert (type(spec), spec.config) == (type(pool.spec), pool.spec.config)
        assert repr(spec.observation_space) == repr(pool.spec.observation_space)
        assert duplicate(spec.observation_spec()) == pool.spec.observation_spec()


@pytest.mark.long
def test_pickles_open_in_a_new_process(tmp_path):
    pools = [make("Taxi-v4", num_envs=2) for make in MAKERS.values()]
    (tmp_path / "pools").write_bytes(pickle.dumps(pools))
    code = "import pickle, sys; print([p.reset() for p in pickle.load(open(sys.argv[1], 'rb'))])"
    assert run_python(code, tmp_path / "pools") == f"{[pool.reset() for pool in pools]}\n"


def test_an_async_pool_is_copied_once_its_results_are_received():
    pool = ours.make_gymnasium("CartPole-v1", num_envs=4, batch_size=2)
    pool.reset()
    with pytest.raises(RuntimeError, match="in flight"):
        pickle.dumps(pool)
    pool.recv()
    actions, ids = np.ones(2, int), np.array([1, 2])
    assert_same(
        pickle.loads(pickle.dumps(pool)).step(actions, ids)[0].sum(0),
        pool.step(actions, ids)[0].sum(0),
    )
