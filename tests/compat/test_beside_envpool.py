"""`shoal.compat.envpool` compared with the envpool package, for every id that both have."""

import dm_env
import envpool as wheel
import gymnasium
import jax
import numpy as np
import pytest

from families import FAMILIES
from shoal.compat import envpool as ours
from support import CLASSIC_IDS, assert_same, long_but

IDS = sorted(set(ours.list_all_envs()) & set(wheel.list_all_envs()))
# The first of each family's ids in the contract tests that EnvPool has too.
ONE_PER_FAMILY = [
    case.id
    for family in FAMILIES.values()
    for case in [c for c in (*family.contract, *family.interface_only) if c.id in IDS][:1]
]
# Acrobot's and Taxi's info have arrays, Pendulum-v0 is EnvPool's alone, and Fish's tasks differ
# in their observations' keys.
UNUSUAL = ["Acrobot-v1", "FishSwim-v1", "Pendulum-v0", "Taxi-v4"]
KINDS = sorted({*ONE_PER_FAMILY, *CLASSIC_IDS, *UNUSUAL})
every_id = pytest.mark.parametrize("task_id", long_but(KINDS, IDS, in_ci=False))
every_kind = pytest.mark.parametrize("task_id", long_but(ONE_PER_FAMILY, KINDS))
both_flavours = pytest.mark.parametrize("env_type", ["gymnasium", "dm"])
sync_and_async = pytest.mark.parametrize("batch_size", [0, 2], ids=["sync", "async"])


def outline(tree, leaf=lambda array: (isinstance(array, jax.Array), array.dtype, array.shape)):
    """Describe containers by kind, name and keys, and leaves by `leaf`."""
    if isinstance(tree, dict):
        return [(key, outline(value, leaf)) for key, value in tree.items()]
    if isinstance(tree, tuple):
        fields = getattr(tree, "_fields", None)
        return type(tree).__name__, fields, [outline(item, leaf) for item in tree]
    return leaf(tree)


def spec_outline(tree):
    def leaf(spec):
        bounds = (np.broadcast_to(b, spec.shape).tolist() for b in (spec.minimum, spec.maximum))
        return type(spec), spec.name, spec.dtype, spec.shape, *bounds

    return outline(tree, leaf)


def is_box2d(task_id):
    return wheel.registration.registry.specs[task_id][0] == "envpool.box2d"


def with_true_bounds(space, task_id=None):
    """EnvPool bounds dm_control's, Box2D's and some games' observations by the positive floats."""
    if task_id and is_box2d(task_id):
        return gymnasium.make(task_id.replace("-v2", "-v3")).observation_space
    if isinstance(space, gymnasium.spaces.Box) and (space.low == np.finfo(np.float32).tiny).all():
        return gymnasium.spaces.Box(-np.inf, np.inf, space.shape, space.dtype)
    if not isinstance(space, gymnasium.spaces.Dict) or "mission" in space.spaces:
        return space
    return gymnasium.spaces.Dict(
        {k: gymnasium.spaces.Box(-np.inf, np.inf, v.shape, v.dtype) for k, v in space.items()}
    )


def zero_actions(pool, rows):
    spec = pool.spec.action_spec()
    return np.zeros((rows, *spec.shape), spec.dtype)


def ids_of(result):
    return (
        result.observation.env_id if isinstance(result, dm_env.TimeStep) else result[-1]["env_id"]
    )


def without_paths(config):
    return [(key, value) for key, value in config.items() if key != "base_path"]


@pytest.mark.parametrize(
    ("family", "count"), [("classic_control", 7), ("atari", 104), ("toy_text", 12)]
)
def test_we_have_all_of_a_family(family, count):
    module = f"envpool.{family}"
    theirs = [i for i, spec in wheel.registration.registry.specs.items() if spec[0] == module]
    assert len(theirs) >= count
    assert set(theirs) <= set(IDS)


def test_we_have_every_mujoco_id_that_gymnasium_still_runs():
    specs = wheel.registration.registry.specs
    theirs = {i for i, spec in specs.items() if spec[0].endswith(("mujoco.gym", "mujoco.dmc"))}
    assert len(theirs & set(IDS)) == 21 + 51
    for task_id in theirs - set(IDS):
        with pytest.raises(ValueError, match=r"no longer runs in Gymnasium: .* use \w+-v[45]"):
            ours.make_gymnasium(task_id)


@every_id
def test_specs(task_id):
    mine, theirs = ours.make_spec(task_id), wheel.make_spec(task_id)
    assert without_paths(mine.config._asdict()) == without_paths(theirs.config._asdict())
    assert mine.reward_threshold == theirs.reward_threshold
    obs_space = with_true_bounds(theirs.observation_space, task_id)
    for name, wanted in ("observation_space", obs_space), ("action_space", theirs.action_space):
        assert getattr(theirs, f"gymnasium_{name}") == getattr(theirs, name)
        assert getattr(mine, name) == getattr(mine, f"gymnasium_{name}") == wanted
        assert list(getattr(getattr(mine, name), "spaces", ())) == list(
            getattr(getattr(theirs, name), "spaces", ())
        )
    specs = theirs.observation_spec()
    if is_box2d(task_id):
        specs = specs._replace(obs=specs.obs.replace(minimum=obs_space.low, maximum=obs_space.high))
    assert spec_outline(mine.observation_spec()) == spec_outline(specs)
    assert spec_outline(mine.action_spec()) == spec_outline(theirs.action_spec())


