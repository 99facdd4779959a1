"""The six steps, on five toy pieces."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from mnid.checkpoint import checkpoint_paths, load_checkpoint, load_filter
from mnid.cnn.motif import Cnn
from mnid.training import loop
from pipelines.training.config import load_procedure
from scoreio.load import load_score
from tests.mnid.scores import TINY
from tests.motivic.command_line import motivic, output_of, refusal_of
from tests.pipelines.toys import contents, write_dataset, write_score

CONFIG = Path(__file__).parent / "data" / "config-v1.yaml"
STUDENTS = {"pseudo_labels.scores": "unlabelled", "pseudo_labels.melody": "meloid"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_dataset(tmp_path / "annotated")
    write_score(tmp_path / "unlabelled" / "new.csv", seed=10)


def train(fold=0, **overrides):
    load_procedure(CONFIG, overrides).run(fold)


def weights(out="runs/tiny", variant="supervised", fold=0):
    return Path(out, variant, f"fold{fold}.safetensors")


def seen_by(path):
    return set(load_checkpoint(path).header.seen.values())


def test_learns_a_users_folder_and_is_scored_only_on_unseen_pieces():
    output_of("train", CONFIG, "--set", "fit.epochs=12", "--fold", 0)
    scoring = "crossval", "--dataset", "annotated", "--method", "none", "--json", "--mnid"
    run = json.loads(output_of(*scoring, weights(fold="{fold}"), "--fold", 0))
    assert run["notes"]["f1"] == 1
    assert json.loads(weights().with_suffix(".json").read_text())["test"]["piece0"]["f1"] == 1
    assert "learnt from this piece" in refusal_of(*scoring, weights())


@pytest.mark.parametrize("kind", TINY)
def test_each_model_resumes_to_the_weights_of_an_unbroken_run(kind, monkeypatch):
    train(model=TINY[kind], out="unbroken")
    finish, epochs = loop._Module.finish_epoch, []

    def fail_once(module):
        epochs.append(len(module.curves))
        if epochs == [0, 1]:
            raise MemoryError
        finish(module)

    monkeypatch.setattr(loop._Module, "finish_epoch", fail_once)
    with pytest.raises(MemoryError):
        train(model=TINY[kind])
    assert not weights().exists()
    train(model=TINY[kind])
    assert epochs == [0, 1, 1]
    assert weights().read_bytes() == weights("unbroken").read_bytes()


def test_no_test_piece_reaches_a_teacher_or_a_student(monkeypatch):
    for path in Path("annotated").glob("*.csv"):
        shutil.copy(path, f"unlabelled/copy of {path.name}")
    tested = [load_score(f"annotated/piece{fold}.csv").fingerprint() for fold in range(5)]
    read = []

    def recording(method):
        def record(network, score, *others):
            read.append(score.fingerprint())
            return method(network, score, *others)

        return record

    for name in ("examples", "quick_logits"):
        monkeypatch.setattr(Cnn, name, recording(getattr(Cnn, name)))
    for fold in range(5):
        read.clear()
        train(fold, **STUDENTS, **{"fit.epochs": 1})
        assert set(tested) - set(read) == {tested[fold]}
        for variant in ("supervised", "pl", "mi"):
            seen = load_checkpoint(weights(variant=variant, fold=fold)).header.seen
            assert set(tested) - set(seen) == {tested[fold]}
    assert "new.csv" in seen_by(weights(variant="pl")) - seen_by(weights())
    assert "mozart-35" in seen_by(weights(variant="mi")) - seen_by(weights(variant="pl"))


def test_students_get_the_teachers_labels_and_those_within_the_melody(monkeypatch):
    score, given, examples = load_score("unlabelled/new.csv"), [], Cnn.examples

    def record(network, piece, labels, generator):
        given.extend([labels] * (piece.fingerprint() == score.fingerprint()))
        return examples(network, piece, labels, generator)

    monkeypatch.setattr(Cnn, "examples", record)
    train(**STUDENTS, threshold=0.0)
    meloid = load_filter("meloid")
    plain, within_melody = given
    assert plain.all()
    assert not within_melody.all()
    np.testing.assert_array_equal(within_melody, meloid.probabilities(score) >= meloid.threshold)


def test_one_config_trains_meloid_too_and_finished_steps_are_skipped():
    melody = CONFIG.read_text().replace(
        "kind: cnn, kernels: 2, features: 8", "kind: meloid, kernels: 1"
    )
    write_dataset(Path("melodies"), 3)
    for number in range(3):
        write_score(Path(f"melodies/piece{number}.csv"), seed=20 + number)
    Path("melody.yaml").write_text(melody.replace("annotated", "melodies"))
    section = "pseudo_labels={scores: melodies, melody: melody.yaml, variants: [mi]}"
    command = "train", CONFIG, "--fold", 0, "--set", section
    output_of(*command)
    assert len(list(Path("runs/tiny/meloid/supervised").glob("*.safetensors"))) == 3
    before = contents(Path("runs"))
    assert motivic(*command).err.count("already trained") == 3 + 2
    assert contents(Path("runs")) == before
    assert "other settings" in refusal_of("train", CONFIG, "--set", "fit.seed=1")


def test_fine_tunes_shipped_weights_and_inherits_what_they_saw():
    (start,) = checkpoint_paths("cnn", 0)
    model = load_checkpoint(start).header.hyperparameters
    train(model=model, init="cnn", **{"fit.learning_rate": 1e-4})
    assert seen_by(weights()) == seen_by(start) | {f"piece{n}" for n in (1, 2, 3, 4)}
    torch.testing.assert_close(load_file(weights()), load_file(start), atol=5e-3, rtol=0)


def test_refuses_starting_weights_that_leak_or_do_not_fit():
    train(1)
    command = "train", CONFIG, "--set", "out=again", "--set"
    assert "learnt from piece0" in refusal_of(*command, f"init={weights(fold=1)}")
    assert "holds a line model, where a cnn model is needed" in refusal_of(*command, "init=line")
    assert "do not fit" in refusal_of(*command, "init=cnn")
    assert not Path("again").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--fold", 7), "has no fold 7"),
        (("--set", "pseudo_labels.released=true"), "only for bps-motif"),
        (("--set", "pseudo_labels={scores: unlabelled, melody: cnn}"), "a meloid model is needed"),
        (("--set", "pseudo_labels.scores=nowhere"), "nowhere: no such folder of scores"),
        (("--set", "dataset=two"), "at least three"),
    ],
)
def test_refuses_what_cannot_work_before_training(arguments, cause):
    write_dataset(Path("two"), 2)
    assert cause in refusal_of("train", CONFIG, *arguments)
    assert not Path("runs").exists()


def test_two_processes_train_a_teacher_and_a_student_as_one_would():
    # Each window holds a whole piece, so the mean of two halves is the loss of the batch.
    model = TINY["midibert"] | {"dropout": 0, "attention_dropout": 0, "octave_copies": False}
    settings = {"model": json.dumps(model | {"max_position_embeddings": 64}), "fit.batch_size": 8}
    settings |= {"fit.epsilon": 0.1, "pseudo_labels": "{scores: unlabelled, variants: [pl]}"}
    options = [f"--set={key}={value}" for key, value in settings.items()]
    command = sys.executable, "-m", "motivic", "train", CONFIG, "--fold=0", *options
    finished = subprocess.run(
        [*command, "--set=hardware.devices=2"], capture_output=True, text=True, timeout=300
    )
    assert finished.returncode == 0, finished.stderr
    assert finished.stderr.count("test F1") == 2
    train(**settings, out="alone")
    for variant in ("supervised", "pl"):
        together, alone = (load_file(weights(out, variant)) for out in ("runs/tiny", "alone"))
        torch.testing.assert_close(together, alone, atol=2e-4, rtol=1e-3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("kind", TINY)
def test_trains_on_a_gpu_in_bf16(kind):
    hardware = {"accelerator": "cuda", "precision": "bf16-mixed"}
    train(model=TINY[kind], hardware=hardware, **STUDENTS, **{"fit.epochs": 10})
    losses = np.loadtxt("runs/tiny/mi/fold0/curves.csv", delimiter=",", skiprows=1)[:, 1]
    assert losses[-1] < losses[0]
