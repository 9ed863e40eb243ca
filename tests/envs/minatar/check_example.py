"""The example in which PQN learns Breakout, for a fraction of its usual steps."""

import re

from test_examples import run_example


def test_pqn_learns_breakout(tmp_path):
    printed = run_example("pqn_minatar.py", "--steps=200000", folder=tmp_path)
    assert float(re.search(r"Mean return ([\d.]+)", printed)[1]) > 3  # random play gets under 1
    assert (tmp_path / "pqn_minatar.png").read_bytes().startswith(b"\x89PNG")
