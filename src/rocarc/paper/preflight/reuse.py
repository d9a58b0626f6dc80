"""Take what needs no data from another results folder, where one has already made it.

Each such job ends by writing a record with its *recipe*: a hash of its settings, its code and its
environment. A copy's record has a second line, which says where it came from.
"""

import shutil
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rocarc.errors import InputError
from rocarc.paper.records import describe_hardware, read_json


@dataclass(frozen=True)
class Job:
    """Paths start at a results folder. ``machine`` describes the hardware, where that matters."""

    rule_name: str
    recipe: str
    record: Path
    inputs: Sequence[Path]
    outputs: Sequence[Path]
    machine: Path | None = None


def find_donors(jobs: Iterable[Job], folder: Path, forced: Collection[str]) -> dict[Path, Path]:
    """For each output that need not be computed, the folder that has it.

    That is ``folder`` itself for a copy that it already holds. A job must come after those that
    make its inputs. ``forced`` holds the rules and files that the user wants to be run.
    """
    others = sorted(set(folder.parent.glob("*")) - {folder})
    donors: dict[Path, Path] = {}
    for job in jobs:
        if job.rule_name in forced or any(str(folder / path) in forced for path in job.outputs):
            continue
        is_held = _is_made(job, folder)
        if is_held and len(_lines(folder / job.record)) == 1:
            continue
        offers = [folder] * is_held + [other for other in others if _is_of_use(job, other)]
        for offer in offers:
            # A figure goes with the very tables that it was drawn from.
            if all(donors.get(path) == offer for path in job.inputs):
                donors |= dict.fromkeys(job.outputs, offer)
                break
    return donors


def _is_made(job: Job, folder: Path) -> bool:
    if not all((folder / path).exists() for path in (*job.inputs, *job.outputs)):
        return False
    made = (folder / job.record).stat().st_mtime
    is_current = all((folder / path).stat().st_mtime <= made for path in job.inputs)
    return is_current and _lines(folder / job.record)[:1] == [job.recipe]


def _is_of_use(job: Job, other: Path) -> bool:
    return _is_made(job, other) and (
        job.machine is None or read_json(other / job.machine)["hardware"] == describe_hardware()
    )


def _lines(record: Path) -> list[str]:
    return record.read_text("utf-8").splitlines()


def write_copies(
    donor: Path, folder: Path, recipe: str, record: Path, log: Path, files: list[Path]
) -> None:
    """Copy all but the log. The record comes last, since the donor's run may have moved on."""
    try:
        for path in set(files) - {record, log}:
            shutil.copyfile(donor / path.relative_to(folder), path)
        is_same = _lines(donor / record.relative_to(folder))[:1] == [recipe]
    except FileNotFoundError:
        is_same = False
    if not is_same:
        raise InputError(f"{donor} has changed since this run was planned. Start the run again.")
    record.write_text(f"{recipe}\nCopied from {donor}\n", "utf-8")
    print(f"Copied from {donor}.")
