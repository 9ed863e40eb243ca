"""Every task and every option beside the live MPE2, with frames, fields and refusals."""

import inspect

import numpy as np
import pytest

import shoal
from envs.mpe2.beside import IDS, SIGHTED, SIGHTS, VARIANTS, Pair, id_of, seeking_policy
from envs.mpe2.reference import module_of
from shoal._env_base import describe
from shoal._pool import read_column, write_column
from support import assert_same, long_but

every_id = pytest.mark.parametrize("env_id", IDS)


@every_id
def test_options_and_defaults(env_id):
    parameters = dict(inspect.signature(module_of(env_id).raw_env).parameters)
    del parameters["render_mode"]
    ours = {
        name: option.words[int(option.number)] if option.words else option.number
        for name, option in describe(shoal.Pool(env_id)).options.items()
    }
    theirs = {name: each.default for name, each in parameters.items()}
    assert {name: None if value != value else value for name, value in ours.items()} == theirs
    shoal.Pool(env_id, **theirs)


@every_id
def test_episodes(env_id):
    assert len(Pair(env_id, benchmark_data=True).play(2)) == 50


@every_id
@pytest.mark.parametrize("dtype", [np.float32, pytest.param(np.float64, marks=pytest.mark.long)])
def test_continuous_actions(env_id, dtype):
    assert len(Pair(env_id, continuous_actions=True, max_cycles=4).play(2, 1, dtype)) == 8


def test_float64_actions_are_not_rounded():
    Pair(id_of("reference"), continuous_actions=True, max_cycles=4).play(2, 1, np.float64)


@pytest.mark.parametrize("task", SIGHTED)
@pytest.mark.parametrize("sight", long_but(SIGHTS[:2], SIGHTS), ids=str)
def test_partial_observability(task, sight):
    Pair(id_of(task), max_cycles=3, **sight).play(3, seed=2)


@pytest.mark.parametrize(("task", "options"), VARIANTS, ids=str)
def test_other_options(task, options):
    Pair(id_of(task), benchmark_data=True, max_cycles=6, **options).play(2, seed=3)


def test_treasures_are_picked_up_delivered_and_respawned():
    pair = Pair(id_of("collect_treasure"), num_collectors=2, num_treasures=3, benchmark_data=True)
    for seed in 4, None:
        pair.reset(seed)
        for treasure in 4, 5, 6:
            where = pair.pool.get("p_pos")[0]
            pair.place([where[treasure], where[treasure] + 0.01])
            assert pair.wait()[0][-1] > 4
            assert not pair.pool.get("alive")[0, treasure - 4]
            pair.place([where[2 + pair.pool.get("holding")[0, 0]], [2, 2]])
            assert pair.wait()[0][-1] > 4
            assert pair.pool.get("alive").all()


@pytest.mark.parametrize("task", ["tag", "world_comm"])
def test_prey_are_fined_at_the_edge(task):
    pair = Pair(id_of(task), num_good=1, num_adversaries=1)
    pair.reset(0)
    for x in 0.95, 1, 1.2, 1.9, 2.15, 2.2, 300:
        pair.place([[0, 0], [x, -x]])
        assert pair.wait()[0][1] < 0


def test_contacts_at_every_depth():
    pair = Pair(id_of("spread"), N=2, max_cycles=99)
    pair.reset(0)
    for gap in [-0.29, -0.1, *np.linspace(-0.07, 0.07, 57)]:
        pair.place([[0, 0], np.array([0.6, 0.8]) * (0.3 + gap)])
        pair.wait()
    assert pair.worst["p_vel"] < 1e-15


@pytest.mark.filterwarnings("ignore:invalid value")
def test_agents_at_one_point_give_nan():
    pair, actions = Pair(id_of("spread")), np.zeros(3, int)
    pair.reset(0)
    pair.place([[0.5, 0.5], [0.5, 0.5]])
    obs = pair.ours.step(actions[None])[0][0]
    assert np.isnan(obs).any()
    assert_same(np.isnan(obs), np.isnan(pair.theirs.step(actions)[0]))


def winning_positions(task, where):
    if task == "spread":
        return where[3:]
    if task == "tag":
        return [where[3] + 0.05]
    if task == "line":
        return np.linspace(where[4], where[5], 4)[[2, 0, 3, 1]]
    return where[4] + 0.5 * np.array([[0.6, 0.8], [-0.6, -0.8], [0.8, -0.6], [-0.8, 0.6]])


@pytest.mark.parametrize("task", ["formation", "line", "spread", "tag"])
@pytest.mark.parametrize("terminates", [False, True])
def test_success_on_the_last_cycle_is_not_truncated(task, terminates):
    pair = Pair(id_of(task), max_cycles=2, terminate_on_success=terminates)
    assert pair.pool.max_episode_steps == 2
    pair.reset(5)
    assert [pair.wait()[1:] for _ in range(2)] == [(False, False), (False, True)]
    pair.reset(5)
    pair.wait()
    pair.place(winning_positions(task, pair.pool.get("p_pos")[0]))
    assert pair.wait()[1:] == (terminates, not terminates)


def test_rescaled_actions_keep_their_padding():
    plain, rescaled = (
        shoal.Pool("mpe2/simple_speaker_listener", continuous_actions=True, wrappers=wrappers)
        for wrappers in ([], [shoal.wrappers.RescaleAction(-1, 1)])
    )
    assert rescaled.single_action_space.low.tolist() == [[-1, -1, -1, 0, 0], [-1] * 5]
    actions = np.arange(10.0).reshape(1, 2, 5) / 16
    plain.reset(seed=0), rescaled.reset(seed=0)
    np.testing.assert_array_equal(rescaled.step(2 * actions - 1)[0], plain.step(actions)[0])


