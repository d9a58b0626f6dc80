import sys

import pytest


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Work in an empty folder, and undo what loading a user's code does to the interpreter."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", sys.dont_write_bytecode)
