import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from rocarc.errors import InputError
from rocarc.paper.launch import apptainer
from rocarc.paper.launch.host import detect_device

STATUS = Path(__file__).parents[2] / "profiles/cluster-generic/bin/rocarc-slurm-status"


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def write(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return write


@pytest.mark.parametrize(
    ("answer", "device"),
    [
        ("echo 9.0, 580.65", "cuda"),
        ("echo 7.0, 580.65", "cpu"),
        ("echo 8.0, 535.10", "cpu"),
        ("exit 2", "cpu"),
    ],
)
def test_a_gpu_that_cuda_has_dropped_is_left_alone_with_a_word(answer, device, stand_in, capsys):
    stand_in("nvidia-smi", f'[ "$1" = --list-gpus ] && echo GPU 0: Some && exit\n{answer}')
    assert detect_device() == device
    assert ("only the CPU" in capsys.readouterr().err) == (device == "cpu")


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("echo PENDING", "running"),
        ("echo COMPLETED", "success"),
        ("echo OUT_OF_MEMORY", "failed"),
        ("echo squeue: warning: slow >&2; echo CANCELLED", "failed"),
        ("echo squeue: warning: slow >&2; echo COMPLETED", "success"),
        ("echo Invalid job id specified >&2; exit 1", "success"),
        ("echo Socket timed out >&2; exit 1", "running"),
    ],
)
@pytest.mark.parametrize(
    ("job", "asked", "heading"),
    [("12", "--noheader*12", ""), ("12;far", '"--clusters far "*12', "echo CLUSTER: far")],
)
def test_slurms_states(answer, status, job, asked, heading, stand_in):
    stand_in("squeue", f'case "$*" in {asked}) {heading} ;; *) exit 9 ;; esac\n{answer}')
    assert subprocess.check_output([STATUS, job], text=True) == f"{status}\n"


def test_a_job_is_cancelled_on_the_cluster_that_sbatch_named(stand_in):
    stand_in("scancel", 'echo "$*"')
    asked = subprocess.check_output(
        [STATUS.with_name("rocarc-slurm-cancel"), "7", "101;east"], text=True
    )
    assert sorted(asked.splitlines()) == ["--clusters east 101", "7"]


def test_lsf_is_cancelled_by_the_number_of_its_job(stand_in):
    bsub = STATUS.with_name("rocarc-bsub")
    stand_in("bsub", 'echo "Job <$2> is submitted to queue <gpu2>."')
    assert subprocess.check_output([bsub, "-n", "34"], text=True) == "34\n"
    stand_in("bsub", "exit 255")
    assert subprocess.run([bsub]).returncode == 255


@pytest.mark.parametrize(
    ("visible", "device"),
    [("", "cpu"), ("-1", "cpu"), ("NoDevFiles", "cpu"), ("1", "cpu"), ("0,1", "cuda")],
)
def test_a_hidden_gpu_is_not_taken(visible, device, stand_in, monkeypatch):
    stand_in("nvidia-smi", '[ "$1" = --list-gpus ] && echo GPU 0: Some || echo 9.0, 580.65')
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert detect_device() == device


def test_the_image_is_shown_both_ends_of_a_link_and_the_caches(tmp_path, monkeypatch):
    for name in ("work/own", "store/train", "cache", "a,b"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "link").symlink_to("store")
    monkeypatch.chdir(tmp_path / "work")
    given = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "APPTAINER_BIND": "/site"}
    monkeypatch.setattr(os, "environ", given)
    found = apptainer.variables(["../link", "../store/train", "own", "cifar10", None])
    ours = [str(tmp_path / name) for name in ("cache", "link", "store")]
    assert found["APPTAINER_BIND"].split(",") == ["/site", *ours]
    with pytest.raises(InputError, match="a comma or a colon"):
        apptainer.variables(["../a,b"])


@pytest.mark.parametrize(
    ("visible", "device"),
    [("1", "cuda"), ("GPU-b2,GPU-a1", "cuda"), ("0,1", "cpu"), ("GPU-a1", "cpu"), (None, "cuda")],
)
def test_of_an_old_and_a_new_gpu_the_visible_one_decides(visible, device, stand_in, monkeypatch):
    listed = "echo 'GPU 0: V100 (UUID: GPU-a11)'; echo 'GPU 1: H100 (UUID: GPU-b22)'"
    queried = "echo 7.0, 580.65; echo 9.0, 580.65"
    stand_in("nvidia-smi", f'if [ "$1" = --list-gpus ]; then {listed}; else {queried}; fi')
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert detect_device() == device


def test_the_status_script_fails_where_there_is_no_squeue(tmp_path):
    (tmp_path / "sed").symlink_to(shutil.which("sed"))
    done = subprocess.run([STATUS, "12"], env={"PATH": tmp_path}, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "no squeue" in done.stderr


def test_an_environment_lies_in_the_image_under_the_hash_of_all_its_files(tmp_path):
    contents = {"m.post-deploy.sh": b"true", "m.linux-64.pin.txt": b"@EXPLICIT", "m.yaml": b"a: b"}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    expected = hashlib.md5(b"true@EXPLICITa: b").hexdigest()
    assert apptainer.prefix_of(tmp_path / "m.yaml") == f"conda-envs/{expected}"
