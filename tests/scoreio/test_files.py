import gzip
import os
import sys
import threading

import pytest

from scoreio.errors import InputError, LimitError, OutputError
from scoreio.files import MEGABYTE, read_bytes, remove_partial_files, spreadsheet_text, write_whole

on_unix = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix permissions and pipes")


@pytest.mark.parametrize("data", ["é", "é".encode(), [b"\xc3", b"\xa9"]])
def test_text_bytes_and_chunks_are_written_into_a_new_folder(tmp_path, data):
    write_whole(tmp_path / "new" / "out", data)
    assert [path.read_bytes() for path in (tmp_path / "new").iterdir()] == ["é".encode()]


@pytest.mark.parametrize(
    ("failure", "raised", "message"),
    [
        (OSError(28, "No space left on device"), OutputError, "out: cannot be written: no space"),
        (KeyboardInterrupt(), KeyboardInterrupt, None),
    ],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, failure, raised, message):
    def chunks():
        yield b"half"
        raise failure

    (tmp_path / "out").write_text("old")
    with pytest.raises(raised, match=message):
        write_whole(tmp_path / "out", chunks())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_what_a_killed_write_would_leave_can_be_removed(tmp_path):
    def chunks():
        yield b"half"
        remove_partial_files(tmp_path)
        assert [path.name for path in tmp_path.iterdir()] == [".mine.partial"]
        raise KeyboardInterrupt

    (tmp_path / ".mine.partial").touch()
    with pytest.raises(KeyboardInterrupt):
        write_whole(tmp_path / "out", chunks())


def test_a_place_that_cannot_hold_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path, tmp_path / "file" / "out"):
        with pytest.raises(OutputError, match="cannot be written"):
            write_whole(path, "x")


@on_unix
def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "out").touch(0o600)
    write_whole(tmp_path / "out", "x")
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o600


@on_unix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=write_whole, args=(pipe, "x"), daemon=True).start()
    assert pipe.read_text() == "x"
    assert pipe.is_fifo()


def test_gzip_is_unpacked_only_up_to_the_limit(tmp_path):
    path = tmp_path / "a.gz"
    path.write_bytes(gzip.compress(b"0" * 3 * MEGABYTE))
    assert len(read_bytes(path, 3 * MEGABYTE)) == 3 * MEGABYTE
    with pytest.raises(LimitError, match="limit of 2 MB"):
        read_bytes(path, 2 * MEGABYTE)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match="cut short"):
        read_bytes(path, 3 * MEGABYTE)


def test_formulas_stay_text():
    cells = ["=1+1", " @x", "-a", "+a", "Viola"]
    assert list(map(spreadsheet_text, cells)) == ["'=1+1", "' @x", "'-a", "'+a", "Viola"]
