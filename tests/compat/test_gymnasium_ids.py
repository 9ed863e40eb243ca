"""`compat.gymnasium.install()`. It changes the registry, so each test has its own process."""

import subprocess
import sys
import textwrap

import pytest

from support import ROOT, long_but, run_python

SCRIPT = """
    import concurrent.futures, multiprocessing, sys
    import gymnasium

    def module_of(env_id):
        return type(gymnasium.make(env_id).unwrapped).__module__

    def in_child(function, *arguments):
        context = multiprocessing.get_context(sys.argv[1])
        with concurrent.futures.ProcessPoolExecutor(1, context) as workers:
            return workers.submit(function, *arguments).result()

    def ask_child_and_grandchild():
        return module_of("CartPole-v1"), in_child(module_of, "PongNoFrameskip-v4")

    if __name__ == "__main__":
        import shoal.compat.gymnasium

        shoal.compat.gymnasium.install()
        print(*in_child(ask_child_and_grandchild))
"""


def test_the_references_ids_make_shoals_envs():
    run_python(
        """
        import gymnasium, numpy, shoal
        from gymnasium.envs.registration import EnvSpec
        from shoal.compat.gymnasium import install

        def play(env):
            return env.reset(seed=0)[0], env.step([1.0])[0], env.render()

        options = {"g": 3.0, "render_mode": "rgb_array"}
        theirs = play(gymnasium.make("Pendulum-v1", **options))
        install(), install()
        import ale_py

        env = gymnasium.make("Pendulum-v1", **options)
        assert (type(env.unwrapped), env.spec.id) == (shoal.Env, "Pendulum-v1")
        numpy.testing.assert_equal(play(env), theirs)
        numpy.testing.assert_equal(play(EnvSpec.from_json(env.spec.to_json()).make()), theirs)
        assert type(gymnasium.make("ALE/Pong-v5").unwrapped) is shoal.Env
        assert type(gymnasium.make("Pong-v0").unwrapped) is ale_py.AtariEnv
        envs = gymnasium.make_vec("Taxi-v4", 2, wrappers=[gymnasium.wrappers.FlattenObservation])
        assert type(envs.envs[1].unwrapped) is shoal.Env
        assert "Pong-v5" not in gymnasium.registry
        """
    )


@pytest.mark.long
def test_every_id_takes_the_arguments_that_the_reference_registers():
    printed = run_python(
        """
        import gymnasium, shoal
        from shoal.compat.gymnasium import install
        from support import assert_same

        install()
        ids = [env_id for env_id in shoal.list_envs() if env_id in gymnasium.registry]
        for env_id in ids:
            both = gymnasium.make(env_id), gymnasium.make("shoal/" + env_id.replace("/", "-"))
            assert type(both[0].unwrapped) is shoal.Env
            action = both[0].action_space.sample()
            assert_same(*((env.reset(seed=0), env.step(action)) for env in both), path=env_id)
        print(len(ids))
        """,
        PYTHONPATH=str(ROOT / "tests"),
    )
    assert int(printed.split()[-1]) > 300


@pytest.mark.parametrize("method", long_but(["spawn"], ["spawn", "forkserver", "fork"]))
def test_it_holds_in_subprocesses_that_never_import_shoal_themselves(method, tmp_path):
    script = tmp_path / "train.py"
    script.write_text(textwrap.dedent(SCRIPT))
    printed = subprocess.check_output([sys.executable, script, method], text=True)
    assert printed.split()[-2:] == ["shoal", "shoal"]
