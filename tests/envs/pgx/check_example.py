"""The self-play example, at its full length."""

import re

from test_examples import run_example


def test_it_beats_a_random_player_95_times_in_100(tmp_path):
    printed = run_example("alphazero.py", folder=tmp_path)
    print(printed)
    assert int(re.findall(r"(\d+) wins", printed)[-1]) >= 950  # of 1000
