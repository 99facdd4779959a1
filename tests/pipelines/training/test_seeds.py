import json
import shutil
from pathlib import Path
from statistics import fmean

import pytest

import motivic
from pipelines.evaluation.runs import load_run
from pipelines.training.config import load_procedure, run_training
from tests.motivic.command_line import motivic as run_command
from tests.motivic.command_line import output_of, refusal_of
from tests.pipelines.toys import contents, write_dataset, write_score

CONFIG = Path(__file__).parent / "data" / "config-v1.yaml"
WEIGHTS = "runs/tiny/seed{seed}/supervised/fold{fold}.safetensors"
CROSSVAL = "crossval", "--dataset=annotated", "--method=none", "--fold=0", "--mnid"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_dataset(tmp_path / "annotated", 3)


def test_each_seed_is_the_run_with_that_seed_and_more_can_be_added():
    assert motivic.train(CONFIG, fold=0, seeds=1) == Path("runs/tiny")
    assert run_command("train", CONFIG, "--fold=0", "--seeds=2").err.count("already trained") == 1
    motivic.train(CONFIG, fold=0, settings={"fit.seed": 1, "out": Path("alone")})
    first, second = (Path(WEIGHTS.format(seed=seed, fold=0)).read_bytes() for seed in (0, 1))
    assert first != second == Path("alone/supervised/fold0.safetensors").read_bytes()
    assert "seeds" in refusal_of("train", CONFIG, "--seeds=0")


def test_seeds_share_one_meloid():
    melody = CONFIG.read_text().replace("cnn, kernels: 2, features: 8", "meloid, kernels: 1")
    Path("melody.yaml").write_text(melody.replace("annotated", "melodies"))
    write_dataset(Path("melodies"), 3)
    for number in range(3):
        write_score(Path(f"melodies/piece{number}.csv"), seed=20 + number)
    write_score(Path("unlabelled/new.csv"), seed=10)
    section = {"scores": "unlabelled", "melody": "melody.yaml", "variants": ["mi"]}
    motivic.train(CONFIG, fold=0, seeds=2, settings={"pseudo_labels": section, "fit.epochs": 1})
    folders = {path.parent.as_posix() for path in Path("runs/tiny").rglob("*.safetensors")}
    own = {f"runs/tiny/seed{seed}/{name}" for seed in (0, 1) for name in ("supervised", "mi")}
    assert folders == own | {"runs/tiny/meloid/supervised"}


@pytest.mark.parametrize("config", ["learned", "themes", "midibert-encoder", "midibert"])
def test_every_procedure_gets_seeds_that_no_other_run_has(config, monkeypatch):
    start = {"init": "{seed}/encoder.safetensors"} if config == "midibert" else {}
    procedure, runs = load_procedure(config, {"out": "out"} | start), []
    monkeypatch.setattr(type(procedure), "run", lambda self, fold: runs.append(self))
    run_training(procedure, None, 2)
    first, second = runs
    assert (first.out, second.out) == (Path("out/seed0"), Path("out/seed1"))
    assert first.fit == procedure.fit
    assert second.fit.seed - first.fit.seed >= getattr(procedure, "members", 1)
    if config == "learned":
        assert second.scorer_fit.seed != first.scorer_fit.seed
    if start:
        assert second.init == "1/encoder.safetensors"


def test_crossval_scores_every_seed_and_saves_what_compare_pools():
    motivic.train(CONFIG, fold=0, seeds=2, settings={"fit.epochs": 1, "fit.learning_rate": 1e-6})
    alone = [
        json.loads(output_of(*CROSSVAL, WEIGHTS.replace("{seed}", seed), "--json"))["notes"]["f1"]
        for seed in "01"
    ]
    assert alone[0] != alone[1]
    Path("run.json").write_text(output_of(*CROSSVAL, WEIGHTS, "--json", "--out-dir=scored"))
    assert json.loads(Path("run.json").read_text())["notes"]["f1"] == pytest.approx(fmean(alone))
    run = load_run(Path("scored"))
    assert run == load_run(Path("run.json"))
    assert [each.notes.f1 for each in run.seeds.values()] == alone
    assert list(motivic.to_frame(run).seed) == [0, 1]
    assert f"Seed 1 {alone[1]:.3f}" in " ".join(output_of(*CROSSVAL, WEIGHTS).split())

    before = contents(Path("scored"))
    assert "the runs of seeds" in refusal_of(*CROSSVAL, "skyline", "--out-dir=scored")
    assert "leave {seed} out" in refusal_of(*CROSSVAL, WEIGHTS, "--out-dir=scored/seed{seed}")
    shutil.rmtree("runs/tiny/seed1")
    assert "other seeds" in refusal_of(*CROSSVAL, WEIGHTS, "--out-dir=scored")
    assert contents(Path("scored")) == before
    assert "no seed has such a path" in refusal_of(*CROSSVAL, "nowhere/seed{seed}")
