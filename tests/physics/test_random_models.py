"""Models of one's own: random ones with every covered feature, through `xml_file`."""

import pytest

from physics.random_models import check_random_model
from support import long_but


@pytest.mark.parametrize("seed", long_but(range(2), range(8)))
@pytest.mark.parametrize("task", ["Ant-v5", "Humanoid-v5", "HalfCheetah-v5"])
def test_a_random_model(task, seed, tmp_path):
    check_random_model(task, seed, tmp_path)
