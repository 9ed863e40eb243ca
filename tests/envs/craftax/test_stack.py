"""Both games in a thread with a small stack."""

import subprocess
import sys

import pytest

from envs.craftax.family import CLASSIC, FULL

# It runs in a process of its own, which an overflow kills.
PROGRAM = """
import sys, threading
import shoal

def play():
    envs.reset(seed=0)
    for action in range(200):
        envs.step([action % envs.single_action_space.n] * 4)
    envs.pool.set({"map": envs.pool.get("map")})
    print(len(envs.render()))

envs = shoal.make(sys.argv[1], 4, num_threads=1, max_episode_steps=20, render_mode="rgb_array")
try:
    threading.stack_size(64 * 1024)
except ValueError:  # the least that some systems allow
    threading.stack_size(128 * 1024)
thread = threading.Thread(target=play)
thread.start()
thread.join()
"""


@pytest.mark.parametrize("env_id", [CLASSIC, FULL])
def test_a_stack_of_64_kib_is_enough(env_id):
    command = [sys.executable, "-c", PROGRAM, env_id]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (0, "4\n"), result.stderr
