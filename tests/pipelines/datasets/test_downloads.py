import hashlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from pipelines.datasets import DATASETS, STYLES, load_dataset
from pipelines.datasets.downloads import Download, downloads, fetch
from pipelines.datasets.location import facts
from scoreio.errors import InputError
from tests.motivic.command_line import output_of, refusal_of
from tests.pipelines.toys import contents

FILES = {"bps-motif/csv_notes/01-1.csv": b"notes", "jku-pdd/deep/occ1.csv": b"labels"}
DOWNLOAD = Download("two", "", {name: hashlib.sha256(FILES[name]).hexdigest() for name in FILES})


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The address of a loopback server, and a function that puts a file at its pinned commit."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    served = tmp_path / "served"

    def publish(name, data):
        folder, _, inside = name.partition("/")
        path = served / facts()["repositories"][folder] / inside
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=served)) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", publish
        server.shutdown()


def test_only_what_is_missing_is_fetched(mirror, tmp_path):
    address, publish = mirror
    for name, data in FILES.items():
        publish(name, data)
    root = tmp_path / "data"
    assert fetch(DOWNLOAD, root, address) == 2
    (root / "jku-pdd/deep/occ1.csv").unlink()
    assert fetch(DOWNLOAD, root, address) == 1
    assert contents(root) == FILES


def test_a_file_with_the_wrong_hash_is_not_kept(mirror, tmp_path):
    address, publish = mirror
    for name in FILES:
        publish(name, b"something else")
    with pytest.raises(InputError, match=r"01-1\.csv: does not match its hash"):
        fetch(DOWNLOAD, tmp_path / "data", address)
    assert contents(tmp_path / "data") == {}


def test_a_file_that_the_user_has_changed_is_left_alone(mirror, tmp_path):
    edited = tmp_path / "data/bps-motif/csv_notes/01-1.csv"
    edited.parent.mkdir(parents=True)
    edited.write_text("my corrections")
    with pytest.raises(InputError, match="is not the published file"):
        fetch(DOWNLOAD, tmp_path / "data", mirror[0])
    assert edited.read_text() == "my corrections"
    assert "127 missing, 1 changed" in output_of("data", "list", "--data-dir", tmp_path / "data")


def test_a_file_that_the_server_lacks_gets_one_line(mirror, tmp_path):
    options = ["--data-dir", tmp_path / "data", "--mirror", mirror[0]]
    assert "answered 404" in refusal_of("data", "fetch", "jku-pdd", *options)
    assert "choose from bps-motif" in refusal_of("data", "fetch", "bach", *options)


def test_the_fetched_files_are_enough_to_load_the_published_sets(
    mirror, tmp_path, shared, monkeypatch
):
    monkeypatch.delenv("MOTIVIC_DATA", raising=False)
    address, publish = mirror
    names = ["bps-motif", "jku-pdd", "mozart"]
    for download in downloads(names):
        for name in download.files:
            publish(name, (shared / "data" / name).read_bytes())
    output_of("data", "fetch", *names, "--data-dir", tmp_path / "data", "--mirror", address)
    published = [name for name in DATASETS if name not in (*STYLES, "planted")]
    pieces = [load_dataset(name, tmp_path / "data") for name in published]
    assert [sum(len(piece.truth) for piece in each) for each in pieces] == [263, 23, 26, 31, 0]


def test_the_hashes_are_those_of_the_reference_copy(shared):
    assert output_of("data", "list", "--data-dir", shared / "data").count("complete") == 4
