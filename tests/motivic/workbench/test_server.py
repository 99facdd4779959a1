import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

import motivic
from motivic.cli import run
from motivic.workbench.server import listen
from tests.motivic.editing.tune import start
from tests.motivic.workbench.serving import served

DELETE = {"revision": 0, "action": "delete", "arguments": {"motif": "M1"}}


@pytest.fixture
def editor(tmp_path):
    return motivic.edit(*start(tmp_path))


@pytest.fixture
def address(editor):
    with served(editor) as address:
        yield urlsplit(address)


def send(address, path, body=None, **headers):
    connection = HTTPConnection(address.hostname, address.port)
    headers = {"Content-Type": headers.pop("type", "application/json"), **headers}
    connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_it_listens_on_loopback_with_a_fresh_token(editor, address):
    with listen(0) as listener, served(editor) as other:
        assert listener.getsockname()[0] == address.hostname == "127.0.0.1"
        assert urlsplit(other).path != address.path
        assert len(address.path) > 32


def test_every_route_needs_the_token_the_host_and_the_origin(editor, address):
    before, port = editor.path.read_bytes(), address.port
    routes = {
        "": None,
        "state": None,
        "neighbours": None,
        "edit": DELETE,
        "drawing": {"kind": "plan"},
    }
    for route, body in routes.items():
        for path in (f"/{route}", f"{address.path[:-2]}/{route}", f"/%C3%A9/{route}"):
            assert send(address, path, body)[0] == 403
        for header in (
            {"Host": f"example.org:{port}"},
            {"Host": f"example.org:{port}", "Origin": f"http://example.org:{port}"},
            {"Origin": "http://example.org"},
            {"Origin": f"http://127.0.0.1:{port + 1}"},
            {"Origin": "null"},
        ):
            status, text = send(address, address.path + route, body, **header)
            assert status == 403
            assert address.path.strip("/") not in text
    assert send(address, f"{address.path}edit", DELETE, type="text/plain")[0] == 415
    assert editor.path.read_bytes() == before
    own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert send(address, f"{address.path}edit", DELETE, **own)[0] == 200


def test_it_serves_and_writes_no_other_file(editor, address, tmp_path):
    before = set(tmp_path.iterdir())
    for name in ("tune.csv", "../tune.csv", "static/../server.py", "assets/link.js"):
        assert send(address, address.path + name)[0] == 404
    assert send(address, f"{address.path}edit", DELETE)[0] == 200
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(
    "change",
    [
        {"action": "reload"},
        {"action": "_save"},
        {"arguments": {}},
        {"arguments": {"motif": 1}},
        {"arguments": {"motif": "M1", "path": "other.json"}},
        {"action": "create", "arguments": {"notes": [-1, 2**70]}},
        {"action": "rename", "arguments": {"motif": "M1", "name": "\ud800"}},
    ],
)
def test_a_faulty_edit_is_refused(editor, address, change):
    assert send(address, f"{address.path}edit", DELETE | change)[0] == 400
    assert not editor.done


def test_an_edit_of_an_old_state_is_refused(editor, address):
    motivic.edit(editor.score, editor.path).rename("M1", "theirs")
    assert send(address, f"{address.path}edit", DELETE)[0] == 409
    assert motivic.load_result(editor.path)[0].name == "theirs"


def test_the_command_says_what_is_wrong_and_leaves_the_file(tmp_path, capsys):
    score, result = start(tmp_path)
    result.write_text('{"my": "notes"}')
    with listen(0) as taken:
        for arguments, cause in (
            ([], "name another RESULT.json"),
            ([tmp_path / "r.txt"], "ending in .json"),
            (["--port", taken.getsockname()[1]], "choose another"),
        ):
            assert run(["edit", str(score), *map(str, arguments), "--no-browser"]) == 1
            (line,) = capsys.readouterr().err.splitlines()
            assert cause in line
    assert result.read_text() == '{"my": "notes"}'
