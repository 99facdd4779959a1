"""`train` among signals, job schedulers and other file systems."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from mnid.cnn.motif import Cnn
from tests.motivic.command_line import motivic, output_of, refusal_of
from tests.pipelines.toys import write_dataset

CONFIG = Path(__file__).parent / "data" / "config-v1.yaml"
COMMAND = "train", CONFIG, "--fold=0", "--set=fit.epochs=3"
WEIGHTS = Path("runs/tiny/supervised/fold0.safetensors")
STATE = Path("runs/tiny/supervised/fold0/resume.ckpt")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_dataset(tmp_path / "annotated")


def status_of(*arguments):
    try:
        return motivic(*arguments).status
    except SystemExit as stop:
        return stop.code


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_a_signal_gives_its_status_and_the_run_resumes(number, status, monkeypatch, request):
    # A shell starts background jobs with Ctrl-C ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, handler))
    output_of(*COMMAND, "--set=out=unbroken")
    loss = Cnn.loss

    def signalling(network, batch):
        if STATE.exists():
            signal.raise_signal(number)
        return loss(network, batch)

    with monkeypatch.context() as patch:
        patch.setattr(Cnn, "loss", signalling)
        assert status_of(*COMMAND) == status
    assert not WEIGHTS.exists()
    assert "epoch 1," not in motivic(*COMMAND).err
    assert WEIGHTS.read_bytes() == Path("unbroken/supervised/fold0.safetensors").read_bytes()


def test_a_lone_process_writes_its_weights_whatever_its_surroundings_say():
    job = {"RANK": "1", "LOCAL_RANK": "1", "SLURM_PROCID": "1", "SLURM_NTASKS": "4"}
    subprocess.run([sys.executable, "-m", "motivic", *COMMAND], env=os.environ | job, check=True)
    assert WEIGHTS.exists()
    assert STATE.with_name("recipe.json").exists()


def test_refuses_a_slurm_job_of_another_shape(monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "4")
    assert "--ntasks-per-node=2" in refusal_of(*COMMAND, "--set=hardware.devices=2")


def test_the_state_does_not_pass_through_the_temporary_folder(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "no such folder")
    output_of(*COMMAND)
    assert WEIGHTS.exists()
