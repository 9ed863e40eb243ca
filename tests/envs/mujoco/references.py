"""Plays a task in Shoal and in Gymnasium, and compares the results of each step."""

import inspect

import gymnasium
from gymnasium.envs.registration import load_env_creator

import shoal
from support import assert_same, draw_actions, reference


def check_beside_gymnasium(env_id, num_envs, steps, mode="next_step", seed=5, **options):
    """Require equal results, and return the number of episodes that terminated."""
    ours = shoal.make(env_id, num_envs, autoreset=mode, **options)
    theirs = reference(env_id, num_envs, mode, **options)
    assert ours.single_observation_space == theirs.single_observation_space
    assert_same(ours.single_action_space.high, theirs.single_action_space.high)
    assert ours.metadata["render_fps"] == theirs.metadata["render_fps"]
    assert_same(ours.reset(seed=seed), theirs.reset(seed=seed))
    terminations = 0
    for actions in draw_actions(ours, steps, seed):
        timestep = ours.step(actions)
        assert_same(timestep, theirs.step(actions))
        terminations += timestep[2].sum()
    return terminations


def vary(name, default):
    if isinstance(default, bool):
        return not default
    if isinstance(default, tuple):
        return 0.5 * default[0], min(0.9 * default[1], 5)
    return {"frame_skip": 3, "main_body": "aux_1"}.get(name) or 1.3 * default


def varied_options(env_id, half):
    """Return another value for every second option of an id's reference."""
    parameters = inspect.signature(load_env_creator(gymnasium.spec(env_id).entry_point)).parameters
    names = [
        name for name in parameters if name not in ("xml_file", "default_camera_config", "kwargs")
    ]
    return {name: vary(name, parameters[name].default) for name in names[half::2]}
