"""What a user's env does with a snapshot that was saved under other options."""

import pytest

import shoal
from support import assert_same, started
from user_envs.sources import STARTER, write

NOISE = '{"noise", 0.02,'


def test_only_an_option_that_must_match_is_refused(tmp_path):
    env_id = shoal.load_env(
        write(tmp_path / "env.c", STARTER, NOISE, NOISE + ".must_match = true,")
    )
    source = started(env_id)
    left = source.step([0, 1, 2, 3])[::4]
    assert_same(shoal.Pool(env_id, 4, speed=0.5).restore(source.snapshot()), left)
    with pytest.raises(ValueError, match=r"does not carry over; it has noise=0.02, not 0.5$"):
        shoal.Pool(env_id, 4, speed=0.5, noise=0.5).restore(source.snapshot())


def test_an_option_that_resizes_the_state_is_named_without_being_declared(tmp_path):
    opener = """static shoal_status open_model(const shoal_option* options, shoal_layout* layout,
                                   void** model, shoal_error* error) {
      layout->state[1] = (shoal_field){"trail", SHOAL_UINT8, {(int)(1 / options[SPEED].number)}};
      return SHOAL_OK;
    }
    SHOAL_PLAIN_ENV(state, .open = open_model,"""
    env_id = shoal.load_env(write(tmp_path / "env.c", STARTER, "SHOAL_PLAIN_ENV(state,", opener))
    with pytest.raises(ValueError, match=r"its 'trail' .*; it has speed=0.1, not 0.5$"):
        shoal.Pool(env_id, 4, speed=0.5).restore(started(env_id).snapshot())


def test_a_param_cannot_be_made_to_match(tmp_path):
    both = NOISE + ".must_match = true, .is_param = true,"
    with pytest.raises(ValueError, match="noise is a param, so it cannot be must_match"):
        shoal.Pool(shoal.load_env(write(tmp_path / "env.c", STARTER, NOISE, both)))
