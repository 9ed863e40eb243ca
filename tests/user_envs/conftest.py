import gymnasium
import pytest

from shoal import _registry


@pytest.fixture(autouse=True)
def forget_loaded_envs():
    before = [(table, dict(table)) for table in (_registry.ENTRIES, gymnasium.registry)]
    yield
    for table, content in before:
        table.clear()
        table.update(content)
