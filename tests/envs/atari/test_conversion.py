"""Atari's snapshots under other options, where the outcome depends on the state."""

import pytest

import shoal
from support import assert_same, draw_actions, started

GAME = "Breakout-v5"


def test_images_of_the_same_area_are_refused():
    saved = started(GAME, 1, img_height=64, img_width=96).snapshot()
    with pytest.raises(ValueError, match="img_height=64, not 96; it has img_width=96, not 64"):
        shoal.Pool(GAME, img_height=96, img_width=64, reward_clip=True).restore(saved)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({}, {"mode": 0, "difficulty": 0}),
        ({"preset": "gymnasium"}, {"preset": "gymnasium", "screen_size": (84, 84)}),
        ({"preset": "gymnasium", "padding_type": "zero"}, {"preset": "gymnasium"}),
        ({"preset": "ale"}, {"preset": "ale", "maxpool": False}),
    ],
    ids=str,
)
def test_options_that_leave_a_first_observation_right(old, new):
    shown = shoal.Pool(GAME, **new).restore(started(GAME, 1, **old).snapshot())
    assert_same(shown, shoal.Pool(GAME, **new).reset(seed=0))


def test_a_life_that_was_lost_before_the_snapshot_ends_no_episode():
    source = started(GAME, 1, preset="gymnasium")
    while source.step([1])[4]["lives"] == 5:
        pass
    target = shoal.Pool(GAME, preset="gymnasium", terminal_on_life_loss=True)
    target.restore(source.snapshot())
    for actions in draw_actions(source, 3):
        assert_same(target.step(actions), source.step(actions))


def test_an_episode_that_ended_with_a_life_is_followed_by_a_new_game():
    source, target = started(GAME, 1, episodic_life=True), shoal.Pool(GAME)
    while not source.step([1])[2]:
        pass
    assert target.restore(source.snapshot())[1]["lives"] == 4
    assert target.step([0])[4]["lives"] == 5
