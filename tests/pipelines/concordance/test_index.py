import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import motivic
from pipelines.concordance import index, record
from pipelines.concordance.record import Record, unpacked
from tests.corpora import SUBJECT, TYPED_SUBJECT, moved, walk, write, write_corpus

EXAMPLE = Path(__file__).parents[3] / "examples" / "example.musicxml"


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus", {1: SUBJECT, 3: moved(SUBJECT, 2)}, count=4)


@pytest.fixture
def read(monkeypatch):
    """The names of the files that have been indexed."""
    names, make = [], index.make_record
    monkeypatch.setattr(
        index, "make_record", lambda x, task: names.append(task.path.stem) or make(x, task)
    )
    return names


def pieces(folder, **options):
    return [
        each.piece
        for each in motivic.find_across(folder, TYPED_SUBJECT, top=5, tolerance=0.1, **options)
    ]


def records(index_file):
    with closing(sqlite3.connect(index_file)) as database:
        return database.execute("SELECT count(*) FROM records").fetchone()[0]


def start(corpus):
    command = [
        sys.executable,
        "-m",
        "motivic",
        "find",
        corpus,
        "-q",
        TYPED_SUBJECT,
        "--tolerance",
        "0.1",
    ]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_record_keeps_the_score():
    score = motivic.load(EXAMPLE)
    kept = unpacked(Record.of(score).score, EXAMPLE)
    for old, new in (score, kept), (score.written, kept.written), (score.bars, kept.bars):
        for name in old.__dataclass_fields__.keys() - {"written", "bars", "notation", "note_id"}:
            assert np.array_equal(getattr(old, name), getattr(new, name)), name


@pytest.mark.parametrize("settled", [0, 10**12])
def test_it_follows_changed_added_and_deleted_files(corpus, read, index_file, monkeypatch, settled):
    monkeypatch.setattr(index, "_SETTLED_NANOSECONDS", settled)
    assert pieces(corpus) == pieces(corpus) == ["p01", "p03"]
    assert read == ["p00", "p01", "p02", "p03"]
    changed, before = corpus / "p03.csv", (corpus / "p03.csv").stat()
    changed.write_text(changed.read_text().replace(",82,", ",62,"))
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    write(corpus / "more" / "new.csv", SUBJECT)
    (corpus / "p01.csv").unlink()
    assert pieces(corpus) == ["new"]
    assert read[4:] == ["new", "p03"]
    assert records(index_file) == 4


def test_a_moved_folder_is_not_read_again(corpus, read):
    pieces(corpus)
    assert pieces(corpus.rename(corpus.with_name("elsewhere"))) == ["p01", "p03"]
    assert len(read) == 4


def test_another_motivic_replaces_the_records(corpus, read, index_file, monkeypatch):
    monkeypatch.setattr(index, "_SETTLED_NANOSECONDS", 0)
    pieces(corpus)
    monkeypatch.setattr(record, "version_of", lambda package: "99")
    monkeypatch.setattr(index, "maker", record.maker.__wrapped__)
    assert pieces(corpus) == ["p01", "p03"]
    assert (len(read), records(index_file)) == (8, 4)


def test_past_its_limit_it_keeps_only_the_scores_in_use(corpus, tmp_path, index_file, monkeypatch):
    pieces(corpus)
    size = index_file.stat().st_size
    monkeypatch.setattr(index, "MAX_BYTES", 1)
    assert pieces(write(tmp_path / "other" / "one.csv", SUBJECT).parent) == ["one"]
    assert records(index_file) == 1
    assert index_file.stat().st_size < size


def test_scores_that_lie_unused_are_forgotten(corpus, tmp_path, index_file, monkeypatch):
    pieces(corpus)
    later = time.time() + (index.MAX_IDLE_DAYS + 2) * 86_400
    monkeypatch.setattr(index.time, "time", lambda: later)
    pieces(write(tmp_path / "other" / "one.csv", SUBJECT).parent)
    assert records(index_file) == 1


def _garble(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE records SET links = randomblob(length(links))")


def _alter(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("DROP TABLE files; CREATE TABLE files (other)")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "damage",
    [
        lambda path: shutil.rmtree(path.parent),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"not a database" * 500),
        lambda path: path.write_bytes(path.read_bytes()[:30_000]),
        _garble,
        _alter,
    ],
)
def test_a_deleted_or_damaged_index_is_made_anew(corpus, index_file, damage):
    pieces(corpus)
    damage(index_file)
    assert pieces(corpus) == ["p01", "p03"]
    assert records(index_file) == 4


def test_a_search_does_without_a_cache_that_cannot_be_written(corpus, monkeypatch):
    monkeypatch.setenv("MOTIVIC_INDEX", str(corpus / "p00.csv" / "cache"))
    with pytest.warns(UserWarning, match="for this search alone"):
        assert pieces(corpus) == ["p01", "p03"]


def test_it_survives_a_kill_and_two_processes_at_once(corpus, index_file):
    for number in range(300):
        write(corpus / f"q{number}.csv", walk(number, 30))
    with start(corpus) as killed:
        while killed.poll() is None and (
            not index_file.exists() or index_file.stat().st_size < 10**5
        ):
            time.sleep(0.002)
        killed.kill()
    assert 0 < records(index_file) < 304
    with start(corpus) as first, start(corpus) as second:
        (out, err), (other, _) = first.communicate(), second.communicate()
    assert (first.returncode, second.returncode) == (0, 0), err
    assert out == other
    assert "2 matches, in 2 of 304 scores" in out
    assert records(index_file) == 304


def test_processes_and_a_cluster_build_it(corpus, index_file):
    from distributed import LocalCluster

    assert pieces(corpus, jobs=2) == ["p01", "p03"]
    index_file.unlink()
    with LocalCluster(
        n_workers=1,
        processes=False,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        protocol="tcp://",
    ) as cluster:
        assert pieces(corpus, scheduler=cluster.scheduler_address) == ["p01", "p03"]
