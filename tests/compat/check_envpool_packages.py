"""The ids of compat.envpool that run from their own packages, beside the EnvPool wheel's.

The packages need different MuJoCos, so `make test-packages` picks each one's tests by its name.
"""

from pathlib import Path

import envpool as wheel
import gymnasium
import numpy as np
import pytest

from shoal.compat import envpool as ours
from shoal.compat.envpool import _packages
from support import assert_same

SPECS = wheel.registration.registry.specs


@pytest.fixture(autouse=True)
def _in_a_spare_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # ViZDoom writes its settings there
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # MyoSuite can download files


def ids_of(family):
    """Return a family's ids, less those that Shoal has in C."""
    ids = [task_id for task_id, (path, *_) in SPECS.items() if path.endswith(family)]
    return sorted(set(ids) - set(ours.list_all_envs()))


def cases(**ids):
    """Return a case for each id, with its family in the test's name."""
    return [pytest.param(i, id=f"{family}:{i}") for family in ids for i in ids[family].split()]


def assert_same_space(own, theirs):
    assert type(own) is type(theirs)
    if isinstance(theirs, gymnasium.spaces.Dict):
        assert list(own) == list(theirs)
        for key in theirs:
            assert_same_space(own[key], theirs[key])
    elif isinstance(theirs, gymnasium.spaces.Box) and is_placeholder(theirs):
        assert (own.shape, own.dtype) == (theirs.shape, theirs.dtype)
    else:
        assert own == theirs


def is_placeholder(box):
    """Return whether a Box has the bounds that EnvPool gives where its env declares none."""
    return box.dtype.kind == "f" and (box.low == np.finfo(box.dtype).tiny).all()


def layout(tree):
    if isinstance(tree, dict):
        return {key: layout(part) for key, part in tree.items()}
    return tree.shape, tree.dtype


def draw(space, count):
    if isinstance(space, gymnasium.spaces.Box) and not space.is_bounded():
        return np.ones((count, *space.shape))
    return np.stack([space.sample() for _ in range(count)])


@pytest.mark.parametrize(
    "task_id",
    cases(
        box2d="CarRacing-v2",
        highway="HighwayFast-v0 parking-v0 LaneKeeping-v0",
        vizdoom="Basic-v1 SimplerBasic-v1",
        maze="PointMaze_UMaze-v3 AdroitHandDoor-v1",
        fetch="FetchPush-v1 HandReach-v0 HandManipulateEggRotateDense-v0 FrankaKitchen-v1",
        metaworld="MetaWorld/Reach-v3",
        myosuite="myoElbowPose1D6MRandom-v0 MyoSuite/myoFingerReachRandom-v0 myoLegWalk-v0",
    ),
)
def test_an_id_steps_with_envpools_spaces_and_repeats_a_seed(task_id):
    own = ours.make_gymnasium(task_id, num_envs=2, num_workers=1, max_episode_steps=3)
    theirs = wheel.make_gymnasium(task_id, num_envs=2)
    assert_same_space(own.observation_space, theirs.observation_space)
    assert_same_space(own.action_space, theirs.action_space)
    actions, first = draw(own.action_space, 2), own.reset()[0]
    assert layout(first) == layout(theirs.reset()[0])
    expected = list(map(layout, theirs.step(actions)[:4]))
    steps = [own.step(actions)[:4] for _ in range(4)]
    assert all(list(map(layout, step)) == expected for step in steps)
    assert np.any([step[2] | step[3] for step in steps[:3]], 0).all()

    twin = ours.GymnasiumEnvPool(own.spec)
    assert_same(twin.reset()[0], first)
    assert_same(twin.step(actions)[:4], steps[0])


def outcome(task_id):
    """Return an id's entry, or the text of its refusal."""
    try:
        return _packages.find(task_id)[0]
    except ValueError as error:
        return str(error)


