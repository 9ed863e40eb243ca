"""Fixtures for the tests of the command line."""

import sys

import pytest

from shoal._cli import main


@pytest.fixture
def folder(tmp_path, monkeypatch, forget_loaded_envs):
    """Work in an empty folder, and forget the paths and the envs that a command adds."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


@pytest.fixture
def run(capsys):
    """Return a function that runs a command, which must succeed, and returns what it printed."""

    def run(*arguments):
        status, printed = main(list(map(str, arguments))), capsys.readouterr()
        assert (status, printed.err) == (0, "")
        return printed.out

    return run
