import pytest

from rocarc.steps import weights
from rocarc.steps.__main__ import run_step


def test_a_step_that_fails_halfway_leaves_nothing(tmp_path, monkeypatch):
    def half_copy(source, target):
        target.write_text("half")
        raise OSError("disk full")

    monkeypatch.setattr(weights, "fetch_weights", str)
    monkeypatch.setattr(weights.shutil, "copyfile", half_copy)
    with pytest.raises(OSError, match="disk full"):
        run_step("weights", ["--backbone=resnet18", f"--weights={tmp_path}/w"])
    assert list(tmp_path.iterdir()) == []