@pytest.mark.parametrize(
    ("family", "refused", "count"),
    [
        pytest.param("box2d", None, 0, id="box2d"),
        pytest.param("highway", "a row for each player", 6, id="highway"),
        pytest.param("vizdoom", None, 0, id="vizdoom"),
        pytest.param("robotics", None, 0, id="maze"),
        pytest.param("metaworld", None, 0, id="metaworld"),
        pytest.param("myosuite", "no counterpart", 380, id="myosuite"),
    ],
)
def test_each_of_envpools_ids_has_its_counterpart(family, refused, count):
    outcomes = {task_id: outcome(task_id) for task_id in ids_of(family)}
    refusals = [text for text in outcomes.values() if isinstance(text, str)]
    assert len(refusals) == count < len(outcomes)
    assert all(refused in text for text in refusals)
    for task_id, entry in outcomes.items():
        if not isinstance(entry, str):
            assert entry.max_episode_steps == SPECS[task_id][2]["max_episode_steps"], task_id


def test_every_highway_id_has_envpools_spaces():
    for task_id in ids_of("highway"):
        if task_id[0].isupper() and "MultiAgent" not in task_id:
            own, theirs = ours.make_spec(task_id, num_workers=0), wheel.make_spec(task_id)
            assert_same_space(own.observation_space, theirs.observation_space)
            assert_same_space(own.action_space, theirs.action_space)


def test_highway_takes_the_options_that_its_package_has():
    envs = ours.make_gymnasium("HighwayFast-v0", duration=2, vehicles_count=0, num_workers=0)
    assert not envs.reset()[0][0, 1:].any()
    assert [envs.step(np.array([1]))[3][0] for _ in range(2)] == [False, True]
    with pytest.raises(ValueError, match=r"'reward_speed_low' is not supported.*highway_env"):
        ours.make_spec("HighwayFast-v0", reward_speed_low=1.0)


def test_box2d_refuses_what_it_cannot_honour():
    for options in {"from_pixels": True}, {"base_path": "/elsewhere"}, {"gravity": -5.0}:
        with pytest.raises(ValueError, match="not supported"):
            ours.make_spec("CarRacing-v3", **options)


def test_a_maze_stacks_frames_and_gives_timesteps():
    options = {"num_envs": 2, "frame_stack": 3, "reward_type": "dense"}
    own, theirs = (lib.make_dm("PointMaze_UMaze-v3", **options) for lib in (ours, wheel))
    own.reset(), theirs.reset()
    step, expected = own.step(np.ones((2, 2))), theirs.step(np.ones((2, 2)))
    for key in "observation", "achieved_goal", "desired_goal":
        assert layout(getattr(step.observation, key)) == layout(getattr(expected.observation, key))
    assert ((step.reward > 0) & (step.reward < 1)).all()


def test_a_pen_refuses_the_threshold_that_fetchs_package_fixes():
    with pytest.raises(ValueError, match="'distance_threshold' is not supported"):
        ours.make_spec("HandManipulatePen-v1", distance_threshold=0.1)


def test_beside_the_mazes_mujoco_an_arm_says_which_it_needs():
    with pytest.raises(AssertionError, match=r"pip install 'mujoco<3\.12'"):
        ours.make_spec("FetchReach-v4")


@pytest.mark.parametrize("hidden", [True, False])
def test_metaworld_draws_a_goal_for_each_episode(hidden):
    for library, options in (ours, {"num_workers": 0}), (wheel, {}):
        envs = library.make_gymnasium("MetaWorld/Push-v3", partially_observable=hidden, **options)
        first, second = (envs.reset()[0][0] for _ in range(2))
        assert first[-3:].any() != hidden
        assert (first[4:6] != second[4:6]).all()
        assert envs.step(np.zeros((1, 4), np.float32))[0][0, -3:].any() != hidden


def test_myosuites_walkers_take_envpools_actions():
    actions = np.linspace(-1, 1, 80, dtype=np.float32)[None]
    activations = []
    for library, options in (ours, {"num_workers": 0}), (wheel, {}):
        envs = library.make_gymnasium("myoLegWalk-v0", **options)
        envs.reset()
        activations.append([envs.step(actions)[0][0, -80:] for _ in range(5)][-1])
    assert_same(*activations, atol=1e-6)  # the package's observations are float32


def test_highway_renders():
    for task_id, shape in ("HighwayFast-v0", (150, 600)), ("LaneKeeping-v0", (250, 600)):
        envs = ours.make_gymnasium(task_id, render_mode="rgb_array", num_workers=0)
        envs.reset()
        assert envs.render().shape == (1, *shape, 3)


