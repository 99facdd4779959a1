import csv
import io
from dataclasses import astuple, replace
from itertools import product

import numpy as np
import pytest
from scipy import stats

from pipelines.evaluation.comparison import compare_runs
from pipelines.evaluation.runs import load_run
from tests.motivic.command_line import output_of, refusal_of
from tests.pipelines.test_crossval import SAMPLE


def save_run(path, f1s, folds=None, **changes):
    """A run whose note and three-layer F1 are ``f1s``."""
    run = load_run(SAMPLE)
    model = run.pieces[0]
    pieces = [
        replace(
            model,
            name=f"piece{number}",
            fold=folds and folds[number],
            notes=replace(model.notes, f1=float(f1)),
            metrics=replace(
                model.metrics, three_layer=replace(model.metrics.three_layer, f1=float(f1))
            ),
        )
        for number, f1 in enumerate(f1s)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(replace(run, pieces=tuple(pieces), **changes).to_json())
    return path


def test_the_interval_is_near_the_normal_one_and_pairing_narrows_it(tmp_path):
    rng = np.random.default_rng(0)
    first = rng.normal(0.5, 0.1, 40)
    second = first + rng.normal(0.02, 0.01, 40)
    paths = [save_run(tmp_path / "a.json", first), save_run(tmp_path / "b.json", second)]
    figure = compare_runs(paths)[1].figures["three_layer"]
    for interval, values in ((figure.f1, second), (figure.difference, second - first)):
        reach = 1.96 * values.std() / np.sqrt(40)
        assert interval.mean == pytest.approx(values.mean())
        assert (interval.low, interval.high) == pytest.approx(
            (values.mean() - reach, values.mean() + reach), abs=reach / 10
        )
    assert figure.p_value < 0.001


def test_the_p_value_equals_a_count_of_all_sign_changes(tmp_path):
    differences = np.array([0.11, 0.23, -0.07, 0.31, 0.02, -0.17])
    paths = [save_run(tmp_path / "a.json", [0.5] * 6), save_run(tmp_path / "b", 0.5 + differences)]
    sums = np.abs(np.array([*product((1, -1), repeat=6)]) @ differences)
    figures = compare_runs(paths)[1].figures
    assert figures["three_layer"].p_value == pytest.approx(np.mean(sums >= sums[0] - 1e-12))
    assert figures["establishment"].p_value == 1


def test_notes_are_averaged_by_fold_as_in_crossval(tmp_path):
    (compared,) = compare_runs([save_run(tmp_path / "a.json", [0, 0, 0.9], folds=[0, 0, 1])])
    assert compared.figures["notes"].f1.mean == pytest.approx(0.45)
    assert compared.figures["three_layer"].f1.mean == pytest.approx(0.3)


def test_each_format_has_the_figures_and_keeps_names_as_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_run(tmp_path / "a.json", [0.5, 0.5])
    save_run(tmp_path / "=b_5%.json", [0.75, 0.75])
    command = ["compare", "a.json", "=b_5%.json", "--format"]
    assert "+0.250 [+0.250, +0.250]" in output_of(*command, "table")
    assert r"=b\_5\%.json & 0.750 [0.750, 0.750]" in output_of(*command, "latex")
    row = [*csv.DictReader(io.StringIO(output_of(*command, "csv")))][-1]
    assert (row["run"], row["metric"]) == ("'=b_5%.json", "three_layer")
    assert (float(row["difference"]), float(row["p"])) == (0.25, 0.5)


def test_runs_on_other_pieces_are_refused(tmp_path):
    paths = [save_run(tmp_path / "a.json", [0.5]), save_run(tmp_path / "b.json", [0.5, 0.5])]
    assert "b.json: its pieces are not those of" in refusal_of("compare", *paths)


def save_seeds(folder, rows):
    for seed, f1s in enumerate(rows):
        save_run(folder / f"seed{seed}" / "run.json", f1s, weights={"fold0": str(seed)})
    return folder


def test_seeds_are_pooled_and_tested_in_pairs(tmp_path):
    plain = np.array([[0.5, 0.7], [0.4, 0.4], [0.7, 0.9]])
    melodic = plain + np.array([[0.0, 0.02], [0.01, 0.03], [0.05, 0.07]])
    paths = [save_seeds(tmp_path / "pl", plain), save_seeds(tmp_path / "mi", melodic)]
    first, second = (each.figures["notes"] for each in compare_runs(paths))
    assert (first.f1.mean, first.deviation) == pytest.approx((0.6, 0.2))
    # The seeds gain 1, 2 and 6 hundredths, with a variance of 7. The pieces gain 2 and 4.
    t = 3 / np.sqrt(7 / 3)
    assert astuple(second.over_seeds) == pytest.approx((t, 2, 1 - t / np.sqrt(2 + t * t)))
    assert astuple(second.over_pieces) == pytest.approx((3, 1, 1 - 2 / np.pi * np.arctan(3)))
    assert "t(2) = 1.96, p = 0.1885" in output_of("compare", *paths)
    assert "$t(2) = 1.96, p = 0.1885$" in output_of("compare", *paths, "--format=latex")
    rows = [*csv.DictReader(output_of("compare", *paths, "--format=csv").splitlines())]
    assert [rows[4][key] for key in ("seeds", "t_seeds", "p_seeds")] == ["3", "1.96396", "0.18850"]


def test_the_test_over_seeds_suits_what_the_baseline_has(tmp_path):
    own = save_seeds(tmp_path / "own", [[0.6], [0.7], [0.9]])

    def against(baseline):
        return compare_runs([baseline, own])[1].figures["notes"].over_seeds

    welch = stats.ttest_ind([0.6, 0.7, 0.9], [0.5, 0.52], equal_var=False)
    found = against(save_seeds(tmp_path / "two", [[0.5], [0.52]]))
    assert astuple(found) == pytest.approx((welch.statistic, welch.df, welch.pvalue))
    found = against(save_run(tmp_path / "untrained.json", [0.5], weights={}))
    assert found.p_value == pytest.approx(stats.ttest_1samp([0.6, 0.7, 0.9], 0.5).pvalue)
    assert against(save_run(tmp_path / "trained.json", [0.5], weights={"fold0": "0"})) is None
    assert astuple(against(own)) == (0, 2, 1)


def test_seeds_with_other_settings_are_not_pooled(tmp_path):
    save_seeds(tmp_path, [[0.5]])
    save_run(tmp_path / "seed1" / "run.json", [0.5], variants=("bare",))
    assert "seed1: has other settings" in refusal_of("compare", tmp_path)
