"""A program of pure envs runs in another process."""

import shutil

import ale_py
import jax
import numpy as np
import pytest

import shoal
from families import FAMILIES
from shoal._xla import timesteps
from support import assert_same, run_python

ACTIONS = np.ones((30, 3), np.int32)


def export_rollout(path, env_id, **options):
    """Export a rollout to `path`, and return the sum of its observations in this process."""
    env = shoal.jax.make(env_id, **options)

    @jax.jit
    def rollout(actions):
        return jax.lax.scan(env.step, env.reset(seed=np.arange(3))[0], actions)[1]

    path.write_bytes(shoal.jax.export(rollout)(ACTIONS).serialize())
    return str(np.sum(rollout(ACTIONS).obs.tolist()))


def run_exported(path, first=""):
    code = f"""
        import pathlib, sys, jax, numpy as np, shoal.jax
        program = jax.export.deserialize(bytearray(pathlib.Path(sys.argv[1]).read_bytes()))
        {first}
        try:
            print(np.sum(program.call(np.ones((30, 3), np.int32)).obs.tolist()))
        except Exception as error:
            print(error)
    """
    return run_python(code, path).strip()


def test_an_exported_rollout_needs_only_the_import(tmp_path):
    options = {"tau": 0.1 / 3, "max_episode_steps": 7, "autoreset": "next_step"}
    expected = export_rollout(tmp_path / "program", "CartPole-v1", **options)
    assert run_exported(tmp_path / "program") == expected


@pytest.mark.long
def test_every_family_that_needs_no_file_runs_from_the_import_alone(tmp_path):
    with_files = ("atari", "mujoco", "dm_control")
    ids = [own.contract[0].id for name, own in FAMILIES.items() if name not in with_files]
    envs = [shoal.jax.make(env_id) for env_id in [*ids, "Catch-v0"]]
    first = jax.jit(lambda: [jax.tree.leaves(env.reset(seed=3)[1].obs)[-1].sum() for env in envs])
    (tmp_path / "program").write_bytes(shoal.jax.export(first)().serialize())
    code = """
        import pathlib, sys, jax, shoal.jax
        program = jax.export.deserialize(bytearray(pathlib.Path(sys.argv[1]).read_bytes()))
        print(list(map(float, program.call())))
    """
    assert run_python(code, tmp_path / "program").strip() == str(list(map(float, first())))


@pytest.mark.long
def test_an_exported_option_that_undoes_what_the_id_implies(tmp_path):
    env = shoal.jax.make("MiniGrid-Empty-Random-6x6-v0", agent_start_pos=(1, 1))
    first_images = jax.jit(lambda seeds: env.reset(seed=seeds)[1].obs["image"])
    seeds = np.arange(8, dtype=np.int32)
    (tmp_path / "program").write_bytes(shoal.jax.export(first_images)(seeds).serialize())
    code = """
        import pathlib, sys, jax, numpy as np, shoal.jax
        program = jax.export.deserialize(bytearray(pathlib.Path(sys.argv[1]).read_bytes()))
        print(program.call(np.arange(8, dtype=np.int32)).tolist())
    """
    assert run_python(code, tmp_path / "program").strip() == str(first_images(seeds).tolist())


@pytest.mark.long
def test_an_exported_game_needs_its_env_made_first_from_a_rom_anywhere(tmp_path):
    rom = shutil.copy(ale_py.roms.get_rom_path("pong"), tmp_path)
    expected = export_rollout(tmp_path / "program", "Pong-v5", rom=rom, frame_skip=3)
    message = run_exported(tmp_path / "program", "shoal.jax.make('Pong-v5')")
    assert "must make it first, with shoal.jax.make and the same options" in message
    assert "Pong-v5" in message
    assert run_exported(tmp_path / "program", "shoal.jax.make('Pong-v5', frame_skip=3)") == expected


@pytest.mark.parametrize(
    ("old", "new", "match"),
    [
        ("layout=", "layout=1", "lays out the state of CartPole-v1 differently"),
        (";", "", "make it"),
    ],
)
def test_a_program_from_another_version(old, new, match):
    env = shoal.jax.make("CartPole-v1")
    env._env_key = env._env_key.replace(old, new)
    with pytest.raises(Exception, match=match):
        jax.block_until_ready(env.reset(seed=0))


def test_a_second_process_hits_the_persistent_cache(tmp_path):
    code = """
        import sys, jax, numpy as np, shoal
        events = []
        jax.monitoring.register_event_listener(lambda name, **_: events.append(name))
        others = [shoal.jax.make("Pendulum-v1", g=g) for g in range(int(sys.argv[1]))]
        env = shoal.jax.make("Pong-v5")

        @jax.jit
        def rollout(seeds, actions):
            return jax.lax.scan(env.step, env.reset(seed=seeds)[0], actions)[1].obs.sum()

        total = rollout(np.arange(2), np.ones((5, 2), np.int32))
        print(total, *(sum(e.endswith(end) for e in events) for end in ("_hits", "_misses")))
    """
    settings = {
        "JAX_COMPILATION_CACHE_DIR": str(tmp_path),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    first, second = (run_python(code, others, **settings).split() for others in ("0", "3"))
    assert (first[1], second[2]) == ("0", "0")
    assert (second[0], second[1]) == (first[0], first[2])


@pytest.mark.parametrize("other", ["Pendulum-v1", "Pong-v5"])
def test_arrays_that_do_not_fit_the_env_key_are_refused(other):
    env = shoal.jax.make("CartPole-v1")
    state, _ = env.reset(seed=[0, 1])
    env._env_key = shoal.jax.make(other)._env_key
    for call in (
        lambda: env.reset(seed=0),
        lambda: env.step(state, [0, 0]),
        lambda: env.observe(state),
    ):
        with pytest.raises(Exception, match=f"do not fit {other}"):
            jax.block_until_ready(call())


def test_a_step_without_the_final_step_count_as_the_first_release_exported_it():
    env = shoal.jax.make("CartPole-v1", max_episode_steps=1)
    state, _ = env.reset(seed=[0, 1])
    actions = jax.numpy.array([0, 5])
    # the last serves for the errors
    types = timesteps.timestep_types(env._spec, (2,), has_finals=True)
    after, (*_, final_obs, error) = env._run(
        "step", [*env._read(state)[0].values(), actions], (2,), types
    )
    expected, timestep = env.step(state, actions)
    assert_same((after, final_obs, error), (expected, timestep.info["final_obs"], np.int32([0, 1])))
    assert timestep.info["final_info"]["elapsed_step"].tolist() == [1, 0]