def doom_options(task_id):
    """Return the paths for the scenarios whose maps only EnvPool has."""
    has_own_map = task_id[:2] in ("D1", "D2", "D3", "D4")
    return {key: SPECS[task_id][2][key] for key in ("cfg_path", "wad_path") if has_own_map}


def test_every_vizdoom_id_has_envpools_spaces():
    for task_id in set(ids_of("vizdoom")) - {"VizdoomCustom-v1"}:
        options = {"use_combined_action": True, "force_speed": True, "img_height": 30}
        own = ours.make_spec(task_id, num_workers=0, **options, **doom_options(task_id))
        theirs = wheel.make_spec(task_id, **options)
        assert own.observation_space == theirs.observation_space, task_id
        assert own.action_space == theirs.action_space, task_id


def test_vizdoom_has_envpools_defaults_and_refuses_the_rest():
    own = ours.make_spec("Basic-v1", num_workers=0).config._asdict()
    theirs = wheel.make_spec("Basic-v1").config._asdict()
    for key in set(own) - {"base_path", "cfg_path", "wad_path", "reward_config"}:
        assert own[key] == pytest.approx(theirs[key]), key
    assert set(own["reward_config"]) == set(theirs["reward_config"])
    for key, pair in theirs["reward_config"].items():
        assert own["reward_config"][key] == pytest.approx(pair)
    for options in {"episodic_life": True}, {"lmp_save_dir": "a"}, {"iwad_path": "a"}:
        with pytest.raises(ValueError, match="not supported"):
            ours.make_spec("Basic-v1", **options)
    for task_id in "D1Basic-v1", "VizdoomCustom-v1":
        with pytest.raises(ValueError, match="cfg_path must be a file"):
            ours.make_spec(task_id, num_workers=0)


@pytest.mark.parametrize(
    "task_id",
    [
        "DefendTheCenter-v1",
        "DefendTheLine-v1",
        "DeadlyCorridor-v1",
        "HealthGathering-v1",
        "D3Battle-v1",
        "D1Basic-v1",
        "Basic-v1",
        "Deathmatch-v1",
        "TakeCover-v1",
        "Cig-v1",
    ],
)
def test_vizdoom_has_envpools_actions_rewards_and_infos(task_id, tmp_path):
    options = {"use_combined_action": True, "seed": 5, **doom_options(task_id)}
    if "cfg_path" in options:  # EnvPool's build of the game draws 160x120 in another way
        text = Path(options["cfg_path"]).read_text().replace("RES_160X120", "RES_320X240")
        options["cfg_path"] = str(tmp_path / "larger.cfg")
        Path(options["cfg_path"]).write_text(text)
    own, theirs = (lib.make_gymnasium(task_id, **options) for lib in (ours, wheel))
    own.reset(), theirs.reset()
    for action in np.random.default_rng(0).integers(own.action_space.n, size=(525, 1)):
        obs, reward, terminated, truncated, info = own.step(action)
        expected = theirs.step(action)
        assert_same({key: info[key] for key in expected[4]}, expected[4])
        assert_same((reward, terminated, truncated), expected[1:4], atol=1e-6)
        assert_same(obs, expected[0])
        if terminated or truncated:
            break
    assert terminated or truncated


@pytest.mark.parametrize("task_id", ["Deathmatch-v1", "Cig-v1", "D3Battle-v1", "MyWayHome-v1"])
def test_vizdooms_combined_actions_press_envpools_buttons(task_id):
    options = {"use_combined_action": True, "num_workers": 0, **doom_options(task_id)}
    (table,) = ours.make_gymnasium(task_id, **options)._pool.call("__getattribute__", "actions")
    chosen = np.random.default_rng(0).integers(len(table), size=(60, 1))
    combined = wheel.make_gymnasium(task_id, use_combined_action=True)
    plain = wheel.make_gymnasium(task_id)
    assert_same(combined.reset()[0], plain.reset()[0])
    for action in chosen:
        assert_same(combined.step(action)[:4], plain.step(table[action])[:4])
