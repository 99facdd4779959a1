import json
from pathlib import Path

import numpy as np
import pytest

from mnid.checkpoint import load_checkpoint, load_filter
from pipelines.training.config import load_procedure
from scoreio.errors import InputError
from tests.mnid.scores import TINY
from tests.pipelines.toys import write_dataset, write_score

CONFIG = Path(__file__).parent / "data" / "config-v1.yaml"


def test_pre_trains_without_the_marked_pieces_and_starts_a_fine_tuning(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed in range(10, 15):
        write_score(Path(f"scores/set/{seed}.csv"), seed)
    Path("scores/index.tsv").write_text(
        "file\talso_in\nset/10.csv\tnone\nset/11.csv\tmps;jku-pdd\n"
    )
    model = json.dumps(TINY["midibert"] | {"fields": 6})
    settings = {"scores": "scores", "model": model, "held_out_share": 0.25, "hardware": {}}
    settings |= {"fit": {"epochs": 5, "learning_rate": 0.03}}
    load_procedure("midibert-encoder", settings).run(None)
    _, loss, validation, _ = np.loadtxt(
        "runs/midibert-encoder/curves.csv", delimiter=",", skiprows=1
    ).T
    assert loss[-1] < loss[0]
    assert validation[-1] > validation[0]
    encoder = Path("runs/midibert-encoder/encoder.safetensors")
    seen = set(load_checkpoint(encoder).header.seen.values())
    assert seen == {f"set/{seed}.csv" for seed in (10, 12, 13, 14)}
    with pytest.raises(InputError, match="not a note filter"):
        load_filter(encoder)

    write_dataset(Path("annotated"))
    load_procedure(CONFIG, {"model": TINY["midibert"], "init": str(encoder)}).run(0)
    tuned = load_filter("runs/tiny/supervised", 0)
    assert tuned.networks[0].model.fields == 6
    assert seen < set(tuned.provenance.seen.values())
