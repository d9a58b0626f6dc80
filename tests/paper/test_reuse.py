import os
from pathlib import Path

import pytest

from rocarc.errors import InputError
from rocarc.paper.preflight.reuse import Job, find_donors, write_copies
from rocarc.paper.records import describe_hardware, write_json

TIMES, MACHINE, PLOT = map(Path, ("times.csv", "machine.json", "plot.png"))
TIMING = Job("timing", "t", Path("t.txt"), [], [TIMES, MACHINE, Path("t.txt")], MACHINE)
FIGURE = Job("figure", "f", Path("f.txt"), [TIMES], [PLOT, Path("f.txt")])
FIRST, SECOND = Path("results/first"), Path("results/second")


def make(job, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for path in job.outputs:
        write_json(folder / path, {"hardware": describe_hardware(), "folder": folder.name})
    (folder / job.record).write_text(f"{job.recipe}\n")


def copy(job):
    SECOND.mkdir(exist_ok=True)
    files = [SECOND / path for path in (*job.outputs, "log")]
    write_copies(FIRST, SECOND, job.recipe, SECOND / job.record, SECOND / "log", files)


def donors(forced=()):
    found = find_donors([TIMING, FIGURE], SECOND, forced)
    return found.get(TIMES), found.get(PLOT)


@pytest.fixture(autouse=True)
def first_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make(TIMING, FIRST)
    make(FIGURE, FIRST)


def test_a_copy_is_its_own_donor_on_any_hardware():
    assert donors() == (FIRST, FIRST)
    copy(TIMING)
    copy(FIGURE)
    assert (SECOND / PLOT).read_text() == (FIRST / PLOT).read_text()
    write_json(SECOND / MACHINE, {"hardware": "another"})
    assert donors() == (SECOND, SECOND)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda: write_json(FIRST / MACHINE, {"hardware": "another"}), (None, None)),
        (lambda: (FIRST / TIMING.record).write_text("other settings\n"), (None, None)),
        (lambda: (FIRST / TIMES).unlink(), (None, None)),
        (lambda: make(TIMING, SECOND), (None, None)),
        (lambda: (FIRST / FIGURE.record).write_text("other style\n"), (FIRST, None)),
        (lambda: os.utime(FIRST / FIGURE.record, (0, 0)), (FIRST, None)),
    ],
    ids=["hardware", "recipe", "missing", "made here", "style", "drawn before its table"],
)
def test_only_the_same_work_is_taken(change, expected):
    change()
    assert donors() == expected


def test_what_is_forced_is_run():
    assert donors({"timing"}) == donors({str(SECOND / TIMES)}) == (None, None)
    assert donors({"figure"}) == (FIRST, None)


def test_a_donor_that_has_moved_on_is_not_trusted():
    (FIRST / TIMING.record).write_text("other settings\n")
    with pytest.raises(InputError, match="has changed since"):
        copy(TIMING)
    assert not (SECOND / TIMING.record).exists()