@pytest.mark.parametrize("terminates", [False, True])
def test_max_episode_steps_replaces_max_cycles(terminates):
    options = {"max_cycles": 2, "max_episode_steps": 4, "terminate_on_success": terminates}
    pool = shoal.Pool(id_of("spread"), **options)
    pool.reset(seed=0)
    assert [pool.step([[0, 0, 0]])[3][0] for _ in range(4)] == [False, False, False, True]


@pytest.mark.parametrize(("task", "stages"), [("spread", [1, 0]), ("tag", [1, 2, 0])])
def test_curriculum_stages_last_through_resets(task, stages, monkeypatch):
    # MPE2's scenarios inherit a property that is always 0 and ignores what is assigned to it. A
    # plain attribute in its place lets their own code for the later stages run.
    monkeypatch.setattr(f"mpe2.simple_{task}.simple_{task}.Scenario.curriculum_stage", 0)
    pair, random = Pair(id_of(task), curriculum=True), np.random.default_rng(0)
    pair.reset(0)
    for stage in stages:
        pair.pool.set({"curriculum_stage": stage})
        pair.theirs.raw.set_curriculum_stage(stage)
        for _ in range(2):
            pair.place([[0, 0], [0.1, 0.1]])
            for _ in range(4):
                pair.step(seeking_policy(pair, random))
            pair.reset(stage)


@pytest.mark.parametrize("task", ["adversary", "crypto", "push", "reference", "speaker_listener"])
def test_setting_the_fields_moves_an_episode(task):
    """An env that gets every writable field of another plays on beside the other's reference."""
    pair, random = Pair(id_of(task)), np.random.default_rng(0)
    names = [name for name in ("p_pos", "p_vel", "c", "goal", "key") if name in pair.pool.fields]
    for seed in range(4):
        pair.reset(seed)
        pair.step(seeking_policy(pair, random))
        values = {name: pair.pool.get(name) for name in names}
        pair.ours.reset(seed=seed + 10)
        pair.pool.set(values)
        pair.compare_state(pair.pool.observe(), pair.theirs.observe())
        pair.step(seeking_policy(pair, random))


FRAMES = [
    *((env_id, {}) for env_id in IDS),
    (id_of("reference"), {"continuous_actions": True, "dynamic_rescaling": False}),
    (id_of("world_comm"), {"num_good": 1, "num_adversaries": 2, "num_food": 3}),
]


@pytest.mark.parametrize(("env_id", "options"), FRAMES, ids=str)
def test_frames(env_id, options):
    pair, random = Pair(env_id, render_mode="rgb_array", **options), np.random.default_rng(0)
    pair.reset(1)
    assert_same(pair.ours.render()[0], pair.theirs.render())
    pair.reset()
    pair.place([pair.pool.get("p_pos")[0, -1] + 0.01])  # which picks up a treasure
    pair.step(seeking_policy(pair, random))
    assert_same(pair.ours.render()[0], pair.theirs.render())


@pytest.mark.parametrize("task", ["collect_treasure", "crypto"])
@pytest.mark.parametrize("byte", [0, 0x7F, 0xFF])
def test_any_state_can_be_drawn(task, byte):
    envs = shoal.make(id_of(task), 1, render_mode="rgb_array")
    envs.reset(seed=0)
    write_column(envs.pool, "state", np.full_like(read_column(envs.pool, "state"), byte))
    assert envs.render()[0].shape == (700, 700, 3)


def test_the_largest_counts_play():
    counts = dict.fromkeys(["num_good", "num_adversaries", "num_obstacles"], 256)
    for task, options in ("tag", counts), ("line", {"N": 256}):
        pool = shoal.Pool(id_of(task), **options)
        pool.reset(seed=0)
        assert np.isfinite(pool.step(np.ones((1, len(pool.players)), int))[1]).all()


@pytest.mark.parametrize(
    ("task", "options", "message"),
    [
        ("spread", {"N": 257}, "N must be from 1 to 256"),
        ("spread", {"N": 0}, "N must be from 1 to 256"),
        ("spread", {"local_ratio": 1.5}, "local_ratio must be from 0 to 1"),
        ("spread", {"radius": 0}, "radius must be positive"),
        ("spread", {"num_agent_neighbors": 1025}, "num_agent_neighbors must be from 1 to 1024"),
        ("spread", {"knn_mode": "sparse"}, "unknown knn_mode"),
        ("spread", {"max_cycles": 0}, "max_cycles must be from 1"),
        ("tag", {"num_good": 0, "num_adversaries": 0}, "cannot both be 0"),
        ("world_comm", {"num_food": 0}, "num_food must be from 1"),
        ("collect_treasure", {"num_deposits": 7}, "num_deposits must be from 1 to 6"),
    ],
)
def test_bad_options_are_refused(task, options, message):
    with pytest.raises(ValueError, match=message):
        shoal.Pool(id_of(task), **options)


def test_bad_actions_and_fields_are_refused():
    pool = shoal.Pool(id_of("speaker_listener"))
    pool.reset(seed=0)
    before = pool.snapshot()
    with pytest.raises(ValueError, match="action"):
        pool.step([[3, 0]])  # the listener has five choices, and the speaker three
    with pytest.raises(ValueError, match="goal"):
        pool.set({"goal": 3})
    assert pool.snapshot() == before