@both_flavours
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"num_envs": 4, "batch_size": 3, "num_threads": 2, "seed": -5, "max_episode_steps": 7},
        {"num_envs": 2, "seed": [4, 5], "reward_threshold": 9.0, "max_num_players": 1},
        {"num_envs": 2, "seed": 3, "env_seed": [4, 5], "render_mode": "rgb_array"},
    ],
    ids=str,
)
def test_attributes(env_type, options):
    mine, theirs = (module.make("CartPole-v1", env_type, **options) for module in (ours, wheel))
    assert without_paths(mine.config) == without_paths(theirs.config)
    assert (len(mine), mine.is_async) == (len(theirs), theirs.is_async)
    assert_same(mine.all_env_ids, theirs.all_env_ids)
    assert [name for name in dir(theirs) if name[0] != "_" and not hasattr(mine, name)] == []
    for base in (gymnasium.Env, gymnasium.vector.VectorEnv, dm_env.Environment):
        assert isinstance(mine, base) == isinstance(theirs, base)
    if env_type == "gymnasium":
        names = ["metadata", "num_envs", "render_mode", "single_action_space", "action_space"]
        assert [getattr(mine, name) for name in names] == [getattr(theirs, name) for name in names]


@every_kind
@both_flavours
@sync_and_async
def test_eager_calls(task_id, env_type, batch_size):
    def transcript(module):
        pool = module.make(task_id, env_type, num_envs=4, batch_size=batch_size)
        results = [pool.reset()]
        actions = zero_actions(pool, batch_size or 4)
        results.append(pool.step(actions, ids_of(results[-1])))
        pool.send({"action": actions, "env_id": ids_of(results[-1])})
        results.append(pool.recv())
        some = ids_of(results[-1])[:2]
        results.append(pool.reset(some))
        results.append(pool.step(actions[:2], ids_of(results[-1])))
        pool.send(actions[:2], ids_of(results[-1]))
        return outline((*results, pool.recv()))

    assert transcript(ours) == transcript(wheel)


@every_kind
@both_flavours
@sync_and_async
def test_jitted_calls(task_id, env_type, batch_size, request):
    if ours.make_spec(task_id).action_space.dtype == np.float64:  # for which EnvPool needs x64
        jax.config.update("jax_enable_x64", True)
        request.addfinalizer(lambda: jax.config.update("jax_enable_x64", False))

    def transcript(module):
        pool = module.make(task_id, env_type, num_envs=4, batch_size=batch_size)
        pool.async_reset()
        handle, recv, send, step = pool.xla()

        @jax.jit
        def play(handle, actions):
            handle, first = recv(handle)
            handle, second = step(handle, actions, ids_of(first))
            handle = send(handle, {"action": actions, "env_id": ids_of(second)})
            return first, second, recv(handle)[1]

        return outline(jax.block_until_ready(play(handle, zero_actions(pool, batch_size or 4))))

    assert transcript(ours) == transcript(wheel)


@pytest.mark.parametrize("task_id", ["Swimmer-v5", "CheetahRun-v1"])
def test_step_types_and_discounts_of_mujoco(task_id):
    def transcript(module):
        pool = module.make_dm(task_id, num_envs=2, max_episode_steps=3)
        timesteps = [pool.step(zero_actions(pool, 2)) for _ in range(9)]
        return [(timestep.step_type, timestep.discount) for timestep in timesteps]

    assert_same(transcript(ours), transcript(wheel))


@pytest.mark.parametrize("task_id", ["FingerSpin-v1", "FishUpright-v1", "QuadrupedRun-v1"])
def test_the_observations_of_a_domains_other_tasks(task_id):
    def filled(module):
        obs = module.make_gymnasium(task_id, num_envs=16).reset()[0]
        return [key for key, values in obs.items() if values.any() and key != "touch"]

    assert filled(ours) == filled(wheel)


def test_the_rhythm_of_episodes_from_a_step_without_a_reset():
    def transcript(module):
        pool = module.make_dm("MountainCar-v0", num_envs=2, max_episode_steps=3)
        return [tuple(pool.step(np.ones(2, int)))[:3] for _ in range(9)]

    assert_same(transcript(ours), transcript(wheel))


def test_pendulum_v0_moves_as_the_wheels_does():
    # Their states cannot be made equal, so both are held to one rule, up to the speed limit.
    def predict(obs, torque):
        angle, speed = np.arctan2(obs[0, 1], obs[0, 0]), obs[0, 2]
        speed += (15 * np.sin(angle) + 3 * torque[0, 0]) * 0.05
        angle += speed * 0.05
        return [[np.cos(angle), np.sin(angle), np.clip(speed, -8, 8)]]

    for pool in (wheel.make_gymnasium("Pendulum-v0"), ours.make_gymnasium("Pendulum-v0")):
        obs, _ = pool.reset()
        fastest = 0
        for _ in range(199):
            torque = np.where(obs[:, 2:] > 0, 2.0, -2.0)
            expected, obs = predict(obs, torque), pool.step(torque)[0]
            np.testing.assert_allclose(obs, expected, atol=3e-6)
            fastest = max(fastest, abs(obs[0, 2]))
        assert fastest == 8


def test_acrobots_state_is_its_angles():
    for module in (ours, wheel):
        pool = module.make_gymnasium("Acrobot-v1", num_envs=11)
        for _ in range(20):
            obs, *_, info = pool.step(np.zeros(11, int))
            angles = np.arctan2(obs[:, [1, 3]], obs[:, [0, 2]])
            np.testing.assert_allclose(info["state"], angles, atol=1e-6)


@pytest.mark.parametrize("size", [{}, {"render_width": 64}, {"render_height": 48}], ids=str)
def test_frames(size):
    def transcript(module):
        pool = module.make_gymnasium("CartPole-v1", num_envs=3, render_mode="rgb_array", **size)
        pool.reset()
        return outline((pool.render(), pool.render(1), pool.render([2, 0])))

    assert transcript(ours) == transcript(wheel)
